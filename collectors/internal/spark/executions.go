package spark

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"diag/collectors/internal/trace"
	"diag/job"
)

// The most that is kept of the executions that have ended. Those that failed stay, and then the longest.
const (
	maxKept      = 200
	maxKeptTasks = 120_000
	// maxOpen is more than a server runs at once. It is reached only where the events of their ends were dropped.
	maxOpen = 2000
)

// execution is a SQL execution with the executions nested in it, or a job outside any.
type execution struct {
	// name is "execution/7" or "job/7".
	name, callSite, failure string
	startMS, endMS          int64
	cancelled               bool
	conf                    map[string]string

	stages []*stage
	// listed has the last RDD of each stage that its jobs name, whether or not that was skipped.
	listed map[int]int
	tasks  int
	plan   plan
}

// work is the executions, with what is needed to find the one that an event is about.
type work struct {
	open, ended []*execution
	bySQL       map[int64]*execution
	byJob       map[int]*execution
	stages      map[int]*stage

	runningStages map[int]bool
	// started has the TaskStart event of each attempt that has not ended, by its id.
	started  map[int64][]byte
	messages map[string]string

	taskLimit int
	// anyFailed outlasts the execution that failed.
	anyFailed bool
}

func newWork(taskLimit int) work {
	return work{
		bySQL: map[int64]*execution{}, byJob: map[int]*execution{},
		stages: map[int]*stage{}, runningStages: map[int]bool{}, started: map[int64][]byte{},
		messages: map[string]string{}, taskLimit: taskLimit,
	}
}

func (l *Log) begin(name, callSite string, ms int64) *execution {
	if len(l.open) == maxOpen {
		l.noteDamage(errors.New("it lacks the ends of many executions"))
		l.end(l.open[0], l.lastMS)
	}

	x := &execution{name: name, callSite: shortCallSite(callSite), startMS: l.at(ms)}
	x.listed = map[int]int{}
	if len(l.open) == 0 {
		l.pause(job.PauseBefore, x.callSite, x.startMS)
	}
	l.open = append(l.open, x)
	return x
}

func (l *Log) end(x *execution, ms int64) {
	x.endMS = max(l.at(ms), x.startMS)
	for _, st := range x.stages {
		delete(l.runningStages, st.id)
	}
	l.pause(x.pauseAtEnd(), x.callSite, x.endMS)

	l.open = slices.DeleteFunc(l.open, func(other *execution) bool { return other == x })
	maps.DeleteFunc(l.bySQL, func(_ int64, of *execution) bool { return of == x })
	maps.DeleteFunc(l.byJob, func(_ int, of *execution) bool { return of == x })

	for _, st := range x.stages {
		st.nodes, st.metricIDs = x.plan.nodesOf(st), nil
	}
	x.plan = plan{}
	l.anyFailed = l.anyFailed || x.state() == job.Failed
	if len(x.stages) > 0 || x.state() == job.Failed {
		l.ended = append(l.ended, x)
		l.forgetExecutions()
	}
}

// pauseAtEnd leaves the time after a write to the execution itself, as its commit, and likewise its time to fail.
func (x *execution) pauseAtEnd() job.PauseKind {
	switch {
	case len(x.stages) == 0:
		return job.PausePlanning
	case x.failure != "", slices.ContainsFunc(x.stages, func(st *stage) bool { return st.writtenBytes > 0 }):
		return ""
	}
	return job.PauseAfter
}

func (x *execution) state() job.State {
	switch {
	case x.endMS == 0:
		return job.Incomplete
	case x.failure == "":
		return job.Succeeded
	case x.cancelled:
		return job.Killed
	}
	return job.Failed
}

// forgetExecutions keeps the latest of an application that works on demand, and otherwise the longest.
func (l *Log) forgetExecutions() {
	weight := func(x *execution) int64 {
		switch {
		case x.state() == job.Failed:
			return math.MaxInt64
		case l.driver.OnDemand:
			return x.endMS
		}
		return x.endMS - x.startMS
	}

	tasks := 0
	for _, x := range l.ended {
		tasks += x.tasks
	}
	for len(l.ended) > maxKept || tasks > l.taskLimit && len(l.ended) > 1 {
		least := slices.MinFunc(l.ended, func(a, b *execution) int { return cmp.Compare(weight(a), weight(b)) })
		l.ended = slices.DeleteFunc(l.ended, func(x *execution) bool { return x == least })
		maps.DeleteFunc(l.stages, func(_ int, st *stage) bool { return st.of == least })
		tasks -= least.tasks
		l.driver.LeftOut++
	}
}

type executionEvent struct {
	ID       int64             `json:"executionId"`
	Root     *int64            `json:"rootExecutionId"`
	MS       int64             `json:"time"`
	CallSite string            `json:"description"`
	Plan     *planInfo         `json:"sparkPlanInfo"`
	Conf     map[string]string `json:"modifiedConfigs"`
	Error    string            `json:"errorMessage"`
	Metrics  [][]int64         `json:"accumUpdates"`
}

func executionName(id int64) string { return "execution/" + strconv.FormatInt(id, 10) }

func (l *Log) executionStart(e *executionEvent) {
	var x *execution
	if e.Root != nil {
		x = l.bySQL[*e.Root]
	}
	if x == nil {
		x = l.begin(executionName(e.ID), e.CallSite, e.MS)
		x.conf = e.Conf
	}

	l.bySQL[e.ID] = x
	x.plan.add(e.Plan)
}

func (l *Log) planUpdate(e *executionEvent) {
	if x := l.bySQL[e.ID]; x != nil {
		x.plan.add(e.Plan)
	}
}

func (l *Log) driverMetrics(e *executionEvent) {
	for _, update := range e.Metrics {
		if x := l.bySQL[e.ID]; x != nil && len(update) == 2 {
			x.plan.set(update[0], update[1])
		}
	}
}

func (l *Log) executionEnd(e *executionEvent) {
	x := l.bySQL[e.ID]
	if x == nil || x.name != executionName(e.ID) {
		delete(l.bySQL, e.ID)
		return
	}

	if e.Error != "" && (x.failure == "" || x.cancelled) {
		x.fail(e.Error)
	} else if e.Error == "" && x.cancelled && strings.Contains(x.failure, "AQE") {
		x.failure = "" // adaptive execution no longer needed a stage
	}
	l.end(x, e.MS)
}

var cancelledJob = regexp.MustCompile(`\bJob \d+ cancelled|SPARK_JOB_CANCELLED`)

func (x *execution) fail(message string) {
	x.failure, x.cancelled = trace.Shorten(message), cancelledJob.MatchString(message[:min(len(message), 300)])
	if strings.HasPrefix(x.callSite, batchSite) && strings.HasPrefix(message, "java.lang.InterruptedException") {
		x.cancelled = true // that is how stop() ends a stream
	}
}

type jobEvent struct {
	ID         int               `json:"Job ID"`
	SubmitMS   int64             `json:"Submission Time"`
	EndMS      int64             `json:"Completion Time"`
	Stages     []stageInfo       `json:"Stage Infos"`
	Properties map[string]string `json:"Properties"`
	Result     struct {
		Result    string
		Exception struct{ Message string }
	} `json:"Job Result"`
}

func jobName(id int) string { return "job/" + strconv.Itoa(id) }

func (l *Log) jobStart(e *jobEvent) {
	var x *execution
	if id, err := strconv.ParseInt(e.Properties["spark.sql.execution.id"], 10, 64); err == nil {
		x = l.bySQL[id]
	}
	if x == nil {
		callSite := e.Properties["callSite.short"]
		if len(e.Stages) > 0 {
			callSite = slices.MaxFunc(e.Stages, func(a, b stageInfo) int { return cmp.Compare(a.ID, b.ID) }).Name
		}
		x = l.begin(jobName(e.ID), callSite, e.SubmitMS)
	}

	l.byJob[e.ID] = x
	for _, info := range e.Stages {
		x.listed[info.ID] = info.lastRDD()
	}
	l.driver.OnDemand = l.driver.OnDemand || e.Properties["spark.streaming.internal.batchTime"] != "" ||
		e.Properties["sql.streaming.queryId"] != ""
}

func (l *Log) jobEnd(e *jobEvent) {
	x := l.byJob[e.ID]
	if x == nil {
		return
	}

	delete(l.byJob, e.ID)
	if e.Result.Result == "JobFailed" && (x.failure == "" || x.cancelled) {
		x.fail(cmp.Or(e.Result.Exception.Message, "JobFailed"))
	}
	// A driver that is stopped ends its jobs after itself, and their executions not at all.
	stopped := strings.Contains(e.Result.Exception.Message, "SparkContext was shut down")
	if stopped {
		x.cancelled = l.driver.OnDemand
	}
	if x.name == jobName(e.ID) || stopped {
		l.end(x, e.EndMS)
	}
}
