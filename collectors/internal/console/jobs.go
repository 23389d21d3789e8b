package console

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"diag/job"
)

// Why a text gave no job.
var (
	ErrNotHadoop = errors.New("there is nothing of Hadoop in it")
	ErrNoJob     = errors.New("it shows no job and no failure; give the client's whole output, with standard error")
	ErrLocalMode = errors.New("its jobs ran inside the client (local mode), which leaves no history, and none failed")
)

// Jobs returns the jobs that the texts showed, in order. It is the parser's last use.
func (p *Parser) Jobs() ([]*job.Job, error) {
	p.addContainers()
	p.addPasted()

	var jobs []*job.Job
	refusal := ErrNoJob
	for _, r := range p.records {
		switch {
		case r.isLocal() && !r.failed() && r.attempts == nil && r.console.Error == "":
			refusal = ErrLocalMode
		case r.key != "" || r.console.Submission != "" || r.statement.hive || p.paste.hadoop:
			jobs = append(jobs, r.finish(p.hiveVersion))
		}
	}

	switch {
	case len(jobs) == 0 && !p.paste.hadoop && !errors.Is(refusal, ErrLocalMode):
		return nil, ErrNotHadoop
	case len(jobs) == 0:
		return nil, refusal
	case p.dropped > 0:
		detail := fmt.Sprintf("%s: the limit is %d jobs, so %d earlier ones are left out", p.source, MaxJobs, p.dropped)
		jobs[0].Note(job.SourceConsole, job.SourcePartial, detail)
	}
	return jobs, nil
}

func (r *record) finish(hiveVersion string) *job.Job {
	if r.masterFailure != "" && r.State == job.Incomplete {
		r.State = job.Failed
	}
	if r.failed() {
		r.Diagnostics = cmp.Or(r.Diagnostics, r.masterFailure)
	}
	if container := containerIn(r.Diagnostics); r.Masters == nil && isMaster(container) {
		r.Masters = []job.Master{{Place: job.Place{Container: container}}}
	}

	if r.Engine == job.MapReduce && r.client() == job.ClientSpark {
		r.Engine = job.Spark
	}
	if r.Engine == job.Spark && r.ID != "" {
		r.ID = job.ApplicationID(r.ID)
	}

	j := r.Job
	j.Stages = r.stages()
	j.Excerpt = j.Stages != nil
	if r.fromClient {
		r.addConsole(&j, hiveVersion)
		j.Note(job.SourceConsole, job.SourceRead, r.source)
	}
	if r.logSource != "" || !r.fromClient {
		j.Note(job.SourceLogs, job.SourceRead, cmp.Or(r.logSource, r.source))
	}
	if r.droppedAttempts > 0 {
		first := &j.Sources[0]
		first.Status = job.SourcePartial
		first.Detail += fmt.Sprintf(": only the last %d failed attempts are kept", maxAttempts)
	}
	return &j
}

func (r *record) addConsole(j *job.Job, hiveVersion string) {
	console := r.console
	console.Submission, console.Client = r.submission(), r.client()
	console.CrossProducts = r.statement.crossProductsOf(r.hiveStage)
	j.Console, j.SubmitMS = &console, console.SubmittedMS
	if console.Submission != job.Started {
		j.LaunchMS = 0
	}

	s := r.statement
	if s.hive || console.Client == job.ClientHive || console.Client == job.ClientBeeline {
		j.Query = &job.Query{ID: s.queryID, SQL: s.sql, Stage: r.hiveStage, Version: hiveVersion, Local: r.local}
	}
}

// submission allows for the report that YARN makes up when the ApplicationMaster never ran: it shows no tasks, and its
// diagnostics, if any, are about the application.
func (r *record) submission() job.Submission {
	madeUp := r.failed() && (r.Diagnostics == "" || containsAny(r.Diagnostics, "Application ", "application_"))
	if r.reported && !madeUp {
		return job.Started
	}
	if r.reported {
		return cmp.Or(r.console.Submission, job.Submitted)
	}
	return r.console.Submission
}

func (r *record) client() job.Client {
	if r.console.Client != "" {
		return r.console.Client
	}
	texts := []string{r.console.Error}
	for _, a := range r.attempts {
		texts = append(texts, a.Diagnostics)
	}
	if client := clientOfTrace(strings.Join(texts, "\n")); client != "" {
		return client
	}
	if r.Engine == job.MapReduce && (r.statement.begun || r.reported) {
		return job.ClientHadoop
	}
	return ""
}

// stages is nil when the text shows nothing of the job's tasks.
func (r *record) stages() []job.Stage {
	if r.attempts == nil && r.failedTasks == nil && r.maps == 0 && r.reduces == 0 {
		return nil
	}
	var stages []job.Stage
	if r.Engine == job.MapReduce {
		stages = []job.Stage{
			{Name: job.MapStage, Planned: r.maps},
			{Name: job.ReduceStage, Parents: []string{job.MapStage}, Planned: r.reduces},
		}
	}

	for _, a := range r.attempts {
		task := taskIn(&stages, cmp.Or(a.stage, job.UnknownStage), a.task)
		task.Attempts = append(task.Attempts, a.Attempt)
		if r.failed() && (slices.Contains(r.failedTasks, a.task) || a.task == "" && r.failedTasks == nil) {
			task.State = job.Failed
		}
	}
	// Hadoop's client does not print a task's last attempt, which is its only one if retries are off.
	if r.Engine == job.MapReduce {
		for _, id := range r.failedTasks {
			taskIn(&stages, stageOfID(id), id).State = job.Failed
		}
	}
	return stages
}

// taskIn finds or adds a task. One with no id is always new.
func taskIn(stages *[]job.Stage, name, id string) *job.Task {
	i := slices.IndexFunc(*stages, func(s job.Stage) bool { return s.Name == name })
	if i < 0 {
		i = len(*stages)
		*stages = append(*stages, job.Stage{Name: name})
		if strings.HasPrefix(name, "Reducer ") { // Hive's name for a vertex
			(*stages)[i].Reads = job.ReadsShuffle
		}
	}

	stage := &(*stages)[i]
	t := slices.IndexFunc(stage.Tasks, func(t job.Task) bool { return id != "" && t.ID == id })
	if t < 0 {
		t = len(stage.Tasks)
		stage.Tasks = append(stage.Tasks, job.Task{ID: id, State: job.Incomplete})
	}
	return &stage.Tasks[t]
}
