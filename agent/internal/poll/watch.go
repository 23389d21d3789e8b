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
	// maxWatched are looked at, the oldest first, as those are the ones that someone waits for.
	maxWatched = 200
	watchers   = 4
	lookTime   = 30 * time.Second
	// restRatio has a job that is costly to look at looked at less often.
	restRatio = 10
	maxRest   = 2 * time.Minute
)

// Live is a job that waits or runs.
type Live struct {
	store.Entry
	// Diagnosis is nil until the job has been looked at. It is shared.
	Diagnosis *analyzer.Diagnosis
}

// watched has its Live guarded by Cluster.mu. Only Watch uses the rest.
type watched struct {
	Live
	// earlier has the tasks that ran at the last look.
	earlier *job.Job
	next    time.Time
	// logged are the troubles that the log has.
	logged []string
}

// follow replaces the list of live jobs.
func (c *Cluster) follow(unended []*job.Job) {
	c.mu.Lock()
	defer c.mu.Unlock()
	live := make(map[string]*watched, len(unended))
	for _, j := range unended {
		if live[j.ID] = c.live[j.ID]; live[j.ID] == nil {
			c.Judge.Mask(j)
			// Many jobs end before a look could tell anything.
			live[j.ID] = &watched{Live: Live{Entry: store.EntryOf(c.Name, j, nil)}, earlier: &job.Job{ID: j.ID}, next: time.Now().Add(c.Poll / 2)}
		}
		live[j.ID].State = j.State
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
	all := c.oldestFirst()
	due := slices.DeleteFunc(all[:min(len(all), maxWatched)], func(w *watched) bool { return time.Until(w.next) > 0 })
	c.mu.Unlock()
	var group errgroup.Group
	group.SetLimit(watchers)
	for _, w := range due {
		group.Go(func() error { return diagnose.Guarded(func() error { return c.look(ctx, w) }) })
	}
	return group.Wait()
}

func (c *Cluster) look(ctx context.Context, w *watched) error {
	ctx, cancel := context.WithTimeout(ctx, lookTime)
	defer cancel()
	start := time.Now()
	defer func() { w.next = start.Add(min(restRatio*time.Since(start), maxRest)) }()
	j, err := diagnose.Glance(ctx, c.client, w.earlier)
	if err == nil {
		j.Past, err = c.past(ctx, j, "", 0)
	}
	if errors.Is(err, collectors.ErrEnded) {
		return nil
	} else if err != nil {
		return err
	}
	d := diagnose.Judge(j, c.Judge).Diagnosis
	w.earlier = runningTasks(j)
	c.mu.Lock()
	w.Live = Live{store.EntryOf(c.Name, j, &d), &d}
	c.mu.Unlock()
	if news := slices.DeleteFunc(troubles(d), func(t string) bool { return slices.Contains(w.logged, t) }); len(news) > 0 {
		w.logged = append(w.logged, news...)
		c.Log.Warn("a running job is held up", "job", j.ID, "by", news)
	}
	return nil
}

func troubles(d analyzer.Diagnosis) (names []string) {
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

// runningTasks is all that the next look needs of this one.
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
