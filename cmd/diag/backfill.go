package main

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"diag/internal/backfill"
	"diag/internal/store"
)

const maxWorkers = 256

func (a *app) backfillCommand() *cobra.Command {
	o := backfill.Options{Tally: &backfill.Tally{}}
	var out, dataDir string
	command := &cobra.Command{
		Use:   "backfill <folder | hdfs:///folder | ->...",
		Short: "Diagnose a whole folder of history, and sum up what cost most",
		Long: `Diagnose every .jhist in the folders, local or in HDFS, and sum up what cost
the cluster most. With - it reads paths from standard input, one to a line,
which makes it a mapper for Hadoop Streaming.

The results are JSON lines on standard output, and the summary then goes to
standard error. With --out or --data-dir a second run goes on where the first
ended. A bad file is reported and skipped.`,
		Example: `  diag backfill hdfs:///mr-history/done --out jobs.jsonl
  diag backfill /archive/2025 --data-dir /var/lib/diag/agent`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) (err error) {
			if o.Workers < 1 || o.Workers > maxWorkers {
				return usageError("--workers must be from 1 to %d", maxWorkers)
			}
			if out != "" && dataDir != "" {
				return usageError("give --out or --data-dir, not both")
			}

			settings, err := a.settings()
			if err != nil {
				return err
			}
			if err := a.addSettings(&o.Judge); err != nil {
				return err
			}
			client, done, err := a.client()
			if err != nil {
				return err
			}
			defer done()

			var saying sync.Mutex
			o.Client = client
			o.Skipped = func(path, reason string) {
				saying.Lock()
				defer saying.Unlock()
				a.say("skipped %s: %s", path, reason)
			}

			switch {
			case dataDir != "":
				database, err := store.Open(command.Context(), dataDir)
				if err != nil {
					return fmt.Errorf("%w. For an agent that runs, "+
						"write a file with --out and move it below import in its data folder", err)
				}
				defer database.Close()
				o.Sink = backfill.Database{Store: database, Cluster: settings.Name()}
			case out != "":
				file, openErr := backfill.Resume(out, o.Tally)
				if openErr != nil {
					return openErr
				}
				defer func() { err = errors.Join(err, file.Close()) }()
				o.Sink = &backfill.Writer{Out: file}
			default:
				o.Sink = &backfill.Writer{Out: a.stdout}
				a.report.Out, a.report.Color = a.stderr, false
			}
			return a.backfill(command, args, o)
		},
	}
	flags := command.Flags()
	flags.StringVar(&out, "out", "", "add the JSON lines to `FILE`")
	flags.StringVar(&dataDir, "data-dir", "", "put the results in the database of a stopped agent, in `FOLDER`")
	flags.IntVar(&o.Workers, "workers", runtime.GOMAXPROCS(0), "read `N` files at once")
	flags.BoolVar(&o.Judge.OmitSQL, "omit-sql", false, "leave out the text of queries")
	return command
}

func (a *app) backfill(command *cobra.Command, args []string, o backfill.Options) error {
	for _, arg := range args {
		paths := func(yield func(string, error) bool) { yield(arg, nil) }
		if arg == "-" {
			paths = backfill.Listed(a.stdin)
		}
		if err := backfill.Run(command.Context(), paths, o); err != nil {
			return err
		}
	}
	summary := o.Tally.Summary()
	if summary.Jobs == 0 && !slices.Contains(args, "-") { // a mapper's share may be all bad files
		return errors.New("no job was diagnosed; give a folder with Tez's history, event logs or .jhist files, " +
			"such as the history server's done folder")
	}
	return a.report.Backfill(summary)
}
