package report

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"diag/analyzer"
	"diag/internal/human"
	"diag/job"
)

// barWidth is how many characters the whole of a timeline takes.
const barWidth = 20

// extent returns when a timeline starts, which is at the gap before its first job, and when it ends.
func extent(jobs []analyzer.TimelineJob) (fromMS, toMS int64) {
	for _, j := range jobs {
		if j.GapMS == nil {
			continue
		}
		gapStartMS := *j.SubmitMS - *j.GapMS
		fromMS = min(cmp.Or(fromMS, *j.SubmitMS), gapStartMS)
		toMS = max(toMS, *j.FinishMS)
	}
	return fromMS, toMS
}

func layOutTimelineTitle(p page, d analyzer.Diagnosis) {
	jobs := slices.DeleteFunc(slices.Clone(d.Timeline), func(j analyzer.TimelineJob) bool { return j.ID == "" })
	title := human.Plural(len(jobs), "job")
	if fromMS, toMS := extent(d.Timeline); toMS > 0 {
		title += " in " + human.Duration(toMS-fromMS)
	}
	if slices.ContainsFunc(d.Timeline, func(j analyzer.TimelineJob) bool { return j.State == job.Failed }) {
		title += ", FAILED"
	}
	if d.Query != nil && d.Query.ID != "" {
		title = d.Query.ID + ": " + title
	}

	level := neutral
	if slices.ContainsFunc(d.Timeline, func(j analyzer.TimelineJob) bool { return j.State != job.Succeeded }) {
		level = bad
	}
	p.title(title, level)
}

// layOutTimeline draws bars of characters where the page has no picture.
func layOutTimeline(p page, jobs []analyzer.TimelineJob, withBars bool) {
	fromMS, toMS := extent(jobs)
	header, all := []string{"STAGE", "JOB", "GAP", "TOOK", ""}, len(jobs)
	if slices.ContainsFunc(jobs, func(j analyzer.TimelineJob) bool { return j.CallSite != "" }) {
		header[0], header[1], jobs = "JOB", "ACTION", longest(jobs)
	}

	var rows [][]string
	var notes []string
	for _, j := range jobs {
		var took, bar string
		if j.GapMS != nil {
			took = human.Duration(*j.FinishMS - *j.SubmitMS)
		}
		if j.GapMS != nil && withBars {
			bar = timelineBar(j, fromMS, toMS)
		}
		name := cmp.Or(shortCallSite(j.CallSite), j.ID, "in the client")
		rows = append(rows, []string{j.Stage, name, OrBlank(j.GapMS, human.Duration), took, bar})
		if note := timelineNote(j); note != "" {
			notes = append(notes, note)
		}
	}

	layOutTable(p, "Timeline", header, rows)
	if len(jobs) < all {
		notes = append(notes, fmt.Sprintf("These are the longest %d of %d.", len(jobs), all))
	}
	if toMS > 0 && withBars {
		p.paragraph("", "█ on the critical path, ▒ off it, ░ the gap before the job")
	}
	p.bullets(notes)
}

func timelineBar(j analyzer.TimelineJob, fromMS, toMS int64) string {
	column := func(ms int64) int { return int((ms - fromMS) * barWidth / max(toMS-fromMS, 1)) }
	start := min(column(*j.SubmitMS), barWidth-1)
	gapStart := min(column(*j.SubmitMS-*j.GapMS), start)
	length := max(column(*j.FinishMS)-start, 1)

	fill := "▒"
	if j.Critical {
		fill = "█"
	}
	return strings.Repeat("·", gapStart) + strings.Repeat("░", start-gapStart) + strings.Repeat(fill, length)
}

func timelineNote(j analyzer.TimelineJob) string {
	name := cmp.Or(j.Stage, j.ID, "The last step")
	switch {
	case j.State != job.Succeeded:
		return fmt.Sprintf("%s: %s.", name, j.State)
	case j.LocalTaskMS != nil:
		took := human.Duration(*j.LocalTaskMS)
		return fmt.Sprintf("%s: its local task took %s of the gap to build hash tables.", name, took)
	case j.MapJoin:
		return name + ": the gap includes the local task that built its hash tables."
	}
	return ""
}

// longest keeps the order of the few jobs that took longest, failed or have not ended.
func longest(jobs []analyzer.TimelineJob) []analyzer.TimelineJob {
	const shown = 12
	weight := func(j analyzer.TimelineJob) int64 {
		if j.State != job.Succeeded || j.GapMS == nil {
			return math.MaxInt64
		}
		return *j.FinishMS - *j.SubmitMS
	}

	kept := slices.Clone(jobs)
	slices.SortStableFunc(kept, func(a, b analyzer.TimelineJob) int { return cmp.Compare(weight(b), weight(a)) })
	kept = kept[:min(len(kept), shown)]
	return slices.DeleteFunc(slices.Clone(jobs), func(j analyzer.TimelineJob) bool { return !slices.Contains(kept, j) })
}

// shortCallSite drops the folders of "collect at /home/etl/report.py:23".
func shortCallSite(site string) string {
	if action, file, found := strings.Cut(site, " at /"); found {
		site = action + " at " + path.Base(file)
	}
	return human.Clip(site, 28)
}

func layOutExecutors(p page, counts []analyzer.ExecutorCount) {
	var rows [][]string
	for _, c := range counts {
		row := []string{human.Count(c.Executors), human.Duration(c.ElapsedMS), gbHours(c.MemoryGBHours), ""}
		if c.Actual {
			row[len(row)-1] = "as it ran"
		}
		rows = append(rows, row)
	}
	layOutTable(p, "With other numbers of executors", []string{"EXECUTORS", "TIME", "MEMORY", ""}, rows)
}
