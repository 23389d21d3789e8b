package collectors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"time"

	"diag/collectors/internal/yarn"
	"diag/internal/guard"
	"diag/job"
)

// Ended lists, in no order and without their tasks, the jobs that a source remembers to have ended between two times.
// The source is job.SourceResourceManager or one of HistorySources, and a zero time is no bound.
func (c *Client) Ended(ctx context.Context, source string, from, to time.Time) ([]*job.Job, error) {
	switch source {
	case job.SourceResourceManager:
		return c.endedInYARN(ctx, from, to)
	case job.SourceHistoryServer:
		return c.mapReduce.Ended(ctx, from, to)
	}
	return nil, fmt.Errorf("the source %q lists no jobs", source)
}

// Unended lists, in no order and without their tasks, the jobs that wait or run. They have YARN's state. A Tez session
// that has started is listed by the DAG that it runs, if any.
func (c *Client) Unended(ctx context.Context) ([]*job.Job, error) {
	apps, err := c.apps(ctx, url.Values{"states": {"NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING"}}, false)
	jobs := c.withDAGs(ctx, apps)
	if err == nil {
		c.sessions.remember(jobs)
	}
	return slices.DeleteFunc(jobs, func(j *job.Job) bool { return job.IsDAG(j.ID) && j.State != job.Running }), err
}

// endedInYARN includes the DAGs of the sessions that still run, as Unended last saw them.
func (c *Client) endedInYARN(ctx context.Context, from, to time.Time) ([]*job.Job, error) {
	apps, err := c.apps(ctx, yarn.FinishedBetween(from, to), true)
	if err != nil {
		return nil, err
	}
	return append(c.withDAGs(ctx, apps), c.sessions.endedBetween(from, to)...), nil
}

func (c *Client) apps(ctx context.Context, query url.Values, ended bool) ([]yarn.App, error) {
	apps, err := c.rm.Apps(ctx, query)
	// A job that is ending can have its finish time before it has its last state.
	return slices.DeleteFunc(apps, func(app yarn.App) bool { return app.Ended() != ended }), err
}

// Recent lists the jobs that are running or ended at or after since, newest first and without their tasks. It asks the
// ResourceManager and the history server, because each forgets, and returns how each answered. It fails only when none
// did.
func (c *Client) Recent(ctx context.Context, since time.Time) ([]*job.Job, []job.Source, error) {
	var inHistory, ended []*job.Job
	var historyErr error
	var asked guard.WaitGroup
	ctx = withListingTime(ctx)
	asked.Go(func() { inHistory, historyErr = c.mapReduce.Ended(ctx, since, time.Time{}) })
	unended, rmErr := c.Unended(ctx)
	if rmErr == nil {
		ended, rmErr = c.endedInYARN(ctx, since, time.Time{})
	}
	asked.Wait()

	if allUnconfigured(historyErr, rmErr) {
		return nil, nil, errNoCluster
	}
	if historyErr != nil && rmErr != nil {
		return nil, nil, errors.Join(historyErr, rmErr)
	}
	sources := []job.Source{
		outcome(job.SourceResourceManager, c.rm.Address(), rmErr),
		outcome(job.SourceHistoryServer, c.history.Address(), historyErr),
	}
	// The ResourceManager's come last, because the history server's list cuts names short.
	return newestFirst(slices.Concat(inHistory, unended, ended)), sources, nil
}

// newestFirst keeps the last of the jobs with one id.
func newestFirst(jobs []*job.Job) []*job.Job {
	byID := map[string]*job.Job{}
	for _, j := range jobs {
		byID[j.ID] = j
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b *job.Job) int {
		return cmp.Or(cmp.Compare(b.SubmitMS, a.SubmitMS), cmp.Compare(b.ID, a.ID))
	})
}

func outcome(name, detail string, err error) job.Source {
	if err != nil {
		return job.Source{Name: name, Status: job.SourceMissing, Detail: err.Error()}
	}
	return job.Source{Name: name, Status: job.SourceRead, Detail: detail}
}
