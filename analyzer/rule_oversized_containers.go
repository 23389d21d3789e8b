package analyzer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"diag/analyzer/internal/stats"
	"diag/internal/human"
	"diag/job"
)

const (
	minAllocationKey = "yarn.scheduler.minimum-allocation-mb"
	virtualCheckKey  = "yarn.nodemanager.vmem-check-enabled"
	virtualRatioKey  = "yarn.nodemanager.vmem-pmem-ratio"

	// peakMargin leaves a heap of heapShare room for all the memory that any task touched.
	peakMargin = 1.5
	// Less than minFreedMB a container, or minHeldMS for a whole stage, is not worth a setting.
	minFreedMB = 1024
	minHeldMS  = 60_000
)

var oversizedContainers = wasteRule(Rule{
	ID: "oversized-containers", Title: "Containers were far larger than their tasks",
	Detects: "A stage whose hungriest task, with half as much again, fits in half of its container, freeing 1 GB or more.",
	Method: "Every task's memory must be known, none may have failed for memory, and none may have been busy collecting " +
		"garbage. The new size respects the scheduler's minimum and a virtual memory limit. Memory is sampled, so it is at most likely, " +
		"and only possible where a large job's tasks were sampled too.",
	Remedy: "Ask for smaller containers, and lower the heap with them.",
}, checkOversizedContainers, minAllocationKey, virtualCheckKey, virtualRatioKey)

func checkOversizedContainers(s *study) (result outcome) {
	var used []string
	for _, st := range s.stages {
		if len(st.peers) == 0 || s.job.Uber {
			continue
		}
		if slices.ContainsFunc(st.peers, func(t *sample) bool { return !known(t.measure(job.MemoryBytes)) }) {
			result.needs = "every task's memory, which this cluster does not report"
			continue
		}
		_, peakBytes := extent(st.peers, measureOf(job.MemoryBytes))
		used = append(used, fmt.Sprintf("%ss used up to %s of %s", st.noun(), human.Bytes(peakBytes), human.Bytes(st.memory().containerMB<<20)))
		if c := st.oversized(peakBytes / (1 << 20)); c != nil {
			result.causes = append(result.causes, c)
		}
	}
	if result.ruledOut = strings.Join(used, ", "); len(used) == 0 {
		result.ruledOut = "no task ran in a container of its own"
	}
	return result
}

func (st *stage) oversized(peakMB float64) *cause {
	s, m := st.study, st.memory()
	step := max(s.conf.number(minAllocationKey, defaultContainerMB), containerStepMB)
	sizeMB := roundUpTo(step, max(peakMB*peakMargin, st.leastForVirtualMB(), st.leastForSortMB()))
	// A reducer's wait for the maps belongs to idle-reducers.
	heldMS := stats.Sum(st.peers, func(t *sample) float64 { return t.ms })
	wasted := heldMS * float64(m.containerMB-sizeMB)
	if 2*sizeMB > m.containerMB || m.containerMB-sizeMB < minFreedMB || heldMS < minHeldMS || !s.notable(wasted) || st.shortOfMemory() {
		return nil
	}
	c := &cause{Finding: Finding{Confidence: Likely}, wastedMBMS: wasted}
	c.Summary = fmt.Sprintf("%ss asked for %s and used at most %s", capitalized(st.noun()), human.Bytes(m.containerMB<<20), human.Bytes(peakMB*(1<<20)))
	c.note("%s held their containers for %s in all; a typical one used %s.", human.Plural(len(st.peers), st.noun()), human.Duration(heldMS),
		human.Bytes(stats.Median(st.peers, measureOf(job.MemoryBytes))))
	if st.sampled() {
		c.Confidence = Possible
		c.note("That is the peak of the slow tasks and a sample of the rest; the .jhist has every task's.")
	}
	caveat := "Memory is sampled every few seconds, and other input may need more."
	if heapMB := int64(heapShare * float64(sizeMB)); m.heapMB == 0 || m.heapMB > heapMB {
		caveat = fmt.Sprintf("Put -Xmx%dm in %s with it, or the heap can outgrow the container. %s", heapMB, m.optionsKey, caveat)
	}
	c.Fix = fixText("Ask for half as much again as the peak:", s.conf.set(m.containerKey, sizeMB), caveat)
	return c
}

func (st *stage) shortOfMemory() bool {
	return slices.ContainsFunc(st.samples, (*sample).gcPressed) || slices.ContainsFunc(st.study.failures, func(f failure) bool {
		return f.stage == st && (f.rule == outOfMemoryID || f.rule == containerMemoryLimitID)
	})
}

// leastForSortMB is the container whose heap holds the maps' sort buffer.
func (st *stage) leastForSortMB() float64 {
	if !st.readsFiles() || !st.study.sorts() {
		return 0
	}
	return float64(st.study.conf.sortBufferMB()) / sortBufferHeapShare / heapShare
}

// leastForVirtualMB is the container whose virtual limit holds the JVM, once its heap has shrunk with it.
func (st *stage) leastForVirtualMB() float64 {
	const defaultRatio, margin = 2.1, 1.1
	conf, m := st.study.conf, st.memory()
	ratio, err := strconv.ParseFloat(strings.TrimSpace(conf[virtualRatioKey]), 64)
	if err != nil || !(ratio >= 1) {
		ratio = defaultRatio
	}
	_, virtualBytes := extent(st.peers, measureOf(job.VirtualBytes))
	virtualMB := virtualBytes / (1 << 20)
	// Tasks that passed the limit and lived show that it is not enforced.
	if strings.EqualFold(strings.TrimSpace(conf[virtualCheckKey]), "false") || !(virtualMB <= ratio*float64(m.containerMB)) {
		return 0
	}
	return margin * (virtualMB - float64(m.heapMB)) / (ratio - heapShare)
}
