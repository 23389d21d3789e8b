package collectors

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"diag/collectors/internal/history"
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
	switch app, err := c.rm.App(ctx, id); {
	case err != nil:
		return nil, err
	case app.Ended():
		return nil, fmt.Errorf("%s %w", id, ErrEnded)
	default:
		return c.outline(ctx, id, app), nil
	}
}

func (c *Client) outline(ctx context.Context, id string, app yarn.App) *job.Job {
	j := app.Job()
	if j.ID, j.AsOfMS = id, j.SubmitMS+app.ElapsedTime.Time(); j.AsOfMS == 0 {
		j.AsOfMS = time.Now().UnixMilli()
	}
	j.Note(job.SourceResourceManager, job.SourceRead, c.rm.Address())
	j.Room = &job.Room{Own: app.Standing()}
	if j.State != job.Running || j.Engine != job.MapReduce {
		return j
	}
	master := history.Master(c.proxy, id)
	summary, err := master.Summary(ctx, id)
	if summary.ID = id; err == nil {
		j.LaunchMS, j.Uber = summary.StartTime.Time(), bool(summary.Uberized)
		j.Stages, err = master.Outline(ctx, summary)
	}
	source := outcome(job.SourceMaster, "through "+c.proxy.Address(), err)
	j.Note(source.Name, source.Status, source.Detail)
	catchUp(j)
	return j
}

// catchUp moves the moment of reading to the last that a task was seen at. A master says of a running reducer's attempt that
// no time has passed, so that gets the same moment.
func catchUp(j *job.Job) {
	for a := range j.Attempts {
		j.AsOfMS = max(j.AsOfMS, a.FinishMS)
	}
	for a := range j.Attempts {
		if a.State == job.Running && a.FinishMS == a.StartMS {
			a.FinishMS = j.AsOfMS
		}
	}
}

// AddTasks reads into a running job its settings, and the attempts of the given tasks, at two requests or more a task.
func (c *Client) AddTasks(ctx context.Context, j *job.Job, ids []string) {
	master := history.Master(c.proxy, j.ID)
	var group errgroup.Group
	group.SetLimit(c.cluster.Concurrency)
	wanted, total := slices.Sorted(slices.Values(ids)), 0
	for _, stage := range j.Stages {
		total += len(stage.Tasks)
		for i := range stage.Tasks {
			task := &stage.Tasks[i]
			if _, found := slices.BinarySearch(wanted, task.ID); found {
				group.Go(func() error {
					attempts, err := master.Attempts(ctx, j.ID, task.ID)
					if err == nil {
						task.Attempts, task.State = attempts, stateOf(task.State, attempts)
					}
					return err
				})
			}
		}
	}
	if err := group.Wait(); err != nil {
		j.Note(job.SourceMaster, job.SourcePartial, "some tasks have only their times: "+err.Error())
	} else {
		j.Note(job.SourceMaster, job.SourceRead, fmt.Sprintf("through %s: the times of %d tasks, and the counters of %d", c.proxy.Address(), total, len(ids)))
	}
	catchUp(j)
	j.Masters, _ = master.Masters(ctx, j.ID) // they and the nodes only add detail
	nodes, _ := c.nodes(ctx)
	addNodes(j, nodes, nil)
	var err error
	if j.Conf, _, err = master.Conf(ctx, j.ID); err != nil {
		j.Conf, err = master.OwnConf(ctx)
	}
	j.Sources = append(j.Sources, outcome(job.SourceConf, "from the master", err))
	c.addQuery(ctx, j)
}

// stateOf corrects the master, which goes on calling a task running while it waits to be run again.
func stateOf(listed job.State, attempts []job.Attempt) job.State {
	has := func(state job.State) bool {
		return slices.ContainsFunc(attempts, func(a job.Attempt) bool { return a.State == state })
	}
	if listed == job.Running && has(job.Pending) && !has(job.Running) && !has(job.Succeeded) {
		return job.Pending
	}
	return listed
}

// DumpThreads has each container print its threads to its log, once. It is the one request that changes anything.
func (c *Client) DumpThreads(ctx context.Context, containers []job.Place) error {
	version, err := c.rm.Version(ctx)
	if err != nil {
		return err
	}
	var major, minor int
	if _, _ = fmt.Sscanf(version, "%d.%d", &major, &minor); major < 3 || major == 3 && minor < 3 { // an odd version counts as old
		return fmt.Errorf("%w, and this is %s", ErrNoThreadDumps, version)
	}
	for _, place := range containers {
		if err := c.rm.DumpThreads(ctx, place.Container); err != nil {
			return err
		}
	}
	return nil
}
