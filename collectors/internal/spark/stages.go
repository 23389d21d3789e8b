package spark

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"diag/job"
)

type stageInfo struct {
	ID       int    `json:"Stage ID"`
	Name     string `json:"Stage Name"`
	Tasks    int    `json:"Number of Tasks"`
	Parents  []int  `json:"Parent IDs"`
	SubmitMS int64  `json:"Submission Time"`
	EndMS    int64  `json:"Completion Time"`
	Failure  string `json:"Failure Reason"`
	RDDs     []struct {
		ID          int `json:"RDD ID"`
		Name, Scope string
	} `json:"RDD Info"`
	Metrics []struct {
		ID    int64
		Value jsontext.Value
	} `json:"Accumulables"`
}

// lastRDD is the same for a stage that ran and for those that later jobs skip in its place.
func (info *stageInfo) lastRDD() int {
	if len(info.RDDs) == 0 {
		return -1 - info.ID
	}
	return info.RDDs[0].ID
}

// stage is all attempts of one.
type stage struct {
	of                   *execution
	id, lastRDD, planned int
	callSite             string
	parents              []int
	submitMS, endMS      int64
	succeeded            bool
	// inPython says that its tasks wait for Python's workers, whose CPU time they do not count.
	inPython bool

	tasks       []job.Task
	byPartition map[int]int

	fileBytes, shuffleBytes, writtenBytes int64
	// shuffled says that it wrote a shuffle.
	shuffled bool

	metricIDs []int64
	nodes     []job.PlanNode
}

type stageEvent struct {
	Info stageInfo `json:"Stage Info"`
}

var pythonStep = regexp.MustCompile(`Python|Pandas|InArrow`)

// maxStages is of one execution.
const maxStages = 5000

func (l *Log) stageSubmitted(e *stageEvent) {
	// A stage that no job still needs can be submitted again, after a failed fetch.
	info := &e.Info
	i := slices.IndexFunc(l.open, func(x *execution) bool {
		_, listed := x.listed[info.ID]
		return listed
	})
	if i < 0 {
		return
	}

	x := l.open[i]
	if len(x.stages) == maxStages {
		l.noteDamage(fmt.Errorf("an execution has more than the limit of %d stages", maxStages))
		return
	}

	submitMS := l.at(cmp.Or(info.SubmitMS, l.lastMS))
	l.pause(x.pauseBeforeStage(), x.callSite, submitMS)
	l.runningStages[info.ID] = true
	if st := l.stages[info.ID]; st != nil && st.of == x {
		return
	}

	st := &stage{
		of: x, id: info.ID, lastRDD: info.lastRDD(), planned: min(max(info.Tasks, 0), maxTasks), parents: info.Parents,
		callSite: shortCallSite(info.Name), submitMS: submitMS, byPartition: map[int]int{},
	}
	if strings.HasPrefix(st.callSite, "$anonfun$") { // one of Spark's own threads submitted it
		st.callSite = x.callSite
	}
	for _, rdd := range info.RDDs {
		st.inPython = st.inPython || pythonStep.MatchString(rdd.Name) || pythonStep.MatchString(rdd.Scope)
	}
	l.stages[info.ID], x.stages = st, append(x.stages, st)
}

// pauseBeforeStage leaves the building of a broadcast to the execution itself, whose plan times it.
func (x *execution) pauseBeforeStage() job.PauseKind {
	switch {
	case len(x.stages) == 0:
		return job.PausePlanning
	case x.plan.broadcasts:
		return ""
	}
	return job.PauseWithin
}

func (l *Log) stageCompleted(e *stageEvent) {
	info, st := &e.Info, l.stages[e.Info.ID]
	l.pause("", "", l.at(info.EndMS))
	delete(l.runningStages, info.ID)
	if st == nil {
		return
	}

	st.endMS, st.succeeded = l.at(info.EndMS), info.Failure == ""
	for _, metric := range info.Metrics {
		value, err := strconv.ParseInt(string(bytes.Trim(metric.Value, `"`)), 10, 64)
		if err == nil && st.of.plan.set(metric.ID, value) {
			st.metricIDs = append(st.metricIDs, metric.ID)
		}
	}
}
