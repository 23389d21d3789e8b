package tez

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"diag/collectors/internal/filesystem"
	"diag/collectors/internal/tasklog"
	"diag/collectors/internal/timeline"
	"diag/collectors/internal/transport"
	"diag/internal/guard"
	"diag/job"
)

// maxSessionDAGs is how many of a session's DAGs, from its last, are read for one diagnosis.
const maxSessionDAGs = 100

// Collector reads DAGs from a cluster. It is safe for concurrent use.
type Collector struct {
	// Dir is where the proto or the simple history is written, or empty.
	Files    filesystem.FileSystem
	Dir      string
	Timeline timeline.Server
	// Proxy is YARN's web proxy, which leads to the ApplicationMasters.
	Proxy *transport.Service
	// MasterLogs returns where the logs of an application's last ApplicationMaster may be, the likeliest first.
	MasterLogs func(ctx context.Context, app *job.Job) []tasklog.Folder
	// AddQuery completes a DAG with what Hive recorded of its query.
	AddQuery    func(ctx context.Context, j *job.Job)
	Concurrency int

	sessions sessionCache
}

// source is one of the places that may have a session's events. Having none of them is no error.
type source interface {
	// list adds at least the first and the last event of each DAG that is not known.
	list(ctx context.Context, s *sessionState, h *History) error
	// read adds the events of the DAG that the History wants.
	read(ctx context.Context, s *sessionState, h *History) error
}

// sources has the fullest first.
func (c *Collector) sources() []source {
	var all []source
	if c.Dir != "" {
		all = append(all, protoSource{c})
	}
	if c.Timeline.Address() != "" {
		all = append(all, timelineSource{c.Timeline})
	}
	return append(all, simpleSource{c}, logSource{})
}

// Read returns a DAG, or an application with its DAGs. The app is what YARN knows, or has only an id and no state.
func (c *Collector) Read(ctx context.Context, id string, app *job.Job) (*job.Job, error) {
	s := c.stateOf(ctx, app)
	if job.IsDAG(id) {
		return c.readDAG(ctx, s, id)
	}

	listed, err := c.list(ctx, s)
	if len(listed) == 0 {
		return withoutDAGs(app, err)
	}
	dags := slices.Clone(listed[max(len(listed)-maxSessionDAGs, 0):])
	group := guard.NewGroup(c.Concurrency)
	for i, summary := range dags {
		group.Go(func() error {
			if d, err := c.readDAG(ctx, s, summary.ID); err == nil {
				dags[i] = d
			} else {
				summary.Note(job.SourceTezHistory, job.SourceMissing, err.Error())
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	j := Session(app, dags)
	if len(dags) < len(listed) {
		j.Note("dags", job.SourcePartial, fmt.Sprintf("only the last %d of the session's %d DAGs were read; "+
			"give the dag_ id of an earlier one", len(dags), len(listed)))
	}
	return j, nil
}

// withoutDAGs is an application of which no DAG was found, which may well have run none.
func withoutDAGs(app *job.Job, err error) (*job.Job, error) {
	if app.State == "" {
		return nil, cmp.Or(err, errNoHistory)
	}
	j := Session(app, nil)
	switch {
	case err != nil || !RanNoDAG(app) && !app.Live():
		j.Note(job.SourceTezHistory, job.SourceMissing, cmp.Or(err, errNoHistory).Error())
		j.State = StateOf(app)
	default:
		j.Note(job.SourceTezHistory, job.SourceRead, "the session has run no DAG")
		j.Jobs = []*job.Job{}
	}
	return j, nil
}

var errNoHistory = errors.New("neither Tez's history nor its ApplicationMaster's log has it; " +
	"`diag check` says what to turn on")

func (c *Collector) readDAG(ctx context.Context, s *sessionState, id string) (*job.Job, error) {
	if s.app.Live() {
		if j := c.running(ctx, s, id); j != nil {
			return j, nil
		}
	}
	h := s.newHistory(id)
	var j *job.Job
	var failure error
	for _, source := range c.sources() {
		failure = cmp.Or(failure, source.read(ctx, s, h))
		if d := h.dags[id]; d != nil {
			if j = h.job(d); d.missing(j) == "" {
				break
			}
		}
	}
	if j == nil {
		return nil, fmt.Errorf("%s was not found: %w", id, cmp.Or(failure, errNoHistory))
	}

	Complete(j, s.app)
	if j.State == job.Incomplete && s.app.Live() {
		markRunning(j, s.app)
	} else if failure != nil && h.dags[id].missing(j) != "" {
		j.Note(job.SourceTezHistory, job.SourcePartial, h.dags[id].missing(j)+"; "+failure.Error())
	}
	c.AddQuery(ctx, j)
	return j, nil
}

// Complete gives a DAG what YARN knows of its session. One that has no end ended with the session, if that did not
// succeed.
func Complete(j, app *job.Job) {
	j.User, j.Queue, j.Name = cmp.Or(j.User, app.User), cmp.Or(j.Queue, app.Queue), cmp.Or(j.Name, app.Name)
	if n := len(app.Masters); n > 0 {
		j.Masters = []job.Master{{Place: app.Masters[n-1].Place, StartMS: j.SubmitMS}}
	}
	if j.State == job.Incomplete && (app.State == job.Failed || app.State == job.Killed) {
		j.State, j.Diagnostics, j.FinishMS = app.State, app.Diagnostics, app.FinishMS
	}
}

// numberOf is the last number of an id.
func numberOf(id string) int {
	n, _ := strconv.Atoi(id[strings.LastIndexByte(id, '_')+1:]) // only ids that were parsed come here
	return n
}
