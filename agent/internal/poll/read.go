package poll

import (
	"context"
	"errors"
	"fmt"
	"time"

	"diag/collectors"
	"diag/internal/diagnose"
	"diag/internal/store"
	"diag/job"
)

const (
	// readTime is enough for 90,000 tasks over REST at the default rate.
	readTime = 30 * time.Minute
	// How long after its end a job's history may still turn up. A master that was killed writes it in seconds, if at all.
	lateHistory       = 2 * time.Hour
	lateKilledHistory = 10 * time.Second
)

// read diagnoses a job. Unless this is the last try, it fails if a later one may get more.
func (c *Cluster) read(ctx context.Context, p store.Pending, last bool) (store.Report, error) {
	timed, cancel := context.WithTimeout(ctx, readTime)
	defer cancel()
	failures := c.historyFailures.Load()
	j, err := diagnose.Fetch(timed, c.client, p.ID)
	if errors.Is(err, collectors.ErrUnknownJob) && (p.Diagnostics != "" || p.Engine != job.MapReduce) {
		j, err = p.Outline(), nil
	}
	switch {
	case err != nil && timed.Err() != nil:
		return store.Report{}, fmt.Errorf("it was not read within %v; give the agent access to the .jhist files, or raise --rate: %w", readTime, timed.Err())
	case err != nil:
		return store.Report{}, err
	case j.Live():
		return store.Report{}, errors.New("the ResourceManager says that it is still running")
	}
	if lacks := c.lacks(j, c.historyFailures.Load() > failures); lacks != nil && !last {
		return store.Report{}, lacks
	}
	series := store.Series(c.Name, store.Fingerprint(j))
	if j.Past, err = c.past(ctx, j, series, p.Key); err != nil {
		return store.Report{}, err
	}
	result := diagnose.Judge(j, c.Judge)
	return store.Report{Series: series, Evidence: result.Evidence, Diagnosis: result.Diagnosis}, nil
}

// lacks returns why a job's tasks or settings are missing, if they may yet be had.
func (c *Cluster) lacks(j *job.Job, serverFailed bool) error {
	if j.Engine != job.MapReduce || len(c.Hadoop.HistoryServer) == 0 || j.Stages != nil && j.Conf != nil {
		return nil
	}
	patience := lateKilledHistory
	if j.State == job.Succeeded {
		patience = lateHistory
	}
	for _, source := range j.Sources {
		late := source.Name == job.SourceHistoryServer && source.Status == job.SourceMissing && c.Now().Sub(moment(j.FinishMS)).Abs() < patience
		if late || serverFailed && source.Status != job.SourceRead && (source.Name == job.SourceHistoryServer || source.Name == job.SourceConf) {
			return errors.New(source.Detail)
		}
	}
	return nil
}
