package report

import (
	"cmp"
	"fmt"
	"slices"

	"diag/analyzer"
	"diag/internal/human"
	"diag/internal/report/picture"
	"diag/job"
)

// minUnexplainedMS is the least unexplained time worth a mention. Heartbeat intervals alone can account for less.
const minUnexplainedMS = 5000

// Job writes a job's diagnosis. As HTML it has pictures too, drawn from the evidence if that is given.
func (w Writer) Job(d analyzer.Diagnosis, j *job.Job) error {
	if w.Format == HTML && j != nil {
		w.pictures = picture.Draw(d, j)
		w.tasks = w.Services.namedTasks(d, j)
		d.Operators = nil // their picture replaces their table
	}
	return w.Diagnosis(d)
}

// Diagnosis writes a diagnosis. The causes and their fixes come first, and the supporting figures after them.
func (w Writer) Diagnosis(d analyzer.Diagnosis) error {
	if w.Format == HTML && w.pictures == nil {
		w.pictures = picture.Draw(analyzer.Diagnosis{Timeline: d.Timeline}, nil)
	}
	if w.Format == HTML {
		w.yarnPages = w.Services.pagesOf(d.Job)
	}

	return w.write(d, func(p page) {
		if w.Brief && w.IsText() && !isPlanOnly(d) {
			layOutBrief(p, d)
			return
		}

		layOutTitle(p, d)
		for i, f := range d.Findings {
			layOutFinding(p, i+1, f)
		}
		layOutVerdict(p, d)
		layOutUnexplained(p, d)

		if d.Query != nil {
			layOutSQL(p, d)
		}
		if d.Running != nil {
			layOutStragglers(p, d.Running.Stragglers)
		}
		if d.Timeline != nil {
			layOutTimeline(p, d.Timeline, w.Format != HTML)
		}
		layOutExecutors(p, d.Executors)
		layOutFolded(p, "Not checked", notCheckedRows(d.NotChecked))
		layOutRuledOut(p, d)

		if d.Job != nil {
			layOutStages(p, d.Job.Stages)
			if len(d.Job.Stages) > 0 && d.Job.Engine != job.MapReduce {
				p.paragraph("", "These leave out the warm-up of each JVM's first task.")
			}
		}
		layOutHosts(p, d.Hosts)
		layOutOperators(p, d.Operators)
		if d.Plan != nil {
			layOutPlan(p, d.Plan)
		}
		layOutSources(p, d.Sources)
	})
}

func layOutTitle(p page, d analyzer.Diagnosis) {
	switch {
	case d.Job != nil:
		layOutJob(p, d)
	case d.Timeline != nil:
		layOutTimelineTitle(p, d)
	case d.Plan != nil:
		layOutPlanTitle(p, d.Plan)
	}

	if q := d.Query; q != nil {
		p.paragraph("Hive",
			join(cmp.Or(q.Version, "version unknown"), q.Stage, human.Labelled("database ", q.Database)))
	}
}

func isPlanOnly(d analyzer.Diagnosis) bool { return d.Job == nil && d.Timeline == nil }

func hasPlan(d analyzer.Diagnosis) bool {
	return slices.ContainsFunc(d.Sources, func(s analyzer.Source) bool {
		return s.Name == job.SourcePlan && s.Status != job.SourceMissing
	})
}

func hasOnlyWaste(d analyzer.Diagnosis) bool {
	isNotWaste := func(f analyzer.Finding) bool { return f.Kind != analyzer.Waste }
	return len(d.Findings) > 0 && !slices.ContainsFunc(d.Findings, isNotWaste)
}

func layOutVerdict(p page, d analyzer.Diagnosis) {
	switch {
	case isPlanOnly(d) && d.Verdict == analyzer.Healthy:
		p.title("Nothing found: the plan has none of the risks below.", good)
	case isPlanOnly(d) && d.Verdict == analyzer.Incomplete:
		p.title("No risk found, but some could not be checked from this plan.", doubtful)
	case d.Verdict == analyzer.Healthy:
		p.title("Nothing found: no cause that was checked cost this job noticeable time.", good)
		if d.Query != nil && !hasPlan(d) {
			p.paragraph("", "The query's plan and its results were not checked; --explain or --plan FILE adds that.")
		}
	case hasOnlyWaste(d):
		p.title("Only waste was found, and no cause of delay.", neutral)
	case d.Verdict == analyzer.Incomplete && d.Running != nil:
		p.title("No cause found so far.", doubtful)
	case d.Verdict == analyzer.Incomplete && d.Job != nil && d.Job.KilledBy != "":
		p.title("The job ended because it was killed. No fault was found up to then.", doubtful)
	case d.Verdict == analyzer.Incomplete:
		p.title("No cause found. The diagnosis is partial, so the job may still have a problem.", doubtful)
	}
}

func layOutUnexplained(p page, d analyzer.Diagnosis) {
	if d.UnexplainedMS == nil || *d.UnexplainedMS < minUnexplainedMS || d.Verdict == analyzer.Healthy {
		return
	}

	what := "Slow tasks"
	if d.Timeline != nil {
		what = "Slow tasks and long gaps"
	}
	p.title(fmt.Sprintf("%s cost ~%s that no finding explains.", what, human.Duration(*d.UnexplainedMS)), doubtful)
}

func layOutSources(p page, sources []analyzer.Source) {
	var rows []definition
	for _, source := range sources {
		detail := source.Detail
		if source.Status != job.SourceRead {
			detail = string(source.Status) + ": " + detail
		}
		rows = append(rows, definition{source.Name, detail})
	}
	layOutDefinitions(p, "Sources", rows)
}
