package web

import (
	"slices"

	"diag/analyzer"
	"diag/internal/store"
	"diag/job"
)

const trendRuns = 100

// trend draws a job's latest runs, oldest first. It is the same on every page of the history.
type trend struct {
	Bars      []trendBar
	LongestMS int64
	// Fixed is the latest run that was healthy after one with a cause, or nil.
	Fixed *fixed
}

// trendBar is in percent of the picture.
type trendBar struct {
	Job
	X, Y, Width, Height float64
}

type fixed struct {
	Before, After Job
	SavedMS       int64
}

func trendOf(newestFirst []store.PastRun) (t trend) {
	var runs []Job
	for _, past := range slices.Backward(newestFirst) {
		runs = append(runs, jobOf(past.Entry))
		t.LongestMS = max(t.LongestMS, orZero(runs[len(runs)-1].ElapsedMS))
	}

	const fewestPlaces, lowest = 20, 3
	place := 100 / float64(max(len(runs), fewestPlaces))
	for i, run := range runs {
		height := max(100*float64(orZero(run.ElapsedMS))/float64(max(t.LongestMS, 1)), lowest)
		t.Bars = append(t.Bars, trendBar{run, float64(i) * place, 100 - height, 0.8 * place, height})

		before := runs[max(i-1, 0)]
		if before.State == job.Succeeded && before.CauseMS > 0 && run.Verdict == analyzer.Healthy {
			t.Fixed = &fixed{before, run, orZero(before.ElapsedMS) - orZero(run.ElapsedMS)}
		}
	}
	return t
}
