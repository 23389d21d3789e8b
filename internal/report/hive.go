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
	// maxSQL is four lines. The JSON has all of it.
	maxSQL    = 290
	laneWidth = 20
)

func layOutQuery(p page, q *analyzer.QuerySummary) {
	p.paragraph("Hive", join([]string{cmp.Or(q.Version, "version unknown"), q.Stage, human.Labelled("database ", q.Database)}))
	if q.SQL != "" {
		p.paragraph("Query", human.Clip(q.SQL, maxSQL))
	}
}

func layOutPlanTitle(p page, plan *analyzer.PlanSummary) {
	p.title("Hive plan: "+join([]string{
		human.Plural(plan.Stages, "stage"), human.Plural(plan.MapJoins, "map join"), human.Plural(plan.ShuffleJoins, "shuffle join"),
	}), neutral)
}

func known[N human.Number](value *N, word func(N) string) string {
	if value == nil {
		return ""
	}
	return word(*value)
}

func layOutOperators(p page, operators []analyzer.OperatorSummary) {
	header, rows := []string{"TASK", "OPERATOR", "ROWS OUT", "SAMPLES", "TIME", "DOES"}, [][]string{}
	for _, o := range operators {
		does := join([]string{human.Labelled("loads in ", known(o.LoadMS, human.Duration)), human.Labelled("in ", o.Function), o.Does})
		rows = append(rows, []string{o.Stage, o.Name, known(o.Rows, human.Count), known(o.Samples, human.Count), known(o.TimeMS, human.Duration), does})
	}
	layOutTable(p, "Operators", header, rows)
}

// span is when a time line starts, with the gap before its first job, and when it ends.
func span(jobs []analyzer.TimelineJob) (fromMS, toMS int64) {
	for _, j := range jobs {
		if j.GapMS != nil {
			fromMS, toMS = min(cmp.Or(fromMS, *j.SubmitMS), *j.SubmitMS-*j.GapMS), max(toMS, *j.FinishMS)
		}
	}
	return fromMS, toMS
}

func layOutTimelineTitle(p page, d analyzer.Diagnosis) {
	title, mood := human.Plural(len(d.Timeline), "job"), neutral
	if fromMS, toMS := span(d.Timeline); toMS > 0 {
		title += " in " + human.Duration(toMS-fromMS)
	}
	if d.Query != nil && d.Query.ID != "" {
		title = d.Query.ID + ": " + title
	}
	if slices.ContainsFunc(d.Timeline, func(j analyzer.TimelineJob) bool { return j.State != job.Succeeded }) {
		mood = bad
	}
	p.title(title, mood)
}

func layOutTimeline(p page, jobs []analyzer.TimelineJob) {
	fromMS, toMS := span(jobs)
	column := func(ms int64) int { return int((ms - fromMS) * laneWidth / max(toMS-fromMS, 1)) }
	var rows [][]string
	var notes []string
	for _, j := range jobs {
		row := []string{j.Stage, cmp.Or(j.ID, "no job"), known(j.GapMS, human.Duration), "", ""}
		if j.GapMS != nil {
			bar := map[bool]string{true: "█", false: "▒"}[j.Critical]
			gap, start := column(*j.SubmitMS-*j.GapMS), min(column(*j.SubmitMS), laneWidth-1)
			row[3] = human.Duration(*j.FinishMS - *j.SubmitMS)
			row[4] = strings.Repeat("·", min(gap, start)) + strings.Repeat("░", max(start-gap, 0)) + strings.Repeat(bar, max(column(*j.FinishMS)-start, 1))
		}
		switch name := cmp.Or(j.Stage, j.ID, "The last step"); {
		case j.State != job.Succeeded:
			notes = append(notes, fmt.Sprintf("%s: %s.", name, j.State))
		case j.LocalTaskMS != nil:
			notes = append(notes, fmt.Sprintf("%s: its local task took %s of the gap to build hash tables.", name, human.Duration(*j.LocalTaskMS)))
		case j.MapJoin:
			notes = append(notes, name+": the gap holds the local task that built its hash tables.")
		}
		rows = append(rows, row)
	}
	p.heading("Time line")
	p.table([]string{"STAGE", "JOB", "GAP", "TOOK", ""}, rows)
	p.paragraph("", "█ critical path, ▒ beside it, ░ in Hive's client before the job")
	p.bullets(notes)
}
