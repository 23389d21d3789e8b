package analyzer

import (
	"fmt"
	"math"

	"diag/analyzer/internal/stats"
	"diag/internal/human"
	"diag/job"
)

const (
	// startupHeavyShare is the share of a task spent starting at which the task is too small.
	startupHeavyShare = 0.5
	// manyWaves is how many rounds of tasks make start-up add up. Every job pays for one or two.
	manyWaves = 3
)

var smallTasks = rule{
	Rule: Rule{
		ID: "small-tasks", Kind: Slowness, Title: "Maps spent most of their time starting",
		Detects: "More than three waves of maps, each so small that starting its JVM took at least half of its time.",
		Method: "Start-up is measured in the maps' logs, or else estimated from their time off the CPU. The saving keeps " +
			"enough maps to fill the slots that the job had.",
		Remedy: "Let each map read many files, or merge the small files where they are written.",
	},
	readsTasks: true,
	check:      checkSmallTasks,
}

func checkSmallTasks(s *study) outcome {
	st := s.stage(job.MapStage)
	if st == nil || len(st.peers) == 0 || s.job.Uber {
		return ruledOut("no map finished in a container of its own")
	}
	slots, _ := st.capacity()
	waves := float64(len(st.samples)) / float64(slots)
	small := st.where(func(t *sample) bool {
		return t.attempt.State == job.Succeeded && st.startupMS >= startupHeavyShare*t.ms
	})
	bytes := stats.Sum(small, func(t *sample) float64 { return t.bytes })
	merged := max(slots, int(math.Ceil(bytes/s.conf.blockBytes())))
	if len(small) <= manyWaves*merged {
		return ruledOut("%s in %s; a typical one took %s, about %s of it start-up", human.Plural(len(st.samples), "map"),
			human.Plural(math.Ceil(waves), "wave"), human.Duration(st.typical.ms), human.Duration(st.startupMS))
	}
	c := &cause{Finding: Finding{Confidence: Likely}}
	if st.startupMeasured {
		c.Confidence = Confirmed
	}
	for _, t := range small[merged:] {
		saved := t.span(0, st.startupMS)
		saved.fused = true
		c.claims = append(c.claims, saved)
	}
	c.Summary = fmt.Sprintf("%s spent most of their time starting", human.Plural(len(small), "small map"))
	c.note("A typical map read %s in %s, of which about %s was start-up.", st.typical.input(), human.Duration(st.typical.ms), human.Duration(st.startupMS))
	c.note("They ran in %s of %d; %s would do.", human.Plural(math.Ceil(waves), "wave"), slots, human.Plural(merged, "map"))
	c.Fix = mergeFix(s.conf, merged, int64(math.Ceil(bytes/float64(merged))))
	if tool := s.tool(); tool == distCp || tool == sqoopImport || tool == sqoopExport {
		c.Fix = fmt.Sprintf("Ask for fewer maps: -m %d", merged)
	}
	return found(c)
}

func mergeFix(conf settings, maps int, splitBytes int64) string {
	size := conf.set(maxSplitKey, splitBytes)
	switch {
	case splitBytes == 0:
		return fmt.Sprintf("These maps read no files, so ask the job's input format for %s.", human.Plural(maps, "split"))
	case conf.hive():
		return fmt.Sprintf("Let each map read %s: %s %s %s", human.Bytes(splitBytes), conf.set("hive.input.format", "org.apache.hadoop.hive.ql.io.CombineHiveInputFormat"),
			size, conf.set(minSplitKey+".per.node", splitBytes))
	}
	return fmt.Sprintf("Merge the files in %s into %d, or read them with CombineTextInputFormat (or its like for their format) and %s",
		conf.inputFolders(), maps, size)
}
