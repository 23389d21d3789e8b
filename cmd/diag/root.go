package main

import (
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"diag/analyzer"
	"diag/collectors"
	"diag/internal/config"
	"diag/internal/report"
	"diag/job"
)

// app is what the commands share.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	flags          *pflag.FlagSet
	report         report.Writer
	// user is the name given to Hadoop, once there is a client.
	user string
	// started is set once the command line has been accepted.
	started bool
	// daemon is set by a command for which a signal is the usual way to end.
	daemon atomic.Bool
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "diag",
		Short: "Explain why a MapReduce, Hive or Spark job was slow, failed or wrong",
		Example: `  diag demo                        see a report, with no cluster
  diag check                       see what this machine can reach
  diag jobs --slowest              find a job
  diag job job_1484200000000_4711  diagnose it`,
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return a.start() },
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)

	a.flags = root.PersistentFlags()
	a.flags.String("format", "", "write the result as text, json, markdown or html (default text)")
	a.flags.BoolP("verbose", "v", false, "give the whole of a job's report, and not only its answer")
	a.flags.String("config", "", "the config `FILE` (default ~/.config/diag/config.yaml, then /etc/diag/config.yaml)")
	a.flags.String("cluster", "", "the `NAME` of a cluster in the config file (default the first)")
	for _, setting := range config.Settings {
		a.flags.String(setting.Name, "", setting.Usage)
	}
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", ".FlagUsagesWrapped 80 "))

	root.AddCommand(
		a.jobCommand(),
		a.runCommand(),
		a.jobsCommand(),
		a.queryCommand(),
		a.compareCommand(),
		a.planCommand(),
		a.hostCommand(),
		a.agentCommand(),
		a.backfillCommand(),
		a.nodeCommand(),
		a.checkCommand(),
		a.rulesCommand(),
		a.demoCommand(),
		a.versionCommand(),
	)
	return root
}

// given returns what the user set for a global flag, by the flag or else by its variable.
func (a *app) given(flag string) string {
	if f := a.flags.Lookup(flag); f.Changed {
		return f.Value.String()
	}
	return os.Getenv(config.Variable(flag))
}

func (a *app) start() error {
	a.started = true
	a.report = report.Writer{Out: a.stdout, Format: report.Format(strings.ToLower(a.given("format")))}
	if a.report.Format != "" && !slices.Contains(report.Formats, a.report.Format) {
		return usageError("%q is not a format; the formats are %v", a.report.Format, report.Formats)
	}
	a.report.Color = isTerminal(a.stdout) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"

	verbose, _ := strconv.ParseBool(a.given("verbose")) // anything else is no
	a.report.Brief = !verbose
	if file, ok := a.stdout.(*os.File); ok {
		a.report.Width, _, _ = term.GetSize(int(file.Fd())) // 0 for no terminal
	}
	return nil
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (a *app) settings() (config.Values, error) {
	settings, err := config.Load(a.given)
	if err != nil {
		return settings, exitError{exitUsage, err}
	}
	return settings, nil
}

// client returns a client that shows its progress, and what to call when it has done.
func (a *app) client() (client *collectors.Client, done func(), err error) {
	settings, err := a.settings()
	if err != nil {
		return nil, nil, err
	}
	cluster, err := settings.Cluster()
	if err != nil {
		return nil, nil, exitError{exitUsage, err}
	}

	a.report.Services = report.Services{ResourceManager: cluster.ResourceManager, HistoryServer: cluster.HistoryServer}
	a.user = cluster.User

	bar := newProgress(a.stderr)
	cluster.Progress = bar.update
	client = collectors.NewClient(cluster)
	return client, func() { client.Close(); bar.clear() }, nil
}

func reported(sources []job.Source) []analyzer.Source {
	converted := []analyzer.Source{}
	for _, source := range sources {
		converted = append(converted, analyzer.Source(source))
	}
	return converted
}
