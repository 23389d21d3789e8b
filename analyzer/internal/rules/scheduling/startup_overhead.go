package scheduling

import (
	"slices"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
)

// StartupOverhead is the rule startup-overhead.
var StartupOverhead = rule.Rule{
	ID: "startup-overhead", Kind: cause.Slowness, Title: "Many short jobs each paid for their own start-up",
	Detects: "A query or script of three or more jobs in a row, in which starting each job's ApplicationMaster and " +
		"first tasks again took at least a third of the time.",
	Method: "It needs the jobs together, from diag query or a console. The first job's start-up is not counted, nor " +
		"is a wait in the queue or for containers.",
	Remedy: "Run the query on Tez, which keeps one ApplicationMaster and its containers, or in fewer jobs.",

	Check:         func(*rule.Pass) cause.Outcome { return cause.RuledOut("this is a single job") },
	CheckTimeline: checkStartupOverhead,
}

const (
	minJobs = 3
	// maxJobStartMS is the most that a job takes to reach its first task without waiting for the scheduler.
	maxJobStartMS = minFirstWaitMS
)

func checkStartupOverhead(chain []*rule.Pass) cause.Outcome {
	if slices.ContainsFunc(chain, func(p *rule.Pass) bool { return p.Conf.ReusesContainers }) {
		return cause.RuledOut("the jobs share one ApplicationMaster and its containers")
	}
	if len(chain) < minJobs {
		return cause.RuledOut("fewer than %d jobs ran in a row", minJobs)
	}
	if slices.ContainsFunc(chain, func(p *rule.Pass) bool { return !p.Replayable }) {
		return cause.Needs("the tasks of every job")
	}

	first, last := chain[0], chain[len(chain)-1]
	lengthMS, repeatedMS := float64(last.Job.FinishMS-first.Job.SubmitMS), stats.Sum(chain[1:], startupMS)
	if repeatedMS < lengthMS/3 {
		return cause.RuledOut("starting the later jobs took %s of %s", human.Duration(repeatedMS),
			human.Duration(lengthMS))
	}

	c := cause.New(cause.Confirmed)
	c.WaitMS = repeatedMS
	c.Summarize("%s in a row spent %s of the time starting", human.Plural(len(chain), "job"),
		human.Percent(repeatedMS/lengthMS))
	c.Note("A typical one took %s, of which %s went to starting its ApplicationMaster and its tasks' JVMs.",
		human.Duration(stats.Median(chain, func(p *rule.Pass) float64 { return p.LengthMS })),
		human.Duration(stats.Median(chain, startupMS)))

	c.Fix = advice.Say("Join the steps into fewer jobs, or run those that do not depend on each other at once. A job " +
		"of a few small tasks can run inside its ApplicationMaster:").Set(first.Conf.Assign(engine.Uber, true))
	if first.Conf.Hive {
		c.Fix = advice.Say("Where Tez is installed, it runs the whole query with one ApplicationMaster and reuses " +
			"its containers:").Set(first.Conf.InHive(engine.HiveEngine, "tez")).
			Say("Otherwise let stages that do not depend on each other run at once:").
			Set(first.Conf.InHive(engine.HiveParallelStages, true))
	}
	return cause.Found(c)
}

// startupMS is what a job spends before the first row of each of its stages.
func startupMS(p *rule.Pass) float64 {
	if p.FirstMS == 0 {
		return 0
	}
	fromMS := p.Job.SubmitMS
	if queueMS := p.AMStartMS() - fromMS; queueMS >= taskstats.MinQueueWaitMS {
		fromMS += queueMS
	}

	ms := float64(min(p.FirstMS-fromMS, maxJobStartMS))
	for _, st := range p.Stages {
		if len(st.Ran) > 0 && !p.Job.Uber {
			ms += st.StartupMS
		}
	}
	return ms
}
