package data

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/partitions"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

var (
	aggregation = regexp.MustCompile(`Aggregate|InPandas|MapGroups`)
	window      = regexp.MustCompile(`^Window`)
	joinType    = regexp.MustCompile(`\], (Inner|LeftOuter|RightOuter|FullOuter|LeftSemi|LeftAnti|Cross)\b`)
)

// explainSparkSkew names the operator whose keys are skewed and, for a join, why adaptive execution did not split it.
func explainSparkSkew(c *cause.Cause, t *taskstats.Task, byHand advice.Fix) {
	st := t.Stage
	joins := st.Nodes(taskstats.ShuffleJoin)
	keyed := slices.Concat(joins, st.Nodes(window), st.Nodes(aggregation))
	c.Fix = byHand
	if len(keyed) == 0 {
		c.Confidence = cause.Likely
		return
	}

	c.Subject.Operator = keyed[0].Name
	c.Note("The rows were shuffled for %s.", human.Clip(keyed[0].Detail, human.MaxDescription))
	if len(joins) == 0 {
		c.Note("Adaptive execution splits a skewed partition only for a join.")
		return
	}

	why, changes := whyNotSplit(t, joins[len(joins)-1])
	c.Note("Adaptive execution did not split it: %s.", strings.Join(why, "; "))
	if len(changes) > 0 {
		c.Fix = advice.Say("Let adaptive execution split the partition:").
			Set(changes...).
			Say("Or change the query.").
			Then(byHand)
	}
}

func whyNotSplit(t *taskstats.Task, join job.PlanNode) (why []string, changes []engine.Assignment) {
	st, conf := t.Stage, t.Stage.Conf
	switch kind := joinType.FindStringSubmatch(join.Detail); {
	case !st.SparkFrom(3, 0):
		return []string{"it does so only from Spark 3"}, nil
	case strings.Contains(join.Detail, "skew=true"):
		return []string{"it split others, but cannot cut what one task of the stage before wrote"}, nil
	case len(st.Exchanges()) != 2:
		return []string{"it does so only where a stage joins exactly two shuffles"}, nil
	case kind != nil && !canSplitLargerSide(kind[1], st.Exchanges()):
		return []string{"it cannot split that side of a " + kind[1] + " join"}, nil
	}

	add := func(reason string, change engine.Assignment) {
		why, changes = append(why, reason), append(changes, change)
	}
	if !st.Adaptive() {
		add("it is off", conf.Assign(engine.AutoParallelism, true))
	}
	if conf.Is(engine.SkewJoin, false) {
		add("its handling of skewed joins is off", conf.Assign(engine.SkewJoin, true))
	}
	if limit := conf.Size(engine.SkewedBytes); t.Bytes <= float64(limit) {
		add(fmt.Sprintf("the partition has %s, and counts as skewed from %s", human.Bytes(t.Bytes), human.Bytes(limit)),
			conf.Assign(engine.SkewedBytes, int64(t.Bytes/2)))
	}
	if factor := conf.Number(engine.SkewedFactor, 1, 1000); t.Bytes <= factor*st.Typical.Bytes {
		add("a partition counts as skewed from "+human.Times(factor)+" the median", conf.Assign(engine.SkewedFactor, 2))
	}
	if st.SparkFrom(3, 3) && !conf.Is(engine.ForcedSkewJoin, true) {
		if changes = append(changes, conf.Assign(engine.ForcedSkewJoin, true)); len(why) == 0 {
			why = []string{"a later operator would then need another shuffle"}
		}
	}

	// It cuts the partition into pieces of this size.
	if piece := int64(t.Bytes) / int64(2*sharers(t)); piece < conf.Size(engine.CoalescedBytes) && len(changes) > 0 {
		changes = append(changes, conf.Assign(engine.CoalescedBytes, max(piece, 1<<20)))
	}
	if len(why) == 0 {
		why = []string{"its settings allow that, so look for a repartition or a cache before the join"}
	}
	return why, changes
}

func canSplitLargerSide(kind string, sides []job.PlanNode) bool {
	largerIsLeft := sides[0].Bytes >= sides[1].Bytes
	switch kind {
	case "FullOuter":
		return false
	case "RightOuter":
		return !largerIsLeft
	case "LeftOuter", "LeftSemi", "LeftAnti":
		return largerIsLeft
	}
	return true
}

// fewerFilesEach is the fix for small tasks that read files.
func fewerFilesEach(st *taskstats.Stage, tasks int, splitBytes int64) advice.Fix {
	conf := st.Conf
	if len(st.Plan) == 0 {
		return advice.Say("Ask for fewer partitions where the RDD is made, or call coalesce(%d) on it.", tasks)
	}

	// Spark counts each file as larger by the cost of opening it, and never makes fewer tasks than it has cores.
	var changes []engine.Assignment
	if wanted := max(splitBytes, int64(conf.BlockBytes())); conf.Size(engine.MaxSplitBytes) < wanted {
		changes = append(changes, conf.Assign(engine.MaxSplitBytes, wanted))
	}
	if slices.ContainsFunc(st.Plan, func(n job.PlanNode) bool { return n.Files >= int64(len(st.Ran)) }) {
		changes = append(changes, conf.Assign(engine.FileOpenBytes, min(conf.Size(engine.FileOpenBytes)/8, 512<<10)))
	}
	merge := advice.Say("If %s has many small files, merge them where they are written.", st.Folder())
	if changes == nil {
		return merge
	}
	return advice.Say("Let each task read more:").Set(changes...).Then(merge)
}

// TooFewPartitions is too-few-reducers on Spark, where the plan says why a stage has few tasks.
func TooFewPartitions(p *rule.Pass) cause.Outcome {
	stages := lists.Filter(p.Stages, func(st *taskstats.Stage) bool {
		return len(st.Ran) > 0 && (st.ReadsShuffle() || st.PlanMentions("Coalesce ") || st.PlanMentions("JDBCRelation"))
	})
	if len(stages) == 0 {
		return cause.RuledOut("no stage read a shuffle")
	}
	return p.Each(stages, checkPartitions)
}

func checkPartitions(p *rule.Pass, st *taskstats.Stage) cause.Outcome {
	tasks := st.Where(func(t *taskstats.Task) bool { return !t.Failed() })
	workMS := max(stats.Or(stats.Median(tasks, taskstats.MS)-st.StartupMS, 0), 0)
	count, busyMS := max(st.Planned, 1), max(min(busyReducerMS, p.LengthMS/2), taskstats.FloorMS)
	pieces := min(st.Slots()/count, int(workMS/1000))

	have := human.Plural(count, st.Noun)
	switch {
	case workMS < busyMS:
		return cause.RuledOut("%s, and a typical one worked for %s; more would help from %s",
			have, human.Duration(workMS), human.Duration(busyMS))
	case pieces < 2:
		return cause.RuledOut("%s, and the executors had no cores for twice as many", have)
	case stats.Median(tasks, taskstats.Rows) < 2*keysToSpread:
		return cause.RuledOut("a typical %s had too few rows to share out", st.Noun)
	}

	c := cause.New(cause.Likely)
	c.About(tasks...)
	for _, t := range tasks {
		c.Claim(t.Spread(pieces))
	}
	c.Summarize("%s did the work that %d could share", have, count*pieces)
	c.Note("%s took %s%s.", tasks[0].Title(), human.Duration(tasks[0].MS), human.Labelled(" for ", tasks[0].Input()))
	c.Note("The executors had room for %s at once.", human.Plural(st.Slots(), "task"))
	partitions.More(c, st, count*pieces)
	if c.Subject.Operator != "" {
		c.Confidence = cause.Confirmed
	}
	return cause.Found(c)
}
