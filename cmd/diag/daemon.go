package main

import (
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"diag/internal/human"
)

// fillFlags gives each of a daemon's own flags that was left out its value from elsewhere.
func fillFlags(command *cobra.Command, elsewhere func(name string) string) (err error) {
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if value := elsewhere(flag.Name); value != "" && !flag.Changed && err == nil && flag.Value.Set(value) != nil {
			_, usage := pflag.UnquoteUsage(flag)
			err = usageError("%s: %q is not a %s; it sets %s", flag.Name, value, flag.Value.Type(), usage)
		}
	})
	return err
}

func dataFolder(daemon string) string {
	if home, err := os.UserHomeDir(); err == nil && os.Geteuid() != 0 {
		return filepath.Join(home, ".local", "state", "diag", daemon)
	}
	return "/var/lib/diag/" + daemon
}

func parseLimits(keep, maxSize string) (time.Duration, int64, error) {
	age, err := human.ParseDuration(keep)
	if err != nil {
		return 0, 0, usageError("--keep: %w", err)
	}
	size, err := humanize.ParseBytes(maxSize)
	if err != nil || size > math.MaxInt64/2 {
		return 0, 0, usageError("--max-size %q is not a size such as 256MiB", maxSize)
	}
	return age, int64(size), nil
}
