package analyzer

import (
	"fmt"

	"diag/analyzer/internal/stats"
	"diag/internal/human"
	"diag/job"
)

const (
	// A task with heap to spare collects for up to plainGCShare of its time, and one under pressure for pressedGCShare.
	plainGCShare   = 0.05
	pressedGCShare = 0.2
	// uncuredGCShare is what twice the heap leaves: it collects half as often, and still copies the young objects that live.
	uncuredGCShare = 0.5
	// minGCMS is more than a JVM spends on growing its heap at the start.
	minGCMS = 3000
	// fullHeapShare allows for the survivor space, which the JVM leaves out of the heap that it reports.
	fullHeapShare = 0.8
)

var gcPressure = rule{
	Rule: Rule{
		ID: "gc-pressure", Kind: Slowness, Title: "Tasks spent their time collecting garbage",
		Detects: "Tasks whose JVM collected garbage for a fifth of their time or more.",
		Method: "The collector's time counts only as far as the task's CPU time bears it out, since a swapping or starved " +
			"host stretches it too. The heap's size against its limit tells a full heap from one that the JVM never grew. " +
			"The saving is half of the time lost, since a larger heap makes collections rarer and does not end them.",
		Remedy: "Raise a full heap, with a container to match. Otherwise start the JVM with its whole heap and allocate less for each row.",
	},
	readsTasks: true,
	check:      checkGCPressure,
}

func checkGCPressure(s *study) outcome {
	if len(s.bySlowness) == 0 {
		return ruledOut("no task ran")
	}
	var result outcome
	for _, st := range s.stages {
		if pressed := st.where((*sample).gcPressed); len(pressed) > 0 {
			result.causes = append(result.causes, gcCause(pressed))
		}
	}
	counted := s.samples(func(t *sample) bool { return known(t.gcShare()) })
	if len(counted) == 0 {
		return needs("the tasks' counters")
	}
	share := stats.Sum(counted, measureOf(job.GCMS)) / stats.Sum(counted, (*sample).busyMS)
	result.ruledOut = fmt.Sprintf("collecting took %s of the tasks' time", human.Percent(min(share, 1)))
	return result
}

// busyMS leaves out a reducer's wait for the maps, but not the fetching that it did meanwhile.
func (t *sample) busyMS() float64 {
	wholeMS := float64(t.attempt.FinishMS - t.attempt.StartMS)
	return max(min(wholeMS, max(t.ms, or(t.cpuMS, wholeMS))), 1)
}

// gcShare takes the time that the task waited off the collector's, where a shortage of memory or CPU would show.
func (t *sample) gcShare() float64 {
	return min((t.measure(job.GCMS)-(t.ms-t.workedMS()))/t.busyMS(), 1)
}

func (t *sample) gcPressed() bool {
	const mostOffCPU = 2
	gcMS := t.measure(job.GCMS)
	return t.attempt.State != job.Failed && gcMS >= minGCMS && t.gcShare() >= pressedGCShare && !(gcMS > mostOffCPU*t.cpuMS)
}

func gcCause(pressed []*sample) *cause {
	worst, st := pressed[0], pressed[0].stage
	c := &cause{Finding: Finding{Confidence: Likely}, uncured: uncuredGCShare}
	c.about(pressed)
	for _, t := range pressed {
		c.claims = append(c.claims, t.lastOfWork((t.gcShare()-plainGCShare)*t.ms))
	}
	c.Summary = fmt.Sprintf("%s spent %s of the time collecting garbage", someOf(pressed), human.Percent(stats.Median(pressed, (*sample).gcShare)))
	c.note("%s collected for %s of its %s%s.", capitalized(worst.name()), human.Duration(worst.measure(job.GCMS)), human.Duration(worst.busyMS()),
		optional(worst.cpuMS, ", and used %s of CPU", human.Duration[float64]))
	m, heapMB := st.memory(), worst.measure(job.HeapBytes)/(1<<20)
	switch {
	case m.heapMB == 0 || !known(heapMB):
		c.Fix = st.study.conf.largerHeap(m)
	case heapMB >= fullHeapShare*float64(m.heapMB):
		if known(worst.cpuMS) {
			c.Confidence = Confirmed
		}
		c.note("Its heap had grown to %.0f MB of the %d MB allowed.", heapMB, m.heapMB)
		c.Fix = st.study.conf.largerHeap(m)
	default:
		c.note("Its heap stayed at %.0f MB of the %d MB allowed, so a higher limit alone would not help.", heapMB, m.heapMB)
		c.Fix = fmt.Sprintf("Create fewer objects for each row, and let the JVM use its whole heap from the start: add -Xms%dm to %s.",
			min(m.heapMB, m.roomMB()), m.optionsKey)
	}
	return c
}
