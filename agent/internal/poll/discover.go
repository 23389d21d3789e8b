package poll

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"diag/internal/store"
	"diag/job"
)

const (
	// overlap is how late a job can show up in a list and still be found at once. Later ones wait for a sweep.
	overlap    = 10 * time.Minute
	sweepEvery = time.Hour
	// A sweep's windows grow from an hour for as long as they hold few jobs.
	firstWindow = time.Hour
	fewJobs     = 1000
	// minGap is more than the time between storing jobs and noting that.
	minGap = time.Minute
)

// source is a server that lists jobs. Cluster.mu guards it.
type source struct {
	name string
	// asked is when it was last asked for new jobs, and err how that went.
	asked time.Time
	err   error
	// newest is the latest finish that it has listed, by the cluster's clock.
	newest time.Time
	// swept is when it last listed all that it has, of which oldest was the earliest. Breaks counts the interruptions
	// that call for another sweep.
	swept, oldest time.Time
	breaks        int
}

func (s *source) interrupt() {
	s.swept = time.Time{}
	s.breaks++
}

func (s *source) sweepIsDue(now time.Time) bool {
	return s.err == nil && now.Sub(s.swept).Abs() >= sweepEvery
}

func earliest(times ...time.Time) time.Time {
	return slices.MinFunc(slices.DeleteFunc(times, time.Time.IsZero), time.Time.Compare)
}

func timeOf(ms int64) time.Time {
	if ms <= 0 {
		return time.Time{}
	}
	return time.UnixMilli(ms)
}

// eachSource runs them side by side, so that one that hangs does not hold up the others.
func (c *Cluster) eachSource(do func(*source) error) error {
	errs := make([]error, len(c.sources))
	var asked sync.WaitGroup
	for i, s := range c.sources {
		asked.Go(func() { errs[i] = c.guarded(func() error { return do(s) }) })
	}
	asked.Wait()
	return errors.Join(errs...)
}

// Discover lists the jobs that run, and puts those that have just ended in the backlog.
func (c *Cluster) Discover(ctx context.Context) error {
	err := c.eachSource(func(s *source) (err error) {
		if s.name == job.SourceResourceManager {
			var unended []*job.Job
			unended, err = c.client.Unended(ctx)
			// By then those that have ended are in the backlog, so none is missing from both.
			defer c.setLive(unended, err)
		}

		now := c.Now().Round(0)
		c.mu.Lock()
		from := earliest(now, s.newest).Add(-overlap) // either clock may be the one that is ahead
		c.mu.Unlock()
		if err == nil {
			_, err = c.list(ctx, s, from, time.Time{})
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		wasPaused := !s.asked.IsZero() && now.Sub(s.asked).Abs() > sweepEvery
		if err != nil || wasPaused {
			s.interrupt()
		}
		s.asked, s.err = now, err
		return err
	})
	return cmp.Or(err, c.recordListed(ctx))
}

// list puts what a source has between two times in the backlog, and returns the finish times.
func (c *Cluster) list(ctx context.Context, s *source, from, to time.Time) (ends []time.Time, err error) {
	jobs, err := c.client.Ended(ctx, s.name, from, to)
	if err != nil {
		return nil, err
	}
	jobs = slices.DeleteFunc(jobs, func(j *job.Job) bool {
		id, err := job.CanonicalID(j.ID, j.Engine)
		j.ID = id
		return err != nil
	})
	slices.SortFunc(jobs, func(a, b *job.Job) int { return cmp.Compare(b.FinishMS, a.FinishMS) })

	unknown, err := c.Store.Unknown(ctx, c.Name, jobs)
	for _, j := range unknown {
		c.Judge.Mask(j)
	}
	if err = cmp.Or(err, c.Store.Add(ctx, c.Name, unknown, c.Now())); err != nil {
		return nil, err
	}
	if len(unknown) > 0 {
		c.wakeReader()
	}

	for _, j := range jobs {
		ends = append(ends, timeOf(j.FinishMS))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	s.newest = slices.MaxFunc(append(ends, s.newest), time.Time.Compare)
	return ends, nil
}

// Sweep lists all that a source has, newest first: at the start, after any interruption, and every hour.
func (c *Cluster) Sweep(ctx context.Context) error {
	now := c.Now().Round(0)
	c.mu.Lock()
	anyDue := slices.ContainsFunc(c.sources, func(s *source) bool { return s.sweepIsDue(now) })
	c.mu.Unlock()
	if !anyDue {
		return nil
	}

	progress, err := c.Store.Progress(ctx, c.Name)
	if err != nil {
		return err
	}
	limit := earliest(now, timeOf(progress.NewestMS), timeOf(progress.ListedMS)).Add(-max(c.CatchUp, overlap))
	return c.eachSource(func(s *source) error { return c.sweepSource(ctx, s, limit, now) })
}

// sweepSource lists, if that is due, one window after another from now back to the limit.
func (c *Cluster) sweepSource(ctx context.Context, s *source, limit, now time.Time) error {
	c.mu.Lock()
	due, breaksBefore := s.sweepIsDue(now), s.breaks
	c.mu.Unlock()
	if !due {
		return nil
	}

	oldest, window := now, firstWindow
	var to time.Time
	for from := now; from.After(limit); to = from {
		from = from.Add(-min(window, from.Sub(limit)))
		ends, err := c.list(ctx, s, from, to)
		if err != nil {
			return err
		}
		oldest = earliest(append(ends, oldest)...)
		if len(ends) < fewJobs {
			window *= 2
		}
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	s.newest = cmp.Or(s.newest, limit)
	if s.breaks == breaksBefore {
		s.swept, s.oldest = now, oldest
	}
	return nil
}

// recordListed notes that all jobs so far have been listed, once a source reaches back to the last time that this held.
// If none does, the time between is a gap.
func (c *Cluster) recordListed(ctx context.Context) error {
	progress, err := c.Store.Progress(ctx, c.Name)
	if err != nil {
		return err
	}
	until := time.UnixMilli(max(c.Now().UnixMilli(), progress.NewestMS)) // this machine's clock may be behind
	var reach []time.Time
	c.mu.Lock()
	for _, s := range c.sources {
		if !s.swept.IsZero() {
			reach = append(reach, s.oldest)
		}
	}
	c.mu.Unlock()
	if len(reach) == 0 {
		return nil
	}

	gap := store.Gap{FromMS: progress.ListedMS, ToMS: earliest(reach...).UnixMilli()}
	switch {
	case gap.FromMS == 0 || progress.NewestMS == 0 || gap.ToMS-gap.FromMS < minGap.Milliseconds():
		gap = store.Gap{}
	case len(reach) < len(c.sources):
		return nil // the other may yet have them
	default:
		c.Log.Warn("Hadoop no longer lists any jobs that ended in this time",
			"from", timeOf(gap.FromMS), "to", timeOf(gap.ToMS))
	}
	return c.Store.Listed(ctx, c.Name, until, gap)
}
