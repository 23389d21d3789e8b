package collectors

import (
	"context"
	"errors"
	"fmt"

	"diag/collectors/internal/yarn"
	"diag/job"
)

// Errors that the methods for running jobs wrap.
var (
	ErrEnded         = errors.New("has ended")
	ErrNoThreadDumps = errors.New("the ResourceManager takes requests for thread dumps only from Hadoop 3.3 on")
)

// Running returns a job that has not ended, with its tasks in outline. It spares the history server.
func (c *Client) Running(ctx context.Context, id string) (*job.Job, error) {
	id, err := job.ParseID(id)
	if err != nil {
		return nil, err
	}

	app, err := c.rm.App(ctx, id)
	if err != nil {
		return nil, err
	}
	if app.Ended() {
		return nil, fmt.Errorf("%s %w", id, ErrEnded)
	}
	if c.engines[app.ApplicationType] == nil {
		return c.outline(ctx, id, app), nil
	}
	j, err := c.readApplication(ctx, id, rmView{app: app})
	if err == nil && !j.Live() {
		return nil, fmt.Errorf("%s %w", id, ErrEnded)
	}
	return j, err
}

func (c *Client) outline(ctx context.Context, id string, app yarn.App) *job.Job {
	j := appAsJob(app)
	j.ID, j.Masters = id, nil
	j.Note(job.SourceResourceManager, job.SourceRead, c.rm.Address())
	if j.Engine == job.MapReduce && j.State == job.Running {
		c.mapReduce.AddOutline(ctx, j)
	}
	return j
}

// AddTasks reads into a running job its settings, and the attempts of the given tasks, at two requests or more a task.
func (c *Client) AddTasks(ctx context.Context, j *job.Job, ids []string) {
	if !isMapReduce(j) {
		return // the other engines give all that they have at once
	}
	c.mapReduce.AddTasks(ctx, j, ids)

	nodes, _ := c.nodes(ctx) // they only add detail
	addNodes(j, nodes, nil)
	c.addQuery(ctx, j)
}

// DumpThreads has each container print its threads to its log, once. It is the one request that changes anything.
func (c *Client) DumpThreads(ctx context.Context, containers []job.Place) error {
	version, err := c.rm.Version(ctx)
	if err != nil {
		return err
	}

	var major, minor int
	_, _ = fmt.Sscanf(version, "%d.%d", &major, &minor) // a version that cannot be read counts as old
	if major < 3 || major == 3 && minor < 3 {
		return fmt.Errorf("%w, and this is %s", ErrNoThreadDumps, version)
	}
	for _, place := range containers {
		if err := c.rm.DumpThreads(ctx, place.Container); err != nil {
			return err
		}
	}
	return nil
}
