package scheduling

import (
	"slices"
	"strings"

	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

// Preemption is the rule preemption.
var Preemption = rule.Rule{
	ID: "preemption", Kind: cause.Slowness, Title: "Running tasks lost their containers",
	Detects: "Attempts that the scheduler killed to give their capacity to another queue or job, and reducers that " +
		"the job's own ApplicationMaster killed to run maps.",
	Method: "The attempts' messages say so. It takes the work that was thrown away, the wait for the next attempt, " +
		"and the waits of the stage's other tasks meanwhile.",
	Remedy: "Run in a queue whose guaranteed share holds the job, or keep it within the share. Start reducers after " +
		"the maps.",

	NeedsTasks: true,
	Check:      checkPreemption,
}

func byScheduler(a *job.Attempt) bool {
	firstLine, _, _ := strings.Cut(a.Diagnostics, "\n")
	if a.State == job.Killed && strings.Contains(strings.ToLower(firstLine), "container preempted") && !byOwnAM(a) {
		return true
	}
	inSpark := strings.HasPrefix(a.Diagnostics, "ExecutorLostFailure") &&
		strings.HasSuffix(firstLine, " was preempted.")
	return a.State != job.Succeeded && (inSpark || strings.Contains(a.Diagnostics, "Container preempted by scheduler"))
}

func byOwnAM(a *job.Attempt) bool { return a.State == job.Killed && taskstats.GaveWay(a) }

func checkPreemption(p *rule.Pass) cause.Outcome {
	outcome := cause.RuledOut("no attempt was preempted")
	if p.Job.Live() {
		outcome = cause.RuledOut("none of the attempts that were read was preempted")
	}

	if kills := findPreempted(p, byScheduler); kills != nil {
		describeScheduler(p, kills)
		outcome.Add(kills.Cause)
	}
	if kills := findPreempted(p, byOwnAM); kills != nil {
		kills.Summarize("The job's ApplicationMaster killed %s to run %ss in their place",
			human.Plural(kills.attempts, p.Conf.ShuffleTask+" attempt"), p.Conf.FileTask)
		kills.Fix = startLater(p)
		outcome.Add(kills.Cause)
	}
	return outcome
}

func describeScheduler(p *rule.Pass, kills *preempted) {
	kills.Summarize("The scheduler preempted %s, throwing away %s of work",
		human.Plural(kills.attempts, "attempt"), human.Duration(kills.workMS))

	st := kills.Claims[0].Task.Stage
	w := waitsOf(st, 1, 1)
	for _, wait := range w.claims {
		if wait.ToMS > kills.fromMS && wait.FromMS < kills.toMS {
			kills.Claim(wait)
		}
	}

	atOnce := human.Plural(w.peak, st.Noun) + " at once"
	if p.Conf.Known() {
		atOnce += " (" + human.Megabytes(int64(w.peak)*taskMB(st)) + ")"
	}
	kills.Note("The job ran up to %s in queue %s. The scheduler takes back only what exceeds a queue's, or a job's, "+
		"share.", atOnce, p.Job.Queue)
	kills.Fix = guaranteedQueue(p, st, w.peak).Say("Or have the administrator raise this queue's capacity (Capacity "+
		"Scheduler) or %s (Fair Scheduler) to that.", engine.MinResources)
}

// preempted is a cause with the span from its first kill to its last new start.
type preempted struct {
	*cause.Cause
	attempts             int
	workMS, fromMS, toMS float64
}

// findPreempted is nil unless a matching attempt held its task up.
func findPreempted(p *rule.Pass, match func(*job.Attempt) bool) *preempted {
	kills := &preempted{Cause: cause.New(cause.Confirmed), fromMS: float64(p.LastMS)}
	var longest *taskstats.Task
	for _, t := range p.Where(func(t *taskstats.Task) bool { return len(t.Attempts) > 1 }) {
		for a := range t.AttemptsRun {
			speculativeRanOn := a != t.Attempt && t.Attempt.StartMS < a.FinishMS
			if !match(a) || speculativeRanOn {
				continue
			}
			kills.add(t, a)
			if longest == nil || taskstats.LengthMS(a) > taskstats.LengthMS(longest.Attempt) {
				longest = t.Other(a)
			}
		}
	}
	if longest == nil {
		return nil
	}

	a := longest.Attempt
	kills.Note("The longest, of %s, ended after %s with %q.",
		longest.Name(), human.Duration(taskstats.LengthMS(a)), human.Quote(a.Diagnostics))
	return kills
}

func (kills *preempted) add(t *taskstats.Task, a *job.Attempt) {
	lost := t.Lost(a)
	startedAgain := slices.ContainsFunc(t.Attempts, func(next job.Attempt) bool {
		return next.Ran() && next.StartMS > a.StartMS
	})
	if !startedAgain {
		lost.ToMS = float64(max(t.Stage.Job.AsOfMS, a.FinishMS))
	}

	kills.Claim(lost)
	kills.Subject.Tasks = append(kills.Subject.Tasks, t.ID)
	kills.attempts++
	kills.workMS += taskstats.LengthMS(a)
	kills.fromMS = min(kills.fromMS, float64(a.FinishMS))
	kills.toMS = max(kills.toMS, lost.ToMS)
}
