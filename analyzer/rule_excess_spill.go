package analyzer

import (
	"fmt"
	"math"

	"diag/analyzer/internal/stats"
	"diag/internal/human"
	"diag/job"
)

const (
	// Output that overflows the buffer is written twice. More than manyPasses means that it was merged in several rounds.
	twoPasses  = 1.5
	manyPasses = 2.2
	// costlyMergeShare is the part of a map at which a single merge, which most large maps have, is worth a change.
	costlyMergeShare = 0.15
	// rewriteRowMS and rewriteByteMS are a merge's plain pace: a million rows or 50 MB a second.
	rewriteRowMS  = 0.001
	rewriteByteMS = 0.00002
	// deflateByteMS is what zlib adds to that, at 15 MB a second. Snappy and LZ4 add little.
	deflateByteMS = 0.00007
	// minSpillBytes dwarfs the job's own files, which count as written to the disk too.
	minSpillBytes = 16 << 20
)

var excessSpill = rule{
	Rule: Rule{
		ID: "excess-spill", Kind: Slowness, Title: "Maps wrote their output to disk again and again",
		Detects: "Maps whose output overflowed the sort buffer, and was merged in several rounds or in one that took 15% of their time.",
		Method: "Rows spilled against rows emitted give the passes; with a combiner, bytes on the disk do. The merge is timed " +
			"by the last third of the map's progress, or estimated from its size where only REST is there.",
		Remedy: "Size the sort buffer for a map's output or, where that is too large, merge all spills in one round.",
	},
	readsTasks: true,
	settings:   []string{sortBufferKey, sortFactorKey, spillShareKey, compressKey, codecKey},
	check:      checkExcessSpill,
}

func checkExcessSpill(s *study) outcome {
	st := s.stage(job.MapStage)
	if st == nil || !s.sorts() {
		return ruledOut("a job without reducers sorts nothing")
	}
	spilling := st.where(func(t *sample) bool {
		return t.attempt.State == job.Succeeded && t.passes() >= twoPasses && (t.passes() > manyPasses || t.mergeMS(1) >= costlyMergeShare*t.ms)
	})
	switch _, most := extent(st.peers, (*sample).passes); {
	case len(spilling) > 0:
		return found(spillCause(spilling))
	case len(st.peers) == 0:
		return ruledOut("no map finished")
	case most >= twoPasses:
		return ruledOut("maps wrote their output up to %s, and merging it was quick", human.Times(most))
	}
	return ruledOut("no map's counters show its output written more than once")
}

// passes is how many times the map wrote its output.
func (t *sample) passes() float64 {
	if !(t.measure(job.CombinedRows) > 0) {
		return t.measure(job.SpilledRows) / max(t.measure(job.SortedRows), 1)
	}
	// A combiner changes the rows in each pass.
	return t.measure(job.LocalWrittenBytes) / max(t.measure(job.ShuffleBytes), minSpillBytes)
}

// mergeMS is the time of the passes beyond those that remain after the fix.
func (t *sample) mergeMS(remaining float64) float64 {
	// A map that works on after its last row also seems to merge, so the time must be possible for the size.
	const slowestMerge = 10
	passes := t.passes()
	rows, extra := t.measure(job.SpilledRows)/passes, max(passes-remaining, 0)
	byteMS := rewriteByteMS
	if t.stage.study.conf.deflatesMapOutput() {
		byteMS += deflateByteMS
	}
	plainMS := extra * (rows*rewriteRowMS + rows/max(t.measure(job.SortedRows), 1)*or(t.measure(job.OutputBytes), 0)*byteMS)
	return or(min(t.lastThirdMS()*extra/passes, slowestMerge*plainMS), min(plainMS, t.ms/2))
}

func spillCause(spilling []*sample) *cause {
	worst, st := spilling[0], spilling[0].stage
	conf := st.study.conf
	c := &cause{Finding: Finding{Confidence: Confirmed}}
	c.about(spilling)
	c.Summary = fmt.Sprintf("%s wrote the output to disk %s times", someOf(spilling), human.Decimal(stats.Median(spilling, (*sample).passes)))
	c.note("%s emitted %s%s and spilled %s.", capitalized(worst.name()), human.Plural(or(worst.measure(job.SortedRows), 0), "row"),
		optional(worst.measure(job.OutputBytes), " (%s)", human.Bytes[float64]), human.Count(or(worst.measure(job.SpilledRows), 0)))
	if conf != nil {
		c.note("The sort buffer has %d MB, and a merge takes %d spills at a time.", conf.sortBufferMB(), conf.number(sortFactorKey, defaultSortFactor))
	}
	if known(worst.lastThirdMS()) {
		c.note("After its last row it sorted and merged for %s of its %s.", human.Duration(worst.lastThirdMS()), human.Duration(worst.ms))
	} else {
		c.Confidence = Possible
		if worst.passes() > manyPasses {
			c.Confidence = Likely
		}
		c.note("The merge's time is estimated from its size; the .jhist would measure it.")
	}
	var remaining float64
	c.Fix, remaining = spillFix(spilling)
	for _, t := range spilling {
		c.claims = append(c.claims, t.lastOfWork(or(t.mergeMS(remaining), 0)))
	}
	return c
}

// spillFix also returns the passes that remain with it.
func spillFix(spilling []*sample) (fix string, passes float64) {
	const margin, stepMB = 1.1, 32
	st := spilling[0].stage
	conf := st.study.conf
	_, needMB := extent(spilling, (*sample).sortNeedMB)
	_, usedHeapBytes := extent(spilling, measureOf(job.HeapBytes))
	bufferMB, usedHeapMB := roundUpTo(stepMB, or(needMB, 0)*margin), usedHeapBytes/(1<<20)
	switch {
	case bufferMB == 0 || conf != nil && bufferMB <= conf.sortBufferMB():
		return "Raise " + sortBufferKey + " until a map's output fits in it, and the heap by as much.", 1
	case bufferMB <= maxSortBufferMB:
		pasted, caveat := conf.largerSortBuffer(st.memory(), bufferMB, usedHeapMB)
		return fixText("Let a map's whole output fit in the sort buffer:", pasted, caveat), 1
	case !(stats.Median(spilling, (*sample).passes) > manyPasses):
		maps := math.Ceil(float64(bufferMB) / float64(conf.sortBufferMB()))
		return fmt.Sprintf("A map's output needs %s of sort buffer, which is too much. Emit fewer rows and columns, or cut the splits %s smaller so that it fits.",
			human.Bytes(needMB*(1<<20)), human.Times(maps)), 1
	}
	bufferMB = min(max(conf.sortBufferMB(), defaultSortBufferMB, roundUpTo(stepMB, needMB*margin/maxSortFactor)), max(maxSortBufferMB, conf.sortBufferMB()))
	pasted, caveat := "", ""
	if bufferMB > conf.sortBufferMB() {
		pasted, caveat = conf.largerSortBuffer(st.memory(), bufferMB, usedHeapMB)
	}
	factor := min(max(roundUpTo(defaultSortFactor, needMB*margin/float64(bufferMB)), defaultSortFactor), maxSortFactor)
	return fixText("A map's output is too large for any sort buffer, so merge all its spills in one round:", conf.set(sortFactorKey, factor)+"\n"+pasted, caveat), 2
}
