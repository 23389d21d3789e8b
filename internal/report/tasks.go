package report

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"diag/analyzer"
	"diag/internal/human"
	"diag/internal/report/picture"
	"diag/job"
)

const maxNamedAttempts = 100

// Services are the configured base URLs of YARN's own pages. Nothing that a job recorded becomes a link's host.
type Services struct{ ResourceManager, HistoryServer []string }

// link is empty if the service has no address.
func link(service []string, text string, path ...string) []Link {
	if len(service) == 0 {
		return nil
	}

	address := strings.TrimRight(service[0], "/")
	for _, part := range path {
		if part == "" || part == ".." {
			return nil
		}
		address += "/" + url.PathEscape(part)
	}
	return []Link{{text, address}}
}

func (s Services) pagesOf(j *analyzer.JobSummary) []Link {
	if j == nil || j.ID == "" {
		return nil
	}

	pages := link(s.ResourceManager, "In the ResourceManager", "cluster", "app", job.ApplicationID(j.ID))
	if j.Engine == job.MapReduce && j.FinishMS != nil {
		pages = append(pages, link(s.HistoryServer, "In the history server", "jobhistory", "job", j.ID)...)
	}
	return pages
}

// namedTask is an attempt of a task that a finding names.
type namedTask struct {
	Finding                              int
	Anchor, ID, State, Host, Input, Time string
	Links                                []Link
}

func (s Services) namedTasks(d analyzer.Diagnosis, app *job.Job) (named []namedTask) {
	findings := map[string]int{}
	for i, f := range slices.Backward(d.Findings) {
		for _, task := range f.Subject.Tasks {
			findings[task] = i + 1
		}
	}

	for _, j := range append([]*job.Job{app}, app.Jobs...) {
		for _, stage := range j.Stages {
			for _, task := range stage.Tasks {
				for i := 0; findings[task.ID] > 0 && i < len(task.Attempts); i++ {
					row := s.attemptRow(app, task.ID, &task.Attempts[i])
					row.Finding = findings[task.ID]
					named = append(named, row)
				}
			}
		}
	}
	slices.SortStableFunc(named, func(a, b namedTask) int { return a.Finding - b.Finding })
	return first(named, maxNamedAttempts)
}

func (s Services) attemptRow(j *job.Job, task string, a *job.Attempt) namedTask {
	row := namedTask{
		Anchor: picture.Anchor(a.ID), ID: human.Clip(a.ID, maxName), State: string(a.State),
		Host: human.Clip(a.Host, maxName),
	}
	if a.Ran() {
		row.Time = human.Duration(a.FinishMS - a.StartMS)
	}
	if rows, known := a.Measures.Get(job.InputRows); known {
		row.Input = human.Plural(rows, "row")
	}
	if bytes, known := a.Measures.Get(job.InputBytes); known && bytes > 0 {
		row.Input = join(row.Input, human.Bytes(bytes))
	}

	// The history server shows the aggregated logs of any engine.
	if a.Port > 0 {
		node := net.JoinHostPort(a.Host, strconv.Itoa(a.Port))
		row.Links = link(s.HistoryServer, "logs", "jobhistory", "logs", node, a.Container, cmp.Or(a.ID, task), j.User)
	}
	if j.Engine == job.MapReduce {
		row.Links = append(row.Links, link(s.HistoryServer, "task", "jobhistory", "task", task)...)
	}
	return row
}
