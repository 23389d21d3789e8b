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
	return w.write(list, func(p page) {
		var rows [][]string
		for _, j := range list.Jobs {
			submitted, took := "", ""
			if j.SubmitMS != nil {
				submitted = time.UnixMilli(*j.SubmitMS).Format("Jan02 15:04")
			}
			if j.ElapsedMS != nil {
				took = human.Duration(*j.ElapsedMS)
			}
			const maxUser = 10
			rows = append(rows, []string{j.ID, submitted, took, string(j.State), human.Clip(j.User, maxUser), j.Name})
		}
		if len(rows) > 0 {
			p.table([]string{"JOB", "SUBMITTED", "TOOK", "STATE", "USER", "NAME"}, rows)
		}
	})
}

// Check is the result of `diag check`.
type Check struct {
	Schema int `json:"schema"`
	// Ready says that finished jobs can be diagnosed, if only in part.
	Ready   bool              `json:"ready"`
	Sources []analyzer.Source `json:"sources"`
}

// Check writes what works and how to mend what does not.
func (w Writer) Check(check Check) error {
	return w.write(check, func(p page) {
		working := 0
		for _, source := range check.Sources {
			if source.Status == job.SourceRead {
				working++
			}
		}
		switch {
		case working == len(check.Sources):
			p.title("Every source works. Try `diag jobs --slowest`.", good)
		case check.Ready:
			p.title("Jobs can be diagnosed, with less evidence than they could be.", doubtful)
		default:
			p.title("Jobs cannot be diagnosed until the history server answers.", bad)
		}
		var rows [][2]string
		for _, source := range check.Sources {
			rows = append(rows, [2]string{source.Name, string(source.Status) + ": " + source.Detail})
		}
		p.heading("Sources")
		p.definitions(rows)
	})
}

// RuleList is the result of `diag rules`.
type RuleList struct {
	Schema int             `json:"schema"`
	Rules  []analyzer.Rule `json:"rules"`
}

// Rules writes the rules in a line each or, with inFull, a section each.
func (w Writer) Rules(list RuleList, inFull bool) error {
	return w.write(list, func(p page) {
		if len(list.Rules) > 1 {
			p.title("Rules", neutral)
			var rows [][2]string
			for _, rule := range list.Rules {
				rows = append(rows, [2]string{rule.ID, rule.Title})
			}
			p.definitions(rows)
		}
		for _, rule := range list.Rules {
			if inFull {
				p.heading(rule.ID)
				p.paragraph("", rule.Title+". Kind: "+string(rule.Kind)+".")
				p.paragraph("Detects", rule.Detects)
				p.paragraph("Method", rule.Method)
				p.paragraph("Remedy", rule.Remedy)
			}
		}
	})
}
