package failure

import (
	"cmp"
	"math"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/failures"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/stats"
	"diag/internal/human"
)

// ContainerMemoryLimit is the rule container-memory-limit.
var ContainerMemoryLimit = rule.Rule{
	ID: "container-memory-limit", Kind: cause.Failure, Title: "YARN killed a task for passing its container's memory",
	Detects: "Attempts that the NodeManager killed for using more physical or virtual memory than their container " +
		"has, and those that got a SIGKILL (exit code 137) that Hadoop did not send.",
	Method: "Only the NodeManager's own message confirms it, since some clusters let a container pass its limit and " +
		"live. The heap's size tells a heap too near the limit from memory used outside the heap, and the message a " +
		"virtual limit from both. A cgroup's kill leaves no message, and is likely.",
	Remedy: "Enlarge the container, not the heap. For a virtual limit, turn that check off or raise its ratio.",

	NeedsTasks: true,
	Check:      unlessUnexplained(checkContainerMemory),
	CheckText:  unlessUnexplained(checkContainerMemory),
}

func checkContainerMemory(p *rule.Pass) cause.Outcome {
	return cause.Merge([]cause.Outcome{
		eachGroup(failures.ContainerLimit, describeOverrun)(p),
		eachGroup(failures.Sigkill, describeSigkill)(p),
	})
}

func describeSigkill(p *rule.Pass, c *cause.Cause, f failures.Failure) {
	m := f.Stage.Memory()
	c.Confidence = cause.Likely
	if p.Job.Live() && len(c.Subject.Tasks) == 1 && len(f.Task.Attempts) <= 2 {
		c.Confidence = cause.Possible // the next attempt will tell
	}
	c.Summarize("A %s was killed with SIGKILL (exit code 137), most likely for its memory", f.Stage.Noun)
	c.Note("No timeout, preemption or other kill by Hadoop explains it. The kernel does this, without a message, " +
		"when a container passes its cgroup's limit or the node runs out of memory.")
	c.Fix = largerContainer(m).
		Say("The kernel's log on %s confirms it:", cmp.Or(f.Attempt.Host, "the task's node")).Paste("dmesg -T").
		Say("If that says \"Out of memory\" with no cgroup, the node itself ran out, and the administrator should "+
			"lower %s.", engine.CommonKey(engine.NodeMB))
}

// largerContainer is for a kill that does not say how much was used.
func largerContainer(m engine.Memory) advice.Fix {
	if m.HasOverhead() {
		return largerOverhead(m, 0)
	}
	if !m.Known() {
		return advice.Say("Enlarge the container, and keep -Xmx below 80%% of it. Its present size is unknown; if " +
			"it is this large already, add half:").Set(m.SetContainer(advice.GuessedContainerMB))
	}

	larger := m.SetContainer(stats.RoundUp(1.5*float64(max(m.ContainerMB, m.HeapMB)), engine.ContainerStepMB))
	if m.HeapFollowsContainer() {
		return advice.Say("Enlarge the container from %d MB, and keep the heap from growing with it:", m.ContainerMB).
			Set(larger, m.SetHeap(m.HeapMB))
	}
	return advice.Say("Enlarge the container from %d MB, and leave -Xmx as it is:", m.ContainerMB).Set(larger)
}

// headroom allows for the kill coming at the first sample past the limit, so that the real need may be higher.
const headroom = 1.25

func describeOverrun(_ *rule.Pass, c *cause.Cause, f failures.Failure) {
	overrun, _ := failures.ParseOverrun(f.Attempt.Diagnostics)
	c.Summarize("YARN killed a %s for using %s", f.Stage.Noun, overrun)
	if f.Stage.Conf.HasExecutors {
		c.Summarize("YARN killed an executor for using %s", overrun)
	}
	explainOverrun(c, overrun, f.Stage.Memory())
}

// explainOverrun says where the memory went and what to change.
func explainOverrun(c *cause.Cause, o failures.Overrun, m engine.Memory) {
	if m.HasOverhead() && !o.Virtual {
		c.Fix = largerOverhead(m, o.UsedMB)
		return
	}
	if o.LimitMB == 0 || m.HasOverhead() {
		c.Fix = largerContainer(m)
		if o.Virtual {
			c.Fix = advice.Say("Ask the administrator to turn off %s.", engine.CommonKey(engine.VirtualMemoryCheck)).
				Then(c.Fix)
		}
		return
	}

	neededMB := o.ContainerMB * max(o.UsedMB/o.LimitMB, 1) * headroom
	larger := m.SetContainer(stats.RoundUp(neededMB, engine.ContainerStepMB))
	heapMB := float64(cmp.Or(o.HeapMB, m.HeapMB))
	safeHeapMB := engine.HeapShare * o.ContainerMB

	switch {
	case o.Virtual:
		c.Note("Virtual memory is address space, which the JVM reserves freely; physical memory was within its limit.")
		c.Fix = advice.Say("Ask the administrator to turn off %s, or to raise %s to %.0f. Until then, with -Xmx as "+
			"it is:",
			engine.CommonKey(engine.VirtualMemoryCheck), engine.CommonKey(engine.VirtualMemoryRatio),
			math.Ceil(o.UsedMB*headroom/max(o.ContainerMB, 1))).Set(larger)
	case heapMB > safeHeapMB*1.05:
		c.Note("The heap may grow to %.0f MB of the container's %.0f MB, which leaves the JVM too little for itself.",
			heapMB, o.ContainerMB)
		c.Fix = advice.Say("Make the container 25%% larger than the heap:").
			Set(m.SetContainer(engine.ContainerFor(max(heapMB, o.UsedMB)))).
			Say("Or, if that is heap enough, put -Xmx%.0fm in %s.", math.Floor(safeHeapMB), m.OptionsKey())
	case heapMB > 0:
		c.Note("The heap is at most %.0f MB, so at least %s was outside it: direct buffers, native code or child "+
			"processes.", heapMB, human.Bytes((o.UsedMB-heapMB)*(1<<20)))
		c.Fix = advice.Say("Enlarge the container and leave -Xmx as it is, since a larger heap would make this worse:").
			Set(larger)
	default:
		c.Note("The heap's size is unknown.")
		c.Fix = advice.Say("Enlarge the container, and keep -Xmx below 80%% of it:").Set(larger)
	}
}
