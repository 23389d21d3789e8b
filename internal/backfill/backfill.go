// Package backfill diagnoses whole folders of history files.
package backfill

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"path"
	"strings"

	"golang.org/x/sync/errgroup"

	"diag/collectors"
	"diag/internal/diagnose"
	"diag/internal/guard"
	"diag/internal/mask"
	"diag/internal/store"
	"diag/job"
)

// Options are all required.
type Options struct {
	// Client reads the paths that start with hdfs:.
	Client  *collectors.Client
	Judge   diagnose.Options
	Workers int
	Sink    Sink
	Tally   *Tally
	// Skipped is told of each bad file, from any goroutine.
	Skipped func(path, reason string)
}

// Run diagnoses each history file that the paths name or hold. It fails only when the paths or the sink do.
func Run(ctx context.Context, paths iter.Seq2[string, error], o Options) error {
	group, work := errgroup.WithContext(ctx)
	group.SetLimit(o.Workers)
	f := files{work, o.Client}
	start := func(name string, listErr error) bool {
		group.Go(func() error {
			if listErr != nil {
				return o.skip(work, name, listErr)
			}
			return o.process(f, name)
		})
		return work.Err() == nil
	}

	for root, err := range paths {
		if err != nil {
			return errors.Join(fmt.Errorf("cannot read the list of paths: %w", err), group.Wait())
		}
		if !f.walk(root, 0, start) {
			break
		}
	}
	return errors.Join(group.Wait(), ctx.Err())
}

func (o Options) skip(ctx context.Context, name string, reason error) error {
	if ctx.Err() != nil {
		return nil //nolint:nilerr // the file is not at fault
	}
	line := Line{Schema: schema, Path: name, Error: mask.Secrets(reason.Error())}
	o.Tally.skip()
	o.Skipped(name, line.Error)
	return o.Sink.put(ctx, line)
}

// known reports whether a job has been dealt with, by this run or an earlier one.
func (o Options) known(ctx context.Context, id string) (bool, error) {
	if o.Tally.has(id) {
		return true, nil
	}
	line, err := o.Sink.earlier(ctx, id)
	if line != nil && err == nil && o.Tally.claim(id) {
		o.Tally.add(line.Diagnosis, line.Fingerprint, true)
	}
	return line != nil, err
}

func (o Options) process(f files, name string) error {
	// Hadoop starts a file's name with its job's id, which spares reading it again.
	start, _, _ := strings.Cut(strings.TrimSuffix(path.Base(name), ".jhist"), "-")
	if id, err := job.ParseID(start); err == nil {
		if known, err := o.known(f.ctx, id); known || err != nil {
			return err
		}
	}

	var jobs []*job.Job
	err := guard.Do(func() (err error) {
		jobs, err = collectors.ReadHistoryJobs(f.open, name)
		return err
	})
	if err != nil {
		return o.skip(f.ctx, name, err)
	}

	for _, j := range jobs {
		if err := o.processJob(f.ctx, name, j); err != nil {
			return err
		}
	}
	return nil
}

func (o Options) processJob(ctx context.Context, name string, j *job.Job) error {
	if j.State == job.Incomplete {
		return o.skip(ctx, name, errors.New("the file is cut off or damaged; `diag job` shows what is left of it"))
	}
	if known, err := o.known(ctx, j.ID); known || err != nil || ctx.Err() != nil {
		return err
	}

	line := Line{Schema: schema, Path: name}
	err := guard.Do(func() error {
		line.Fingerprint = store.Fingerprint(j)
		result := diagnose.Judge(j, o.Judge)
		line.Diagnosis, line.evidence = &result.Diagnosis, result.Evidence
		return nil
	})
	if err != nil {
		return o.skip(ctx, name, err)
	}

	if !o.Tally.claim(j.ID) { // another file of the same job came first
		return nil
	}
	o.Tally.add(line.Diagnosis, o.Sink.series(line.Fingerprint), false)
	return o.Sink.put(ctx, line)
}
