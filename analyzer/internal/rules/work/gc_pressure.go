package work

import (
	"slices"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

const (
	// plainGCShare is the most of its time that a task with heap to spare spends collecting.
	plainGCShare = 0.05
	// unfixedGCShare is what twice the heap leaves: it collects half as often, and still copies the young objects that
	// live.
	unfixedGCShare = 0.5
)

// GCPressure is tasks that spent their time collecting garbage.
var GCPressure = rule.Rule{
	ID: "gc-pressure", Kind: cause.Slowness, Title: "Tasks spent their time collecting garbage",
	Detects: "Tasks whose JVM collected garbage for a fifth of their time or more.",
	Method: "The collector's time counts only as far as the task's CPU time bears it out, since a swapping or " +
		"overloaded host stretches it too. The heap's size against its limit tells a full heap from one that the " +
		"JVM never grew. The saving is half of the time lost, since a larger heap makes collections rarer and does " +
		"not end them.",
	Remedy: "Raise a full heap, with a container to match. Otherwise start the JVM with its whole heap and allocate " +
		"less for each row.",
	NeedsTasks: true,
	Check:      checkGCPressure,
}

func checkGCPressure(p *rule.Pass) cause.Outcome {
	if len(p.BySlowness) == 0 {
		return cause.RuledOut("no task ran")
	}
	counted := p.Where(func(t *taskstats.Task) bool { return stats.Known(t.GCShare()) })
	if len(counted) == 0 {
		return cause.Needs("the tasks' counters")
	}

	share := stats.Sum(counted, taskstats.MeasureOf(job.GCMS)) / stats.Sum(counted, (*taskstats.Task).BusyMS)
	outcome := cause.RuledOut("garbage collection took %s of the tasks' time", human.Percent(min(share, 1)))
	for _, st := range p.Stages {
		if pressed := st.Where((*taskstats.Task).GCPressed); len(pressed) > 0 {
			outcome.Add(gcCause(pressed))
		}
	}
	return outcome
}

func gcCause(pressed []*taskstats.Task) *cause.Cause {
	worst := pressed[0]
	c := cause.New(cause.Likely)
	c.UnfixedShare = unfixedGCShare
	c.About(pressed...)
	for _, t := range pressed {
		c.Claim(t.LastOfWork((t.GCShare() - plainGCShare) * t.MS))
	}
	c.Summarize("%s spent %s of the time collecting garbage",
		taskstats.SomeOf(pressed), human.Percent(stats.Median(pressed, (*taskstats.Task).GCShare)))
	c.Note("%s collected for %s of its %s%s.", worst.Title(), human.Duration(worst.Measure(job.GCMS)),
		human.Duration(worst.BusyMS()), human.Optional(worst.CPUMS, ", and used %s of CPU", human.Duration))

	if worst.Stage.Conf.HasExecutors && onlyItsHostWasPressed(pressed) {
		c.Confidence = cause.Possible
		c.Note("Tasks with as much input did not, except on %s. A host that swaps would look the same.", worst.Host())
	}

	m, usedMB := worst.Stage.Memory(), worst.Measure(job.HeapBytes)/(1<<20)
	c.Fix = advice.LargerHeap(m)
	switch {
	case m.HeapMB == 0 || !stats.Known(usedMB):
	case usedMB >= taskstats.FullHeapShare*float64(m.HeapMB):
		if stats.Known(worst.CPUMS) {
			c.Confidence = cause.Confirmed
		}
		c.Note("Its heap had grown to %.0f MB of the %d MB allowed.", usedMB, m.HeapMB)
	default:
		c.Note("Its heap stayed at %.0f MB of the %d MB allowed, so a higher limit alone would not help.",
			usedMB, m.HeapMB)
		c.Fix = advice.Say("Create fewer objects for each row, and let the JVM use its whole heap from the start:").
			Set(m.SetOption("-Xms", min(m.HeapMB, engine.HeapFor(m.ContainerMB))))
	}
	return c
}

func onlyItsHostWasPressed(pressed []*taskstats.Task) bool {
	worst := pressed[0]
	return len(taskstats.HostsOf(pressed)) == 1 && slices.ContainsFunc(worst.Stage.Peers, func(t *taskstats.Task) bool {
		return t.Host() != worst.Host() && t.Rows >= 0.8*worst.Rows
	})
}
