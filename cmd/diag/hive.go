package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"diag/collectors"
	"diag/internal/config"
	"diag/internal/hiveplan"
	"diag/internal/report"
	"diag/job"
)

// planFlags say where a job's plan comes from, since Hive does not keep it.
type planFlags struct {
	file         string
	explain, yes bool
}

func (f *planFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.file, "plan", "", "the output of EXPLAIN for the job's query, in `FILE`")
	flags.BoolVar(&f.explain, "explain", false, "get the plan by running EXPLAIN in this machine's hive or beeline")
	flags.BoolVar(&f.yes, "yes", false, "with --explain, do not ask before explaining another user's SQL")
	command.MarkFlagsMutuallyExclusive("plan", "explain")
}

// hiveVersion is the one given for this run, which overrides the evidence's.
func (a *app) hiveVersion() (string, error) {
	version := a.given("hive-version")
	if version == "" {
		return "", nil
	}
	if _, err := hiveplan.ParseVersion(version); err != nil {
		return "", usageError("--hive-version: %w", err)
	}
	return version, nil
}

// addHive gives the jobs the version and the plan that the flags ask for. Live says that the jobs came from the
// cluster, so that their users are who they claim to be.
func (a *app) addHive(ctx context.Context, jobs []*job.Job, flags planFlags, live bool) error {
	version, err := a.hiveVersion()
	if err != nil {
		return err
	}
	for _, j := range jobs {
		if j.Engine == job.Tez && len(j.Jobs) > 0 {
			jobs = slices.Concat(slices.DeleteFunc(slices.Clone(jobs), func(other *job.Job) bool { return other == j }),
				j.Jobs)
		}
	}
	var plan string
	if flags.file != "" {
		plan, err = readInput(a.stdin, flags.file, collectors.ReadPlan)
		if err != nil {
			return err
		}
	}

	for _, j := range jobs {
		if plan != "" {
			collectors.AddPlan(j, plan, filepath.Base(flags.file))
		}
		if j.Query != nil && version != "" {
			j.Query.Version = version
		}
	}
	if flags.explain {
		a.explainAll(ctx, jobs, flags.yes, live)
	}
	return nil
}

// explainAll runs EXPLAIN once for each query, and gives the plan to all of its jobs.
func (a *app) explainAll(ctx context.Context, jobs []*job.Job, yes, live bool) {
	explained := map[string]*job.Job{}
	for _, j := range jobs {
		if j.Query != nil {
			if earlier := explained[j.Query.ID+j.Query.SQL]; earlier != nil {
				collectors.AddPlan(j, earlier.Query.Plan, explainedNow)
				continue
			}
		}

		plan, err := a.explain(ctx, j, yes, live)
		if err != nil {
			a.say("warning: no plan: %v", err)
			if j.Query == nil || j.Query.Plan == "" {
				j.Note(job.SourcePlan, job.SourceMissing, err.Error())
			}
			continue
		}
		collectors.AddPlan(j, plan, explainedNow)
		explained[j.Query.ID+j.Query.SQL] = j
	}
}

const explainedNow = "EXPLAIN EXTENDED, run after the job"

func (a *app) explain(ctx context.Context, j *job.Job, yes, live bool) (string, error) {
	settings, err := a.settings()
	if err != nil {
		return "", err
	}

	client := collectors.HiveClient{Program: settings.Get("hive-client"), URL: settings.Get("hive-url")}
	return client.Explain(ctx, j, func(script string) error {
		isOwn := live && j.User == config.OwnUser()
		if !yes && !isOwn {
			whose := "SQL from a file"
			if live {
				whose = "the SQL of user " + report.Plain(j.User)
			}
			if err := a.askToExplain(script, whose); err != nil {
				return err
			}
		}
		a.say("running EXPLAIN in Hive")
		return nil
	})
}

// askToExplain shows a script and returns an error unless the user approves it.
func (a *app) askToExplain(script, whose string) error {
	// Masking could hide what is being approved, so the script is shown as it will run.
	fmt.Fprintln(a.stderr, report.Plain(script))
	fmt.Fprintf(a.stderr, "diag: this is %s. Run it in Hive with your rights? [y/N] ", whose)

	answer, _ := bufio.NewReaderSize(a.stdin, 16).ReadString('\n') // no answer counts as no
	answer = strings.ToLower(strings.TrimSpace(answer))
	if answer != "y" && answer != "yes" {
		fmt.Fprintln(a.stderr)
		return errors.New("EXPLAIN was not approved; answer y, or add --yes")
	}
	return nil
}
