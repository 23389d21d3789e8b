package data

import (
	"math"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
)

const (
	// manyFiles is where listing, opening and moving small files begins to take a reader seconds.
	manyFiles = 500
	// smallFileShare is the share of a block below which a file is small.
	smallFileShare = 1.0 / 16
	// The most that creating and closing one file can be blamed for.
	maxFileMS, maxObjectMS = 100, 1000
)

// TooManyOutputFiles is output in many small files.
var TooManyOutputFiles = rule.Rule{
	ID: "too-many-output-files", Kind: cause.Slowness, Title: "The output is in many small files",
	Detects: "500 files or more, averaging less than a sixteenth of a block.",
	Method: "Hive and Spark count their files. For other jobs they are estimated, on the low side, from the write " +
		"operations on any file system. The tasks' usual time off the CPU for each file is claimed; the " +
		"ApplicationMaster's time goes to slow-commit. Files that cost this job no time are waste, since their " +
		"readers pay.",
	Remedy:     "Send each partition's rows to one task, use fewer tasks, or merge the files.",
	NeedsTasks: true,
	Check:      checkTooManyOutputFiles,
}

func checkTooManyOutputFiles(p *rule.Pass) cause.Outcome {
	out := p.Output()
	switch {
	case len(out.Writers) == 0, p.Tool == taskstats.Launcher:
		return cause.Outcome{}
	case p.Tool == taskstats.DistCp:
		return cause.Outcome{} // a copy cannot choose its files
	case !stats.Known(out.Files):
		return cause.Needs("counters of write operations, which the job's file system does not keep")
	case out.Files < manyFiles || out.Bytes/out.Files >= smallFileShare*p.Conf.BlockBytes():
		return cause.RuledOut("%s", out)
	}

	c := cause.New(cause.Confirmed)
	c.AlwaysReport = true
	files, size := human.Plural(out.Files, "file"), human.Bytes(out.Bytes/out.Files)
	c.Summarize("The output is in %s of about %s each", files, size)
	c.Note("%s.", out)
	if !out.Counted {
		c.Confidence = cause.Likely
		c.Summarize("The output is in about %s of %s each", files, size)
		c.Note("That number is estimated from their write operations.")
	}
	if !p.Conf.Hive && !p.Conf.HasExecutors { // whose settings do not name the folder
		c.Subject.Files = []string{p.Conf.Text(engine.OutputFolder)}
	}

	several := lists.Filter(out.Writers, func(t *taskstats.Task) bool { return out.FilesOf(t) > 2 })
	claimFileTime(c, out, several)
	severalEach := 2*len(several) > len(out.Writers) || out.Files > float64(2*len(out.Writers))
	c.Fix = fewerFiles(p.Conf, out, severalEach)
	return cause.Found(c)
}

// claimFileTime takes the median, so that one task's stall or slow host is not put down to its files.
func claimFileTime(c *cause.Cause, out taskstats.Output, tasks []*taskstats.Task) {
	limitMS := float64(maxFileMS)
	if out.ObjectStore {
		limitMS = maxObjectMS
	}
	fileMS := min(stats.Median(tasks, func(t *taskstats.Task) float64 { return idleMS(t) / out.FilesOf(t) }), limitMS)
	if !(fileMS > 0) {
		return
	}

	for _, t := range tasks {
		if ms := min(fileMS*out.FilesOf(t), idleMS(t)); ms > 0 {
			c.Claim(t.Span(t.MS-ms, t.MS))
		}
	}
	c.About(tasks...)
	c.Note("A typical one waited %s or more for each file.", human.Milliseconds(fileMS))
}

// idleMS is the task's time off the CPU once it had started and had its input.
func idleMS(t *taskstats.Task) float64 {
	ms := t.ComputeMS - t.CPUMS
	if !t.Stage.ReadsShuffle() { // otherwise start-up came before the shuffle
		ms -= t.Stage.StartupMS
	}
	return max(ms, 0)
}

func fewerFiles(conf engine.Conf, out taskstats.Output, severalEach bool) advice.Fix {
	enough, writer := max(math.Ceil(out.Bytes/conf.BlockBytes()), 1), out.Writers[0].Stage
	fix := advice.Say("The output fits in %s of a block each.", human.Plural(enough, "file"))
	switch {
	case conf.Hive && severalEach:
		return fix.Say("Every task writes a file for each partition that it sees; send each partition's rows to one " +
			"reducer:").Set(conf.Assign(engine.HiveSortPartitions, true)).
			Say("If the partitions themselves are that many, partition by something coarser.")
	case conf.Hive:
		return fix.Say("Unless a later stage reads or merges them already, let Hive merge them:").
			Set(conf.Assign(engine.HiveMergeMapFiles, true), conf.Assign(engine.HiveMergeFiles, true))
	case severalEach && (writer.PlanMentions("REPARTITION_BY_COL") || writer.PlanMentions("REBALANCE")):
		return fix.Say("The rows are shuffled before the write already. If that is by the columns of partitionBy(), " +
			"partition by something coarser.")
	case conf.HasExecutors && severalEach:
		return fix.Say("Every task writes a file for each partition that it sees. Before the write, call " +
			"repartition() with the columns of partitionBy(), or from Spark 3.2 give them in a REBALANCE hint, which " +
			"also splits a large one. If the partitions themselves are that many, partition by something coarser.")
	case conf.HasExecutors:
		return fix.Say("Each task writes one, so call repartition(%.0f) before the write.", enough)
	case severalEach:
		return fix.Say("Each task writes many, so name the files by something coarser, and partition by that name so " +
			"that one task writes each.")
	}
	return fix.Say("Each %s writes one, so use fewer of them, or merge the files afterwards.", writer.Noun)
}
