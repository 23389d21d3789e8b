// Package mapreduce collects MapReduce jobs: from the history file or the history server once they have ended, and
// from the ApplicationMaster while they run.
package mapreduce

import (
	"context"
	"time"

	"diag/collectors/internal/mapreduce/history"
	"diag/collectors/internal/transport"
	"diag/collectors/internal/webhdfs"
	"diag/collectors/internal/yarn"
	"diag/job"
)

// Collector is safe for concurrent use.
type Collector struct {
	Server history.Server
	HDFS   *webhdfs.FileSystem
	// Proxy is YARN's web proxy, which leads to the ApplicationMasters.
	Proxy *transport.Service
	// Concurrency is how many tasks are read at once.
	Concurrency int
	// Progress may be nil, and is called from any goroutine.
	Progress func(done, total int)
}

// Ended lists the jobs that ended between two times.
func (c *Collector) Ended(ctx context.Context, from, to time.Time) ([]*job.Job, error) {
	summaries, err := c.Server.Summaries(ctx, yarn.FinishedBetween(from, to))
	jobs := make([]*job.Job, len(summaries))
	for i, summary := range summaries {
		jobs[i] = summary.Job()
	}
	return jobs, err
}

// noteSource records a source as read, with the detail, or as missing, with the error.
func noteSource(j *job.Job, source, detail string, err error) {
	if err != nil {
		j.Note(source, job.SourceMissing, err.Error())
		return
	}
	j.Note(source, job.SourceRead, detail)
}
