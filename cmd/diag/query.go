package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"diag/internal/diagnose"
	"diag/job"
)

func (a *app) queryCommand() *cobra.Command {
	var options diagnose.Options
	var plan planFlags
	var failOn failOn
	command := &cobra.Command{
		Use:   "query <hive query id | job id | files...>",
		Short: "Put a Hive query's jobs on one time line, and rank their causes",
		Long: `Put a Hive query's jobs on one time line, and rank their causes.

Give the query's id, as in Hive's "Query ID =" line, or the id of any of its
jobs. Without a cluster, give a bundle, .jhist or folder for each job.`,
		Example: "  diag query etl_20260131140000_0b5c3f0e-8f0d-4c1b-9f37-2d6f4e1a7c55 --explain",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := a.addSettings(&options); err != nil {
				return err
			}
			var jobs []*job.Job
			var err error
			live := !exists(args[0]) && len(args) == 1
			if live {
				jobs, err = a.queryJobs(command.Context(), args[0])
			} else {
				jobs, _, err = a.evidence(command.Context(), args...)
			}
			jobs = withoutSessions(jobs)
			if err == nil {
				err = a.addHive(command.Context(), jobs, plan, live)
			}
			if err != nil {
				return err
			}
			return a.conclude(diagnose.JudgeTimeline(jobs, options), failOn)
		},
	}
	registerOptions(command, &options)
	plan.register(command)
	failOn.register(command)
	return command
}

func (a *app) queryJobs(ctx context.Context, id string) ([]*job.Job, error) {
	if _, isQuery := job.QueryStart(id, time.UTC); !isQuery {
		if _, err := job.ParseID(id); err != nil {
			return nil, usageError("%q is not a Hive query id, a job id or a file", id)
		}
	}
	settings, err := a.settings()
	if err != nil {
		return nil, err
	}
	client, done, err := a.client()
	if err != nil {
		return nil, err
	}
	defer done()
	return diagnose.FetchQuery(ctx, client, id, settings.Zone)
}

// withoutSessions puts each Tez application's DAGs in its place.
func withoutSessions(jobs []*job.Job) (flat []*job.Job) {
	for _, j := range jobs {
		if j.Engine == job.Tez && len(j.Jobs) > 0 {
			flat = append(flat, j.Parts()...)
		} else {
			flat = append(flat, j)
		}
	}
	return flat
}
