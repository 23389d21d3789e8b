package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"diag/analyzer"
	"diag/internal/human"
	"diag/job"
)

const (
	separator = " · "
	maxName   = 100
	// minUnexplainedMS is more than the noise of heartbeats.
	minUnexplainedMS = 5000
)

// Diagnosis writes a diagnosis: why, and what to change, first.
func (w Writer) Diagnosis(d analyzer.Diagnosis) error {
	return w.write(d, func(p page) {
		switch {
		case d.Job != nil:
			layOutJob(p, d)
		case d.Timeline != nil:
			layOutTimelineTitle(p, d)
		case d.Plan != nil:
			layOutPlanTitle(p, d.Plan)
		}
		if d.Query != nil {
			layOutQuery(p, d.Query)
		}
		for i, f := range d.Findings {
			layOutFinding(p, i+1, f)
		}
		layOutVerdict(p, d)
		if d.Running != nil {
			layOutStragglers(p, d.Running.Stragglers)
		}
		if d.Timeline != nil {
			layOutTimeline(p, d.Timeline)
		}
		layOutOtherRules(p, d, cmp.Or(w.Format, Text) == Text)
		if d.Job != nil {
			layOutStages(p, d.Job.Stages)
		}
		layOutHosts(p, d.Hosts)
		layOutOperators(p, d.Operators)
		if d.Plan != nil && len(d.Plan.Tree) > 0 {
			p.heading("Plan")
			p.drawing(d.Plan.Tree)
		}
		layOutSources(p, d.Sources)
	})
}

func layOutJob(p page, d analyzer.Diagnosis) {
	j := d.Job
	title, mood := cmp.Or(j.ID, "The query")+" "+string(j.State), neutral
	if j.SubmitMS != nil && j.FinishMS != nil {
		title += " after " + human.Duration(max(*j.FinishMS-*j.SubmitMS, 0))
	}
	if d.Running != nil && j.SubmitMS != nil {
		title += " for " + human.Duration(max(d.Running.AsOfMS-*j.SubmitMS, 0))
	} else if j.State != job.Succeeded {
		mood = bad
	}
	p.title(title, mood)
	name := human.Clip(j.Name, maxName)
	if d.Query != nil && strings.Contains(name, "...") {
		name = "" // Hive's shortening of the SQL, which follows
	}
	facts := []string{name, human.Clip(j.User, maxName), human.Clip(j.Queue, maxName)}
	if j.Engine != job.MapReduce {
		facts = append(facts, j.Engine)
	}
	if j.Maps != nil {
		facts = append(facts, human.Plural(*j.Maps, "map"), human.Plural(*j.Reduces, "reducer"))
	}
	if j.Uber {
		facts = append(facts, "uber")
	}
	if line := join(facts); line != "" {
		p.paragraph("", line)
	}
	if len(j.Children) > 0 {
		p.paragraph("", "This launcher started "+human.List(j.Children)+".")
	}
	if phases := join([]string{
		phase("queue", j.Time.QueueMS), phase("start-up", j.Time.StartupMS), phase("tasks", j.Time.TasksMS), phase("commit", j.Time.CommitMS),
	}); phases != "" {
		p.paragraph("Time", phases)
	}
	if held := j.MemoryGBHours; held != nil && *held > 0 {
		line := gbHours(*held)
		if wasted := j.WastedGBHours; wasted != nil && *wasted > 0 {
			line += fmt.Sprintf(", of which ~%s wasted (%s)", gbHours(*wasted), human.Percent(*wasted / *held))
		}
		p.paragraph("Memory", line)
	}
	if d.Running != nil && len(d.Running.Stages) > 0 {
		p.paragraph("Tasks", stagesDone(d.Running))
	}
	if j.KilledBy != "" {
		p.paragraph("Killed by", j.KilledBy)
	} else if explained := len(d.Findings) > 0 && d.Findings[0].Kind == analyzer.Failure; j.Diagnostics != "" && !explained {
		p.paragraph("Hadoop says", j.Diagnostics)
	}
}

func join(parts []string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

func phase(name string, ms *int64) string {
	if ms == nil {
		return ""
	}
	return name + " " + human.Duration(*ms)
}

func gbHours(value float64) string {
	switch {
	case value < 1:
		return human.Decimal(60*value) + " GB-minutes"
	case value < 100:
		return human.Decimal(value) + " GB-hours"
	}
	return human.Count(value) + " GB-hours"
}

func layOutFinding(p page, number int, f analyzer.Finding) {
	tags := []string{string(f.Kind), string(f.Confidence), f.Rule}
	if f.Kind == analyzer.Slowness && f.SavingMS != nil {
		tags[0] = "saves ~" + human.Duration(*f.SavingMS)
	} else if f.WastedGBHours != nil {
		tags[0] = "wastes ~" + gbHours(*f.WastedGBHours)
	}
	if f.Subject.Job != "" {
		tags = append(tags, cmp.Or(f.Subject.Stage, f.Subject.Job))
	}
	if strings.Contains(f.Subject.Operator, "[") && !strings.Contains(f.Summary, f.Subject.Operator) {
		tags = append(tags, f.Subject.Operator)
	}
	if len(f.Explains) > 0 {
		tags = append(tags, "explains "+strings.Join(f.Explains, ", "))
	}
	mood := bad
	if f.Confidence == analyzer.Possible || f.Kind == analyzer.Waste {
		mood = doubtful
	}
	p.entry(number, f.Summary, join(tags), mood)
	evidence := slices.Clip(f.Evidence)
	if f.SavingMS != nil && 4**f.SavingAloneMS < 3**f.SavingMS {
		alone := "nothing"
		if *f.SavingAloneMS >= 1000 {
			alone = "~" + human.Duration(*f.SavingAloneMS)
		}
		evidence = append(evidence, "This fix pays in full only together with the others; alone it saves "+alone+".")
	}
	p.bullets(evidence)
	fix, caveat, _ := strings.Cut(f.Fix, "\n\n")
	advice, pasted, _ := strings.Cut(fix, "\n")
	p.paragraph("Fix", advice)
	if pasted != "" {
		p.code(strings.Split(pasted, "\n"))
	}
	if caveat != "" {
		p.paragraph("Note", caveat)
	}
}

func layOutVerdict(p page, d analyzer.Diagnosis) {
	switch planOnly := d.Job == nil && d.Timeline == nil; {
	case planOnly && d.Verdict == analyzer.Healthy:
		p.title("Nothing found: the plan has none of the risks below.", good)
	case planOnly && d.Verdict == analyzer.Incomplete:
		p.title("No risk found, but this plan cannot show them all.", doubtful)
	case d.Verdict == analyzer.Healthy:
		p.title("Nothing found: none of the causes below cost this job noticeable time.", good)
	case len(d.Findings) > 0 && !slices.ContainsFunc(d.Findings, func(f analyzer.Finding) bool { return f.Kind != analyzer.Waste }):
		p.title("Only waste was found, and no cause of delay.", neutral)
	case d.Verdict == analyzer.Incomplete && d.Running != nil:
		p.title("No cause established so far.", doubtful)
	case d.Verdict == analyzer.Incomplete:
		p.title("No cause established. This is a partial diagnosis, not a clean bill of health.", doubtful)
	}
	if ms := d.UnexplainedMS; ms != nil && *ms >= minUnexplainedMS && d.Verdict != analyzer.Healthy {
		what := "Slow tasks"
		if d.Timeline != nil {
			what = "Slow tasks and long gaps"
		}
		p.title(fmt.Sprintf("%s cost ~%s that no finding explains.", what, human.Duration(*ms)), doubtful)
	}
}

func layOutStages(p page, stages []analyzer.StageSummary) {
	var rows [][2]string
	for _, stage := range stages {
		rows = append(rows, [2]string{stage.Name, fmt.Sprintf("%s %s, median %s", sparkline(stage.Histogram),
			human.Range(stage.MinMS, stage.MaxMS, human.Duration), human.Duration(stage.MedianMS))})
	}
	if len(rows) > 0 {
		p.heading("Task times")
		p.definitions(rows)
	}
}

// sparkline shows even one task among thousands, since that one is the point.
func sparkline(counts []int) string {
	bars := []rune("▁▂▃▄▅▆▇█")
	most := max(slices.Max(counts), 1)
	var line []rune
	for _, count := range counts {
		line = append(line, bars[(count*(len(bars)-1)+most-1)/most])
	}
	return string(line)
}

func layOutSources(p page, sources []analyzer.Source) {
	var rows [][2]string
	for _, source := range sources {
		detail := source.Detail
		if source.Status != job.SourceRead {
			detail = string(source.Status) + ": " + detail
		}
		rows = append(rows, [2]string{source.Name, detail})
	}
	if len(rows) > 0 {
		p.heading("Sources")
		p.definitions(rows)
	}
}
