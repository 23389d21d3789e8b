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
	// How long after its end a job's history may still turn up. An ApplicationMaster that was killed writes it in
	// seconds, if at all.
	lateHistory       = 2 * time.Hour
	lateKilledHistory = 10 * time.Second
	// lateLogs is how long the logs of an application that has just ended take to be aggregated.
	lateLogs = 2 * time.Minute
)

// read diagnoses a job. Unless this is the last try, it fails if a later one may get more.
func (c *Cluster) read(ctx context.Context, p store.Pending, last bool) (store.Report, error) {
	timed, cancel := context.WithTimeout(ctx, readTime)
	defer cancel()

	failuresBefore := c.historyFailures.Load()
	j, err := diagnose.Fetch(timed, c.client, p.ID)
	// The listing is all there is to know if it has the cause of a failure, or if the engine's tasks are not read.
	listingSuffices := p.Diagnostics != "" || c.historySources[p.Engine] == ""
	if job.IsDAG(p.ID) {
		listingSuffices = last // it was listed from its history, so that is there
	}
	if errors.Is(err, collectors.ErrUnknownJob) && listingSuffices {
		j, err = p.Outline(), nil
	}
	switch {
	case err != nil && timed.Err() != nil:
		return store.Report{}, fmt.Errorf("it was not read within %v; "+
			"give the agent access to the .jhist files, or raise --rate: %w", readTime, timed.Err())
	case err != nil:
		return store.Report{}, err
	case j.Live():
		return store.Report{}, errors.New("the ResourceManager says that it is still running")
	}

	serverFailed := c.historyFailures.Load() > failuresBefore
	if err := c.reasonToRetry(j, serverFailed); err != nil && !last {
		return store.Report{}, err
	}

	series := store.Series(c.Name, store.Fingerprint(j))
	if j.Past, err = c.past(ctx, j, series, p.Key); err != nil {
		return store.Report{}, err
	}
	result := diagnose.Judge(j, c.Judge)
	return store.Report{Series: series, Evidence: result.Evidence, Diagnosis: result.Diagnosis}, nil
}

// reasonToRetry returns why a job's tasks or settings are missing, if a later try may get them.
func (c *Cluster) reasonToRetry(j *job.Job, serverFailed bool) error {
	history := c.historySources[j.Engine]
	if history == "" {
		return c.reasonToWait(j)
	}

	complete := j.Stages != nil && j.Conf != nil
	if complete {
		return nil
	}

	wait := lateKilledHistory
	if j.State == job.Succeeded {
		wait = lateHistory
	}
	endedRecently := c.Now().Sub(timeOf(j.FinishMS)).Abs() < wait

	for _, source := range j.Sources {
		notThereYet := endedRecently && source.Name == history && source.Status == job.SourceMissing
		fromServer := source.Name == history || source.Name == job.SourceConf
		lostToFailure := serverFailed && fromServer && source.Status != job.SourceRead
		if notThereYet || lostToFailure {
			return errors.New(source.Detail)
		}
	}
	return nil
}

// reasonToWait is for an engine whose history is a file that may still be written, or on its way to HDFS.
func (c *Cluster) reasonToWait(j *job.Job) error {
	if c.Now().Sub(timeOf(j.FinishMS)).Abs() >= lateLogs {
		return nil
	}

	for _, source := range j.Sources {
		isHistory := source.Name == job.SourceTezHistory || source.Name == job.SourceEventLog
		if isHistory && source.Status != job.SourceRead {
			return errors.New(source.Detail)
		}
	}
	return nil
}
