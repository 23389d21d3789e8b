package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"diag/analyzer"
	"diag/collectors"
	"diag/internal/diagnose"
	"diag/internal/human"
	"diag/internal/report"
	"diag/job"
)

const (
	watchPause = 5 * time.Second
	// maxMisses is how many fetches in a row may fail, which lets a watch outlast a ResourceManager failover.
	maxMisses = 12
	// A thread dump stops a task for some milliseconds, so these cost it about 1% for ten seconds.
	profiledTasks = 3
	dumps         = 10
	dumpPause     = time.Second
)

// runningFlags are for a job that has not ended.
type runningFlags struct{ watch, profile bool }

func (f *runningFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&f.watch, "watch", false,
		"follow a running job, report what holds it up, and diagnose it when it ends")
	flags.BoolVar(&f.profile, "profile", false, fmt.Sprintf(
		"have a running job's %d slowest tasks dump their threads %d times, to find the operator",
		profiledTasks, dumps))
}

// follow returns the job as it is after profiling or watching.
func (a *app) follow(ctx context.Context, j *job.Job, flags runningFlags, options diagnose.Options) (*job.Job, error) {
	if j.Live() && j.Engine == job.Tez && j.Jobs != nil && j.State == job.Running {
		i := slices.IndexFunc(j.Jobs, (*job.Job).Live)
		if i < 0 {
			a.say("warning: %s is an idle session, so there is nothing to follow", j.ID)
			return j, nil
		}
		j = j.Parts()[i]
	}
	if !j.Live() {
		if flags.profile {
			a.say("warning: %s has ended, so there is nothing to profile", j.ID)
		}
		return j, nil
	}

	client, done, err := a.client()
	if err != nil {
		return nil, err
	}
	defer done()
	if flags.profile {
		if err := a.profile(ctx, client, j); err != nil {
			a.say("warning: no profile: %v", err)
		} else {
			j, err = diagnose.FetchAgain(ctx, client, j)
			if err != nil {
				return nil, err
			}
		}
	}
	if flags.watch {
		return a.watch(ctx, client, j, options)
	}
	return j, nil
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
	return ctx.Err()
}

// watch reports progress on standard error. In the text format, it also prints a report whenever something new holds
// the job up.
func (a *app) watch(
	ctx context.Context, client *collectors.Client, j *job.Job, options diagnose.Options,
) (*job.Job, error) {
	var lastLine string
	reported := map[string]bool{}
	for misses := 0; j.Live(); {
		d := diagnose.Judge(j, options).Diagnosis
		if line := report.Progress(d); line != lastLine {
			a.say("%s", line)
			lastLine = line
		}

		before := len(reported)
		for _, f := range d.Findings {
			reported[f.Rule+string(f.Confidence)] = true
		}
		for _, straggler := range d.Running.Stragglers {
			reported[fmt.Sprint("stalled ", straggler.StalledMS != nil)] = true
		}
		if len(reported) > before && (a.report.Format == "" || a.report.Format == report.Text) {
			if err := a.report.Diagnosis(d); err != nil {
				return nil, err
			}
			fmt.Fprintln(a.stdout)
		}

		if err := pause(ctx, watchPause); err != nil {
			return nil, err
		}
		later, err := diagnose.FetchAgain(ctx, client, j)
		if err == nil {
			j, misses = later, 0
			continue
		}
		misses++
		if misses == maxMisses {
			return nil, err
		}
	}
	return j, nil
}

var usingScript = regexp.MustCompile(`(?i)\busing\s+['"]`)

// runsScript reports whether the job is a Streaming job, or a Hive query that uses TRANSFORM.
func runsScript(j *job.Job) bool {
	isStreaming := strings.Contains(j.Conf["mapred.mapper.class"]+j.Conf["mapred.reducer.class"], ".streaming.")
	return isStreaming || j.Query != nil && usingScript.MatchString(j.Query.SQL)
}

func (a *app) profile(ctx context.Context, client *collectors.Client, j *job.Job) error {
	tasks := analyzer.Busiest(j, profiledTasks)
	switch {
	case len(tasks) == 0:
		return errors.New("no task is at work yet; ask again in a few seconds")
	case j.Conf == nil:
		return errors.New("the job's settings are not known, so its tasks may run a script, " +
			"which the signal for a thread dump could end")
	case runsScript(j):
		return errors.New("the job's tasks run a script, which the signal for a thread dump could end")
	}

	for n := range dumps {
		err := client.DumpThreads(ctx, tasks)
		switch {
		case errors.Is(err, collectors.ErrNoThreadDumps):
			return fmt.Errorf("%w. Run these as the tasks' owner, then `diag job %s` again:%s",
				err, j.ID, dumpCommands(tasks))
		case err != nil && n == 0:
			return err
		case err != nil: // most likely a task has ended
			return pause(ctx, dumpPause)
		case n == 0:
			a.say("sampling %s for %v", human.Plural(len(tasks), "task"), dumps*dumpPause)
		}
		if err := pause(ctx, dumpPause); err != nil {
			return err
		}
	}
	return nil
}

func dumpCommands(tasks []job.Place) (commands string) {
	for _, task := range tasks {
		pattern := human.ShellWord("^[^ ]*java .*" + regexp.QuoteMeta(task.Container))
		commands += fmt.Sprintf("\n  for i in $(seq %d); do pkill -QUIT -f %s; sleep 1; done    # on %s",
			dumps, pattern, human.Clip(task.Host, 255))
	}
	return commands
}
