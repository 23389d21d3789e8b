package data

import (
	"math"
	"strconv"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

const (
	// startupHeavyShare is the share of a task spent starting at which the task is too small.
	startupHeavyShare = 0.5
	// manyWaves is how many rounds of tasks make start-up add up. Every job pays for one or two.
	manyWaves = 3
	// A container takes this long to reach its first row, from an idle host to a busy one with many jars to copy.
	minStartupMS, maxStartupMS = 2000, 30_000
)

// SmallTasks is input cut into so many splits that starting the tasks takes the time.
var SmallTasks = rule.Rule{
	ID: "small-tasks", Kind: cause.Slowness, Title: "Maps spent most of their time starting",
	Detects: "More than three waves of maps, each so small that starting its JVM took at least half of its time.",
	Method: "Start-up is measured in the maps' logs, or else estimated from their time off the CPU. The saving keeps " +
		"enough maps to fill the slots that the job had.",
	Remedy:     "Let each map read many files, or merge the small files where they are written.",
	NeedsTasks: true,
	Check:      rule.EachStage(job.ReadsFiles, rule.InOwnContainers(checkSmallTasks)),
}

func checkSmallTasks(_ *rule.Pass, st *taskstats.Stage) cause.Outcome {
	if len(st.Peers) == 0 {
		return cause.RuledOut("no %s finished", st.Noun)
	}

	startupMS := startupOfShortTasks(st)
	small := st.Where(func(t *taskstats.Task) bool { return t.Succeeded() && startupMS >= startupHeavyShare*t.MS })
	bytes := stats.Sum(small, taskstats.Bytes)
	// Whole waves, or the last would run on a few slots.
	enough := int(stats.RoundUp(max(bytes/st.Conf.BlockBytes(), 1), int64(max(st.Slots(), 1))))
	typical, startup := human.Duration(st.Typical.MS), human.Duration(startupMS)
	if len(small) <= manyWaves*enough {
		short := st.Typical.MS <= maxStartupMS && st.Typical.Bytes < st.Conf.BlockBytes()/8
		if !st.StartupMeasured && !st.Conf.HasExecutors && short && len(st.Ran) > manyWaves*enough {
			return cause.Needs("the log of a typical %s, to see how much of its %s is start-up", st.Noun, typical)
		}
		return cause.RuledOut("%s in %s; a typical one took %s, about %s of it start-up",
			human.Plural(len(st.Ran), st.Noun), waves(st), typical, startup)
	}

	c := cause.New(cause.Likely)
	if st.StartupMeasured {
		c.Confidence = cause.Confirmed
	}
	for _, t := range small[enough:] {
		c.Claim(t.Merged(startupMS))
	}
	c.Summarize("%s spent most of their time starting", human.Plural(len(small), "small "+st.Noun))
	c.Note("A typical one read %s in %s, of which about %s was start-up.", small[len(small)/2].Input(),
		human.Duration(small[len(small)/2].MS), human.Duration(min(startupMS, small[len(small)/2].MS)))
	c.Note("The %ss ran in %s of %d; %s would do for the small ones.",
		st.Noun, waves(st), st.Slots(), human.Plural(enough, st.Noun))

	// Files are joined whole, so without one more file's room there would be a few tasks too many for the slots.
	share := bytes/float64(enough) + stats.Or(stats.Median(small, taskstats.Bytes), 0)
	// The split size holds for every file, so it must not cut up the large ones.
	splitBytes := stats.Larger(share, stats.Quantile(st.Peers, 0.95, taskstats.Bytes))
	c.Fix = largerSplits(st, enough, int64(math.Ceil(splitBytes)))
	return cause.Found(c)
}

// startupOfShortTasks need not be as cautious as the stage's own estimate. A short task with next to no input has
// nothing else to wait for, and no JVM starts at once.
func startupOfShortTasks(st *taskstats.Stage) float64 {
	tinyBytes := st.Conf.BlockBytes() / 8
	tiny := st.Where(func(t *taskstats.Task) bool {
		return t.MS <= maxStartupMS && t.Bytes < tinyBytes && t.Succeeded()
	})
	if st.Conf.ReusesContainers {
		return stats.Larger(st.StartupMS, stats.Median(tiny, (*taskstats.Task).OverheadMS))
	}
	if st.StartupMeasured || st.WaitsForRemote() || len(tiny) == 0 {
		return st.StartupMS
	}
	offCPU := stats.Median(tiny, func(t *taskstats.Task) float64 { return t.MS - t.CPUMS })
	return max(st.StartupMS, stats.Or(offCPU, 0), minStartupMS)
}

func waves(st *taskstats.Stage) string {
	return human.Plural(math.Ceil(float64(len(st.Ran))/float64(st.Slots())), "wave")
}

func largerSplits(st *taskstats.Stage, tasks int, splitBytes int64) advice.Fix {
	conf := st.Conf
	size := conf.Assign(engine.MaxSplitBytes, splitBytes)
	switch {
	case st.Tool == taskstats.DistCp, st.Tool == taskstats.SqoopImport, st.Tool == taskstats.SqoopExport:
		return advice.Say("Ask for fewer maps:").Paste("-m " + strconv.Itoa(tasks))
	case conf.HasExecutors:
		return fewerFilesEach(st, tasks, splitBytes)
	case splitBytes == 0:
		return advice.Say("These %ss read no files, so ask the job's input format for %s.",
			st.Noun, human.Plural(tasks, "split"))
	case conf.IgnoresMaxSplit():
		return advice.Say("Merge the files in %s into %d. Or read them with "+
			"org.apache.hadoop.mapred.lib.CombineTextInputFormat (Streaming's -inputformat, which puts each line's "+
			"offset before it) and this split size:", conf.InputName(), tasks).Set(size)
	case conf.GroupsSplits:
		changes := []engine.Assignment{conf.Assign(engine.MinSplitBytes, splitBytes)}
		if conf.Size(engine.MaxSplitBytes) < 2*splitBytes || !conf.Known() {
			changes = append(changes,
				conf.Assign(engine.MaxSplitBytes, max(2*splitBytes, conf.Size(engine.MaxSplitBytes))))
		}
		return advice.Say("Let each %s read %s:", st.Noun, human.Bytes(splitBytes)).Set(changes...)
	case conf.Hive:
		return advice.Say("Let each %s read %s:", st.Noun, human.Bytes(splitBytes)).Set(
			conf.Assign(engine.HiveInputFormat, "org.apache.hadoop.hive.ql.io.CombineHiveInputFormat"),
			size,
			conf.Assign(engine.MinNodeSplitBytes, splitBytes),
			conf.Assign(engine.MinRackSplitBytes, splitBytes)) // the query fails if this is the lower of the two
	}
	return advice.Say("Merge the files in %s into %d. Or read them with CombineTextInputFormat (or its like for "+
		"their format) and this split size:", conf.InputName(), tasks).Set(size)
}
