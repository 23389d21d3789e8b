package waste

import (
	"math"
	"slices"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/failures"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

const (
	// peakMargin lets the heap alone hold all the memory that any task touched.
	peakMargin = 1.5
	// Less than minFreedMB a container, or minHeldMS for a whole stage, is not worth a setting.
	minFreedMB = 1024
	minHeldMS  = 60_000
)

// OversizedContainers is containers far larger than their tasks.
var OversizedContainers = rule.Rule{
	ID: "oversized-containers", Kind: cause.Waste, Title: "Containers were far larger than their tasks",
	Detects: "A stage where 1.5× the memory of its largest task fits in half of the container, freeing 1 GB or more.",
	Method: "Every task's memory must be known, none may have failed for memory, and none may have been busy " +
		"collecting garbage. The new size respects the scheduler's minimum and a virtual memory limit. Memory is " +
		"sampled, so it is at most likely, and only possible where a large job's tasks were sampled too.",
	Remedy:     "Ask for smaller containers, and lower the heap with them.",
	NeedsTasks: true,
	Check:      ofSucceededJob(checkOversizedContainers),
}

func checkOversizedContainers(p *rule.Pass) cause.Outcome {
	stages := lists.Filter(p.Stages, func(st *taskstats.Stage) bool { return len(st.Peers) > 0 })
	if len(stages) == 0 || p.Job.Uber {
		return cause.RuledOut("no task ran in a container of its own")
	}
	// Where one setting sizes several stages, it must fit them all.
	var outcomes []cause.Outcome
	for _, first := range lists.FirstOfEach(stages, len(stages), containerKey) {
		alike := lists.Filter(stages, func(st *taskstats.Stage) bool { return containerKey(st) == containerKey(first) })
		outcomes = append(outcomes, checkContainersOf(p, alike))
	}
	return cause.Merge(outcomes)
}

func containerKey(st *taskstats.Stage) string { return st.Memory().ContainerKey() }

var memoryBytes = taskstats.MeasureOf(job.MemoryBytes)

func checkContainersOf(p *rule.Pass, stages []*taskstats.Stage) cause.Outcome {
	var tasks []*taskstats.Task
	for _, st := range stages {
		tasks = append(tasks, st.Peers...)
	}
	if slices.ContainsFunc(tasks, func(t *taskstats.Task) bool { return !stats.Known(memoryBytes(t)) }) {
		return cause.Needs("every task's memory, which this cluster does not report")
	}
	noun := "task"
	if len(stages) == 1 {
		noun = stages[0].Noun
	}
	m, peakBytes := stages[0].Memory(), stats.Max(tasks, memoryBytes)
	peak, container := human.Bytes(peakBytes), human.Bytes(m.ContainerMB<<20)
	neededMB := max(
		peakBytes/(1<<20)*peakMargin,
		stats.Max(stages, leastForVirtualMB),
		stats.Max(stages, leastForSortMB),
	)
	sizeMB := stats.RoundUp(neededMB, max(p.Conf.Size(engine.MinAllocationMB), engine.ContainerStepMB))
	heldMS := stats.Sum(tasks, taskstats.MS) // a reducer's wait for the maps belongs to idle-reducers
	wasted := heldMS * float64(m.ContainerMB-sizeMB)
	muchSmaller := 2*sizeMB <= m.ContainerMB && m.ContainerMB-sizeMB >= minFreedMB
	wasShort := slices.ContainsFunc(stages, func(st *taskstats.Stage) bool { return wasShortOfMemory(p, st) })
	if !muchSmaller || heldMS < minHeldMS || !p.NotableWaste(wasted) || wasShort {
		return cause.RuledOut("%ss used up to %s of %s", noun, peak, container)
	}

	c := cause.New(cause.Likely)
	c.WastedMBMS = wasted
	if len(stages) == 1 {
		c.InStage(stages[0])
	}
	c.Summarize("%ss asked for %s and used at most %s", human.Capitalized(noun), container, peak)
	c.Note("%s held their containers for %s in all; a typical one used %s.",
		human.Plural(len(tasks), noun), human.Duration(heldMS), human.Bytes(stats.Median(tasks, memoryBytes)))
	if slices.ContainsFunc(stages, (*taskstats.Stage).Sampled) {
		c.Confidence = cause.Possible
		c.Note("That is the peak of the slow tasks and a sample of the rest; %s has every task's.", p.Conf.HistoryFile)
	}
	c.Fix = smallerContainers(m, sizeMB)
	if limit := p.Conf.Size(engine.HiveBroadcastBytes); limit > sizeMB<<20/3 {
		c.Fix = c.Fix.Say("A map join's tables must fit too:").
			Set(p.Conf.Assign(engine.HiveBroadcastBytes, sizeMB<<20/4))
	}
	return cause.Found(c)
}

func smallerContainers(m engine.Memory, sizeMB int64) advice.Fix {
	fix := advice.Say("Ask for 1.5× the peak:").Set(m.SetContainer(sizeMB))
	if heapMB := engine.HeapFor(sizeMB); m.HeapMB == 0 || m.HeapMB > heapMB {
		fix = advice.Say("Ask for 1.5× the peak, and lower the heap so that it cannot outgrow the container:").
			Set(m.SetContainer(sizeMB), m.SetHeap(heapMB))
	}
	return fix.Say("Memory is sampled every few seconds, and other input may need more.")
}

func wasShortOfMemory(p *rule.Pass, st *taskstats.Stage) bool {
	failedForMemory := slices.ContainsFunc(p.Failures, func(f failures.Failure) bool {
		return f.Stage == st && (f.Kind == failures.OutOfMemory || f.Kind == failures.ContainerLimit)
	})
	return failedForMemory || slices.ContainsFunc(st.Ran, (*taskstats.Task).GCPressed)
}

// leastForSortMB is the container whose heap holds the sort buffer.
func leastForSortMB(st *taskstats.Stage) float64 {
	if !st.HasSortBuffer() {
		return 0
	}
	return float64(st.Conf.Size(engine.SortBufferMB)) / taskstats.SortBufferHeapShare / engine.HeapShare
}

// leastForVirtualMB is the container whose virtual limit holds the JVM, once its heap has shrunk with it.
func leastForVirtualMB(st *taskstats.Stage) float64 {
	const margin = 1.1
	m, ratio := st.Memory(), st.Conf.Number(engine.VirtualMemoryRatio, 1, math.MaxFloat64)
	virtualMB := stats.Max(st.Peers, taskstats.MeasureOf(job.VirtualBytes)) / (1 << 20)

	// Tasks that passed the limit and lived show that it is not enforced.
	withinLimit := virtualMB <= ratio*float64(m.ContainerMB)
	if !withinLimit || st.Conf.Is(engine.VirtualMemoryCheck, false) {
		return 0
	}
	return margin * (virtualMB - float64(m.HeapMB)) / (ratio - engine.HeapShare)
}
