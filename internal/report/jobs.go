package report

import (
	"time"

	"diag/analyzer"
	"diag/internal/human"
	"diag/job"
)

// JobList is the result of `diag jobs`.
type JobList struct {
	Schema int         `json:"schema"`
	Jobs   []ListedJob `json:"jobs"`
	// Matched is how many jobs matched, before the limit.
	Matched int               `json:"matched"`
	Sources []analyzer.Source `json:"sources"`
	// Causes has, by id, the first cause of each job that the agent has diagnosed, or else its verdict.
	Causes map[string]string `json:"causes,omitempty"`
}

// ListedJob is one row of a JobList.
type ListedJob struct {
	ID       string    `json:"id"`
	Name     string    `json:"name"`
	User     string    `json:"user"`
	Queue    string    `json:"queue"`
	Engine   string    `json:"engine"`
	State    job.State `json:"state"`
	SubmitMS *int64    `json:"submit_ms"`
	FinishMS *int64    `json:"finish_ms"`
	// ElapsedMS runs up to now for a job that has not ended.
	ElapsedMS *int64 `json:"elapsed_ms"`
}

// Jobs writes a list of jobs, with times in the local zone.
func (w Writer) Jobs(list JobList) error {
	const maxUser = 10
	localTime := func(ms int64) string { return time.UnixMilli(ms).Format("Jan02 15:04") }
	if w.Width == 0 && len(list.Causes) > 0 { // with no terminal to fit, the causes need not push out the names
		w.Width = 3 * width / 2
	}

	return w.write(list, func(p page) {
		var rows [][]string
		for _, j := range list.Jobs {
			rows = append(rows, []string{
				j.ID,
				OrBlank(j.SubmitMS, localTime),
				OrBlank(j.ElapsedMS, human.Duration),
				string(j.State),
				list.Causes[j.ID],
				human.Clip(j.User, maxUser),
				j.Name,
			})
		}
		if len(rows) > 0 {
			header := []string{"JOB", "SUBMITTED", "TOOK", "STATE", "FIRST CAUSE", "USER", "NAME"}
			p.table(withoutEmptyColumns(header, rows))
		}
	})
}
