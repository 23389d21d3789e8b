package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"diag/collectors"
	"diag/job"
)

const (
	// maxJobs is the most on one time line.
	maxJobs = 300
	// slowFailure is a wait that is not worth repeating for each job of a console.
	slowFailure = 20 * time.Second
)

// Complete fetches, in place, the jobs of which there is only an outline. One that the cluster cannot give stays as
// the text showed it. It is an error only if nothing but ids would be left.
func Complete(ctx context.Context, client *collectors.Client, jobs []*job.Job) error {
	if len(jobs) > maxJobs {
		return fmt.Errorf("that is %d jobs, and the limit is %d; give a part of them", len(jobs), maxJobs)
	}

	var failure, unreachable error
	var unfetched []*job.Job
	fetched := false
	for i, outline := range jobs {
		if !collectors.Outline(outline) {
			continue
		}
		err := unreachable
		if err == nil {
			began := time.Now()
			jobs[i], err = complete(ctx, client, outline)
			if time.Since(began) > slowFailure {
				unreachable = err
			}
		}
		if err == nil {
			fetched = true
			continue
		}
		outline.Note(job.SourceHistoryServer, job.SourceMissing, err.Error())
		failure, unfetched = cmp.Or(failure, err), append(unfetched, outline)
	}

	if len(unfetched) == len(jobs) && !slices.ContainsFunc(jobs, showsMoreThanID) {
		return failure
	}
	if fetched {
		// A console's clock may be in another zone, so its times cannot go on one line with the cluster's.
		for _, j := range unfetched {
			j.SubmitMS, j.LaunchMS, j.FinishMS = 0, 0, 0
		}
	}
	return ctx.Err()
}

// complete returns the outline itself with an error.
func complete(ctx context.Context, client *collectors.Client, outline *job.Job) (*job.Job, error) {
	id, err := job.ParseID(outline.ID)
	if err == nil && outline.Engine == job.Tez && !job.IsDAG(id) {
		id, err = dagOf(ctx, client, outline)
	}
	if err != nil {
		return outline, err
	}
	j, err := Fetch(ctx, client, id)
	if err != nil {
		return outline, err
	}
	collectors.AddOutline(j, outline)
	return j, nil
}

// dagOf finds the DAG of which a console names only the session.
func dagOf(ctx context.Context, client *collectors.Client, outline *job.Job) (string, error) {
	ids, err := client.DAGsOfQuery(ctx, outline.ID, cmp.Or(outline.Query, &job.Query{}).ID)
	switch {
	case len(ids) == 0:
		return outline.ID, err
	case len(ids) > 1:
		return "", fmt.Errorf("the text does not say which of %d DAGs in %s this is", len(ids), outline.ID)
	}
	return ids[0], nil
}

func showsMoreThanID(j *job.Job) bool {
	console := cmp.Or(j.Console, &job.Console{})
	ended := j.State != "" && j.State != job.Incomplete
	return ended || j.Stages != nil || j.Logs != nil || console.Submission != "" || console.Error != ""
}
