package collectors

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"diag/collectors/internal/spark"
	"diag/collectors/internal/yarn"
	"diag/job"
)

// engine reads the applications of one YARN application type other than MapReduce's, whose jobs the history server
// lists by themselves. Each is a package below internal, and is listed in newEngines.
type engine interface {
	// Read returns an application, or the job in it that the id names, whether or not that has ended. It notes in the
	// job's sources what it read. The app is what YARN knows; if YARN has forgotten it, it has only its id.
	Read(ctx context.Context, id string, app *job.Job) (*job.Job, error)
	// Check tries the engine's history, on an application that has ended if there is one.
	Check(ctx context.Context, app *job.Job) job.Source
}

func newEngines(c *Client) map[string]engine {
	return map[string]engine{
		job.Tez: c.tez,
		job.Spark: &spark.Collector{
			Files: c.hdfs, Dir: c.cluster.SparkEventDir,
			HistoryServer: c.transport.HadoopService(sparkHistorySpec, c.cluster.SparkHistoryServer),
		},
	}
}

// readApplication takes the ResourceManager's view of one that it knows.
func (c *Client) readApplication(ctx context.Context, id string, fromRM rmView) (*job.Job, error) {
	app := appAsJob(fromRM.app)
	if len(fromRM.amAttempts) > 0 || app.Masters == nil {
		app.Masters = fromRM.amAttempts
	}
	j, err := c.engines[app.Engine].Read(ctx, id, app)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnknownJob, err)
	}
	j.Note(job.SourceResourceManager, job.SourceRead, c.rm.Address())
	return j, nil
}

// readForgotten asks each engine for an application whose type the ResourceManager does not tell.
func (c *Client) readForgotten(ctx context.Context, id string) (*job.Job, error) {
	var failure error
	for _, name := range slices.Sorted(maps.Keys(c.engines)) {
		if job.IsDAG(id) && name != job.Tez {
			continue
		}
		j, err := c.engines[name].Read(ctx, id, &job.Job{ID: job.ApplicationID(id), Engine: name})
		if err == nil {
			return j, nil
		}
		failure = cmp.Or(failure, err)
	}
	return nil, failure
}

// appAsJob adds to the listed figures where the ApplicationMaster is and, if it has not ended, what it holds now.
func appAsJob(app yarn.App) *job.Job {
	j := app.Job()
	if place := app.Master(); place.Container != "" {
		j.Masters = []job.Master{{Place: place}}
	}
	if !app.Ended() {
		j.AsOfMS = cmp.Or(j.SubmitMS+app.ElapsedTime.Time(), time.Now().UnixMilli())
		j.Room = &job.Room{Own: app.Usage()}
	}
	return j
}

// HistorySources returns, by YARN application type, the source that lists the jobs that ended and has their tasks. It
// leaves out those with no address. Ended and Cluster.Observe use the same names.
func (c *Client) HistorySources() map[string]string {
	sources := map[string]string{}
	if c.history.Address() != "" {
		sources[job.MapReduce] = job.SourceHistoryServer
	}
	return sources
}

// isMapReduce takes a job that a caller built without an engine to be MapReduce's.
func isMapReduce(j *job.Job) bool { return cmp.Or(j.Engine, job.MapReduce) == job.MapReduce }

// AddCounters reads the counters of those Unread attempts whose ids are given, at one request each.
func (c *Client) AddCounters(ctx context.Context, j *job.Job, ids []string) {
	if isMapReduce(j) {
		c.mapReduce.AddCounters(ctx, j, ids)
	}
}
