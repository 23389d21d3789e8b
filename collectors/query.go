package collectors

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"diag/collectors/internal/hive"
	"diag/collectors/internal/mapreduce/history"
	"diag/collectors/internal/transport"
	"diag/job"
)

const (
	// maxConfsRead bounds a search: the history server has no index of queries, and loads a whole job to show its
	// conf.
	maxConfsRead = 300
	// queryWindow is how long a query may run, and also allows for a query id from another time zone.
	queryWindow = 24 * time.Hour
	// maxGap is the longest pause between two jobs of a query.
	maxGap = 2 * time.Hour
	// nameStart is how much of their names a query's jobs share. Hive cuts the middle out of the SQL, and adds the
	// stage.
	nameStart = 20
)

// QueryJobs returns the ids of a Hive query's finished jobs, oldest first. It takes the query's id, whose time is read
// in the given zone, or the id of any of its jobs.
func (c *Client) QueryJobs(ctx context.Context, id string, zone *time.Location) ([]string, error) {
	ids, _, err := c.FindQuery(ctx, id, zone)
	return ids, err
}

// FindQuery is QueryJobs, and also says why jobs of the query may be missing. That is empty if none can be.
func (c *Client) FindQuery(
	ctx context.Context,
	id string,
	zone *time.Location,
) (ids []string, doubt string, err error) {
	if dags := c.findDAGs(ctx, id, zone); dags != nil {
		return dags, "", nil
	}
	search := querySearch{history: c.history, id: id, verdicts: map[string]bool{}}
	found, err := search.first(ctx, zone)
	if err != nil {
		return nil, "", err
	}
	all, err := search.around(ctx, time.UnixMilli(int64(found.SubmitTime)))
	if err == nil {
		all, err = search.addUnlisted(ctx, found, all)
	}
	if err != nil {
		return nil, "", err
	}
	all = slices.DeleteFunc(all, func(s history.Summary) bool {
		return s.ID == found.ID || s.User != found.User || !alike(s.Name, found.Name)
	})

	// Outwards from the one found, for as long as the query's jobs follow each other.
	slices.SortStableFunc(all, func(a, b history.Summary) int {
		return cmp.Compare(distance(a, found), distance(b, found))
	})
	members := []history.Summary{found}
	from, to := found.SubmitTime.Time(), found.FinishTime.Time()
	for _, s := range all {
		if s.FinishTime.Time() < from-maxGap.Milliseconds() || s.SubmitTime.Time() > to+maxGap.Milliseconds() {
			continue
		}
		member, err := search.holds(ctx, s.ID)
		if err != nil {
			return nil, "", err
		}
		if member {
			members = append(members, s)
			from, to = min(from, s.SubmitTime.Time()), max(to, s.FinishTime.Time())
		}
	}

	slices.SortFunc(members, func(a, b history.Summary) int { return cmp.Compare(a.SubmitTime, b.SubmitTime) })
	for _, s := range members {
		ids = append(ids, s.ID)
	}
	return ids, search.doubt, nil
}

func distance(a, b history.Summary) time.Duration {
	return time.Duration(a.SubmitTime - b.SubmitTime).Abs()
}

func alike(a, b string) bool {
	start := func(name string) string {
		name, _, _ = strings.Cut(name[:min(len(name), nameStart)], "(")
		return name
	}
	return start(a) == start(b)
}

type querySearch struct {
	history  history.Server
	id       string
	verdicts map[string]bool
	// doubt says where the search was cut short.
	doubt string
}

// first finds one job of the query, and leaves the query's id in the search.
func (q *querySearch) first(ctx context.Context, zone *time.Location) (history.Summary, error) {
	if id, err := job.ParseID(q.id); err == nil {
		conf, _, err := q.history.Conf(ctx, id)
		if err != nil {
			return history.Summary{}, fmt.Errorf("cannot read the conf of %s: %w", id, err)
		}
		q.id = conf[hive.QueryIDKey]
		if q.id == "" {
			return history.Summary{}, fmt.Errorf("%s is not part of a Hive query; use `diag job`", id)
		}
		return q.history.Summary(ctx, id)
	}
	began, ok := job.QueryStart(q.id, zone)
	if !ok {
		return history.Summary{}, fmt.Errorf("%q is not a Hive query id or a job id", q.id)
	}
	all, err := q.around(ctx, began)
	if err != nil {
		return history.Summary{}, err
	}

	// The likeliest go first: those named as Hive names its jobs, and soon after the query began.
	unlikeliness := func(s history.Summary) time.Duration {
		lag := time.UnixMilli(int64(s.SubmitTime)).Sub(began.Add(-time.Minute))
		if lag < 0 {
			lag = queryWindow - lag
		}
		if !strings.Contains(s.Name, "(Stage") {
			lag *= 10
		}
		return lag
	}
	slices.SortStableFunc(all, func(a, b history.Summary) int {
		return cmp.Compare(unlikeliness(a), unlikeliness(b))
	})
	for _, s := range all {
		if member, err := q.holds(ctx, s.ID); member || err != nil {
			return s, err
		}
	}
	return history.Summary{}, fmt.Errorf("%w: none of the %d jobs nearest in time to %s is part of it. "+
		"No Tez session has it either. It may have started no job, be running still, or be older than the newest "+
		"jobs, which are all that the servers list. Give any of its job ids, or Hive's --time-zone",
		ErrUnknownJob, len(q.verdicts), q.id)
}

func (q *querySearch) around(ctx context.Context, at time.Time) ([]history.Summary, error) {
	ms := func(t time.Time) []string { return []string{strconv.FormatInt(max(t.UnixMilli(), 1), 10)} }
	return q.history.Summaries(ctx, url.Values{
		"finishedTimeBegin": ms(at.Add(-queryWindow)),
		"finishedTimeEnd":   ms(at.Add(2 * queryWindow)),
	})
}

// holds reports whether a job is the query's. One that this user may not read, or that lies past the budget, is not.
func (q *querySearch) holds(ctx context.Context, id string) (bool, error) {
	switch _, asked := q.verdicts[id]; {
	case asked:
	case len(q.verdicts) >= maxConfsRead:
		q.doubt = fmt.Sprintf("only the %d jobs nearest in time were searched for the query's", maxConfsRead)
	default:
		conf, _, err := q.history.Conf(ctx, id)
		if err != nil && !transport.Is(err, transport.Denied) && !transport.Is(err, transport.NotFound) {
			return false, err
		}
		q.verdicts[id] = conf[hive.QueryIDKey] == q.id
	}
	return q.verdicts[id], nil
}
