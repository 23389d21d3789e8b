package taskstats

import (
	"math"

	"diag/analyzer/internal/stats"
	"diag/job"
)

// How a task may differ from its peers.
const (
	// OnPaceRatio is the most that a task may take of its expected time and still count as normal.
	OnPaceRatio = 1.3
	// LaggingRatio is the least delay that counts, when many tasks share it.
	LaggingRatio = 1.5
	// StragglerRatio is how much longer than expected a task must take before it needs explaining. Healthy tasks of
	// equal work differ by up to about half.
	StragglerRatio = 2
	// HeavyRatio is how much more input than its peers makes a task skewed.
	HeavyRatio = 1.5
	// CostlyRatio is the CPU per row, against peers, that old hardware cannot account for.
	CostlyRatio = 3
	// MaxCoincidence is the accepted chance that a pattern among the tasks is luck.
	MaxCoincidence = 0.05
)

// Figures are NaN where absent.
type Figures struct {
	// MS is the time after the parent stages ended, and ComputeMS the part of it after the shuffle.
	MS, ComputeMS            float64
	Rows, Bytes, Keys, CPUMS float64
}

// Task is one attempt of a task, set against its stage's typical task.
//
// A task's time is start-up + rows × CPU per row ÷ CPU share, so offsets into it split it by cause: up to ByInputMS it
// is due to its input, up to ByWorkMS to the CPU that its rows took, and the rest it spent waiting.
type Task struct {
	*job.Task
	Figures
	Stage   *Stage
	Attempt *job.Attempt
	// Run is the task's index among those of its stage that ran.
	Run int
	// BeginMS is when its own time began: at its start, or when the parent stages had ended.
	BeginMS float64
	// Load is its input, and Cost its CPU for each unit of input, as multiples of the typical.
	Load, Cost          float64
	ByInputMS, ByWorkMS float64

	// warmUpMS was taken off its time, as it was the first in its container.
	warmUpMS float64
	// counted is the attempt whose counters it has: its own, or one that stands for it.
	counted *job.Attempt
}

func newTask(st *Stage, task *job.Task, a *job.Attempt, run int) *Task {
	t := &Task{Task: task, Stage: st, Attempt: a, Run: run, BeginMS: max(float64(a.StartMS), st.ReadyMS)}
	t.MS = max(float64(a.FinishMS)-t.BeginMS, 0)
	// The end of the shuffle is by the node's clock, so it is kept within what is possible.
	t.ComputeMS = min(max(float64(a.FinishMS-a.FetchedMS), 0), t.MS)
	t.takeCounters(a)
	return t
}

// Other returns the figures of another of the task's attempts. They are not compared with the peers'.
func (t *Task) Other(a *job.Attempt) *Task { return newTask(t.Stage, t.Task, a, t.Run) }

func (t *Task) takeCounters(a *job.Attempt) {
	t.counted = a
	t.Rows = t.Measure(job.InputRows)
	t.Bytes = t.Measure(job.InputBytes)
	t.Keys = t.Measure(job.InputKeys)
	t.CPUMS = t.Measure(job.CPUMS)
}

func (t *Task) compare() {
	st, typical := t.Stage, t.Stage.Typical
	t.Load = stats.Larger(t.Rows/max(typical.Rows, 1), t.Bytes/max(typical.Bytes, 1))
	// Fixed costs do not shrink with the input, so a light task is held to the typical one's time.
	load := max(stats.Or(t.Load, 1), 1)
	t.Cost = t.CPUMS / typical.CPUMS / load
	t.ByInputMS = typical.MS + st.workMS()*(load-1)
	t.ByWorkMS = max(t.ByInputMS, stats.Or(st.StartupMS+t.CPUMS/st.cpuShare, 0))
}

// Measure is NaN if the attempt did not report it.
func (t *Task) Measure(which job.Measure) float64 {
	if value, ok := t.counted.Measures.Get(which); ok {
		return float64(value)
	}
	return math.NaN()
}

// OperatorRows is what its counters say that Hive's operators passed on.
func (t *Task) OperatorRows() []job.OperatorRows { return t.counted.OperatorRows }

// MeasureOf adapts a measure to the statistics.
func MeasureOf(which job.Measure) func(*Task) float64 {
	return func(t *Task) float64 { return t.Measure(which) }
}

// MS adapts a task's time to the statistics.
func MS(t *Task) float64 { return t.MS }

// Rows adapts a task's input rows to the statistics.
func Rows(t *Task) float64 { return t.Rows }

// Bytes adapts a task's input bytes to the statistics.
func Bytes(t *Task) float64 { return t.Bytes }

// CPUMS adapts a task's CPU time to the statistics.
func CPUMS(t *Task) float64 { return t.CPUMS }

// LengthMS is an attempt's whole time, any wait for its parent stages included.
func LengthMS(a *job.Attempt) float64 { return float64(a.FinishMS - a.StartMS) }

// Succeeded reports whether this attempt's output was used.
func (t *Task) Succeeded() bool { return t.Attempt.State == job.Succeeded }

// Failed reports whether this attempt failed, and so says nothing of the task's pace.
func (t *Task) Failed() bool { return t.Attempt.State == job.Failed }

// Host is where this attempt ran.
func (t *Task) Host() string { return t.Attempt.Host }

// Slow reports whether the task took ratio times the expected time, and noticeably more.
func (t *Task) Slow(expectedMS, ratio float64) bool {
	return t.MS >= ratio*expectedMS && t.MS-expectedMS >= FloorMS
}

// Heavy reports whether the task is slow because it has more input than its peers.
func (t *Task) Heavy() bool {
	// Among many tasks some have a little more input and also a slower host, so a little must account for half the
	// time.
	typicalMS := t.Stage.Typical.MS
	accountsForHalf := t.ByInputMS-typicalMS >= (t.MS-typicalMS)/2
	enoughInput := t.Load >= StragglerRatio || t.Load >= HeavyRatio && accountsForHalf
	return !t.Stage.Job.Uber && enoughInput && t.Load >= t.Stage.Ordinary.Load && t.Slow(typicalMS, HeavyRatio)
}

// Waited reports whether the task took far longer than its input and its CPU time account for.
func (t *Task) Waited() bool { return t.Lags(t.ByWorkMS, t.Stage.StragglerRatio()) }

// Lags is Slow, for a task that has peers and did not fail. A reducer of a later wave also has its whole shuffle to do,
// so it must lag after the shuffle too.
func (t *Task) Lags(expectedMS, ratio float64) bool {
	st := t.Stage
	lagsAfterShuffle := t.ComputeMS >= HeavyRatio*st.Typical.ComputeMS*expectedMS/st.Typical.MS
	return st.Comparable() && !t.Failed() && t.Slow(expectedMS, ratio) && lagsAfterShuffle
}

// OffCPU reports whether a task took far longer than its own CPU time. That needs no peers, so it holds when all are
// slow.
func (t *Task) OffCPU() bool {
	mostlyAfterShuffle := t.MS-t.ComputeMS < t.MS/2
	return !t.Stage.Job.Uber && !t.Failed() && mostlyAfterShuffle && t.Slow(t.UnhinderedMS(), StragglerRatio)
}

// UnhinderedMS is what the task would take with a whole core from its first row on.
func (t *Task) UnhinderedMS() float64 {
	return min(t.Stage.StartupMS, maxAssumedStartupMS) + t.MS - t.ComputeMS + t.CPUMS
}

// WorkedMS is the part of the task that its own work accounts for. A cause that all tasks may share claims no more, and
// so leaves a straggler's wait to its host or its stall.
func (t *Task) WorkedMS() float64 {
	if !stats.Known(t.CPUMS) {
		return t.MS
	}
	return min(t.MS, stats.Or(t.ByWorkMS, t.MS))
}

// LastThirdMS is the time in the last third of the task's progress: a map's final sort and merge, or a reducer's
// reducing.
func (t *Task) LastThirdMS() float64 {
	steps := t.Attempt.SliceMS
	if len(steps) == 0 || !t.Succeeded() {
		return math.NaN()
	}
	// The steps end when progress is full, which a map reports before its merge is done.
	return max(LengthMS(t.Attempt)-SumMS(steps[:len(steps)*2/3]), 0)
}

// SumMS adds up steps of progress.
func SumMS(steps []int64) float64 {
	return stats.Sum(steps, func(ms int64) float64 { return float64(ms) })
}

// FirstStartMS is when the task's first attempt started.
func (t *Task) FirstStartMS() int64 {
	firstMS := t.Attempt.StartMS
	for a := range t.AttemptsRun {
		firstMS = min(firstMS, a.StartMS)
	}
	return firstMS
}

// AttemptsRun yields those of the task's attempts that have a start and an end.
func (t *Task) AttemptsRun(yield func(*job.Attempt) bool) {
	for i := range t.Attempts {
		if a := &t.Attempts[i]; a.Ran() && !yield(a) {
			return
		}
	}
}

// Overtook reports whether this attempt is a speculative one that finished while the other still ran on another host.
func (t *Task) Overtook(a *job.Attempt) bool {
	const killLagMS = 1000
	winner := t.Attempt
	ranThroughout := a.Ran() && a.StartMS < winner.StartMS && a.FinishMS >= winner.FinishMS-killLagMS
	return t.Succeeded() && a.State == job.Killed && ranThroughout && a.Host != winner.Host
}
