package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"diag/analyzer"
	"diag/collectors"
	"diag/internal/diagnose"
	"diag/job"
)

// jobFlags are the flags of `diag job`.
type jobFlags struct {
	options diagnose.Options
	save    string
	plan    planFlags
	running runningFlags
	failOn  failOn
}

func (a *app) jobCommand() *cobra.Command {
	var flags jobFlags
	command := &cobra.Command{
		Use:   "job <id | last | URL | file | folder | ->",
		Short: "Explain why a job was slow, failed or wrong",
		Long: `Explain why a job was slow, failed or wrong, or what holds up a running one.

Give the id of a job, application, DAG, vertex, task, attempt or Hive query, or
a URL that holds one, or "last" for your latest job. An Oozie launcher is
followed to the jobs that it started.

These need no cluster: a client's output (Hadoop, Hive, beeline, spark-submit,
Sqoop, Oozie, Airflow), the output of yarn logs, or a few pasted lines; a
.jhist, Tez's history or Spark's event log; a bundle; or a folder with any of
them, the job's conf XML and its plan. Each may be packed by gzip, zip or tar.
With - it is read from standard input.`,
		Example: `  diag job application_1484200000000_4711 --explain
  diag job application_1484200000000_4712 --watch
  diag job job_1484200000000_4711 --save ticket-4711.diag
  diag job ticket-4711.diag --format markdown
  diag job - < hive-console.log`,
		Args: needsOne("a job id, a URL, a file, a folder or -"),
		RunE: func(command *cobra.Command, args []string) error {
			limitGarbage()
			return a.diagnoseTarget(command.Context(), args[0], flags)
		},
	}
	command.Flags().StringVar(&flags.save, "save", "", "save the evidence, secrets masked, as a bundle in `FILE`")
	registerOptions(command, &flags.options)
	flags.plan.register(command)
	flags.running.register(command)
	flags.failOn.register(command)
	return command
}

func (a *app) diagnoseTarget(ctx context.Context, target string, flags jobFlags) error {
	if err := a.addSettings(&flags.options); err != nil {
		return err
	}
	jobs, live, err := a.evidence(ctx, target)
	if err != nil {
		return err
	}

	if flags.running != (runningFlags{}) {
		if !live || len(jobs) > 1 {
			return usageError("--watch and --profile take the id of one job on a cluster")
		}
		if jobs[0], err = a.follow(ctx, jobs[0], flags.running, flags.options); err != nil {
			return err
		}
	}
	if live && len(jobs) == 1 && flags.save == "" && job.IsLauncher(jobs[0].Name) {
		if jobs, err = a.withChildren(ctx, jobs[0]); err != nil {
			return err
		}
	}
	if len(jobs) > 1 && flags.save != "" {
		return usageError("a bundle holds one job and %s names %d; give one id, such as %s",
			target, len(jobs), jobs[0].ID)
	}
	if err := a.addHive(ctx, jobs, flags.plan, live && !slices.ContainsFunc(jobs, hasEchoedSQL)); err != nil {
		return err
	}

	if len(jobs) > 1 {
		return a.conclude(diagnose.JudgeTimeline(jobs, flags.options), flags.failOn)
	}
	return a.concludeJob(diagnose.Judge(jobs[0], flags.options), flags)
}

// hasEchoedSQL reports whether a job's SQL may come from a console, for which the cluster does not vouch.
func hasEchoedSQL(j *job.Job) bool { return j.Console != nil && j.Conf == nil }

func (a *app) concludeJob(result diagnose.Result, flags jobFlags) error {
	if err := a.report.Job(result.Diagnosis, result.Evidence); err != nil {
		return err
	}
	a.warnOf(result.Diagnosis.Sources, job.SourcePartial)
	if flags.save != "" {
		if err := saveBundle(flags.save, result.Evidence); err != nil {
			return fmt.Errorf("cannot save %s: %w", flags.save, err)
		}
		a.say("saved %s", flags.save)
	}
	return flags.failOn.check(result.Diagnosis)
}

func registerOptions(command *cobra.Command, options *diagnose.Options) {
	command.Flags().BoolVar(&options.KeepRows, "keep-rows", false,
		"show and save the row data that exceptions quote, and save a hot key")
}

func (a *app) addSettings(options *diagnose.Options) error {
	settings, err := a.settings()
	if err != nil {
		return err
	}
	options.Rules, err = settings.Rules()
	return err
}

func needsOne(what string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("`%s` takes one argument: %s", command.CommandPath(), what)
		}
		return nil
	}
}

// evidence returns the jobs that the targets hold or name. Live says that they came from the cluster.
func (a *app) evidence(ctx context.Context, targets ...string) (jobs []*job.Job, live bool, err error) {
	if len(targets) == 1 && targets[0] == "last" && !exists(targets[0]) {
		id, err := a.lastJob(ctx)
		if err != nil {
			return nil, false, err
		}
		targets = []string{id}
	}
	if _, isQuery := job.QueryStart(targets[0], time.UTC); isQuery && len(targets) == 1 && !exists(targets[0]) {
		jobs, err = a.queryJobs(ctx, targets[0])
		return jobs, true, err
	}
	for _, target := range targets {
		named, err := a.load(target)
		if err != nil {
			return nil, false, err
		}
		jobs = append(jobs, named...)
	}
	fromFile := func(j *job.Job) bool { return j.ID != "" && !collectors.Outline(j) }
	live = slices.ContainsFunc(jobs, collectors.Outline) && !slices.ContainsFunc(jobs, fromFile)

	outlines := slices.Clone(jobs)
	if err := a.complete(ctx, jobs); err != nil {
		return nil, false, err
	}
	return jobs, live && !slices.Equal(jobs, outlines), nil
}

// complete asks the cluster about the jobs of which there is only an outline.
func (a *app) complete(ctx context.Context, jobs []*job.Job) error {
	if !slices.ContainsFunc(jobs, collectors.Outline) {
		return nil
	}
	client, done, err := a.client()
	if err != nil {
		return err
	}
	defer done()
	return diagnose.Complete(ctx, client, jobs)
}

func (a *app) withChildren(ctx context.Context, launcher *job.Job) ([]*job.Job, error) {
	client, done, err := a.client()
	if err != nil {
		return nil, err
	}
	defer done()
	return diagnose.Follow(ctx, client, launcher)
}

// load prefers a file or folder, which may well be named for its job.
func (a *app) load(target string) ([]*job.Job, error) {
	id, idErr := job.ParseID(target)
	switch {
	case target == "-", exists(target), idErr != nil && looksLikePath(target):
		settings, err := a.settings()
		if err != nil {
			return nil, err
		}
		if target == "-" {
			return collectors.ReadJobs(a.stdin, "standard input", settings.Zone)
		}
		return diagnose.Load(target, settings.Zone)
	case idErr != nil:
		return nil, usageError("%w, nor a file or folder. `diag jobs` lists recent ids", idErr)
	}
	return []*job.Job{{ID: id}}, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func looksLikePath(target string) bool {
	return !strings.Contains(target, "://") && strings.ContainsAny(target, "/.")
}

func (a *app) conclude(d analyzer.Diagnosis, failOn failOn) error {
	if err := a.report.Diagnosis(d); err != nil {
		return err
	}
	a.warnOf(d.Sources, job.SourcePartial)
	return failOn.check(d)
}

func (a *app) warnOf(sources []analyzer.Source, status job.SourceStatus) {
	for _, source := range sources {
		if source.Status == status {
			a.say("warning: %s: %s", source.Name, source.Detail)
		}
	}
}
