package tez

import (
	"context"
	"strings"

	"diag/collectors/internal/filesystem"
	"diag/job"
)

const turnOn = "for plans of the DAG and the session's settings, set tez.history.logging.service.class to " +
	"ProtoHistoryLoggingService, with tez.history.logging.proto-base-dir, in tez-site.xml"

// Check says which source has the DAGs of a session. With none, it only tries the configured ones.
func (c *Collector) Check(ctx context.Context, app *job.Job) job.Source {
	result := func(status job.SourceStatus, detail string) job.Source {
		return job.Source{Name: job.SourceTezHistory, Status: status, Detail: detail}
	}
	if app == nil {
		where, err := c.ping(ctx)
		if err != nil {
			return result(job.SourceMissing, err.Error())
		}
		return result(job.SourceRead, where+"; no DAG has ended to try it on")
	}

	s := c.stateOf(ctx, app)
	dags, err := c.list(ctx, s)
	var j *job.Job
	if len(dags) > 0 {
		j, err = c.readDAG(ctx, s, dags[0].ID)
	}
	if j == nil {
		why := app.ID + " left none"
		if err != nil {
			why = err.Error()
		}
		return result(job.SourceMissing, why+". Turn on yarn.log-aggregation-enable and, "+turnOn)
	}

	found := result(job.SourceRead, "")
	for _, source := range j.Sources {
		if source.Name == job.SourceTezHistory {
			found = result(source.Status, "read "+j.ID+" from "+source.Detail)
		}
	}
	if strings.HasSuffix(found.Detail, " from "+LogName) {
		found = result(job.SourcePartial, found.Detail+" alone; "+turnOn)
		if _, err := c.ping(ctx); err != nil {
			found.Detail = "read " + j.ID + " from " + LogName + " alone, as " + err.Error()
		}
	}
	return found
}

func (c *Collector) ping(ctx context.Context) (where string, err error) {
	switch {
	case c.Dir != "":
		dir, err := filesystem.InHDFS(c.Dir)
		if err == nil {
			_, err = c.Files.Entries(ctx, dir)
		}
		return c.Dir, err
	case c.Timeline.Address() != "":
		return "the Timeline Server at " + c.Timeline.Address(), c.Timeline.Ping(ctx)
	}
	return "the ApplicationMasters' logs", nil
}
