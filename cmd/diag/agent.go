package main

import (
	"log/slog"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"diag/agent"
	"diag/internal/config"
	"diag/internal/human"
)

// agentFlags holds the options, and as text those that the flag package cannot parse.
type agentFlags struct {
	agent.Options
	catchUp, keep, maxSize, logFormat string
	rate                              uint
}

func (a *app) agentCommand() *cobra.Command {
	var f agentFlags
	command := &cobra.Command{
		Use:   "agent",
		Short: "Diagnose every job, and serve pages, an API and metrics",
		Long: `Diagnose every job of each cluster in the config file, watch those that run,
and serve pages, a JSON API and metrics for Prometheus.

It reads with its own rights, and shows all users' jobs to whoever can reach
it. Each of its flags has a variable, such as DIAG_DATA_DIR, and a key under
"agent:" in the config file.`,
		Example: `  diag agent
  diag agent --listen :9748 --web-config /etc/diag/web.yaml --omit-sql`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := a.completeAgent(command, &f); err != nil {
				return exitError{exitUsage, err}
			}
			a.daemon.Store(true)
			return agent.Run(command.Context(), f.Options)
		},
	}

	usage := map[string]string{}
	for _, setting := range config.AgentSettings {
		usage[setting.Name] = setting.Usage
	}
	flags := command.Flags()
	text := func(value *string, name, preset string) { flags.StringVar(value, name, preset, usage[name]) }
	text(&f.Listen, "listen", config.AgentAddress)
	text(&f.DataDir, "data-dir", dataFolder("agent"))
	text(&f.catchUp, "catch-up", "7d")
	text(&f.keep, "keep", "30d")
	text(&f.maxSize, "max-size", "10GiB")
	text(&f.WebConfig, "web-config", "")
	text(&f.Notify, "notify", "")
	text(&f.logFormat, "log-format", "text")
	flags.DurationVar(&f.Poll, "poll", 15*time.Second, usage["poll"])
	flags.UintVar(&f.rate, "rate", 100, usage["rate"])
	flags.BoolVar(&f.AllowAnonymous, "allow-anonymous", false, usage["allow-anonymous"])
	flags.BoolVar(&f.OmitSQL, "omit-sql", false, usage["omit-sql"])
	flags.BoolVar(&f.SampleHost, "sample-host", true, usage["sample-host"])
	return command
}

func (a *app) completeAgent(command *cobra.Command, f *agentFlags) error {
	all, err := config.LoadAll(a.given)
	if err != nil {
		return err
	}
	if err := fillFlags(command, all[0].Agent); err != nil {
		return err
	}

	f.Version = version
	f.Keep, f.MaxSize, err = parseLimits(f.keep, f.maxSize)
	if err != nil {
		return err
	}
	f.CatchUp, err = human.ParseDuration(f.catchUp)
	if err != nil {
		return usageError("--catch-up: %w", err)
	}

	switch strings.ToLower(f.logFormat) {
	case "text":
		f.Log = slog.New(slog.NewTextHandler(a.stderr, nil))
	case "json":
		f.Log = slog.New(slog.NewJSONHandler(a.stderr, nil))
	default:
		return usageError("--log-format: %q is neither text nor json", f.logFormat)
	}

	for _, settings := range all {
		hadoop, err := settings.Cluster()
		if err != nil {
			return usageError("cluster %s: %w", settings.Name(), err)
		}
		hadoop.Rate = float64(f.rate)
		rules, err := settings.Rules()
		if err != nil {
			return usageError("cluster %s: %w", settings.Name(), err)
		}
		f.Clusters = append(f.Clusters, agent.Cluster{
			Name: settings.Name(), Hadoop: hadoop, RulesOff: rules.RulesOff, KnownErrors: rules.KnownErrors,
		})
	}
	return f.Validate()
}
