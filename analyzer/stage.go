package analyzer

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"diag/analyzer/internal/replay"
	"diag/analyzer/internal/stats"
	"diag/internal/human"
	"diag/job"
)

const (
	// minPeers is the fewest tasks among which one can be the odd one out.
	minPeers = 3
	// maxAssumedStartupMS caps a start-up that no log measured.
	maxAssumedStartupMS = 5000
)

// stage is a stage's tasks with the figures of a typical one.
type stage struct {
	*job.Stage
	study *study
	index int
	// originMS and endMS are when the parents' last task and this stage's last task ended.
	originMS, endMS float64
	// samples has one entry for each task that ran, and peers those of them that succeeded.
	samples, peers []*sample
	// bySlowness is samples with the slowest first.
	bySlowness []*sample
	typical    figures
	// startupMS is what a task spends before its first row; startupMeasured says that logs showed it.
	startupMS       float64
	startupMeasured bool
	// cpuShare is the CPU time that a typical task gets for each unit of time after start-up.
	cpuShare float64
	// slotsOfMaps is how many of a later stage's tasks fit in the memory that the job's maps held at once.
	slotsOfMaps int
	// splitFiles is filled by wasSplit.
	splitFiles map[string]bool
}

func newStage(s *study, index int) (*stage, replay.Stage) {
	st := &stage{Stage: &s.job.Stages[index], study: s, index: index}
	var runs replay.Stage
	for i, earlier := range s.stages {
		if slices.Contains(st.Parents, earlier.Name) {
			runs.Parents, st.originMS = append(runs.Parents, i), max(st.originMS, earlier.endMS)
		}
	}
	st.endMS = st.originMS
	for i := range st.Tasks {
		task := &st.Tasks[i]
		deciding := decidingAttempt(task)
		if deciding == nil {
			continue
		}
		t := newSample(st, task, deciding, len(runs.Runs))
		runs.Runs = append(runs.Runs, replay.Run{StartMS: t.firstStartMS(), EndMS: deciding.FinishMS})
		st.samples, st.endMS = append(st.samples, t), max(st.endMS, float64(deciding.FinishMS))
		if deciding.State == job.Succeeded {
			st.peers = append(st.peers, t)
		}
	}
	if slices.ContainsFunc(st.Tasks, func(task job.Task) bool { return task.State == job.Running || task.State == job.Pending }) {
		st.endMS = max(st.endMS, float64(s.job.AsOfMS))
	}
	st.bySlowness = slices.SortedStableFunc(slices.Values(st.samples), slowestFirst)
	st.slotsOfMaps = st.countSlotsOfMaps()
	st.lendCounters()
	st.measureTypical()
	for _, t := range st.samples {
		t.compare()
	}
	return st, runs
}

// decidingAttempt is the one whose output was used or, failing that, the longest that still runs, or the longest.
func decidingAttempt(task *job.Task) (best *job.Attempt) {
	for i := range task.Attempts {
		switch a := &task.Attempts[i]; {
		case !a.Ran():
		case best == nil, a.State == job.Succeeded:
			best = a
		case best.State == job.Succeeded, best.State == job.Running && a.State != job.Running:
		case a.State == job.Running && best.State != job.Running, a.FinishMS-a.StartMS > best.FinishMS-best.StartMS:
			best = a
		}
	}
	return best
}

func (st *stage) measureTypical() {
	median := func(value func(*sample) float64) float64 { return stats.Median(st.peers, value) }
	st.typical = figures{
		ms:        median(func(t *sample) float64 { return t.ms }),
		computeMS: median(func(t *sample) float64 { return t.computeMS }),
		rows:      median(func(t *sample) float64 { return t.rows }),
		bytes:     median(func(t *sample) float64 { return t.bytes }),
		keys:      median(func(t *sample) float64 { return t.keys }),
		cpuMS:     median(func(t *sample) float64 { return t.cpuMS }),
	}
	st.startupMS = median((*sample).loggedStartupMS)
	if st.startupMeasured = known(st.startupMS); !st.startupMeasured {
		// CPU time omits start-up, so the quicker tasks' time off the CPU is mostly that.
		idle := stats.Quantile(st.peers, 0.25, func(t *sample) float64 { return t.ms - t.cpuMS })
		st.startupMS = min(max(or(idle, maxAssumedStartupMS), 0), maxAssumedStartupMS)
	}
	st.startupMS = min(st.startupMS, or(st.typical.ms, 0))
	// Short tasks show more than one core because of the JIT compiler's threads, which a long task will not keep up.
	st.cpuShare = min(st.typical.cpuMS/st.workMS(), 1)
}

// workMS is a typical task's time after start-up. The floor keeps noise in a tiny difference from being multiplied.
func (st *stage) workMS() float64 { return max(st.typical.ms-st.startupMS, st.typical.ms/10) }

// comparable reports whether a task here has peers to be judged against.
func (st *stage) comparable() bool {
	return !st.study.job.Uber && len(st.samples) >= minPeers && len(st.peers) >= minPeers-1
}

// withSlowMedian says what is missing if a quarter of the tasks show that the typical one was slow itself. Being no slower
// than it then clears no task. Nor can the quick ones convict the rest, as their rows may simply have been filtered out.
func (st *stage) withSlowMedian() string {
	typicalMS := st.typical.computeMS
	quick := filter(st.peers, func(t *sample) bool {
		return t.load*heavyRatio >= 1 && typicalMS >= stragglerRatio*t.computeMS && typicalMS-t.computeMS >= st.study.noticeableMS
	})
	if !st.comparable() || 4*len(quick) < len(st.peers) {
		return ""
	}
	return fmt.Sprintf("more %ss of normal speed to compare: a typical one worked for %s, but %s for %s on about as much input",
		st.noun(), human.Duration(typicalMS), quick[0].name(), human.Duration(quick[0].computeMS))
}

// readsFiles reports whether the stage reads input splits rather than a shuffle.
func (st *stage) readsFiles() bool { return len(st.Parents) == 0 }

func (st *stage) noun() string {
	if st.Name == job.ReduceStage {
		return "reducer"
	}
	return st.Name
}

// where returns the matching tasks, slowest first.
func (st *stage) where(match func(*sample) bool) []*sample { return filter(st.bySlowness, match) }

// filter returns the matching items in a new slice.
func filter[S ~[]T, T any](items S, match func(T) bool) (matched S) {
	for _, item := range items {
		if match(item) {
			matched = append(matched, item)
		}
	}
	return matched
}

func slowestFirst(a, b *sample) int { return cmp.Compare(b.ms, a.ms) }

// extent returns the least and the greatest known value among the tasks.
func extent(tasks []*sample, value func(*sample) float64) (low, high float64) {
	return stats.Quantile(tasks, 0, value), stats.Quantile(tasks, 1, value)
}

// An absent figure is NaN, so that it fails every comparison and spoils every ratio instead of passing for zero.
func known(value float64) bool { return !math.IsNaN(value) }

func or(value, fallback float64) float64 {
	if known(value) {
		return value
	}
	return fallback
}
