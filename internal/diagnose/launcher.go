package diagnose

import (
	"context"
	"fmt"

	"diag/analyzer"
	"diag/collectors"
	"diag/job"
)

// Follow returns a launcher with the jobs that its log names by id, and any other job alone.
func Follow(ctx context.Context, client *collectors.Client, j *job.Job) ([]*job.Job, error) {
	jobs := []*job.Job{j}
	children := analyzer.Wanted(j).Children
	if extra := len(children) - (maxJobs - 1); extra > 0 {
		j.Note("children", job.SourcePartial, fmt.Sprintf("the launcher's first %d jobs are left out", extra))
		children = children[extra:]
	}
	for _, id := range children {
		jobs = append(jobs, &job.Job{ID: id})
	}
	return jobs, Complete(ctx, client, jobs)
}
