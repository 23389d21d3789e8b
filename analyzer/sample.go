package analyzer

import (
	"math"
	"strings"

	"diag/job"
)

const (
	// stragglerRatio is how much longer than expected a task must take before it needs explaining. Healthy tasks of equal
	// work differ by up to about half.
	stragglerRatio = 2
	// heavyRatio is how much more input than its peers makes a task skewed.
	heavyRatio = 1.5
	// costlyRatio is the CPU per row, against peers, that old hardware cannot account for.
	costlyRatio = 3
)

// figures are NaN where absent.
type figures struct {
	// ms is the time after the parent stages ended, and computeMS the part of it after the shuffle.
	ms, computeMS            float64
	rows, bytes, keys, cpuMS float64
}

// sample is one attempt of a task, set against its stage's typical task. A task's time is start-up + rows × CPU per row ÷ CPU
// share, so its offsets split it by cause: up to byInputMS it is due to its input, up to byWorkMS to the CPU that its rows
// took, and the rest it spent waiting.
type sample struct {
	figures
	stage   *stage
	task    *job.Task
	attempt *job.Attempt
	// counted is the attempt whose counters it has: its own, or a lender's.
	counted *job.Attempt
	// run is the task's index in the replay.
	run     int
	beginMS float64
	// load is its input, and cost its CPU for each unit of input, as multiples of the typical.
	load, cost          float64
	byInputMS, byWorkMS float64
}

func newSample(st *stage, task *job.Task, a *job.Attempt, run int) *sample {
	t := &sample{stage: st, task: task, attempt: a, run: run, beginMS: max(float64(a.StartMS), st.originMS)}
	t.ms = max(float64(a.FinishMS)-t.beginMS, 0)
	// The end of the shuffle is by the worker's clock, so it is kept within what is possible.
	t.computeMS = min(max(float64(a.FinishMS-a.FetchedMS), 0), t.ms)
	t.count(a)
	return t
}

func (t *sample) count(a *job.Attempt) {
	t.counted = a
	t.rows, t.bytes, t.keys, t.cpuMS = t.measure(job.InputRows), t.measure(job.InputBytes), t.measure(job.InputKeys), t.measure(job.CPUMS)
}

func (t *sample) measure(which job.Measure) float64 {
	if value, ok := t.counted.Measures.Get(which); ok {
		return float64(value)
	}
	return math.NaN()
}

func (t *sample) compare() {
	st, typical := t.stage, t.stage.typical
	t.load = larger(t.rows/max(typical.rows, 1), t.bytes/max(typical.bytes, 1))
	// Fixed costs do not shrink with the input, so a light task is held to the typical one's time.
	load := max(or(t.load, 1), 1)
	t.cost = t.cpuMS / typical.cpuMS / load
	t.byInputMS = typical.ms + st.workMS()*(load-1)
	t.byWorkMS = max(t.byInputMS, or(st.startupMS+t.cpuMS/st.cpuShare, 0))
}

func larger(a, b float64) float64 { return max(or(a, b), or(b, a)) }

// slow reports whether the task took ratio times the expected time, and noticeably more.
func (t *sample) slow(expectedMS, ratio float64) bool {
	return t.ms >= ratio*expectedMS && t.ms-expectedMS >= floorMS
}

// heavy reports whether the task is slow because it has more input than its peers.
func (t *sample) heavy() bool {
	// Among many tasks some have a little more input and also a slower host, so a little must account for half the time.
	typicalMS := t.stage.typical.ms
	enough := t.load >= stragglerRatio || t.load >= heavyRatio && t.byInputMS-typicalMS >= (t.ms-typicalMS)/2
	return !t.stage.study.job.Uber && enough && t.slow(typicalMS, heavyRatio)
}

// starved reports whether the task took far longer than its input and its CPU time account for.
func (t *sample) starved() bool { return t.lags(t.byWorkMS, stragglerRatio) }

// lags is slow, for a task that ran to its end or was killed, among peers. A reducer of a later wave also has its whole
// shuffle to do, so it must lag after the shuffle too.
func (t *sample) lags(expectedMS, ratio float64) bool {
	st := t.stage
	return st.comparable() && t.attempt.State != job.Failed && t.slow(expectedMS, ratio) &&
		t.computeMS >= heavyRatio*st.typical.computeMS*expectedMS/st.typical.ms
}

// inputEndMS is where the time that is due to the task's input ends. Unless another cause shows, that is all of it.
func (t *sample) inputEndMS() float64 {
	switch {
	case t.cost >= costlyRatio:
		return t.byInputMS
	case t.starved():
		return t.byWorkMS
	}
	return t.ms
}

// spread claims the time due to the task's input, to be shared among pieces tasks.
func (t *sample) spread(pieces int) claim {
	c := t.span(t.stage.startupMS, t.inputEndMS())
	c.pieces = pieces
	return c
}

func (t *sample) firstStartMS() int64 {
	first := t.attempt.StartMS
	for i := range t.task.Attempts {
		if a := &t.task.Attempts[i]; a.Ran() {
			first = min(first, a.StartMS)
		}
	}
	return first
}

// lost claims the time from an earlier attempt's start until the next attempt took over.
func (t *sample) lost(earlier *job.Attempt) claim {
	next := t.attempt.StartMS
	for i := range t.task.Attempts {
		if a := &t.task.Attempts[i]; a.Ran() && a.StartMS > earlier.StartMS {
			next = min(next, a.StartMS)
		}
	}
	return claim{task: t, fromMS: float64(earlier.StartMS), toMS: float64(next)}
}

func (t *sample) log() job.Log {
	if t.stage.study.job.Uber {
		return job.Log{} // the one log mixes all tasks
	}
	return t.stage.study.job.Logs[t.attempt.Container]
}

// loggedStartupMS needs no agreement between clocks: it is the attempt's length less the work that its log spans.
func (t *sample) loggedStartupMS() float64 {
	return max(float64(t.attempt.FinishMS-t.attempt.StartMS)-between(t.log().WorkMS, t.log().DoneMS), 0)
}

// bootMS is how long the JVM took to get ready: the same work for every task, so a measure of its host.
func (t *sample) bootMS() float64 { return between(t.log().FirstMS, t.log().WorkMS) }

func between(fromMS, toMS int64) float64 {
	if fromMS == 0 || toMS <= fromMS {
		return math.NaN()
	}
	return float64(toMS - fromMS)
}

// name is the task as people say it: map 7.
func (t *sample) name() string { return taskName(t.stage, t.task) }

func taskName(st *stage, task *job.Task) string {
	number := strings.TrimLeft(task.ID[strings.LastIndexByte(task.ID, '_')+1:], "0")
	if number == "" {
		number = "0"
	}
	return st.noun() + " " + number
}
