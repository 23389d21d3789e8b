package failure

import (
	"strings"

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

func describeExecutorOutOfMemory(p *rule.Pass, c *cause.Cause, f failures.Failure) {
	c.Summarize("An executor's heap was too small for a %s", f.Stage.Noun)
	if f.Trace.Inferred {
		c.Confidence = cause.Likely
		c.Note("Its exit status is the one that a full heap leaves.")
	} else {
		c.Note("The error: %s", f.Trace)
	}
	if strings.Contains(f.Attempt.Diagnostics, "bad node") {
		c.Note(`Spark says "Container from a bad node" of any exit that it does not know. The node is not at fault.`)
	}
	f.Trace.NoteFrame(c)

	// A broadcast is held packed and unpacked. If some tasks got through, it did fit.
	bytes, heapBytes := broadcastBefore(p, f.Stage), f.Stage.Memory().HeapMB<<20
	if heapBytes > 0 && 3*bytes >= heapBytes && len(f.Stage.Peers) == 0 {
		blameBroadcast(p, c, f.Stage.Memory(), bytes)
	} else {
		blameTasks(p, c, f)
	}
	if f.Trace.Inferred {
		c.Fix = c.Fix.Say("The executor's stdout would confirm the cause:").
			Paste(advice.LogCommand(p.Job, f.Attempt.Place))
	}
}

// broadcastBefore is the size of what was broadcast for a stage's query before the stage began. Its own plan would
// say more, but a stage none of whose tasks ended has none.
func broadcastBefore(p *rule.Pass, st *taskstats.Stage) (bytes int64) {
	for _, other := range p.Stages {
		for _, n := range other.Plan {
			if n.Name == "BroadcastExchange" && !n.Input && other.SubmitMS < st.SubmitMS {
				bytes += n.Bytes
			}
		}
	}
	return bytes
}

func blameBroadcast(p *rule.Pass, c *cause.Cause, m engine.Memory, bytes int64) {
	c.Summarize("An executor's heap was too small for a broadcast of %s", human.Bytes(bytes))
	c.Note("Every executor holds all of a broadcast, and its heap has %s.", human.Bytes(m.HeapMB<<20))
	c.Fix = advice.Say("Remove any broadcast hint, and join by a shuffle:").
		Set(p.Conf.Assign(engine.BroadcastBytes, -1)).Say("Or keep the broadcast, and make room for it:").
		Set(m.SetHeap(stats.RoundUp(float64(m.HeapMB+3*bytes>>20), engine.ContainerStepMB)))
}

func blameTasks(p *rule.Pass, c *cause.Cause, f failures.Failure) {
	if len(c.Subject.Tasks) == 1 && len(f.Stage.Peers) > 0 && f.Stage.ReadsShuffle() {
		c.Note("The stage's other tasks did not fail, so this one may have a hot key.")
	}
	c.Fix = fullHeapFix(f.Stage.Memory(), f.Trace)
	if slots := p.ExecutorSlots(); slots > 1 {
		c.Fix = c.Fix.Say("Or let fewer than %d tasks share it:", slots).
			Set(p.Conf.Assign(engine.ExecutorCores, p.Conf.Size(engine.TaskCores)*int64(slots/2)))
	}
}

// driverFailed is the known error that sends the reader to the driver's log.
const driverFailed = "spark-driver-failed"

// describeDriversExit is for when that log has been read, and has no exception.
func describeDriversExit(p *rule.Pass, c *cause.Cause) {
	c.Summary, c.Evidence = "The program exited with a failure, and its log shows no exception", nil
	c.Note("YARN says: %s", failures.QuoteMessage(p.Job.Diagnostics))
	noteLastWords(c, "", job.Log{Stdout: p.Job.Logs[p.LastAM().Container].Stdout}) // stderr has only Spark's log
	c.Fix = advice.Say("Look for where it calls exit. What it printed is in the driver's stdout:").
		Paste(advice.LogCommand(p.Job, p.LastAM().Place))
}

func largerDriver(p *rule.Pass) advice.Fix {
	return advice.Say("This is the driver's memory, not the executors'. Bring it less with collect(), toPandas() and " +
		"broadcasts, or give it more when the application is submitted.").
		Then(advice.LargerHeap(p.Conf.Memory(engine.ApplicationMaster)))
}

// largerOverhead is for a container that passed its limit, which the heap alone cannot do. What it used may be 0.
func largerOverhead(m engine.Memory, usedMB float64) advice.Fix {
	const guessedMB = 2048
	fix := advice.Say("Raise the overhead, which holds Python's workers, network buffers and native code. A larger " +
		"heap would not help:")
	if m.HeapMB == 0 {
		return fix.Set(m.SetOverhead(guessedMB)).
			Say("Its present size is unknown; if it is this large already, double it.")
	}
	heapMB, overheadMB := float64(m.HeapMB), float64(m.ContainerMB-m.HeapMB)
	return fix.Set(m.SetOverhead(stats.RoundUp(max(2*overheadMB, heapMB/4, headroom*usedMB-heapMB), 256)))
}

// noteLostExecutors says that the failures which the user saw were only what followed.
func noteLostExecutors(c *cause.Cause, alike failures.Failures) {
	following := lists.Filter(alike, func(f failures.Failure) bool { return f.LostExecutor != nil })
	if len(following) > 0 {
		c.Note("%s with FetchFailed only because executor %s had ended in this way.",
			human.Plural(len(following), "attempt")+" failed", following[0].LostExecutor.ID)
	}
}
