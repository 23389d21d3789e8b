package tez

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"diag/collectors/internal/transport"
	"diag/job"
)

const (
	// maxCounted is how many running attempts' counters are read, the oldest first, in requests of countedAtOnce.
	maxCounted, countedAtOnce = 300, 100
	// maxListedTasks is the most tasks of one DAG that are asked for where no log names them.
	maxListedTasks = 200_000
)

// master is the ApplicationMaster's web service, for one DAG. It knows states, progress and counters, but neither
// names, times nor hosts.
type master struct {
	proxy *transport.Service
	dagID string
}

func (c *Collector) master(dagID string) master { return master{c.Proxy, dagID} }

type progress struct {
	ID, Status, Progress string
	TotalTasks           transport.Int
	Counters             jsontext.Value
}

func (m master) ask(ctx context.Context, route, root string, query url.Values, reply any) error {
	query.Set("dagID", strconv.Itoa(numberOf(m.dagID)))
	return m.proxy.JSONList(ctx, "/proxy/"+job.ApplicationID(m.dagID)+"/ws/v2/tez/"+route, query, root, reply)
}

// state is not found for any DAG but the session's latest.
func (m master) state(ctx context.Context) (job.State, error) {
	var dag progress
	err := m.ask(ctx, "dagInfo", "dag", url.Values{}, &dag)
	return cmp.Or(endState([]byte(dag.Status)), job.Running), err
}

// runningDAG is kept between readings, so that each takes only what the log has gained.
type runningDAG struct {
	sync.Mutex
	history *History
	offset  int64
}

// running returns nil unless the ApplicationMaster says that the DAG runs.
func (c *Collector) running(ctx context.Context, s *sessionState, id string) *job.Job {
	m := c.master(id)
	state, err := m.state(ctx)
	runs := err == nil && state == job.Running
	s.Lock()
	isKept := s.running != nil && s.running.history.only == id
	if runs && !isKept {
		s.running = &runningDAG{history: s.newHistory(id)}
	} else if !runs && isKept {
		s.running = nil
	}
	r := s.running
	s.Unlock()
	if !runs {
		return nil
	}

	r.Lock()
	defer r.Unlock()
	logErr := c.catchUp(ctx, s, r)
	if logErr != nil {
		err = m.addTasks(ctx, r.history)
	}
	d := r.history.dag(id)
	if d.state != "" {
		return nil // it has ended meanwhile
	}
	progress, countersErr := m.addCounters(ctx, d)

	j := r.history.job(d)
	Complete(j, s.app)
	markRunning(j, s.app)
	for a := range j.Attempts {
		a.Progress = progress[a.ID]
	}
	j.Note(job.SourceMaster, job.SourceRead, "through "+c.Proxy.Address())
	if err := errors.Join(err, countersErr); err != nil {
		j.Note(job.SourceMaster, job.SourcePartial, "some tasks lack their counters: "+err.Error())
	}
	if logErr != nil {
		j.Note(job.SourceTezHistory, job.SourcePartial,
			"the tasks' times and hosts are in the ApplicationMaster's log, but "+logErr.Error())
	}
	c.AddQuery(ctx, j)
	return j
}

// catchUp asks the history only once, for the plan and the settings.
func (c *Collector) catchUp(ctx context.Context, s *sessionState, r *runningDAG) error {
	h := r.history
	if h.dags[h.only] == nil {
		for _, source := range c.sources() {
			if _, isLog := source.(logSource); !isLog && h.dags[h.only] == nil {
				_ = source.read(ctx, s, h) // most have nothing until the DAG ends
			}
		}
	}
	logs, err := s.logs()
	if logs.files == nil {
		return cmp.Or(err, errors.New("the ResourceManager does not list its node"))
	}
	pages := logs.Open(ctx, LogPrefix+h.only, r.offset)
	err = h.ReadLog(pages, LogName)
	r.offset = pages.Offset
	return err
}

// addTasks stands in for the log.
func (m master) addTasks(ctx context.Context, h *History) error {
	var vertices, tasks []progress
	err := m.ask(ctx, "verticesInfo", "vertices", url.Values{}, &vertices)
	if err == nil {
		err = m.ask(ctx, "tasksInfo", "tasks", url.Values{"limit": {strconv.Itoa(maxListedTasks)}}, &tasks)
	}
	h.from("the ApplicationMaster")
	for _, v := range vertices {
		count := strconv.AppendInt(nil, int64(v.TotalTasks), 10)
		h.add(&event{id: v.ID, kind: "VERTEX_CONFIGURE_DONE", details: []detail{{[]byte("numTasks"), count}}})
	}
	for _, t := range tasks {
		status := []detail{{[]byte("status"), []byte(t.Status)}}
		h.add(&event{id: t.ID, details: status})
		if t.Status == "RUNNING" || t.Status == "SUCCEEDED" {
			h.add(&event{id: "attempt" + strings.TrimPrefix(t.ID, "task") + "_0", details: status})
		}
	}
	return err
}

// addCounters reads those of the running attempts, and returns their progress.
func (m master) addCounters(ctx context.Context, d *dag) (map[string]float64, error) {
	var running []*attempt
	for _, v := range d.vertices {
		for _, t := range v.tasks {
			for i := range t.attempts {
				if t.attempts[i].State == "" {
					running = append(running, &t.attempts[i])
				}
			}
		}
	}
	slices.SortFunc(running,
		func(a, b *attempt) int { return cmp.Or(cmp.Compare(a.StartMS, b.StartMS), byNumbers(a.ID, b.ID)) })

	shares := map[string]float64{}
	for part := range slices.Chunk(running[:min(len(running), maxCounted)], countedAtOnce) {
		var ids []string
		for _, a := range part {
			ids = append(ids, strings.SplitN(a.ID, "_", 5)[4]) // the vertex's, the task's and the attempt's number
		}
		var attempts []progress
		query := url.Values{"attemptID": {strings.Join(ids, ",")}, "counters": {"*"}, "limit": {strconv.Itoa(len(ids))}}
		if err := m.ask(ctx, "attemptsInfo", "attempts", query, &attempts); err != nil {
			return shares, err
		}
		for _, a := range attempts {
			if i := slices.IndexFunc(part, func(asked *attempt) bool { return asked.ID == a.ID }); i >= 0 {
				part[i].count(a.Counters)
				part[i].counted = false // its last counters are still to come
			}
			if share, err := strconv.ParseFloat(a.Progress, 64); err == nil && share >= 0 && share <= 1 {
				shares[a.ID] = share
			}
		}
	}
	return shares, nil
}

// markRunning takes what has no end to be running, or waiting for a container.
func markRunning(j, app *job.Job) {
	j.State, j.AsOfMS, j.Room = job.Running, app.AsOfMS, app.Room
	j.SubmitMS = cmp.Or(j.SubmitMS, app.SubmitMS)
	j.AdmitMS = j.SubmitMS
	for a := range j.Attempts {
		j.AsOfMS = max(j.AsOfMS, a.StartMS, a.FinishMS)
	}
	for i, source := range j.Sources {
		if source.Name == job.SourceTezHistory {
			where, _, _ := strings.Cut(source.Detail, ": ")
			j.Sources[i].Status, j.Sources[i].Detail = job.SourceRead, where
		}
	}

	for s := range j.Stages {
		stage := &j.Stages[s]
		for i := range stage.Tasks {
			markTask(&stage.Tasks[i], j.AsOfMS)
		}
		// Tez names a task only when it may ask for a container.
		for n := len(stage.Tasks); n < stage.Planned; n++ {
			stage.Tasks = append(stage.Tasks, job.Task{ID: fmt.Sprintf("task_%d_%06d", s, n), State: job.Pending})
		}
	}
}

func markTask(t *job.Task, asOfMS int64) {
	if t.State == job.Incomplete {
		t.State = job.Pending
	}
	for i := range t.Attempts {
		if a := &t.Attempts[i]; a.State == job.Incomplete {
			a.State, a.FinishMS = job.Running, asOfMS
			if t.State == job.Pending {
				t.State = job.Running
			}
		}
	}
}
