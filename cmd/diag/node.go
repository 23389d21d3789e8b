package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"diag/internal/config"
	"diag/internal/node"
)

func (a *app) nodeCommand() *cobra.Command {
	options := node.Options{Say: a.say}
	var keep, maxSize string
	command := &cobra.Command{
		Use:   "node",
		Short: "Record this worker's CPU, disks and network, for later diagnoses",
		Long: `Record this worker's CPU, disks and network, and who used them, and serve
the samples over HTTP for later diagnoses.

It listens on loopback unless told otherwise. It has no authentication, and
shows the names of programs, accounts and containers, but no command lines.
Each of its flags has a variable, such as DIAG_DATA_DIR.`,
		Example: fmt.Sprintf("  diag node --listen :%d    let other machines read the samples", node.DefaultPort),
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			for _, name := range []string{"listen", "data-dir", "interval", "keep", "max-size"} {
				if value := os.Getenv(config.Variable(name)); value != "" && !command.Flags().Changed(name) {
					if err := command.Flags().Set(name, value); err != nil {
						return usageError("%s: %w", config.Variable(name), err)
					}
				}
			}
			if options.Keep, err = parseKeep(keep); err != nil {
				return usageError("--keep %q is not a time such as 7d or 36h", keep)
			}
			size, err := humanize.ParseBytes(maxSize)
			if err != nil || size > math.MaxInt64/2 {
				return usageError("--max-size %q is not a size such as 256MiB", maxSize)
			}
			options.MaxSize = int64(size)
			if err := options.Validate(); err != nil {
				return exitError{exitUsage, err}
			}
			a.daemon.Store(true)
			return node.Run(command.Context(), options)
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.Listen, "listen", fmt.Sprintf("127.0.0.1:%d", node.DefaultPort), "the `ADDRESS` to serve on")
	flags.StringVar(&options.DataDir, "data-dir", samplesFolder(), "the `FOLDER` for the samples")
	flags.DurationVar(&options.Interval, "interval", 10*time.Second, "the `TIME` that each sample covers")
	flags.StringVar(&keep, "keep", "7d", "the `TIME` for which samples are kept")
	flags.StringVar(&maxSize, "max-size", "256MiB", "the `SIZE` at which the oldest samples are dropped early")
	return command
}

// parseKeep adds whole days to Go's durations.
func parseKeep(text string) (time.Duration, error) {
	if number, ok := strings.CutSuffix(text, "d"); ok {
		days, err := strconv.ParseUint(number, 10, 16)
		return time.Duration(days) * 24 * time.Hour, err
	}
	return time.ParseDuration(text)
}

func samplesFolder() string {
	if home, err := os.UserHomeDir(); err == nil && os.Geteuid() != 0 {
		return filepath.Join(home, ".local", "state", "diag", "node")
	}
	return "/var/lib/diag/node"
}
