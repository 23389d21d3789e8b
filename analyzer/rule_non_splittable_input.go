package analyzer

import (
	"fmt"
	"math"
	"slices"

	"diag/internal/human"
	"diag/job"
)

var nonSplittableInput = rule{
	Rule: Rule{
		ID: "non-splittable-input", Kind: Slowness, Title: "One map had to read a compressed file whole",
		Detects: "Text compressed with gzip, Snappy, LZ4, Zstandard, deflate or unindexed LZO, in a file that several maps " +
			"would otherwise have shared.",
		Method: "The map's log names the file, and the suffix its codec. It needs no peer, so a job with one map is covered. " +
			"A file too small to have been split anyway is no finding. Without the log, a map that read more than the job's " +
			"split limit shows the same, but not which file.",
		Remedy: "Store the data in several files, as bzip2, or in a format that compresses inside, such as ORC or Parquet.",
	},
	readsTasks: true,
	check:      checkNonSplittableInput,
}

func checkNonSplittableInput(s *study) outcome {
	st := s.stage(job.MapStage)
	if st == nil || len(st.samples) == 0 {
		return ruledOut("no map ran")
	}
	if tool := s.tool(); tool == distCp || tool == sqoopImport {
		return outcome{} // they decompress nothing
	}
	long := st.where(func(t *sample) bool { return t.ms-st.startupMS >= floorMS && st.largeEnoughToSplit(t) })
	named := slices.DeleteFunc(slices.Clone(long), func(t *sample) bool { _, codec := t.wholeFile(); return codec == "" })
	unread := slices.DeleteFunc(slices.Clone(long), func(t *sample) bool { return len(t.log().Inputs) > 0 })
	if len(named) > 0 {
		// Only a few logs are fetched. If all of those show such files, so would the logs of maps that look the same.
		if len(named)+len(unread) == len(long) {
			named = append(named, slices.DeleteFunc(unread, func(t *sample) bool {
				return !(math.Abs(t.rowBytes()/named[0].rowBytes()-1) < 1-narrowRows)
			})...)
		}
		return found(namedFileCause(named))
	}
	if over := slices.DeleteFunc(slices.Clone(unread), func(t *sample) bool { return !t.pastSplitLimit() }); len(over) > 0 {
		return found(unnamedFileCause(over))
	}
	switch {
	case len(long) == 0:
		return ruledOut("no map both ran long and read enough to be worth splitting")
	case len(unread) == len(long) || len(unread) > 0 && unread[0] == long[0] && long[0].heavy():
		return needs("the log of %s, which names its file; it read %s in %s", long[0].name(), long[0].input(), human.Duration(long[0].ms))
	}
	return ruledOut("the long maps read files that can be split, such as %s; the longest read %s", filesOf(long)[0], long[0].input())
}

func (s *study) stage(name string) *stage {
	for _, st := range s.stages {
		if st.Name == name {
			return st
		}
	}
	return nil
}

// largeEnoughToSplit reports whether the task would have been several, had its input been plain text.
func (st *stage) largeEnoughToSplit(t *sample) bool {
	return t.heavy() || st.plainSplits(t) > splitSlack
}

func (st *stage) plainSplits(t *sample) float64 {
	return or(t.bytes, 0) * compressionRatio / st.study.conf.splitBytes()
}

func wholeFileCause(tasks []*sample, confidence Confidence) (c *cause, pieces int) {
	worst, st := tasks[0], tasks[0].stage
	c = &cause{Finding: Finding{Confidence: confidence}}
	c.about(tasks)
	for _, t := range slices.Backward(tasks) {
		pieces = st.pieces(max(or(t.load, 1), st.plainSplits(t)))
		c.claims = append(c.claims, t.spread(pieces))
	}
	if worst.heavy() {
		c.note("%s", worst.againstTypical())
	} else {
		c.note("%s read %s in %s.", capitalized(worst.name()), worst.input(), human.Duration(worst.ms))
	}
	return c, pieces
}

func namedFileCause(tasks []*sample) *cause {
	c, pieces := wholeFileCause(tasks, Confirmed)
	for _, t := range tasks {
		file, _ := t.wholeFile()
		c.Subject.Files = append(c.Subject.Files, file.Path)
	}
	file, codec := tasks[0].wholeFile()
	c.Summary = fmt.Sprintf("One map had to read a %s %s file whole", human.Bytes(file.Length), codec)
	if len(tasks) > 1 {
		c.Summary = fmt.Sprintf("%s each had to read a large %s file whole", someOf(tasks), codec)
	}
	_, basis := tasks[0].stage.capacity()
	c.note("Its file is compressed with %s, which cannot be read from the middle.", codec)
	c.note("The saving is for %d pieces and %s.", pieces, basis)
	c.Fix = fmt.Sprintf("Write %s as %d or more files of at most %s, or as bzip2, ORC or Parquet. No split setting can help.",
		file.Path, pieces, human.Bytes(file.Length/int64(pieces)))
	return c
}

func unnamedFileCause(tasks []*sample) *cause {
	worst, conf := tasks[0], tasks[0].stage.study.conf
	c, pieces := wholeFileCause(tasks, Likely)
	c.Summary = someOf(tasks) + " read a file that could not be split"
	c.note("The job cuts files at %s, so this one could not be cut. Its name and codec are in the map's log, which was not available.",
		human.Bytes(conf.number(maxSplitKey, 0)))
	c.Fix = fmt.Sprintf("Find the file of about %s in %s, and write it as %d or more files, or as bzip2, ORC or Parquet.",
		human.Bytes(worst.bytes), conf.inputFolders(), pieces)
	return c
}
