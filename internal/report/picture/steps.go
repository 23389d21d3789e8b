package picture

import (
	"cmp"
	"slices"

	"diag/analyzer"
	"diag/internal/human"
	"diag/job"
)

const maxSteps = 60

// Steps is the jobs of a query or an application, on one axis.
type Steps struct {
	Ticks []Tick
	Rows  []Step
}

// Step is a job, and the gap before it.
type Step struct {
	Name, Took string
	Gap, Run   Span
	Class      Class
	Critical   bool
}

// stepsOf keeps the longest of very many jobs. It is nil for fewer than two.
func stepsOf(jobs []analyzer.TimelineJob) *Steps {
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(j analyzer.TimelineJob) bool {
		return j.GapMS == nil || j.SubmitMS == nil || j.FinishMS == nil
	})
	if len(jobs) < 2 {
		return nil
	}

	gapStart := func(j analyzer.TimelineJob) float64 { return float64(*j.SubmitMS - *j.GapMS) }
	took := func(j analyzer.TimelineJob) int64 { return *j.FinishMS - *j.SubmitMS }
	w := window{gapStart(jobs[0]), gapStart(jobs[0]) + 1}
	for _, j := range jobs {
		w.fromMS, w.toMS = min(w.fromMS, gapStart(j)), max(w.toMS, float64(*j.FinishMS))
	}

	slices.SortStableFunc(jobs, func(a, b analyzer.TimelineJob) int { return cmp.Compare(took(b), took(a)) })
	jobs = jobs[:min(len(jobs), maxSteps)]
	slices.SortStableFunc(jobs, func(a, b analyzer.TimelineJob) int { return cmp.Compare(*a.SubmitMS, *b.SubmitMS) })

	steps := &Steps{Ticks: ticks(w.toMS-w.fromMS, scatterSteps, timeUnits)}
	for _, j := range jobs {
		step := Step{
			Name: human.Clip(cmp.Or(j.Stage, j.ID, "in the client"), maxName), Took: human.Duration(took(j)),
			Gap: w.span(gapStart(j), float64(*j.SubmitMS)), Run: w.span(float64(*j.SubmitMS), float64(*j.FinishMS)),
			Class: RootStage, Critical: j.Critical,
		}
		if j.State == job.Failed {
			step.Class = FailedJob
		}
		steps.Rows = append(steps.Rows, step)
	}
	return steps
}
