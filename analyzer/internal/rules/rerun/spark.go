package rerun

import (
	"slices"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/failures"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

// FetchFailedInSpark is fetch-failure on Spark. A fetch that failed because an executor was lost belongs to the rule
// for that loss.
func FetchFailedInSpark(p *rule.Pass) cause.Outcome {
	own := p.Failures.Of(failures.FetchFailed)
	if len(own) == 0 {
		if slices.ContainsFunc(p.Failures, func(f failures.Failure) bool { return f.LostExecutor != nil }) {
			return cause.RuledOut("the fetches that failed followed the loss of an executor")
		}
		return cause.RuledOut("no attempt reported a failed fetch")
	}

	attempts := own.Attempts()
	c := lossCause(p, lostAttempts(p, func(a *job.Attempt) bool { return attempts[a] }))
	if own[0].Fatal {
		c.Kind, c.Fatal = cause.Failure, true
	}
	c.InStage(own[0].Stage)
	c.Summarize("%s could not fetch the shuffle", human.Plural(len(own), own[0].Stage.Noun+" attempt"))
	if root := failures.ParseTrace(own[0].Attempt.Diagnostics); root.Class != "" {
		c.Note("Root exception: %s", root)
	}

	servers := lists.ByFrequency(lists.Map(own, func(f failures.Failure) string {
		host, _ := taskstats.FetchedFrom(f.Attempt)
		return host
	}))
	servers = lists.Distinct(servers)
	c.Confidence = cause.Likely
	if len(servers) > 0 {
		c.Note("The output was on %s.", human.List(servers))
	}
	if len(servers) == 1 {
		c.Subject.Hosts = servers
		p.Hosts.NoteYARN(c, servers...)
	}
	c.Fix = advice.Say("Look at the executor that served it, or at its NodeManager's shuffle service: it had ended, " +
		"was collecting garbage, or had lost its files. Its log says which:").
		Paste(advice.LogCommand(p.Job, job.Place{}))
	return cause.Found(c)
}
