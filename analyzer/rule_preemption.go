package analyzer

import (
	"fmt"
	"slices"
	"strings"

	"diag/internal/human"
	"diag/job"
)

var preemption = rule{
	Rule: Rule{
		ID: "preemption", Kind: Slowness, Title: "Running tasks lost their containers",
		Detects: "Attempts that the scheduler killed to give their room to another queue or job, and reducers that the job's own " +
			"master killed to make room for maps.",
		Method: "The attempts' messages say so. It takes the work that was thrown away, the wait for the next attempt, and the " +
			"waits of the stage's other tasks meanwhile.",
		Remedy: "Run in a queue whose guaranteed share holds the job, or keep it within the share. Start reducers after the maps.",
	},
	readsTasks: true,
	check:      checkPreemption,
}

func byScheduler(a *job.Attempt) bool {
	first, _, _ := strings.Cut(a.Diagnostics, "\n")
	return a.State == job.Killed && strings.Contains(strings.ToLower(first), "container preempted") ||
		a.State != job.Succeeded && strings.Contains(a.Diagnostics, "Container preempted by scheduler")
}

func byOwnMaster(a *job.Attempt) bool {
	return a.State == job.Killed && strings.Contains(a.Diagnostics, "Reducer preempted to make room")
}

func checkPreemption(s *study) outcome {
	result := ruledOut("no attempt was preempted")
	if s.job.Live() {
		result = ruledOut("none of the attempts that were read was preempted")
	}
	if p := s.preempted(byScheduler); p != nil {
		p.Summary = fmt.Sprintf("The scheduler preempted %s, throwing away %s of work", human.Plural(p.attempts, "attempt"), human.Duration(p.workMS))
		st := p.claims[0].task.stage
		w := st.waits()
		p.claims = append(p.claims, filter(w.claims, func(c claim) bool { return c.toMS > p.fromMS && c.fromMS < p.toMS })...)
		peakMB := int64(w.peak) * s.conf.memory(st.Name).containerMB
		p.note("The job ran up to %s at once%s in queue %s. The scheduler takes back only what exceeds a queue's, or a job's, share.",
			human.Plural(w.peak, st.noun()), s.ifConf(" (%s)", megabytes(peakMB)), s.job.Queue)
		p.Fix = withCaveat(s.roomAdvice(st, w.peak),
			"Or have the administrator raise this queue's capacity (Capacity Scheduler) or minResources (Fair Scheduler) to that.")
		result.causes = append(result.causes, &p.cause)
	}
	if p := s.preempted(byOwnMaster); p != nil {
		p.Summary = fmt.Sprintf("The job's master killed %s to make room for maps", human.Plural(p.attempts, "reducer attempt"))
		p.Fix = s.laterReducers()
		result.causes = append(result.causes, &p.cause)
	}
	return result
}

// preemptions is a cause with the span from its first kill to its last new start.
type preemptions struct {
	cause
	attempts             int
	workMS, fromMS, toMS float64
}

func (s *study) preempted(match func(*job.Attempt) bool) *preemptions {
	p := &preemptions{cause: cause{Finding: Finding{Confidence: Confirmed}}, fromMS: float64(s.lastMS)}
	var longest *job.Attempt
	var longestOf *sample
	for _, t := range s.samples(func(t *sample) bool { return len(t.task.Attempts) > 1 }) {
		for i := range t.task.Attempts {
			a := &t.task.Attempts[i]
			// While a speculative copy ran on, nothing was held up.
			if !a.Ran() || !match(a) || a != t.attempt && t.attempt.StartMS < a.FinishMS {
				continue
			}
			lost := t.lost(a)
			if !slices.ContainsFunc(t.task.Attempts, func(next job.Attempt) bool { return next.Ran() && next.StartMS > a.StartMS }) {
				lost.toMS = float64(max(s.job.AsOfMS, a.FinishMS))
			}
			p.claims, p.Subject.Tasks = append(p.claims, lost), append(p.Subject.Tasks, t.task.ID)
			p.attempts, p.workMS = p.attempts+1, p.workMS+float64(a.FinishMS-a.StartMS)
			p.fromMS, p.toMS = min(p.fromMS, float64(a.FinishMS)), max(p.toMS, lost.toMS)
			if longest == nil || a.FinishMS-a.StartMS > longest.FinishMS-longest.StartMS {
				longest, longestOf = a, t
			}
		}
	}
	if longest == nil {
		return nil
	}
	p.note("The longest, of %s, ended after %s with %q.", longestOf.name(), human.Duration(longest.FinishMS-longest.StartMS),
		human.Clip(longest.Diagnostics, maxMessage))
	return p
}

// ifConf is empty for a figure that would rest on a guess at the job's settings.
func (s *study) ifConf(format string, args ...any) string {
	if s.conf == nil {
		return ""
	}
	return fmt.Sprintf(format, args...)
}
