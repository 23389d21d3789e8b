package work

import (
	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/partitions"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

// spilledByteMS is the pace at which a spill is compressed, written, read and merged: 25 MB a second.
const spilledByteMS = 0.00004

var spilledBytes = taskstats.MeasureOf(job.LocalWrittenBytes)

// SpillToDisk is excess-spill on Spark, whose tasks spill whatever does not fit in their share of the heap.
func SpillToDisk(p *rule.Pass) cause.Outcome {
	return p.Each(p.Stages, func(_ *rule.Pass, st *taskstats.Stage) cause.Outcome {
		spillMS := func(t *taskstats.Task) float64 { return min(spilledBytes(t)*spilledByteMS, t.MS/2) }
		spilling := st.Where(func(t *taskstats.Task) bool {
			return t.Succeeded() && spilledBytes(t) > 0 && spillMS(t) >= costlyMergeShare*t.MS
		})
		if len(spilling) == 0 {
			return cause.RuledOut("no task spilled enough to take %s of its time", human.Percent(costlyMergeShare))
		}

		worst := spilling[0]
		c := cause.New(cause.Likely)
		c.About(spilling...)
		for _, t := range spilling {
			c.Claim(t.LastOfWork(spillMS(t)))
		}
		c.Summarize("%s spilled %s to disk", taskstats.SomeOf(spilling), human.Bytes(stats.Sum(spilling, spilledBytes)))
		c.Note("%s read %s and spilled %s. The time that took is estimated from its size.",
			worst.Title(), worst.Input(), human.Bytes(spilledBytes(worst)))
		partitions.More(c, st, 4*max(st.Planned, 1))
		c.Fix = c.Fix.Say("Or give the tasks more memory.").Then(advice.LargerHeap(st.Memory()))
		return cause.Found(c)
	})
}

// CommitInDriver is slow-commit on Spark.
func CommitInDriver(p *rule.Pass) cause.Outcome {
	tailMS := max(p.Job.FinishMS-p.LastMS, 0)
	switch {
	case p.Job.State != job.Succeeded || !(stats.Sum(p.BySlowness, taskstats.MeasureOf(job.WrittenBytes)) > 0):
		return cause.RuledOut("no output was committed")
	case tailMS < taskstats.FloorMS:
		return cause.RuledOut("the write ended %s after its last task", human.Duration(tailMS))
	}

	c := cause.New(cause.Likely)
	c.WaitMS = float64(tailMS - plainCommitMS)
	c.Summarize("The write went on for %s after its last task", human.Duration(tailMS))
	c.Note("That is when the driver moves the files into place, and adds their partitions to the metastore.")
	c.Fix = advice.Say("Write fewer files and partitions, as with repartition() by the partition columns before the " +
		"write. On an object store, use that store's committer, which renames nothing.")
	return cause.Found(c)
}
