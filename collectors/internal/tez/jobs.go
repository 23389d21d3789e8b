package tez

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"diag/collectors/internal/hive"
	"diag/job"
)

// SessionConf says of a DAG's settings what they lack until Hive's own record of the query is added.
const SessionConf = "those with which the session began; later SET statements are only in Hive's hook"

// Jobs returns the DAGs, oldest first.
func (h *History) Jobs() []*job.Job {
	var jobs []*job.Job
	for _, id := range h.ids() {
		// The Timeline Server's entities of other programs can name a DAG of which there is nothing else.
		if d := h.dags[id]; d.submitMS > 0 || len(d.vertices) > 0 {
			jobs = append(jobs, h.job(d))
		}
	}
	return jobs
}

// summary is the DAG without its tasks and settings.
func (h *History) summary(d *dag) *job.Job {
	p := cmp.Or(d.plan, &plan{})
	j := &job.Job{
		ID: d.id, Name: cmp.Or(d.name, p.Name), Queue: d.queue, Engine: job.Tez,
		User:  cmp.Or(d.user, h.session(job.ApplicationID(d.id)).user),
		State: cmp.Or(d.state, job.Incomplete), Diagnostics: d.diagnostics,
		SubmitMS: d.submitMS, AdmitMS: d.submitMS, LaunchMS: d.startMS, FinishMS: d.finishMS,
	}
	queryID := cmp.Or(d.queryID, p.Context.CallerID, queryIDInName(j.Name))
	_, isQueryID := job.QueryStart(queryID, time.UTC)
	if stage := hive.StageInName(j.Name); isQueryID || stage != "" || p.isHive() {
		j.Query = &job.Query{ID: queryID, Stage: stage, SQL: strings.TrimSpace(p.Context.Description)}
	}
	return j
}

// queryIDInName is for Hive before 2.0, which names a DAG by its query's id and a number.
func queryIDInName(name string) string {
	id, _, _ := strings.Cut(name, ":")
	if _, ok := job.QueryStart(id, time.UTC); ok {
		return id
	}
	return ""
}

func (h *History) job(d *dag) *job.Job {
	j, s := h.summary(d), h.session(job.ApplicationID(d.id))
	if s.master != (job.Place{}) {
		j.Masters = []job.Master{{Place: s.master, StartMS: d.submitMS}}
	}

	j.Conf = maps.Clone(s.conf)
	j.Note(job.SourceConf, job.SourceMissing, "only Tez's history files and Hive's hook have the settings")
	if j.Conf != nil {
		j.Note(job.SourceConf, job.SourceRead, SessionConf)
	}
	if j.Query != nil {
		j.Query.Version = hive.VersionInConf(j.Conf)
		j.SessionWaitMS = s.waitOf(j)
	}

	var vertices map[string]*vertex
	j.Stages, vertices = d.shape()
	for i := range j.Stages {
		vertices[j.Stages[i].Name].fill(&j.Stages[i])
	}

	detail := strings.Join(d.sources, ", ")
	if missing := d.missing(j); missing != "" {
		j.Note(job.SourceTezHistory, job.SourcePartial, detail+": "+missing)
	} else {
		j.Note(job.SourceTezHistory, job.SourceRead, detail)
	}
	return j
}

// waitOf is the part of the session's time in the queue that came after the query had begun.
func (s *session) waitOf(j *job.Job) int64 {
	lead, known := job.QueryLead(j.Query.ID, time.UnixMilli(j.SubmitMS))
	if !known || s.submitMS == 0 || !strings.HasSuffix(j.ID, "_1") {
		return 0
	}
	return max(s.launchMS-max(s.submitMS, j.SubmitMS-lead.Milliseconds()), 0)
}

func (v *vertex) fill(stage *job.Stage) {
	if stage.Reads == job.ReadsFiles && v.splits.FromMS > 0 && v.splits.ToMS >= v.splits.FromMS {
		stage.Splits = v.splits
	}
	prefix := "task" + strings.TrimPrefix(v.id, "vertex") + "_"
	inputs := int64(max(len(stage.Parents), 1))

	numbers := slices.SortedFunc(maps.Keys(v.tasks), byLength)
	stage.Tasks = make([]job.Task, len(numbers))
	for i, number := range numbers {
		t := v.tasks[number]
		built := job.Task{ID: prefix + number, State: t.endState(), Attempts: make([]job.Attempt, len(t.attempts))}
		for n := range t.attempts {
			built.Attempts[n] = t.attempts[n].built(stage.Reads, inputs)
		}
		slices.SortFunc(built.Attempts, func(a, b job.Attempt) int { return byLength(a.ID, b.ID) })
		stage.Tasks[i] = built
	}
	stage.Planned = max(stage.Planned, len(stage.Tasks))
}

// byLength orders texts that differ only in their last number.
func byLength(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }

// endState goes by the attempts first, as a task that has succeeded can be run again.
func (t *task) endState() job.State {
	for i := range t.attempts {
		if t.attempts[i].State == job.Succeeded {
			return job.Succeeded
		}
	}
	if t.state == "" || t.state == job.Succeeded && len(t.attempts) > 0 {
		return job.Incomplete
	}
	return t.state
}

func (a *attempt) built(reads job.StageInput, inputs int64) job.Attempt {
	built := a.Attempt
	built.State, built.LogKey = cmp.Or(a.State, job.Incomplete), a.ID
	if a.State == job.Failed && strings.HasSuffix(strings.TrimSpace(a.Diagnostics), " received a STOP_REQUEST") {
		built.State = job.Killed // the ApplicationMaster stopped it, as it does when it shuts down
	}
	if a.allocatedMS > 0 && a.StartMS >= a.allocatedMS {
		built.Measures.Set(job.LaunchMS, a.StartMS-a.allocatedMS)
	}
	// The inputs are fetched side by side, so their mean is the least that all of them can have taken.
	if reads == job.ReadsShuffle && a.counted && a.State == job.Succeeded && a.Ran() {
		built.FetchedMS = min(a.StartMS+a.shuffleMS/inputs, a.FinishMS)
	}
	return built
}

// missing says what the history lacks of the DAG, or is empty.
func (d *dag) missing(j *job.Job) string {
	switch {
	case d.state == "":
		return cmp.Or(d.damage, "it ends before the DAG does")
	case d.submitMS == 0 || d.finishMS == 0:
		return "it lacks the DAG's first or last event"
	case d.state != job.Succeeded:
		return ""
	case len(j.Stages) == 0 || d.plan != nil && len(d.plan.Vertices) > len(j.Stages):
		return "it lacks some of the DAG's vertices"
	}
	for _, stage := range j.Stages {
		whole := 0
		for _, t := range stage.Tasks {
			if slices.ContainsFunc(t.Attempts,
				func(a job.Attempt) bool { return a.State == job.Succeeded && a.Ran() }) {
				whole++
			}
		}
		if whole < stage.Planned {
			return fmt.Sprintf("it has only %d of the %d tasks of %s", whole, stage.Planned, stage.Name)
		}
	}
	return ""
}

// Session makes one job of an application and its DAGs. It has failed if any of them has, whatever YARN says.
func Session(app *job.Job, dags []*job.Job) *job.Job {
	j := *app
	j.ID, j.Engine, j.Jobs = job.ApplicationID(app.ID), job.Tez, dags
	j.State = cmp.Or(j.State, job.Succeeded)
	for _, d := range dags {
		j.User, j.Queue = cmp.Or(j.User, d.User), cmp.Or(j.Queue, d.Queue)
		d.SessionWaitMS = 0 // it is the application's own wait
		if app.State == "" {
			j.SubmitMS, j.FinishMS = min(cmp.Or(j.SubmitMS, d.SubmitMS), d.SubmitMS), max(j.FinishMS, d.FinishMS)
			j.AdmitMS = j.SubmitMS
		}
		if j.State == job.Succeeded && (d.State == job.Failed || d.State == job.Errored) {
			j.State = job.Failed
		}
	}
	return &j
}
