package collectors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"time"

	"diag/collectors/internal/transport"
	"diag/job"
)

// Ended lists, in no order and without their tasks, the jobs that a source remembers to have ended between two times. The
// source is job.SourceResourceManager or job.SourceHistoryServer, and a zero time is no bound.
func (c *Client) Ended(ctx context.Context, source string, from, to time.Time) ([]*job.Job, error) {
	query := url.Values{"finishedTimeBegin": {strconv.FormatInt(max(from.UnixMilli(), 1), 10)}}
	if !to.IsZero() {
		query.Set("finishedTimeEnd", strconv.FormatInt(to.UnixMilli(), 10))
	}
	switch source {
	case job.SourceResourceManager:
		return c.apps(ctx, query, true)
	case job.SourceHistoryServer:
		summaries, err := c.history.Summaries(ctx, query)
		jobs := make([]*job.Job, len(summaries))
		for i, summary := range summaries {
			jobs[i] = summary.Job()
		}
		return jobs, err
	}
	return nil, fmt.Errorf("the source %q lists no jobs", source)
}

// Unended lists, in no order and without their tasks, the jobs that wait or run. They have YARN's state.
func (c *Client) Unended(ctx context.Context) ([]*job.Job, error) {
	return c.apps(ctx, url.Values{"states": {"NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING"}}, false)
}

func (c *Client) apps(ctx context.Context, query url.Values, ended bool) (jobs []*job.Job, err error) {
	apps, err := c.rm.Apps(ctx, query)
	for _, app := range apps {
		// A job that is ending can have its finish time before it has its last state.
		if app.Ended() == ended {
			jobs = append(jobs, app.Job())
		}
	}
	return jobs, err
}

// Recent lists the jobs that are running or ended at or after since, newest first and without their tasks. It asks both
// servers, because each forgets, and returns how each answered. It fails only when neither did.
func (c *Client) Recent(ctx context.Context, since time.Time) ([]*job.Job, []job.Source, error) {
	var inHistory, ended []*job.Job
	var historyErr error
	var asked sync.WaitGroup
	asked.Go(func() { inHistory, historyErr = c.Ended(ctx, job.SourceHistoryServer, since, time.Time{}) })
	unended, rmErr := c.Unended(ctx)
	if rmErr == nil {
		ended, rmErr = c.Ended(ctx, job.SourceResourceManager, since, time.Time{})
	}
	asked.Wait()
	switch {
	case transport.Is(historyErr, transport.Unconfigured) && transport.Is(rmErr, transport.Unconfigured):
		return nil, nil, errNoCluster
	case historyErr != nil && rmErr != nil:
		return nil, nil, errors.Join(historyErr, rmErr)
	}
	byID := map[string]*job.Job{}
	for _, j := range slices.Concat(inHistory, unended, ended) { // the later win, because the history server's list cuts names short
		byID[j.ID] = j
	}
	jobs := slices.SortedFunc(maps.Values(byID), func(a, b *job.Job) int {
		return cmp.Or(cmp.Compare(b.SubmitMS, a.SubmitMS), cmp.Compare(b.ID, a.ID))
	})
	return jobs, []job.Source{
		outcome(job.SourceResourceManager, c.rm.Address(), rmErr),
		outcome(job.SourceHistoryServer, c.history.Address(), historyErr),
	}, nil
}

func outcome(name, detail string, err error) job.Source {
	if err != nil {
		return job.Source{Name: name, Status: job.SourceMissing, Detail: err.Error()}
	}
	return job.Source{Name: name, Status: job.SourceRead, Detail: detail}
}
