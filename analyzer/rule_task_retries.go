package analyzer

import (
	"fmt"

	"diag/internal/human"
	"diag/job"
)

var taskRetries = rule{
	Rule: Rule{
		ID: "task-retries", Kind: Slowness, Title: "Tasks had to start again",
		Detects: "Time lost to attempts that failed or were killed before the one that succeeded.",
		Method: "Where a failure rule can say why the attempts failed, it takes the time and this rule is listed under it. " +
			"An attempt that lost to its speculative copy is no retry.",
		Remedy: "Remove what ended the attempts: preemption, a lost worker or the failure that their messages name.",
	},
	readsTasks: true,
	check:      checkTaskRetries,
}

func checkTaskRetries(s *study) outcome {
	var result outcome
	for _, state := range []job.State{job.Failed, job.Killed} {
		if c := retriesCause(s, state); c != nil {
			result.causes = append(result.causes, c)
		}
	}
	result.ruledOut = "no task that succeeded had to start again"
	return result
}

func retriesCause(s *study, state job.State) *cause {
	c := &cause{Finding: Finding{Confidence: Confirmed}}
	var longest *job.Attempt
	var longestOf *sample
	lastFetchMS := s.lastFetchMS()
	for _, t := range s.samples(func(t *sample) bool { return len(t.task.Attempts) > 1 && t.attempt.State == job.Succeeded }) {
		for i := range t.task.Attempts {
			a := &t.task.Attempts[i]
			if a.State != state || !a.Ran() || !(setback{t, a}).heldUp(lastFetchMS) || overtaken(a, t.attempt) {
				continue
			}
			lost := t.lost(a)
			// No cause holds a reducer's wait for the maps, so claiming it would hide that a deeper one holds the rest.
			lost.fromMS = max(lost.fromMS, t.stage.originMS)
			c.claims, c.Subject.Tasks = append(c.claims, lost), append(c.Subject.Tasks, t.task.ID)
			if longest == nil || a.FinishMS-a.StartMS > longest.FinishMS-longest.StartMS {
				longest, longestOf = a, t
			}
		}
	}
	if longest == nil {
		return nil
	}
	ended := map[job.State]string{job.Failed: "failed", job.Killed: "killed"}[state]
	c.Summary = fmt.Sprintf("%s had to be run again", human.Plural(len(c.claims), ended+" attempt"))
	c.note("The longest, of %s on %s, ended after %s with %q.", longestOf.name(), longest.Host,
		human.Duration(longest.FinishMS-longest.StartMS), human.Clip(longest.Diagnostics, maxMessage))
	c.Fix = "Remove what ended the attempts. If it was preemption, use a queue with guaranteed room; if a lost or unhealthy " +
		"worker, tell the administrator about " + longest.Host + "."
	return c
}
