package spark

import (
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

// IdleExecutors is more executors than the tasks could use.
var IdleExecutors = rule.Rule{
	ID:    "idle-executors",
	Kind:  cause.Waste,
	Title: "The application held more executors than it used",
	Detects: "A Spark application whose cores were idle for over half of the time, for ten minutes of an executor or " +
		"more.",
	Method: "Its tasks are replayed on fewer executors. The fix is the fewest with which it would take at most a " +
		"twentieth longer, if that is half as many or less.",
	Remedy: "Ask for fewer executors, or let dynamic allocation give the idle ones back.",

	OfApplication: true,
	Check:         checkIdleExecutors,
}

const minIdleExecutorMS = 10 * 60_000

func checkIdleExecutors(p *rule.Pass) cause.Outcome {
	driver := p.Job.Driver
	if driver == nil || p.Job.State != job.Succeeded && !p.Job.Live() || driver.ExecutorMS == 0 {
		return cause.Outcome{}
	}
	if slices.ContainsFunc(p.Job.Jobs, (*job.Job).Live) { // the log does not have its tasks yet
		return cause.Outcome{}
	}

	busy := min(float64(driver.TaskMS)/float64(driver.ExecutorMS*int64(p.ExecutorSlots())), 1)
	outcome := cause.RuledOut("tasks used %s of the executors' cores", human.Percent(busy))
	sizes := taskstats.NewSizing(p.Stats, p.PartStats)
	if busy > 0.5 || (1-busy)*float64(driver.ExecutorMS) < minIdleExecutorMS || sizes == nil {
		return outcome
	}

	fewest, now := sizes.Fewest(), sizes.With(sizes.Executors)
	if 2*fewest.Executors > now.Executors || fewest.MBMS >= now.MBMS/2 {
		return outcome
	}

	c := cause.New(cause.Likely)
	c.WastedGBHours = new((now.MBMS - fewest.MBMS) / taskstats.GBHour)
	c.Summarize("%s did what %d would do", human.Plural(now.Executors, "executor"), fewest.Executors)
	c.Note("Tasks used %s of their cores. With %d, the replay takes %s in place of %s.",
		human.Percent(busy), fewest.Executors, human.Duration(fewest.MS), human.Duration(now.MS))
	c.Fix = advice.Say("Ask for fewer:").Set(p.Conf.Assign(engine.FileTaskLimit, fewest.Executors))
	if p.Conf.Size(engine.MinExecutors) > int64(fewest.Executors) { // the application fails if that is the greater
		c.Fix = c.Fix.Set(p.Conf.Assign(engine.MinExecutors, fewest.Executors))
	}
	c.Fix = c.Fix.Say("First fix any cause that keeps the work in a few tasks, as it may then need them all. Fewer " +
		"executors also cache less.")
	return cause.Found(c)
}

// OversizedExecutors is oversized-containers on Spark.
func OversizedExecutors(p *rule.Pass) cause.Outcome {
	// The peak includes garbage, and only 60% of a heap is for sorting and caching.
	const peakMargin, minFreedMB = 2, 1024
	if p.Job.Driver == nil || p.Job.State != job.Succeeded || !p.Conf.Known() {
		return cause.Outcome{}
	}

	sampled := lists.Filter(p.Executors(), func(e job.Executor) bool { return e.PeakHeapBytes > 0 })
	if 2*len(sampled) <= len(p.Executors()) {
		return cause.Needs("samples of the executors' heaps, which Spark 3 takes with %s",
			p.Conf.Key(engine.HeapSampling))
	}

	m := p.Conf.Memory(engine.FileTasks)
	peak := stats.Max(sampled, func(e job.Executor) float64 { return float64(e.PeakHeapBytes) })
	heapMB := max(stats.RoundUp(peakMargin*peak/(1<<20), engine.ContainerStepMB), 1024)
	wasShort := slices.ContainsFunc(p.PartStats, func(part *taskstats.Stats) bool {
		return slices.ContainsFunc(part.BySlowness, func(t *taskstats.Task) bool {
			return t.GCPressed() || t.Measure(job.LocalWrittenBytes) > 0 || len(t.Attempts) > 1
		})
	})
	if 2*heapMB > m.HeapMB || m.HeapMB-heapMB < minFreedMB || p.Job.Driver.ExecutorMS < minIdleExecutorMS || wasShort {
		return cause.RuledOut("the executors' heaps reached %s of %s", human.Bytes(peak), human.Bytes(m.HeapMB<<20))
	}

	c := cause.New(cause.Likely)
	c.WastedGBHours = new(float64(p.Job.Driver.ExecutorMS) * float64(m.HeapMB-heapMB) / taskstats.GBHour)
	c.Summarize("Executors asked for a heap of %s and used at most %s", human.Bytes(m.HeapMB<<20), human.Bytes(peak))
	c.Note("No task spilled, ran again or was busy collecting garbage.")
	c.Fix = advice.Say("Ask for twice the peak, and keep the overhead as it is:").
		Set(m.SetHeap(heapMB), m.SetOverhead(m.ContainerMB-m.HeapMB)).
		Say("The heap is sampled, and other input may need more.")
	return cause.Found(c)
}
