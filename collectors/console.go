package collectors

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"diag/collectors/internal/hive"
	"diag/collectors/internal/tasklog"
	"diag/job"
)

// maxConsoleBytes is days of a client's progress lines.
const maxConsoleBytes = 1 << 30

// readConsole returns an outline of each job that a console names.
func readConsole(r io.Reader, name string) ([]*job.Job, error) {
	var console hive.Console
	limited := &io.LimitedReader{R: r, N: maxConsoleBytes}
	if err := tasklog.EachLine(limited, func(line []byte) { console.Line(string(line)) }); err != nil {
		return nil, err
	}
	var jobs []*job.Job
	for _, step := range console.Steps() {
		j := &job.Job{ID: step.ID, Engine: job.MapReduce, State: job.Incomplete, Query: &job.Query{Version: console.Version, Local: step.Local}}
		if step.ID == "" {
			j.Query.ID = console.QueryID
		}
		if step.ID == "" && step.Local.OutOfMemory {
			j.State, j.Diagnostics = job.Failed, console.Failure
		}
		j.Note(job.SourceConsole, job.SourceRead, name)
		jobs = append(jobs, j)
	}
	switch {
	case limited.N == 0:
		return nil, fmt.Errorf("the console log is larger than the limit of %d GB", maxConsoleBytes>>30)
	case len(jobs) > 0:
		if last := jobs[len(jobs)-1]; console.Failure != "" && last.State != job.Failed && !strings.Contains(console.Failure, "MapRedTask") {
			last.Note(job.SourceConsole, job.SourcePartial, fmt.Sprintf("%s also has a failure outside its jobs: %.300s", name, console.Failure))
		}
		return jobs, nil
	case console.Failure != "":
		return nil, fmt.Errorf("no job was started; Hive said: %.300s", console.Failure)
	case console.LocalMode:
		return nil, errors.New("its jobs ran inside the client (local mode), which leaves no history; `diag plan` can check the query")
	}
	return nil, errors.New("this is not a job history file (.jhist), a diag bundle, or a console log that names a job")
}

// Outline reports whether a job is only named, by its id or by a console log, and is still to be fetched.
func Outline(j *job.Job) bool {
	return j.ID != "" && !slices.ContainsFunc(j.Sources, func(s job.Source) bool { return s.Name != job.SourceConsole })
}

// AddOutline gives a job what only its console showed.
func AddOutline(j, outline *job.Job) {
	if j.Query != nil && outline.Query != nil {
		j.Query.Version, j.Query.Local = cmp.Or(j.Query.Version, outline.Query.Version), outline.Query.Local
	}
	j.Sources = append(j.Sources, outline.Sources...)
}
