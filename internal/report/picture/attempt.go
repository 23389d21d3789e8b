package picture

import (
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strings"

	"diag/internal/human"
	"diag/job"
)

// attempt is one that has a place on the timeline.
type attempt struct {
	*job.Attempt
	stage *job.Stage
	// fetchedMS is the end of the shuffle. It equals fromMS for an attempt that had none.
	fromMS, fetchedMS, toMS float64
	critical, speculative   bool
	finding                 int
}

// attemptsOf returns the attempts that can be drawn in the window, and how many others there are.
func attemptsOf(j *job.Job, w window, m marks) (attempts []*attempt, leftOut int) {
	for s := range j.Stages {
		stage := &j.Stages[s]
		readyMS := inputReadyMS(j, stage)
		for _, task := range stage.Tasks {
			var busyUntilMS int64
			for i := range task.Attempts {
				a := place(&task.Attempts[i], stage, readyMS, w)
				if a == nil {
					leftOut++
					continue
				}

				a.critical = m.critical[task.ID]
				a.finding = m.tasks[task.ID]
				a.speculative = a.StartMS < busyUntilMS // an earlier attempt of the task was still running
				busyUntilMS = max(busyUntilMS, a.FinishMS)
				attempts = append(attempts, a)
			}
		}
	}
	return attempts, leftOut
}

// inputReadyMS is when the last task of the stage's parents succeeded, or infinite if one never did.
func inputReadyMS(j *job.Job, stage *job.Stage) (ms float64) {
	for i := range j.Stages {
		if parent := &j.Stages[i]; slices.Contains(stage.Parents, parent.Name) {
			if slices.ContainsFunc(parent.Tasks, func(t job.Task) bool { return t.State != job.Succeeded }) {
				return math.Inf(1)
			}
			ms = max(ms, float64(lastFinishMS(parent)))
		}
	}
	return ms
}

// Anchor is the id, on a page, of an attempt's row in the table of named tasks.
func Anchor(attemptID string) string {
	return fmt.Sprintf("a%x", crc32.ChecksumIEEE([]byte(attemptID)))
}

// place returns nil for an attempt that never started, or whose times do not fit the window.
func place(recorded *job.Attempt, stage *job.Stage, readyMS float64, w window) *attempt {
	a := &attempt{Attempt: recorded, stage: stage, fromMS: float64(recorded.StartMS), toMS: float64(recorded.FinishMS)}
	if a.FinishMS == 0 && a.State == job.Incomplete {
		a.toMS = w.toMS
	}
	if a.StartMS <= 0 || a.toMS < max(a.fromMS, w.fromMS) || a.fromMS > w.toMS {
		return nil
	}

	a.fetchedMS = a.fromMS
	if stageClass(stage) == ChildStage {
		fetchedMS := float64(a.FetchedMS)
		if a.State != job.Succeeded && a.FetchedMS <= a.StartMS { // it has no time of its own for that
			fetchedMS = readyMS
		}
		a.fetchedMS = min(max(fetchedMS, a.fromMS), a.toMS)
	}
	return a
}

// priority is how much a reader needs to see the attempt. It is 0 for an ordinary one.
func (a *attempt) priority() int {
	switch {
	case a.finding > 0:
		return 4
	case a.critical:
		return 3
	case a.class() == Failed:
		return 2
	case a.speculative || a.State != job.Succeeded:
		return 1
	}
	return 0
}

func (a *attempt) isNotable() bool { return a.priority() > 0 }

func (a *attempt) class() Class {
	switch a.State {
	case job.Succeeded:
		return stageClass(a.stage)
	case job.Failed, job.Errored:
		return Failed
	case job.Killed:
		return Killed
	}
	return Unfinished
}

func (a *attempt) tooltip() string {
	parts := []string{shortID(a.ID), human.Clip(a.stage.Name, maxName)}
	if a.State != job.Succeeded {
		parts = append(parts, string(a.class()))
	}
	if a.Ran() {
		parts = append(parts, human.Duration(a.toMS-a.fromMS))
	}
	if a.fetchedMS > a.fromMS {
		parts = append(parts, "shuffle "+human.Duration(a.fetchedMS-a.fromMS))
	}
	if a.speculative {
		parts = append(parts, "speculative")
	}
	if a.critical {
		parts = append(parts, "critical path")
	}
	if a.State != job.Succeeded && a.Diagnostics != "" {
		parts = append(parts, human.Clip(a.Diagnostics, 2*maxName))
	}
	return strings.Join(parts, " · ")
}

// shortID drops the job's part of an attempt's id, which all attempts share.
func shortID(id string) string {
	if parts := strings.SplitN(id, "_", 4); len(parts) == 4 {
		id = parts[3]
	}
	return human.Clip(id, maxName)
}
