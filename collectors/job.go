package collectors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"diag/collectors/internal/transport"
	"diag/collectors/internal/yarn"
	"diag/job"
)

// ErrUnknownJob is wrapped by Client.Job.
var ErrUnknownJob = errors.New("unknown job")

// A master's history reaches the history server a moment after the job ends.
const (
	handOverTime  = 15 * time.Second
	handOverPause = time.Second
)

// Job returns what the cluster knows of a job, without logs. A running job's tasks are only outlined, and the attempts of a
// finished one may be Unread; AddTasks and AddCounters read those that analyzer.Wanted names. When only a part can be had,
// the job's sources say what is missing and why.
func (c *Client) Job(ctx context.Context, id string) (*job.Job, error) {
	id, err := job.ParseID(id)
	if err != nil {
		return nil, err
	}
	var fromRM rmView
	var asked sync.WaitGroup
	var nodes []yarn.Node
	asked.Go(func() { fromRM = c.askRM(ctx, id) })
	asked.Go(func() { nodes, _ = c.nodes(ctx) }) // they only add detail
	j, historyErr := c.fromHistory(ctx, id)
	asked.Wait()
	for transport.Is(historyErr, transport.NotFound) && fromRM.handingOver() && sleep(ctx, handOverPause) {
		j, historyErr = c.fromHistory(ctx, id)
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case historyErr == nil:
	case fromRM.err != nil:
		return nil, neitherKnows(id, historyErr, fromRM.err)
	case !fromRM.app.Ended():
		j = c.outline(ctx, id, fromRM.app)
		j.Masters = fromRM.masters
		return j, nil
	default:
		j = fromRM.app.Job()
		j.Note(job.SourceHistoryServer, job.SourceMissing, whyNoHistory(fromRM.app, historyErr))
	}
	fromRM.addTo(j, c.rm.Address())
	addNodes(j, nodes, fromRM.blacklisted)
	c.addQuery(ctx, j)
	return j, nil
}

func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}

// rmView is the ResourceManager's side of a job.
type rmView struct {
	app         yarn.App
	err         error
	masters     []job.Master
	blacklisted []string
}

func (c *Client) askRM(ctx context.Context, id string) (view rmView) {
	view.app, view.err = c.rm.App(ctx, id)
	// These only add detail, so their failures are not worth a second message.
	if view.err == nil {
		view.masters, view.blacklisted, _ = c.rm.Masters(ctx, id)
	}
	return view
}

func (v rmView) handingOver() bool {
	since := time.Since(time.UnixMilli(v.app.FinishedTime.Time()))
	return v.err == nil && v.app.State == "FINISHED" && v.app.ApplicationType == job.MapReduce && since.Abs() < handOverTime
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
		j.Masters = v.masters
	}
	if len(j.Masters) <= 1 { // otherwise it may be a later master's launch
		j.AdmitMS = known.AdmitMS
	}
	j.Note(job.SourceResourceManager, job.SourceRead, address)
}

func neitherKnows(id string, historyErr, rmErr error) error {
	historyLacks, rmLacks := transport.Is(historyErr, transport.NotFound), transport.Is(rmErr, transport.NotFound)
	const next = "Check the id with `diag jobs`. History expires, after 7 days by default; a saved .jhist or bundle still works"
	switch {
	case transport.Is(historyErr, transport.Unconfigured) && transport.Is(rmErr, transport.Unconfigured):
		return errNoCluster
	case historyLacks && rmLacks:
		return fmt.Errorf("%w: %s was not found on the history server or the ResourceManager. %s", ErrUnknownJob, id, next)
	case historyLacks:
		return fmt.Errorf("%w: %s was not found on the history server. %s.\nIt may still be running, but %w", ErrUnknownJob, id, next, rmErr)
	case rmLacks || transport.Is(rmErr, transport.Unconfigured):
		return historyErr
	}
	return errors.Join(historyErr, rmErr)
}

var errNoCluster = errors.New("no cluster is configured: set HADOOP_CONF_DIR to its conf folder, or give --jhs URL and --rm URL")

func whyNoHistory(app yarn.App, err error) string {
	switch {
	case app.ApplicationType != job.MapReduce:
		return fmt.Sprintf("the tasks of a %s application are not read; that engine's own history server has them", app.ApplicationType)
	case !transport.Is(err, transport.NotFound):
		return err.Error()
	case app.State != "FINISHED":
		return "the job left no history: its master was stopped before it could write any"
	}
	return "the job is not there: its history has expired, or went to another history server"
}
