package data

import (
	"math/big"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

// ReduceSkew is skew in a stage that reads a shuffle.
var ReduceSkew = rule.Rule{
	ID: "reduce-skew", Kind: cause.Slowness, Title: "Some reducers got much more input",
	Detects: "Reducers that ran long because they got at least 1.5× as much as a typical reducer, from a hot key " +
		"or from a partitioning that sends many keys to one place.",
	Method: "Time spent waiting for the maps is taken off first. The count of distinct keys tells the two apart: " +
		"a hot key adds rows and no keys, a poor partitioning adds both. Hive's count says nothing, so there a " +
		"join's log names the key, or a query that lists the keys is printed.",
	Remedy: "For a hot key, shrink it before the shuffle or split it by a hash of another column; never by rand(), " +
		"which loses rows when a task runs again. For a poor partitioning, partition on the whole key with a " +
		"well-mixed hash.",
	NeedsTasks: true,
	Check:      rule.EachStage(job.ReadsShuffle, checkReduceSkew),
	CheckText:  checkReduceTail,
}

func checkReduceSkew(p *rule.Pass, st *taskstats.Stage) cause.Outcome {
	heavy, none := heavyTasks(st)
	if len(heavy) == 0 {
		return none
	}

	if p.Hive != nil && p.Hive.RanWholeWindow(st) {
		return cause.RuledOut("one %s got all rows because the query's window has no PARTITION BY", st.Noun)
	}

	worst := heavy[0]
	c := cause.New(cause.Confirmed)
	c.About(heavy...)
	for _, t := range heavy {
		claim := t.Spread(sharers(t))
		claim.Fused = true // the other tasks take the rows, and none is added
		c.Claim(claim)
	}
	c.Note("%s", worst.AgainstTypical())

	allRows, hotRows := stats.Sum(st.Ran, taskstats.Rows), rowsOfHotKeys(worst)
	share := human.Percent(worst.Rows / allRows)
	keys, typicalKeys := human.Plural(worst.Keys, "key"), human.Count(st.Typical.Keys)
	// Hive counts every row as a key. Without the conf, that is how its jobs look.
	mayBeHive := !p.Conf.Known() && worst.Keys == worst.Rows
	switch {
	case p.Hive != nil && worst.Rows >= taskstats.HeavyRatio*st.Typical.Rows:
		c.Summarize("%s got %s of all rows", worst.Title(), share)
		explainHiveSkew(c, p.Hive, worst, hotKeyFix(worst, worst.Rows/allRows))
	case p.Conf.HasExecutors && worst.Rows >= taskstats.HeavyRatio*st.Typical.Rows:
		c.Summarize("%s got %s of all rows", worst.Title(), share)
		explainSparkSkew(c, worst, hotKeyFix(worst, worst.Rows/allRows))
	case !stats.Known(hotRows), mayBeHive, worst.Rows < taskstats.HeavyRatio*st.Typical.Rows:
		c.Confidence = cause.Likely
		c.Summarize("%s got %s the input of a typical %s", taskstats.SomeOf(heavy), human.Times(worst.Load), st.Noun)
		c.Fix = advice.Say("Find the keys with the most data, and shrink them before the shuffle or partition on a " +
			"finer key.")
	case hotRows >= (worst.Rows-st.Typical.Rows)/2:
		c.Summarize("A hot key sent about %s of all rows to %s", human.Percent(hotRows/allRows), worst.Name())
		c.Note("It had %s against a typical %s, so the extra %s belong to one key or a few.",
			keys, typicalKeys, human.Plural(hotRows, "row"))
		c.Fix = hotKeyFix(worst, hotRows/allRows)
	default:
		c.Summarize("The partitioning sent %s of all rows to %s", share, worst.Name())
		c.Note("It had %s against a typical %s, so no one key is to blame.", keys, typicalKeys)
		c.Fix = partitioningFix(st)
	}
	return cause.Found(c)
}

// sharers is how many of the stage's tasks could share a heavy task's rows.
func sharers(t *taskstats.Task) int { return min(t.Stage.Pieces(t.Load), len(t.Stage.Ran)) }

// rowsOfHotKeys is the rows beyond those that the task would have, were its keys as common as a typical task's.
func rowsOfHotKeys(t *taskstats.Task) float64 {
	typical := t.Stage.Typical
	ordinaryRows := t.Keys * typical.Rows / max(typical.Keys, 1)
	if typical.Keys == 0 && t.Keys > float64(len(t.Stage.Ran)) {
		ordinaryRows = t.Rows // the others got nothing, although there were keys enough for all
	}
	return t.Rows - ordinaryRows
}

func hotKeyFix(t *taskstats.Task, share float64) advice.Fix {
	shrink := "add a combiner"
	if t.Stage.Conf.Hive || t.Stage.Conf.HasExecutors {
		shrink = "filter it out if it is a placeholder"
	}
	return advice.Say("More %ss cannot help a key with %s of the rows. Either %s, or split it in %d by adding a hash "+
		"of another column, modulo %[4]d, to the key and merging the parts in a second step. Do not use rand(), which "+
		"loses rows when a task runs again.", t.Stage.Noun, human.Percent(share), shrink, sharers(t))
}

func partitioningFix(st *taskstats.Stage) advice.Fix {
	tasks := len(st.Ran)
	if class := st.Conf.Text(engine.Partitioner); class != "" {
		return advice.Say("Make %s spread the keys evenly over the %d %ss, with a well-mixed hash of the whole key.",
			class, tasks, st.Noun)
	}

	// Keys that share a factor with the number of tasks pile up; a prime has none to share.
	prime := int64(tasks + 1)
	for !big.NewInt(prime).ProbablyPrime(0) {
		prime++
	}
	return advice.Say("Partition on a well-mixed hash of the whole key. If the keys follow a pattern, such as "+
		"multiples of %d, a prime number of %ss breaks it:", tasks, st.Noun).
		Set(st.Conf.Assign(engine.Parallelism, prime))
}
