package tez

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"sync"
	"time"

	"diag/collectors/internal/tasklog"
	"diag/job"
)

// rememberTime outlasts the hour between two of the agent's listings of all jobs.
const rememberTime = 2 * time.Hour

// sessionCache keeps what does not change of each session, so that one which lives for days is not read again.
type sessionCache struct {
	sync.Mutex
	byID  map[string]*sessionMemory
	swept time.Time
}

// sessionMemory is guarded by its own lock, which is never held during a request.
type sessionMemory struct {
	sync.Mutex
	used time.Time
	// dags has those that were listed, by their numbers and without their tasks. Whole says that there are no more.
	dags  map[int]*job.Job
	whole bool
	// offsets has where each DAG begins in the simple history.
	offsets map[int]int64
	running *runningDAG
}

// sessionState is a session for the length of one call.
type sessionState struct {
	*sessionMemory
	app *job.Job
	// logs returns the ApplicationMaster's folder and its files, asking for them once.
	logs func() (masterLogs, error)
}

type masterLogs struct {
	tasklog.Folder
	files []string
}

func (c *Collector) stateOf(ctx context.Context, app *job.Job) *sessionState {
	findLogs := func() (masterLogs, error) {
		var failure error
		for _, folder := range c.MasterLogs(ctx, app) {
			files, err := folder.Files(ctx)
			if err == nil {
				return masterLogs{folder, files}, nil
			}
			failure = cmp.Or(failure, err)
		}
		return masterLogs{}, failure
	}
	return &sessionState{c.sessions.memoryOf(app.ID), app, sync.OnceValues(findLogs)}
}

func (cache *sessionCache) memoryOf(id string) *sessionMemory {
	cache.Lock()
	defer cache.Unlock()
	if time.Since(cache.swept) > time.Minute {
		maps.DeleteFunc(cache.byID, func(_ string, m *sessionMemory) bool { return time.Since(m.used) > rememberTime })
		cache.swept = time.Now()
	}
	if cache.byID == nil {
		cache.byID = map[string]*sessionMemory{}
	}
	if cache.byID[id] == nil {
		cache.byID[id] = &sessionMemory{dags: map[int]*job.Job{}, offsets: map[int]int64{}}
	}
	cache.byID[id].used = time.Now()
	return cache.byID[id]
}

// newHistory wants one DAG, or with no id the outline of all.
func (s *sessionState) newHistory(id string) *History {
	h := &History{only: id, outline: id == ""}
	own := h.session(s.app.ID)
	own.submitMS, own.launchMS = s.app.SubmitMS, s.app.AdmitMS
	return h
}

// ended reports whether a DAG is known to have ended, by an earlier listing or by this one.
func (s *sessionState) ended(h *History, id string) bool {
	s.Lock()
	defer s.Unlock()
	known, listed := s.dags[numberOf(id)], h.dags[id]
	return known != nil && known.FinishMS > 0 || listed != nil && listed.state != ""
}

// DAGs lists a session's DAGs without their tasks, oldest first. With an error, some may be missing.
func (c *Collector) DAGs(ctx context.Context, app *job.Job) ([]*job.Job, error) {
	return c.list(ctx, c.stateOf(ctx, app))
}

func (c *Collector) list(ctx context.Context, s *sessionState) ([]*job.Job, error) {
	submitted := statsOf(s.app).submitted
	if dags, whole := s.listed(); whole || submitted == 0 || s.app.Live() && c.unchanged(ctx, dags) {
		return dags, nil
	}

	h := s.newHistory("")
	var failure error
	for _, source := range c.sources() {
		failure = cmp.Or(failure, source.list(ctx, s, h))
		if s.keep(h, submitted) {
			failure = nil
			break
		}
	}
	if _, err := s.logs(); failure != nil && err == nil {
		failure = nil // the log has every DAG
	}

	s.Lock()
	s.whole = !s.app.Live() && failure == nil && len(s.dags) > 0
	s.Unlock()
	dags, _ := s.listed()
	return dags, failure
}

// keep remembers the DAGs of a listing, and reports whether that many have now ended.
func (s *sessionState) keep(h *History, count int) bool {
	s.Lock()
	defer s.Unlock()
	for id, d := range h.dags {
		known := s.dags[numberOf(id)]
		if job.ApplicationID(id) == s.app.ID && (known == nil || known.FinishMS == 0) &&
			max(d.submitMS, d.finishMS) > 0 {
			j := h.summary(d)
			j.Diagnostics = j.Diagnostics[:min(len(j.Diagnostics), 1000)]
			if j.Query != nil {
				j.Query.SQL = ""
			}
			s.dags[numberOf(id)] = j
		}
	}
	ended := 0
	for _, j := range s.dags {
		if j.FinishMS > 0 {
			ended++
		}
	}
	return ended == count
}

// listed returns copies. Of a session that runs, only the last DAG can be running.
func (s *sessionState) listed() (dags []*job.Job, whole bool) {
	s.Lock()
	defer s.Unlock()
	numbers := slices.Sorted(maps.Keys(s.dags))
	for i, number := range numbers {
		j := *s.dags[number]
		if j.Query != nil {
			j.Query = new(*j.Query)
		}
		Complete(&j, s.app)
		switch {
		case j.State != job.Incomplete:
		case s.app.Live() && i == len(numbers)-1:
			j.State = job.Running
		default:
			j.FinishMS = cmp.Or(s.app.FinishMS, j.SubmitMS)
		}
		dags = append(dags, &j)
	}
	return dags, s.whole
}

// unchanged takes one request: the ApplicationMaster answers only for its latest DAG, even after that has ended.
func (c *Collector) unchanged(ctx context.Context, dags []*job.Job) bool {
	if len(dags) == 0 {
		return false
	}
	last := dags[len(dags)-1]
	state, err := c.master(last.ID).state(ctx)
	return err == nil && state == last.State
}

// sessionStats counts the DAGs of a session. Submitted is -1 where YARN does not say.
type sessionStats struct{ submitted, failed int }

var statsLine = regexp.MustCompile(`submittedDAGs=(\d{1,9}),.*failedDAGs=(\d{1,9})`)

func statsOf(app *job.Job) sessionStats {
	match := statsLine.FindStringSubmatch(app.Diagnostics)
	switch {
	case match != nil:
		return sessionStats{int(number([]byte(match[1]))), int(number([]byte(match[2])))}
	case app.State != "" && app.State != job.Running && app.AdmitMS == 0 && len(app.Masters) == 0:
		return sessionStats{} // it never had an ApplicationMaster
	}
	return sessionStats{submitted: -1}
}

// StateOf is FAILED for an application that YARN calls a success although it counts a failed DAG.
func StateOf(app *job.Job) job.State {
	if app.State == job.Succeeded && statsOf(app).failed > 0 {
		return job.Failed
	}
	return app.State
}

// RanNoDAG reports whether YARN says that a session which has ended was never given one.
func RanNoDAG(app *job.Job) bool { return statsOf(app).submitted == 0 }
