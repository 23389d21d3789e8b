package rerun

import (
	"cmp"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/failures"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/internal/human"
	"diag/job"
)

// inText makes a CheckText for the failures of one kind, which a console gives without times and mostly without hosts.
func inText(
	kind failures.Kind,
	describe func(*rule.Pass, *cause.Cause, failures.Failures),
) func(*rule.Pass) cause.Outcome {
	return func(p *rule.Pass) cause.Outcome {
		alike := p.Failures.Of(kind)
		if len(alike) == 0 {
			return cause.Outcome{}
		}

		c := cause.New(cause.Confirmed)
		c.Kind, c.Fatal, c.AlwaysReport = cause.Slowness, alike[0].Fatal, true
		// Hadoop does not count the loss of a node against a task, so only a fatal attempt shows that it mattered.
		if c.Fatal || kind == failures.FetchFailed && !alike[0].Recovered() {
			c.Kind = cause.Failure
		}
		c.Subject.Tasks = lists.Map(alike, func(f failures.Failure) string { return f.Task.ID })
		if root := alike[0].Trace; root.Class != "" {
			c.Note("Root exception: %s", root)
		} else {
			c.Note("%s says: %s", p.Conf.Speaker(), human.Quote(alike[0].Attempt.Diagnostics))
		}
		describe(p, c, alike)
		return cause.Found(c)
	}
}

func describeLostInText(_ *rule.Pass, c *cause.Cause, alike failures.Failures) {
	c.Subject.Hosts = lists.ByFrequency(alike.Hosts())
	c.Summarize("The job lost a node, and %s with it", human.Plural(len(alike), "attempt"))
	c.Fix = advice.NodeLost(cmp.Or(human.List(c.Subject.Hosts), "the node"), "")
}

func describeUnfetchedInText(p *rule.Pass, c *cause.Cause, alike failures.Failures) {
	c.Summarize("%ss could not fetch the %ss' output", human.Capitalized(p.Conf.ShuffleTask), p.Conf.FileTask)
	c.Note("%s failed for that reason.", human.Plural(len(alike), "attempt"))
	c.Fix = advice.Say("Check that every node resolves the others' names to their real addresses (not 127.0.0.1 in "+
		"/etc/hosts) and reaches %s there, and that no NodeManager died or lost a disk. The Fetcher's warnings name "+
		"the node that did not answer:", p.Conf.Key(engine.ShufflePort)).Paste(advice.LogCommand(p.Job, job.Place{}))
}
