package analyzer

import (
	"fmt"
	"math"

	"diag/analyzer/internal/stats"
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

var tooManyOutputFiles = rule{
	Rule: Rule{
		ID: "too-many-output-files", Kind: Slowness, Title: "The output is in many small files",
		Detects: "500 files or more, averaging less than a sixteenth of a block.",
		Method: "Hive counts its files. For other jobs they are estimated, on the low side, from the write operations on any file " +
			"system. The tasks' usual time off the CPU for each file is claimed; the master's time goes to slow-commit. Files " +
			"that cost this job no time are waste, since their readers pay.",
		Remedy: "Send each partition's rows to one task, use fewer tasks, or merge the files.",
	},
	readsTasks: true,
	optional:   true,
	check:      checkTooManyOutputFiles,
}

func checkTooManyOutputFiles(s *study) outcome {
	out := s.output()
	switch {
	case len(out.writers) == 0, s.tool() == distCp, s.tool() == launcher: // a copy cannot choose its files
		return outcome{}
	case !known(out.files):
		return needs("counters of write operations, which the job's file system does not keep")
	case out.files < manyFiles || out.bytes/out.files >= smallFileShare*s.conf.blockBytes():
		return ruledOut("%s", out.describe())
	}
	c := &cause{Finding: Finding{Confidence: Likely}, lasting: true}
	c.note("%s.", out.describe())
	if out.counted {
		c.Confidence = Confirmed
		c.Summary = fmt.Sprintf("The output is in %s of about %s each", human.Plural(out.files, "file"), human.Bytes(out.bytes/out.files))
	} else {
		c.Summary = fmt.Sprintf("The output is in about %s of %s each", human.Plural(out.files, "file"), human.Bytes(out.bytes/out.files))
		c.note("That number is estimated from their write operations.")
	}
	if folder := s.conf[outputDirKey]; folder != "" && !s.conf.hive() {
		c.Subject.Files = []string{folder}
	}
	several := filter(out.writers, func(t *sample) bool { return out.filesOf(t) > 2 })
	claimFileTime(c, out, several)
	c.Fix = s.fewerFilesFix(out, 2*len(several) > len(out.writers) || out.files > float64(2*len(out.writers)))
	return found(c)
}

// claimFileTime takes the median, so that one task's stall or slow host is not put down to its files.
func claimFileTime(c *cause, out output, tasks []*sample) {
	limitMS := float64(maxFileMS)
	if out.objectStore {
		limitMS = maxObjectMS
	}
	idleMS := func(t *sample) float64 {
		return max(t.computeMS-t.cpuMS-t.stage.startupMS*float64(btoi(t.stage.readsFiles())), 0)
	}
	fileMS := min(stats.Median(tasks, func(t *sample) float64 { return idleMS(t) / out.filesOf(t) }), limitMS)
	if !(fileMS > 0) {
		return
	}
	for _, t := range tasks {
		if ms := min(fileMS*out.filesOf(t), idleMS(t)); ms > 0 {
			c.claims = append(c.claims, t.span(t.ms-ms, t.ms))
		}
	}
	c.about(tasks)
	c.note("A typical one waited %s or more for each file.", milliseconds(fileMS))
}

func (s *study) fewerFilesFix(out output, severalEach bool) string {
	enough := math.Max(math.Ceil(out.bytes/s.conf.blockBytes()), 1)
	fits := fmt.Sprintf("The output fits in %s of a block each. ", human.Plural(enough, "file"))
	switch {
	case s.conf.hive() && severalEach:
		return fixText(fits+"Every task writes a file for each partition that it sees; send each partition's rows to one reducer:",
			s.conf.set("hive.optimize.sort.dynamic.partition", true), "If the partitions themselves are that many, partition by something coarser.")
	case s.conf.hive():
		return fixText(fits+"Unless a later stage reads or merges them already, let Hive merge them:",
			s.conf.set("hive.merge.mapfiles", true)+" "+s.conf.set("hive.merge.mapredfiles", true), "")
	case severalEach:
		return fits + "Each task writes many, so name the files by something coarser, and partition by that name so that one task writes each."
	}
	return fits + fmt.Sprintf("Each %s writes one, so use fewer of them, or merge the files afterwards.", out.writers[0].stage.noun())
}
