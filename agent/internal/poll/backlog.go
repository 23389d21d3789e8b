package poll

import (
	"context"
	"errors"
	"time"

	"diag/internal/outage"
	"diag/internal/store"
	"diag/job"
)

const (
	// readers is low, so that people can still use the history server's cache of five jobs.
	readers = 2
	// The pause after a try doubles, so that all of them take about two hours.
	firstPause = 2 * time.Second
	maxTries   = 13
)

var errCrashedEachTry = errors.New("the agent was ended each time that it read this job, perhaps for lack of memory; " +
	"try `diag job` on it")

func (c *Cluster) wakeReader() {
	select {
	case c.found <- struct{}{}:
	default:
	}
}

// ReadBacklog diagnoses the jobs in the backlog, newest first, until the context ends.
func (c *Cluster) ReadBacklog(ctx context.Context) {
	reading, done := map[int64]bool{}, make(chan int64, readers)
	tick := time.NewTicker(min(c.Poll, time.Second))
	defer tick.Stop()
	for ctx.Err() == nil {
		due, err := c.Store.Due(ctx, c.Name, c.Now(), readers)
		if ctx.Err() == nil && (err != nil || len(due)+len(reading) == 0) {
			c.Ran(Read, err)
		}
		for _, p := range due {
			if len(reading) < readers && !reading[p.Key] {
				reading[p.Key] = true
				go func() {
					c.readOrPause(ctx, p)
					done <- p.Key
				}()
			}
		}
		select {
		case key := <-done:
			delete(reading, key)
		case <-c.found:
		case <-tick.C:
		case <-ctx.Done():
		}
	}
	for range reading {
		<-done
	}
}

// readOrPause pauses after a failure of the store or the history server, which the next job would only meet again.
func (c *Cluster) readOrPause(ctx context.Context, p store.Pending) {
	err := c.try(ctx, p)
	if ctx.Err() != nil {
		return
	}
	c.Ran(Read, err)
	if err != nil {
		select {
		case <-ctx.Done():
		case <-time.After(c.Poll):
		}
	}
}

// try reads a job once. Its error is the store's or the history server's; a job's own fault is stored as its reason.
func (c *Cluster) try(ctx context.Context, p store.Pending) error {
	if p.Tries >= maxTries {
		return c.giveUp(ctx, p, errCrashedEachTry)
	}

	// The try is counted first, so that a job that ends the process cannot do so for ever.
	pause := min(firstPause<<p.Tries, store.MaxPause)
	begun := p
	begun.Tries++
	if err := c.Store.Postpone(ctx, begun, c.Now().Add(pause)); err != nil {
		return err
	}

	lastTry := begun.Tries == maxTries
	var report store.Report
	watched, outages := outage.Watch(ctx)
	fault := c.guarded(func() (err error) {
		report, err = c.read(watched, p, lastTry && c.historyOutage(p.Engine) == nil)
		return err
	})

	switch down := c.historyOutage(p.Engine); {
	case fault == nil:
		err := c.commit(ctx, p, report)
		if err == nil && outages.Count() > 0 {
			c.addWeak(weakJob{p, outages.Count(), c.Now()})
		}
		return err
	case ctx.Err() != nil:
		return c.Store.Postpone(ctx, p, c.Now())
	case down != nil: // it uses up no tries, however long it lasts
		p.Reason = maskedError(fault)
		return errors.Join(down, c.Store.Postpone(ctx, p, c.Now().Add(c.Poll)))
	case lastTry || errors.Is(fault, context.DeadlineExceeded):
		return c.giveUp(ctx, p, fault)
	}
	begun.Reason = maskedError(fault)
	return c.Store.Postpone(ctx, begun, c.Now().Add(pause))
}

func (c *Cluster) commit(ctx context.Context, p store.Pending, report store.Report) error {
	// The notice comes first, so that a crash between the two loses neither.
	entry := store.EntryOf(c.Name, report.Evidence, &report.Diagnosis)
	entry.Series, entry.FinishMS = report.Series, p.FinishMS
	stored, err := false, c.Consider(ctx, entry, &report.Diagnosis)
	if err == nil {
		stored, err = c.Store.Commit(ctx, p.Entry, report)
	}
	if stored {
		c.Observer.Diagnosed(c.Name, report.Diagnosis)
	} else if err != nil {
		p.Reason = maskedError(err)
		_ = c.Store.Postpone(ctx, p, c.Now().Add(c.Poll)) // this gives the try back, if anything can be written
	}
	return err
}

func (c *Cluster) giveUp(ctx context.Context, p store.Pending, fault error) error {
	p.Reason = maskedError(fault)
	err := c.Store.GiveUp(ctx, p.Entry)
	if err == nil {
		c.Observer.Unreadable(c.Name)
		c.Log.Warn("a job cannot be read", "job", p.ID, "reason", p.Reason)
	}
	return err
}

// historyOutage returns why the source of an engine's history cannot list jobs now, or nil. If the engine has no such
// source, any other engine's counts, as those are still asked for a job that the ResourceManager has forgotten.
func (c *Cluster) historyOutage(engine string) error {
	own, hasOwn := c.historySources[engine]

	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.sources {
		isAsked := s.name == own || !hasOwn && s.name != job.SourceResourceManager
		if isAsked && s.err != nil {
			return s.err
		}
	}
	return nil
}
