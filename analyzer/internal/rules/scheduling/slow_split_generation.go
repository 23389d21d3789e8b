package scheduling

import (
	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
)

// SlowSplitGeneration is the rule slow-split-generation.
var SlowSplitGeneration = rule.Rule{
	ID:      "slow-split-generation",
	Kind:    cause.Slowness,
	Title:   "Listing the input held the tasks up",
	Detects: "A Tez vertex for which the ApplicationMaster took ten seconds or more to list the files and make splits.",
	Method: "The vertex's own events time it. With dynamic partition pruning a vertex first waits for another, so " +
		"the time until any other vertex ended is taken off.",
	Remedy: "Read fewer partitions, compact the files, or list them with more threads.",

	NeedsTasks: true,
	Check:      checkSplitGeneration,
}

const (
	// plainSplitsMS is what a new ApplicationMaster takes to load the plan and list a few folders.
	plainSplitsMS = 2000
	slowSplitsMS  = 10_000
)

func checkSplitGeneration(p *rule.Pass) cause.Outcome {
	stages := lists.Filter(p.Stages, func(st *taskstats.Stage) bool { return st.Splits.FromMS > 0 })
	return p.Each(stages, checkSplitsOfStage)
}

// splitsBeganMS allows for the stage having waited for the partitions that another one selects.
func splitsBeganMS(st *taskstats.Stage) int64 {
	fromMS := st.Splits.FromMS
	for _, other := range st.Stages {
		if endMS := int64(other.EndMS); len(other.Ran) > 0 && endMS <= st.Splits.ToMS && other != st {
			fromMS = max(fromMS, endMS)
		}
	}
	return fromMS
}

func checkSplitsOfStage(p *rule.Pass, st *taskstats.Stage) cause.Outcome {
	fromMS, toMS := splitsBeganMS(st), st.Splits.ToMS
	if p.Hive != nil && p.Hive.Ran != nil && !p.Hive.PrunesPartitions() {
		fromMS = st.Splits.FromMS
	}
	if toMS-fromMS < slowSplitsMS {
		return cause.RuledOut("the splits of %s took %s", st.Name, human.Duration(toMS-fromMS))
	}

	c := cause.New(cause.Confirmed)
	c.Summarize("Listing the input of %s took %s", st.Name, human.Duration(toMS-fromMS))
	c.Note("None of its tasks could start until the ApplicationMaster had made the splits.")
	if st.Splits.Files > 0 {
		c.Note("It had %s, which is %s for each.",
			human.Plural(st.Splits.Files, "file"), human.Milliseconds(float64(toMS-fromMS)/float64(st.Splits.Files)))
	}
	claimSplits(p, c, st, fromMS+plainSplitsMS, toMS)

	const threads, manyFiles = 20, 1000
	c.Fix = advice.Say("Add a condition on the partition column, or compact the table's small files.")
	if st.Splits.Files > 0 && st.Splits.Files < manyFiles {
		c.Fix = advice.Say("The files are few, so each call is slow. Ask the administrator about the load on the " +
			"NameNode or the object store, and look at what the table's input format does for each file.")
	} else if p.Conf.Size(engine.ListingThreads) < threads {
		c.Fix = c.Fix.Say("If it has many folders, list them side by side:").
			Set(p.Conf.Assign(engine.ListingThreads, threads))
	}
	return cause.Found(c)
}

// claimSplits takes the time before the job's first task whole, and the rest from the stage's first tasks.
func claimSplits(p *rule.Pass, c *cause.Cause, st *taskstats.Stage, fromMS, toMS int64) {
	c.SeenMS = float64(toMS - fromMS)
	if len(st.Ran) == 0 {
		return
	}
	firstMS := int64(stats.Min(st.Ran, func(t *taskstats.Task) float64 { return float64(t.FirstStartMS()) }))
	waitMS := firstMS - toMS // for a container, which it would have needed anyway
	if toMS <= p.FirstMS {
		c.WaitMS = float64(toMS - fromMS)
		return
	}
	for _, t := range st.Ran {
		if startMS := t.FirstStartMS(); startMS <= firstMS+handOverMS {
			c.Claim(taskstats.Claim{Task: t, FromMS: float64(max(fromMS+waitMS, p.FirstMS)), ToMS: float64(firstMS)})
		}
	}
}
