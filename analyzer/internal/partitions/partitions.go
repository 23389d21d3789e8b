// Package partitions says how to give a Spark stage more or fewer tasks, which depends on what set their number.
package partitions

import (
	"regexp"
	"slices"
	"strings"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

var (
	// keepsState matches the operators of a stream whose checkpoint fixes the number of partitions.
	keepsState = regexp.MustCompile(`StateStore|^Streaming|WithState`)
	newState   = advice.Say("A stream keeps the number that it began with, so choose it for the largest batch. To " +
		"change, it needs a new checkpoint folder, and loses its state.")
)

func setInCode(st *taskstats.Stage) bool {
	return len(st.Plan) == 0 || st.PlanMentions("REPARTITION_BY_NUM") || st.PlanMentions("RoundRobinPartitioning")
}

// Fewer is the fix for a shuffle that is read by too many tasks.
func Fewer(st *taskstats.Stage, tasks int) advice.Fix {
	conf, enough := st.Conf, max(tasks, st.Slots())
	bySetting := advice.Say("Unless another shuffle needs more, use %s:", human.Plural(enough, "partition")).
		Set(conf.Assign(engine.Parallelism, enough))

	switch {
	case len(st.Nodes(keepsState)) > 0:
		return bySetting.Then(newState)
	case setInCode(st):
		return advice.Say("Ask for about %s in the code before %s.", human.Plural(tasks, "partition"), st.CallSite)
	case st.PlanMentions("MicroBatch"): // a stream turns adaptive execution off
	case st.SparkFrom(3, 0) && (!st.Adaptive() || conf.Is(engine.Coalescing, false)):
		return advice.Say("Let adaptive execution join small partitions, which leaves larger shuffles as they are:").
			Set(conf.Assign(engine.AutoParallelism, true), conf.Assign(engine.Coalescing, true))
	}
	return bySetting
}

// More gives the cause the fix that makes that many tasks, and the operator that keeps them few if there is one.
func More(c *cause.Cause, st *taskstats.Stage, tasks int) {
	isSingle := func(n job.PlanNode) bool { return strings.Contains(n.Detail, "SinglePartition") }
	switch {
	case st.PlanMentions("Coalesce "):
		c.Subject.Operator = "Coalesce"
		c.Note("coalesce() adds no shuffle, so everything before it in the stage ran in those few tasks too.")
		c.Fix = advice.Say("Use repartition(%d) in its place, which does that work before the rows are gathered.",
			st.Planned)
	case st.PlanMentions("JDBCRelation") && st.ReadsFiles():
		c.Fix = advice.Say("If the database can take %d connections, read it with the options partitionColumn, "+
			"lowerBound, upperBound and numPartitions=%[1]d.", tasks)
	case slices.ContainsFunc(st.Exchanges(), isSingle):
		c.Subject.Operator = "Exchange SinglePartition"
		c.Note("The plan sends every row to one partition.")
		c.Fix = advice.Say("No setting gives it more partitions. Give the window a PARTITION BY, lower the LIMIT, " +
			"or move repartition(1) after the costly steps.")
	case setInCode(st), st.ReadsFiles() && !scansFiles(st):
		c.Fix = advice.Say("Ask for %d or more partitions in the code before %s.", tasks, st.CallSite)
	case st.ReadsFiles():
		c.Fix = advice.Say("Cut the files into smaller pieces:").
			Set(st.Conf.Assign(engine.MaxSplitBytes, max(bytesEach(st, tasks), 1<<20)))
	default:
		moreBySettings(c, st, tasks)
	}
}

func scansFiles(st *taskstats.Stage) bool {
	return slices.ContainsFunc(st.Plan, func(n job.PlanNode) bool { return n.Location != "" })
}

func bytesEach(st *taskstats.Stage, tasks int) int64 {
	return max(int64(stats.Sum(st.Ran, taskstats.Bytes))/int64(tasks), 1)
}

func moreBySettings(c *cause.Cause, st *taskstats.Stage, tasks int) {
	conf, coalesced := st.Conf, st.PlanMentions(" coalesced")
	if !coalesced || conf.Size(engine.Parallelism) < int64(tasks) {
		// Several for each core, as keys do not spread evenly over a few.
		c.Fix = advice.Say("Use more partitions, unless one key has most of the rows:").
			Set(conf.Assign(engine.Parallelism, max(tasks, 4*min(tasks, st.Slots()))))
	}
	if len(st.Nodes(keepsState)) > 0 {
		c.Fix = c.Fix.Then(newState)
	}
	if !coalesced {
		return
	}

	c.Note("Adaptive execution joined its partitions by their size, which does not show what their rows cost.")
	size := bytesEach(st, 2*tasks)
	c.Fix = c.Fix.Say("Keep the partitions smaller:").Set(conf.Assign(engine.CoalescedBytes, size))
	if size < conf.Size(engine.MinCoalescedBytes) {
		c.Fix = c.Fix.Set(conf.Assign(engine.MinCoalescedBytes, size))
	}
}
