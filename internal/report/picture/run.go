package picture

import (
	"slices"
	"strings"

	"diag/internal/human"
	"diag/job"
)

// run is an attempt that has a place on the time line.
type run struct {
	*job.Attempt
	// fetchedMS ends a reducer's shuffle, and is fromMS for a map.
	fromMS, fetchedMS, toMS        float64
	reducer, critical, speculative bool
	finding                        int
}

func runsOf(j *job.Job, w window, m marks) (runs []*run, undrawn int) {
	for _, stage := range j.Stages {
		for _, task := range stage.Tasks {
			var busyUntilMS int64
			for i := range task.Attempts {
				a := &task.Attempts[i]
				r := &run{
					Attempt: a, fromMS: float64(a.StartMS), toMS: float64(a.FinishMS), reducer: stage.Name == job.ReduceStage,
					critical: m.critical[task.ID], finding: m.tasks[task.ID], speculative: a.StartMS < busyUntilMS,
				}
				if a.FinishMS == 0 && a.State == job.Incomplete {
					r.toMS = w.toMS
				}
				if a.StartMS <= 0 || r.toMS < max(r.fromMS, w.fromMS) || r.fromMS > w.toMS {
					undrawn++
					continue
				}
				r.fetchedMS = r.fromMS
				if r.reducer {
					r.fetchedMS = min(max(float64(a.FetchedMS), r.fromMS), r.toMS)
				}
				busyUntilMS = max(busyUntilMS, a.FinishMS)
				runs = append(runs, r)
			}
		}
	}
	return runs, undrawn
}

// weight is how much a reader needs to see the attempt, and 0 for an ordinary one.
func (r *run) weight() int {
	switch {
	case r.finding > 0:
		return 4
	case r.critical:
		return 3
	case r.class() == "failed":
		return 2
	case r.speculative || r.State != job.Succeeded:
		return 1
	}
	return 0
}

func (r *run) class() string {
	switch {
	case r.State == job.Failed || r.State == job.Errored:
		return "failed"
	case r.State == job.Killed:
		return "killed"
	case r.State != job.Succeeded:
		return "unfinished"
	case r.reducer:
		return "reduce"
	}
	return "map"
}

func (r *run) tooltip() string {
	parts := []string{shortID(r.ID), r.class()}
	if r.Ran() {
		parts = append(parts, human.Duration(r.toMS-r.fromMS))
	}
	if r.fetchedMS > r.fromMS {
		parts = append(parts, "shuffle "+human.Duration(r.fetchedMS-r.fromMS))
	}
	if r.speculative {
		parts = append(parts, "speculative")
	}
	if r.critical {
		parts = append(parts, "critical path")
	}
	if r.State != job.Succeeded && r.Diagnostics != "" {
		parts = append(parts, human.Clip(r.Diagnostics, 2*maxName))
	}
	return strings.Join(parts, " · ")
}

// shortID drops the job's part of an attempt's id, which all share.
func shortID(id string) string {
	if parts := strings.SplitN(id, "_", 4); len(parts) == 4 {
		id = parts[3]
	}
	return human.Clip(id, maxName)
}

// Running is how many attempts ran at once. Each area includes those before it, so they are painted last to first.
type Running struct {
	Map, Shuffle, Reduce string
	// Peak is the top of the scale.
	Peak string
}

func running(runs []*run, w window) Running {
	var maps, shuffles, all curve
	for _, r := range runs {
		all.add(w, r.fromMS, r.toMS, 1)
		if r.reducer {
			shuffles.add(w, r.fromMS, r.fetchedMS, 1)
		} else {
			maps.add(w, r.fromMS, r.toMS, 1)
		}
	}
	peak := max(slices.Max(all[:]), 1)
	for i := range shuffles {
		shuffles[i] += maps[i]
	}
	r := Running{maps.area(peak), shuffles.area(peak), all.area(peak), human.Count(peak)}
	if r.Reduce == r.Shuffle {
		r.Reduce = ""
	}
	if r.Shuffle == r.Map {
		r.Shuffle = ""
	}
	return r
}
