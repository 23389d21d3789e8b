package collectors

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"time"

	"diag/collectors/internal/history"
	"diag/collectors/internal/transport"
	"diag/collectors/internal/yarn"
	"diag/job"
)

// Recent lists the jobs that are running or ended at or after since, newest first and without their tasks. A running job has
// YARN's state. It asks both servers, because each forgets, and returns how each answered. It fails only when neither did.
func (c *Client) Recent(ctx context.Context, since time.Time) ([]*job.Job, []job.Source, error) {
	ended := url.Values{"finishedTimeBegin": {strconv.FormatInt(max(since.UnixMilli(), 1), 10)}}
	var summaries []history.Summary
	var historyErr error
	var asked sync.WaitGroup
	asked.Go(func() { summaries, historyErr = c.history.Summaries(ctx, ended) })
	apps, rmErr := c.rm.Apps(ctx, ended)
	if rmErr == nil {
		var running []yarn.App
		running, rmErr = c.rm.Apps(ctx, url.Values{"states": {"NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING"}})
		apps = append(running, apps...)
	}
	asked.Wait()
	switch {
	case transport.Is(historyErr, transport.Unconfigured) && transport.Is(rmErr, transport.Unconfigured):
		return nil, nil, errNoCluster
	case historyErr != nil && rmErr != nil:
		return nil, nil, errors.Join(historyErr, rmErr)
	}
	byID := map[string]*job.Job{}
	for _, summary := range summaries {
		byID[summary.ID] = summary.Job()
	}
	for _, app := range apps { // these win, because the history server's list cuts names short
		j := app.Job()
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
