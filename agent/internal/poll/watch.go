package poll

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"diag/analyzer"
	"diag/collectors"
	"diag/internal/diagnose"
	"diag/internal/store"
	"diag/job"
)

const (
	// maxChecks is how many running jobs are diagnosed in one poll. They take turns.
	maxChecks = 200
	// liveOutlasts is how long the list of running jobs is kept while the ResourceManager gives no new one.
	liveOutlasts = 15 * time.Minute
	watchers     = 4
	checkTime    = 30 * time.Second
	// The next check of a job starts pauseRatio times as long after the last as that took, up to maxPause.
	pauseRatio = 10
	maxPause   = 2 * time.Minute
)

// Live is a job that waits or runs.
type Live struct {
	store.Entry
	// Diagnosis is nil until the job has been checked. It is shared.
	Diagnosis *analyzer.Diagnosis
}

// watched has its Live guarded by Cluster.mu. Only Watch uses the rest.
type watched struct {
	Live
	// earlier has the tasks that ran at the last check.
	earlier *job.Job
	next    time.Time
	// logged are the active findings that have been logged already.
	logged []string
}

// setLive replaces the list of live jobs with a listing, unless that failed.
func (c *Cluster) setLive(unended []*job.Job, listingErr error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if listingErr == nil {
		c.liveListed = c.Now()
	} else if c.Now().Sub(c.liveListed).Abs() < liveOutlasts {
		return
	}

	live := make(map[string]*watched, len(unended))
	for _, j := range unended {
		w := c.live[j.ID]
		if w == nil {
			c.Judge.Mask(j)
			w = &watched{
				Live:    Live{Entry: store.EntryOf(c.Name, j, nil)},
				earlier: &job.Job{ID: j.ID},
				next:    time.Now().Add(c.Poll / 2), // many jobs end before a check could tell anything
			}
		}
		w.State = j.State
		live[j.ID] = w
	}
	c.live = live
}

func (c *Cluster) oldestFirst() []*watched {
	return slices.SortedFunc(maps.Values(c.live), func(a, b *watched) int {
		return cmp.Or(cmp.Compare(a.SubmitMS, b.SubmitMS), cmp.Compare(a.ID, b.ID))
	})
}

// Live returns the jobs that wait or run, the oldest first.
func (c *Cluster) Live() (jobs []Live) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, w := range c.oldestFirst() {
		jobs = append(jobs, w.Live)
	}
	return jobs
}

// Watch diagnoses the jobs that wait or run.
func (c *Cluster) Watch(ctx context.Context) error {
	c.mu.Lock()
	due := slices.DeleteFunc(c.oldestFirst(), func(w *watched) bool { return time.Until(w.next) > 0 })
	c.mu.Unlock()
	slices.SortStableFunc(due, func(a, b *watched) int { return a.next.Compare(b.next) })
	due = due[:min(len(due), maxChecks)]

	var group errgroup.Group
	group.SetLimit(watchers)
	for _, w := range due {
		group.Go(func() error { return c.guarded(func() error { return c.check(ctx, w) }) })
	}
	return group.Wait()
}

func (c *Cluster) check(ctx context.Context, w *watched) error {
	ctx, cancel := context.WithTimeout(ctx, checkTime)
	defer cancel()
	start := time.Now()
	defer func() { w.next = start.Add(min(pauseRatio*time.Since(start), maxPause)) }()

	j, err := diagnose.Glance(ctx, c.client, w.earlier)
	if err == nil {
		j.Past, err = c.past(ctx, j, "", 0)
	}
	if errors.Is(err, collectors.ErrEnded) {
		return nil
	}
	if err != nil {
		return err
	}

	d := diagnose.Judge(j, c.Judge).Diagnosis
	w.earlier = runningTasks(j)
	entry := store.EntryOf(c.Name, j, &d)
	c.mu.Lock()
	w.Live = Live{entry, &d}
	c.mu.Unlock()

	unlogged := slices.DeleteFunc(activeFindings(d), func(name string) bool { return slices.Contains(w.logged, name) })
	if len(unlogged) > 0 {
		w.logged = append(w.logged, unlogged...)
		c.Log.Warn("a running job is held up", "job", j.ID, "by", unlogged)
	}
	return c.Consider(ctx, entry, &d)
}

// activeFindings names what holds a running job up.
func activeFindings(d analyzer.Diagnosis) (names []string) {
	for _, f := range d.Findings {
		if f.Confidence != analyzer.Possible && f.Kind != analyzer.Waste {
			names = append(names, f.Rule)
		}
	}
	if len(d.Running.Stragglers) > 0 {
		names = append(names, "stragglers")
	}
	return names
}

// runningTasks is all that the next check needs of this one.
func runningTasks(j *job.Job) *job.Job {
	var running job.Stage
	for _, stage := range j.Stages {
		for _, task := range stage.Tasks {
			if task.State == job.Running {
				running.Tasks = append(running.Tasks, task)
			}
		}
	}
	return &job.Job{ID: j.ID, Stages: []job.Stage{running}}
}
