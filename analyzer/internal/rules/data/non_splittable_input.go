package data

import (
	"math"
	"slices"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

const (
	// compressionRatio is a modest guess at how much larger compressed text really is.
	compressionRatio = 4
	// splitSlack is how far Hadoop lets a file's last split run past the split size.
	splitSlack = 1.1
)

// NonSplittableInput is a compressed file that one task had to read whole.
var NonSplittableInput = rule.Rule{
	ID: "non-splittable-input", Kind: cause.Slowness, Title: "One map had to read a compressed file whole",
	Detects: "Text compressed with gzip, Snappy, LZ4, Zstandard, deflate or unindexed LZO, in a file that several " +
		"maps would otherwise have shared.",
	Method: "The map's log names the file, and the suffix its codec. It needs no peer, so a job with one map is " +
		"covered. A file too small to have been split anyway is no finding. Without the log, a map that read more " +
		"than the job's split limit shows the same, but not which file.",
	Remedy: "Store the data in several files, as bzip2, or in a format that compresses inside, such as ORC or " +
		"Parquet.",
	NeedsTasks: true,
	Check:      rule.EachStage(job.ReadsFiles, checkNonSplittableInput),
}

func checkNonSplittableInput(p *rule.Pass, st *taskstats.Stage) cause.Outcome {
	if p.Tool == taskstats.DistCp || p.Tool == taskstats.SqoopImport {
		return cause.Outcome{} // they decompress nothing
	}

	long := st.Where(worthSplitting)
	named := lists.Filter(long, (*taskstats.Task).ReadWholeFile)
	unread := lists.Filter(long, func(t *taskstats.Task) bool { return len(t.Log().Inputs) == 0 })
	if len(named) > 0 {
		// Only a few logs are fetched. If all of those show such files, so would the logs of tasks that look the same.
		if len(named)+len(unread) == len(long) {
			named = append(named, withRowsLike(named[0], unread)...)
		}
		return cause.Found(namedFileCause(named))
	}
	if oversized := lists.Filter(unread, pastSplitLimit); len(oversized) > 0 {
		return cause.Found(unnamedFileCause(oversized))
	}

	if len(long) == 0 {
		return cause.RuledOut("no %s both ran long and read enough to be worth splitting", st.Noun)
	}
	longest := long[0]
	if len(unread) == len(long) || slices.Contains(unread, longest) && longest.Heavy() {
		outcome := cause.Needs("the log of %s, which names its file; it read %s in %s",
			longest.Name(), longest.Input(), human.Duration(longest.MS))
		outcome.Suspect = longest.Heavy() || !st.Comparable() && longest.MS >= p.LengthMS/2
		return outcome
	}
	return cause.RuledOut("the long %ss read files that can be split, such as %s; the longest read %s",
		st.Noun, taskstats.FilesOf(long...)[0], longest.Input())
}

// worthSplitting reports whether the task ran long, and would have been several had its input been plain text.
func worthSplitting(t *taskstats.Task) bool {
	return t.MS-t.Stage.StartupMS >= taskstats.FloorMS && (t.Heavy() || splitsIfPlain(t) > splitSlack)
}

func splitsIfPlain(t *taskstats.Task) float64 {
	return stats.Or(t.Bytes, 0) * compressionRatio / t.Stage.SplitBytes
}

func withRowsLike(model *taskstats.Task, tasks []*taskstats.Task) []*taskstats.Task {
	return lists.Filter(tasks, func(t *taskstats.Task) bool {
		return math.Abs(t.RowBytes()/model.RowBytes()-1) < 1-narrowRows
	})
}

// pastSplitLimit reports whether the task read more than the job lets a split hold, which only a file read whole
// explains. The block size proves nothing, as each file has its own.
func pastSplitLimit(t *taskstats.Task) bool {
	const readAheadBytes = 1 << 20
	conf := t.Stage.Conf
	limit := max(conf.MaxSplitBytes(), float64(conf.Size(engine.MinSplitBytes)))
	if conf.GroupsSplits {
		return false // a split that is larger than a group is left whole
	}
	if conf.CombinesFiles() {
		limit *= 2 // it adds pieces until the limit is passed
	}
	return t.Bytes > splitSlack*limit+readAheadBytes
}

// piecesOf is how many files the task's input should be.
func piecesOf(t *taskstats.Task) int {
	return t.Stage.Pieces(max(stats.Or(t.Load, 1), splitsIfPlain(t)))
}

func wholeFileCause(tasks []*taskstats.Task, confidence cause.Confidence) *cause.Cause {
	c := cause.New(confidence)
	c.About(tasks...)
	for _, t := range tasks {
		c.Claim(t.Spread(piecesOf(t)))
	}

	if worst := tasks[0]; worst.Heavy() {
		c.Note("%s", worst.AgainstTypical())
	} else {
		c.Note("%s read %s in %s.", worst.Title(), worst.Input(), human.Duration(worst.MS))
	}
	return c
}

func namedFileCause(tasks []*taskstats.Task) *cause.Cause {
	c := wholeFileCause(tasks, cause.Confirmed)
	for _, t := range tasks {
		file, _ := t.WholeFile()
		c.Subject.Files = append(c.Subject.Files, file.Path)
	}

	worst, pieces := tasks[0], piecesOf(tasks[0])
	file, codec := worst.WholeFile()
	c.Summarize("One %s had to read a %s %s file whole", worst.Stage.Noun, human.Bytes(file.Length), codec)
	if len(tasks) > 1 {
		c.Summarize("%s each had to read a large %s file whole", taskstats.SomeOf(tasks), codec)
	}
	c.Note("Its file is compressed with %s, which cannot be read from the middle.", codec)
	c.Note("The saving is for %d pieces and %s.", pieces, worst.Stage.SlotsBasis())
	c.Fix = advice.Say("Write %s as %d or more files of at most %s, or as bzip2, ORC or Parquet. No split setting "+
		"can help.", file.Path, pieces, human.Bytes(file.Length/int64(pieces)))
	return c
}

func unnamedFileCause(tasks []*taskstats.Task) *cause.Cause {
	worst, st := tasks[0], tasks[0].Stage
	c := wholeFileCause(tasks, cause.Likely)
	c.Summarize("%s read a file that could not be split", taskstats.SomeOf(tasks))
	c.Note("The job cuts files at %s, so this one could not be cut. Its name and codec are in the %s's log, which "+
		"was not available.", human.Bytes(st.Conf.MaxSplitBytes()), st.Noun)
	c.Fix = advice.Say("Find the file of about %s in %s, and write it as %d or more files, or as bzip2, ORC or "+
		"Parquet.", human.Bytes(worst.Bytes), st.Folder(), piecesOf(worst))
	return c
}
