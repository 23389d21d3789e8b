package collectors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"diag/collectors/internal/transport"
	"diag/collectors/internal/yarn"
	"diag/internal/guard"
	"diag/job"
)

// ErrUnknownJob is wrapped by Client.Job.
var ErrUnknownJob = errors.New("unknown job")

var errNoCluster = errors.New("no cluster is configured: set HADOOP_CONF_DIR to its conf folder, " +
	"or give --jhs URL and --rm URL")

// A job's history reaches the history server a moment after the job ends.
const (
	historyDelay      = 15 * time.Second
	historyRetryPause = time.Second
)

// Job returns what the cluster knows of a job, without logs. A running job's tasks are only outlined, and the attempts
// of a finished one may be Unread; AddTasks and AddCounters read those that analyzer.Wanted names. When only a part can
// be had, the job's sources say what is missing and why. The id of a Tez application gives it with its DAGs.
func (c *Client) Job(ctx context.Context, id string) (*job.Job, error) {
	id, err := job.ParseID(id)
	if err != nil {
		return nil, err
	}

	var fromRM rmView
	var nodes []yarn.Node
	var asked guard.WaitGroup
	asked.Go(func() { fromRM = c.askRM(ctx, id) })
	asked.Go(func() { nodes, _ = c.nodes(ctx) }) // they only add detail
	var j *job.Job
	historyErr := errNotMapReduce
	if !job.IsDAG(id) {
		j, historyErr = c.mapReduce.Finished(ctx, id)
	}
	asked.Wait()

	switch {
	case historyErr == nil:
		fromRM.addTo(j, c.rm.Address())
		c.addQuery(ctx, j)
	case fromRM.err != nil:
		j, err = c.withoutRM(ctx, id, fromRM, historyErr)
	case c.engines[fromRM.app.ApplicationType] != nil:
		j, err = c.readApplication(ctx, id, fromRM)
	case job.IsDAG(id):
		err = fmt.Errorf("%w: %s is not a Tez application", ErrUnknownJob, fromRM.app.ID)
	case !fromRM.app.Ended():
		j = c.outline(ctx, id, fromRM.app)
		j.Masters = fromRM.amAttempts
		return j, ctx.Err()
	default:
		j = c.awaitHistory(ctx, id, fromRM, historyErr)
	}
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	addNodes(j, nodes, fromRM.blacklisted)
	return j, nil
}

var errNotMapReduce = errors.New("it is no MapReduce job")

// withoutRM looks for a job that neither the history server nor the ResourceManager gave.
func (c *Client) withoutRM(ctx context.Context, id string, fromRM rmView, historyErr error) (*job.Job, error) {
	j, err := c.readForgotten(ctx, id)
	switch {
	case err == nil:
		fromRM.addTo(j, c.rm.Address())
		return j, nil
	case !job.IsDAG(id):
		return nil, explainNoJob(id, historyErr, fromRM.err)
	case transport.Is(fromRM.err, transport.Unconfigured) && c.history.Address() == "":
		return nil, errNoCluster
	case transport.Is(fromRM.err, transport.NotFound):
		return nil, fmt.Errorf("%w: the ResourceManager does not know its session, and %w", ErrUnknownJob, err)
	}
	return nil, errors.Join(err, fromRM.err)
}

// awaitHistory returns an application that has ended, with its tasks if they reach the history server in a moment.
func (c *Client) awaitHistory(ctx context.Context, id string, fromRM rmView, err error) *job.Job {
	var j *job.Job
	mayCome := fromRM.app.ApplicationType == job.MapReduce
	for mayCome && transport.Is(err, transport.NotFound) && justFinished(fromRM.app) && ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-time.After(historyRetryPause):
			j, err = c.mapReduce.Finished(ctx, id)
		}
	}
	if err != nil {
		j = fromRM.app.Job()
		noteNoHistory(j, fromRM.app, err)
	}
	fromRM.addTo(j, c.rm.Address())
	c.addQuery(ctx, j)
	return j
}

func justFinished(app yarn.App) bool {
	since := time.Since(time.UnixMilli(app.FinishedTime.Time()))
	return app.State == "FINISHED" && since.Abs() < historyDelay
}

// rmView is the ResourceManager's side of a job.
type rmView struct {
	app         yarn.App
	err         error
	amAttempts  []job.Master
	blacklisted []string
}

func (c *Client) askRM(ctx context.Context, id string) (view rmView) {
	view.app, view.err = c.rm.App(ctx, id)
	// These only add detail, so their failures are not worth a second message.
	if view.err == nil {
		view.amAttempts, view.blacklisted, _ = c.rm.AMAttempts(ctx, id)
	}
	return view
}

func (v rmView) addTo(j *job.Job, address string) {
	switch {
	case transport.Is(v.err, transport.NotFound):
		j.Note(job.SourceResourceManager, job.SourceMissing, "it has forgotten the job")
		return
	case v.err != nil:
		j.Note(job.SourceResourceManager, job.SourceMissing, v.err.Error())
		return
	}

	known := v.app.Job()
	j.SubmitMS = cmp.Or(j.SubmitMS, known.SubmitMS)
	j.Diagnostics = cmp.Or(j.Diagnostics, known.Diagnostics)
	if len(j.Masters) == 0 {
		j.Masters = v.amAttempts
	}
	if len(j.Masters) <= 1 { // otherwise it may be the launch of a later ApplicationMaster
		j.AdmitMS = known.AdmitMS
	}
	j.Note(job.SourceResourceManager, job.SourceRead, address)
}

// explainNoJob is the error for a job that neither the history server nor the ResourceManager gave.
func explainNoJob(id string, historyErr, rmErr error) error {
	const next = "Check the id with `diag jobs`. History expires, after 7 days by default; " +
		"a saved .jhist or bundle still works"
	historyLacks := transport.Is(historyErr, transport.NotFound)
	rmLacks := transport.Is(rmErr, transport.NotFound)

	switch {
	case allUnconfigured(historyErr, rmErr):
		return errNoCluster
	case historyLacks && rmLacks:
		return fmt.Errorf("%w: %s was not found on the history server or the ResourceManager. %s",
			ErrUnknownJob, id, next)
	case historyLacks:
		return fmt.Errorf("%w: %s was not found on the history server. %s.\nIt may still be running, but %w",
			ErrUnknownJob, id, next, rmErr)
	case rmLacks || transport.Is(rmErr, transport.Unconfigured):
		return historyErr
	}
	return errors.Join(historyErr, rmErr)
}

func allUnconfigured(errs ...error) bool {
	for _, err := range errs {
		if !transport.Is(err, transport.Unconfigured) {
			return false
		}
	}
	return true
}

// noteNoHistory says why an application that has ended has no tasks.
func noteNoHistory(j *job.Job, app yarn.App, err error) {
	if app.ApplicationType != job.MapReduce {
		j.Note(job.SourceHistoryServer, job.SourceMissing, fmt.Sprintf(
			"the tasks of a %s application are not read; that engine's own history server has them",
			app.ApplicationType))
		return
	}

	var why string
	switch {
	case !transport.Is(err, transport.NotFound):
		why = err.Error()
	case app.State != "FINISHED":
		why = "the job left no history: its ApplicationMaster was stopped before it could write any"
	default:
		why = "the job is not there: its history has expired, or went to another history server"
	}
	j.Note(job.SourceHistoryServer, job.SourceMissing, why)
}
