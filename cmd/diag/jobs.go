package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"diag/analyzer"
	"diag/internal/mask"
	"diag/internal/queues"
	"diag/internal/report"
	"diag/job"
)

// jobFilter is the flags of `diag jobs`.
type jobFilter struct {
	user, queue, name, state, engine, since, until string
	slowest                                        bool
	limit                                          int
}

var listedStates = []string{"SUCCEEDED", "FAILED", "KILLED", "RUNNING", "ACCEPTED"}

func (a *app) jobsCommand() *cobra.Command {
	var filter jobFilter
	command := &cobra.Command{
		Use:   "jobs",
		Short: "List recent jobs",
		Example: `  diag jobs --user etl --state failed
  diag jobs --name clicks --since 7d --slowest`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			now := time.Now()
			since, until, err := filter.validate(now)
			if err != nil {
				return exitError{exitUsage, err}
			}
			client, done, err := a.client()
			if err != nil {
				return err
			}
			defer done()
			jobs, sources, err := client.Recent(command.Context(), since)
			if err != nil {
				return err
			}
			list := filter.list(jobs, since, until, now)
			list.Sources = reported(sources)
			list.Causes = client.Causes(command.Context(), filter.user)
			maps.DeleteFunc(list.Causes, func(id, _ string) bool {
				return !slices.ContainsFunc(list.Jobs, func(j report.ListedJob) bool { return j.ID == id })
			})
			a.warnOf(list.Sources, job.SourceMissing)
			if list.Matched == 0 {
				a.say("no job since %s matches; try an earlier --since", since.Format(time.DateTime))
			} else if list.Matched > len(list.Jobs) {
				defer a.say("showing %d of %d jobs; --limit 0 shows all", len(list.Jobs), list.Matched)
			}
			return a.report.Jobs(list)
		},
	}
	flags := command.Flags()
	flags.StringVar(&filter.user, "user", "", "only the jobs of this `USER`")
	flags.StringVar(&filter.queue, "queue", "", "only jobs in this `QUEUE` or below it")
	flags.StringVar(&filter.name, "name", "", "only jobs whose name holds this `TEXT`, in any case")
	flags.StringVar(&filter.state, "state", "",
		"only jobs in this `STATE`: "+strings.ToLower(strings.Join(listedStates, ", ")))
	flags.StringVar(&filter.engine, "engine", "", "only jobs of this `ENGINE`: mapreduce, tez, spark or another type")
	flags.StringVar(&filter.since, "since", "24h",
		"only jobs that ran at or after this `TIME`: 90m, 7d, 2026-01-31 or '2026-01-31 14:00'")
	flags.StringVar(&filter.until, "until", "", "only jobs submitted before this `TIME`")
	flags.BoolVar(&filter.slowest, "slowest", false, "put the slowest first, not the newest")
	flags.IntVar(&filter.limit, "limit", 20, "list at most `N` jobs; 0 lists all")
	return command
}

// lastJob returns the id of the job that this user submitted last.
func (a *app) lastJob(ctx context.Context) (string, error) {
	client, done, err := a.client()
	if err != nil {
		return "", err
	}
	defer done()

	filter := jobFilter{user: a.user, limit: 1}
	if account, err := user.Current(); filter.user == "" && err == nil {
		filter.user = account.Username
	}

	// A week's list is large, so shorter ones come first.
	now := time.Now()
	for _, age := range []time.Duration{time.Hour, 24 * time.Hour, 7 * 24 * time.Hour} {
		jobs, _, err := client.Recent(ctx, now.Add(-age))
		if err != nil {
			return "", err
		}
		if found := filter.list(jobs, now.Add(-age), time.Time{}, now).Jobs; len(found) > 0 {
			return found[0].ID, nil
		}
	}
	return "", fmt.Errorf(
		"%s has run no job in the last 7 days; if Hadoop knows you by another name, give --hadoop-user",
		filter.user,
	)
}

func (f *jobFilter) validate(now time.Time) (since, until time.Time, err error) {
	f.state = strings.ToUpper(f.state)
	if f.state != "" && !slices.Contains(listedStates, f.state) {
		return since, until, fmt.Errorf("--state: the states are %v", listedStates)
	}
	if f.limit < 0 {
		return since, until, fmt.Errorf("--limit: %d is below 0", f.limit)
	}
	if since, err = parseTime(f.since, now); err != nil || f.until == "" {
		return since, until, err
	}
	if until, err = parseTime(f.until, now); err == nil && until.Before(since) {
		err = fmt.Errorf("--until %s is before --since %s; give an earlier --since", f.until, f.since)
	}
	return since, until, err
}

// parseTime reads a time ago, or a local date and time. Day-first and month-first dates are refused as ambiguous.
func parseTime(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	if number, ok := strings.CutSuffix(strings.ToLower(text), "d"); ok {
		if days, err := strconv.ParseUint(number, 10, 16); err == nil {
			return now.AddDate(0, 0, -int(days)), nil
		}
	}
	if ago, err := time.ParseDuration(strings.ToLower(text)); err == nil {
		return now.Add(-ago.Abs()), nil
	}
	iso := strings.NewReplacer(" ", "T", "/", "-").Replace(text)
	for _, layout := range []string{time.RFC3339, "2006-1-2T15:04:05", "2006-1-2T15:04", "2006-1-2"} {
		if at, err := time.ParseInLocation(layout, iso, now.Location()); err == nil {
			return at, nil
		}
	}
	return now, fmt.Errorf("%q is not a time such as 90m, 7d, 2026-01-31 or '2026-01-31 14:00'", text)
}

func (f *jobFilter) matches(j *job.Job) bool {
	switch {
	case f.user != "" && j.User != f.user:
		return false
	case f.queue != "" && !queues.Within(j.Queue, f.queue):
		return false
	case f.engine != "" && !strings.EqualFold(j.Engine, f.engine):
		return false
	case f.state != "" && string(j.State) != f.state:
		return false
	}
	return strings.Contains(strings.ToLower(j.Name), strings.ToLower(f.name))
}

func (f *jobFilter) list(jobs []*job.Job, since, until, now time.Time) report.JobList {
	elapsed := func(j *job.Job) int64 { return max(cmp.Or(j.FinishMS, now.UnixMilli())-j.SubmitMS, 0) }
	jobs = slices.DeleteFunc(jobs, func(j *job.Job) bool {
		tooEarly := j.FinishMS > 0 && j.FinishMS < since.UnixMilli()
		tooLate := !until.IsZero() && j.SubmitMS >= until.UnixMilli()
		return tooEarly || tooLate || !f.matches(j)
	})
	if f.slowest {
		slices.SortStableFunc(jobs, func(a, b *job.Job) int { return cmp.Compare(elapsed(b), elapsed(a)) })
	}
	list := report.JobList{Schema: analyzer.Schema, Jobs: []report.ListedJob{}, Matched: len(jobs)}
	for _, j := range jobs[:min(len(jobs), cmp.Or(f.limit, len(jobs)))] {
		row := report.ListedJob{
			ID: j.ID, Name: mask.Secrets(j.Name), User: j.User, Queue: j.Queue, Engine: j.Engine, State: j.State,
		}
		if j.SubmitMS > 0 {
			row.SubmitMS, row.ElapsedMS = &j.SubmitMS, new(elapsed(j))
		}
		if j.FinishMS > 0 {
			row.FinishMS = &j.FinishMS
		}
		list.Jobs = append(list.Jobs, row)
	}
	return list
}
