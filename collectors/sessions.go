package collectors

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"sync"
	"time"

	"diag/collectors/internal/tez"
	"diag/collectors/internal/transport"
	"diag/collectors/internal/yarn"
	"diag/internal/guard"
	"diag/job"
)

const (
	// listingTime is how long someone who waits for a list is kept waiting for the sessions' DAGs.
	listingTime = 15 * time.Second
	// logsDelay is how long a session's logs take to be aggregated after it has ended.
	logsDelay = 5 * time.Minute
)

type listingEndKey struct{}

// withListingTime has the sessions that are not reached in that time listed as applications.
func withListingTime(ctx context.Context) context.Context {
	return context.WithValue(ctx, listingEndKey{}, time.Now().Add(listingTime))
}

// withDAGs lists applications as jobs, and each Tez session that has started by its DAGs.
func (c *Client) withDAGs(ctx context.Context, apps []yarn.App) []*job.Job {
	slices.SortFunc(apps, func(a, b yarn.App) int { return cmp.Compare(b.StartedTime, a.StartedTime) })
	listed := make([][]*job.Job, len(apps))
	group := guard.NewGroup(c.cluster.Concurrency)
	for i, app := range apps {
		listed[i] = []*job.Job{app.Job()}
		if app.ApplicationType == job.Tez && (app.Ended() || app.State == string(job.Running)) {
			group.Go(func() error {
				listed[i] = c.dagsOf(ctx, app)
				return nil
			})
		}
	}
	_ = group.Wait() // a session whose listing panicked stays an application
	return slices.Concat(listed...)
}

// dagsOf gives the application itself where that is all there will be to say. The agent stores each id once, so it
// must not get the application now and its DAGs later.
func (c *Client) dagsOf(ctx context.Context, app yarn.App) []*job.Job {
	itself := app.Job()
	end, forReader := ctx.Value(listingEndKey{}).(time.Time)
	if forReader && time.Now().After(end) {
		return []*job.Job{itself}
	}

	dags, err := c.tez.DAGs(ctx, appAsJob(app))
	justEnded := time.Since(time.UnixMilli(itself.FinishMS)).Abs() < logsDelay
	mayComeLater := !app.Ended() || justEnded && err != nil || transport.MayPass(err)
	switch {
	case len(dags) > 0:
		return dags
	case tez.RanNoDAG(itself) && itself.State != job.Failed, !app.Ended() && err == nil:
		return nil // an idle session is no job
	case mayComeLater && !forReader && !tez.RanNoDAG(itself):
		return nil
	}
	itself.State = tez.StateOf(itself)
	return []*job.Job{itself}
}

// runningSessions has the DAGs that have ended in sessions which still run.
type runningSessions struct {
	sync.Mutex
	dags []job.Job
}

func (s *runningSessions) remember(jobs []*job.Job) {
	s.Lock()
	defer s.Unlock()
	s.dags = nil
	for _, j := range jobs {
		if job.IsDAG(j.ID) && j.State != job.Running {
			s.dags = append(s.dags, *j)
		}
	}
}

func (s *runningSessions) endedBetween(from, to time.Time) (dags []*job.Job) {
	s.Lock()
	defer s.Unlock()
	for _, j := range s.dags {
		if end := time.UnixMilli(j.FinishMS); !end.Before(from) && (to.IsZero() || !end.After(to)) {
			j.Query = nil // each caller gets a copy that shares nothing
			dags = append(dags, &j)
		}
	}
	return dags
}

// maxSessionsSearched bounds the search for a query's DAGs.
const maxSessionsSearched = 300

// DAGsOfQuery returns the ids of a Hive query's DAGs in one Tez application. With no query id it returns them all.
func (c *Client) DAGsOfQuery(ctx context.Context, applicationID, queryID string) ([]string, error) {
	app, err := c.rm.App(ctx, applicationID)
	if err != nil {
		return nil, err
	}
	return c.dagsOfQuery(ctx, appAsJob(app), queryID)
}

func (c *Client) dagsOfQuery(ctx context.Context, app *job.Job, queryID string) (ids []string, err error) {
	dags, err := c.tez.DAGs(ctx, app)
	for _, d := range dags {
		if queryID == "" || d.Query != nil && d.Query.ID == queryID {
			ids = append(ids, d.ID)
		}
	}
	return ids, err
}

// findDAGs returns those of a query, given its id or that of one of them. It is nil if the query did not run on Tez.
func (c *Client) findDAGs(ctx context.Context, id string, zone *time.Location) []string {
	if dagID, err := job.ParseID(id); err == nil {
		return c.siblingsOf(ctx, dagID)
	}
	if ids := c.tez.OfQuery(ctx, id); ids != nil {
		return ids
	}
	began, _ := job.QueryStart(id, zone)
	apps, _ := c.rm.Apps(ctx, url.Values{"applicationTypes": {job.Tez}}) // the search among MapReduce's jobs follows
	apps = slices.DeleteFunc(apps, func(app yarn.App) bool {
		endedBefore := app.Ended() && app.FinishedTime.Time() < began.Add(-queryWindow).UnixMilli()
		return app.ApplicationType != job.Tez || endedBefore ||
			app.StartedTime.Time() > began.Add(queryWindow).UnixMilli()
	})
	// A session that was open at the time is likeliest, and then one that opened just after.
	distance := func(app yarn.App) int64 {
		ms := began.UnixMilli()
		return max(app.StartedTime.Time()-ms, ms-cmp.Or(app.FinishedTime.Time(), ms), 0)
	}
	slices.SortFunc(apps, func(a, b yarn.App) int {
		return cmp.Or(cmp.Compare(distance(a), distance(b)), cmp.Compare(b.StartedTime, a.StartedTime))
	})
	for _, app := range apps[:min(len(apps), maxSessionsSearched)] {
		if ids, _ := c.dagsOfQuery(ctx, appAsJob(app), id); ids != nil || ctx.Err() != nil {
			return ids
		}
	}
	return nil
}

// siblingsOf returns the DAGs of the same query as a DAG, or all those of a Tez application.
func (c *Client) siblingsOf(ctx context.Context, id string) []string {
	app, err := c.rm.App(ctx, id)
	if err != nil || app.ApplicationType != job.Tez {
		if job.IsDAG(id) {
			return []string{id}
		}
		return nil
	}
	dags, _ := c.tez.DAGs(ctx, appAsJob(app)) // reading the id says what failed
	i := slices.IndexFunc(dags, func(d *job.Job) bool { return d.ID == id && d.Query != nil && d.Query.ID != "" })
	if i < 0 {
		return []string{id}
	}
	ids, _ := c.dagsOfQuery(ctx, appAsJob(app), dags[i].Query.ID)
	return ids
}
