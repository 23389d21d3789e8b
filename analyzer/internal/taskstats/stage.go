package taskstats

import (
	"cmp"
	"fmt"
	"slices"

	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/stats"
	"diag/internal/human"
	"diag/job"
)

const (
	// MinPeers is the fewest tasks among which one can be the odd one out.
	MinPeers = 3
	// maxAssumedStartupMS caps a start-up that no log measured.
	maxAssumedStartupMS = 5000
)

// Stage is a stage's tasks with the figures of a typical one.
type Stage struct {
	*Stats
	Name  string
	Index int
	Reads job.StageInput
	// Noun is what the engine calls one of its tasks.
	Noun string
	// Planned is how many tasks the job asked for, and Listed all that its history has, whether or not they ran.
	Planned int
	Listed  []job.Task
	// SplitBytes is the job's split size, parsed once for all tasks.
	SplitBytes float64
	// Parents are the stages that it waits for, and Children those that wait for it. Producers and Consumers are
	// those of them that are joined to it by a shuffle.
	Parents, Children, Producers, Consumers []*Stage
	// Broadcasts are the parents whose whole output each task gets.
	Broadcasts []*Stage
	Splits     job.SplitGeneration
	// SubmitMS, CallSite and Plan are known of a Spark stage.
	SubmitMS int64
	CallSite string
	Plan     []job.PlanNode
	// ReadyMS and EndMS are when the parents' last task and this stage's last task ended.
	ReadyMS, EndMS float64
	// Ran has each task that ran, in the history's order, and Peers those of them that succeeded.
	Ran, Peers []*Task
	// BySlowness is Ran with the slowest first.
	BySlowness []*Task
	Typical    Figures
	Ordinary   Ordinary
	// StartupMS is what a task spends before its first row; StartupMeasured says that logs showed it.
	StartupMS       float64
	StartupMeasured bool
	// SlotsOfEarlier is how many of its tasks fit in the memory that an earlier stage held at once.
	SlotsOfEarlier int

	// warmUpMS is how much longer the first task in a reused container took.
	warmUpMS float64
	// cpuShare is the CPU time that a typical task gets for each unit of time after start-up.
	cpuShare   float64
	mostAtOnce int
	memory     engine.Memory
}

func newStage(s *Stats, index int) *Stage {
	given := &s.Job.Stages[index]
	st := &Stage{
		Stats: s, Name: given.Name, Index: index, Reads: given.Input(), Noun: s.Conf.NounOf(given),
		Planned: given.Planned, Listed: given.Tasks, SplitBytes: s.Conf.SplitBytes(), Splits: given.Splits,
		SubmitMS: given.SubmitMS, CallSite: given.CallSite, Plan: given.Plan,
	}
	st.memory = s.Conf.Memory(st.Role())
	if s.Job.Uber {
		st.memory = s.Conf.Memory(engine.ApplicationMaster)
	}
	st.link(given)
	st.addTasks()
	st.countSlots()
	st.BySlowness = slices.SortedStableFunc(slices.Values(st.Ran), slowestFirst)
	st.fillUnreadCounters()
	st.takeOffWarmUp()
	regular := st.regularPeers()
	st.measureTypical(regular)
	for _, t := range st.Ran {
		t.compare()
	}
	st.measureOrdinary(regular)
	return st
}

func (st *Stage) link(given *job.Stage) {
	for _, earlier := range st.Stages {
		if !slices.Contains(given.Parents, earlier.Name) {
			continue
		}
		st.ReadyMS = max(st.ReadyMS, earlier.EndMS)
		st.Parents = append(st.Parents, earlier)
		earlier.Children = append(earlier.Children, st)
		if slices.Contains(given.Broadcasts, earlier.Name) {
			st.Broadcasts = append(st.Broadcasts, earlier)
		} else if st.ReadsShuffle() {
			st.Producers = append(st.Producers, earlier)
			earlier.Consumers = append(earlier.Consumers, st)
		}
	}
}

func (st *Stage) addTasks() {
	st.EndMS = st.ReadyMS
	for i := range st.Listed {
		task := &st.Listed[i]
		if task.State == job.Running || task.State == job.Pending {
			st.EndMS = max(st.EndMS, float64(st.Job.AsOfMS))
		}
		deciding := decidingAttempt(task)
		if deciding == nil {
			continue
		}

		t := newTask(st, task, deciding, len(st.Ran))
		st.Ran = append(st.Ran, t)
		st.EndMS = max(st.EndMS, float64(deciding.FinishMS))
		if t.Succeeded() {
			st.Peers = append(st.Peers, t)
		}
	}
}

// decidingAttempt is the one whose output was used or, failing that, the longest that still runs, or the longest.
func decidingAttempt(task *job.Task) *job.Attempt {
	var best *job.Attempt
	for i := range task.Attempts {
		if a := &task.Attempts[i]; a.Ran() && (best == nil || decidesOver(a, best)) {
			best = a
		}
	}
	return best
}

func decidesOver(a, earlier *job.Attempt) bool {
	switch {
	case a.State == job.Succeeded || earlier.State == job.Succeeded:
		return a.State == job.Succeeded
	case (a.State == job.Running) != (earlier.State == job.Running):
		return a.State == job.Running
	}
	return LengthMS(a) > LengthMS(earlier)
}

func (st *Stage) measureTypical(regular []*Task) {
	st.Typical = Figures{
		MS:        stats.Median(regular, MS),
		ComputeMS: stats.Median(regular, func(t *Task) float64 { return t.ComputeMS }),
		Rows:      stats.Median(regular, Rows),
		Bytes:     stats.Median(regular, Bytes),
		Keys:      stats.Median(regular, func(t *Task) float64 { return t.Keys }),
		CPUMS:     stats.Median(regular, CPUMS),
	}

	// Most of the logs that are read are those of slow tasks, whose hosts may have slowed their start too.
	onPace := lists.Filter(st.Peers, func(t *Task) bool { return t.MS <= OnPaceRatio*st.Typical.MS })
	st.StartupMS = stats.Median(onPace, func(t *Task) float64 { return max(t.LoggedStartupMS()-t.warmUpMS, 0) })
	st.StartupMeasured = stats.Known(st.StartupMS)
	if !st.StartupMeasured {
		// CPU time omits start-up, so the quicker tasks' time off the CPU is mostly that.
		idleMS := stats.Quantile(st.Peers, 0.25, func(t *Task) float64 { return t.MS - t.CPUMS })
		st.StartupMS = min(max(stats.Or(idleMS, maxAssumedStartupMS), 0), maxAssumedStartupMS)
	}
	if st.Conf.HasExecutors {
		st.StartupMS = min(st.StartupMS, st.TaskOverheadMS())
	}
	st.StartupMS = min(st.StartupMS, stats.Or(st.Typical.MS, 0))

	// Short tasks show more than one core because of the JIT compiler's threads, which a long task will not keep up.
	st.cpuShare = min(st.Typical.CPUMS/st.workMS(), 1)
}

// workMS is a typical task's time after start-up. The floor keeps noise in a tiny difference from being multiplied.
func (st *Stage) workMS() float64 { return max(st.Typical.MS-st.StartupMS, st.Typical.MS/10) }

// ReadsFiles reports whether the tasks read input splits.
func (st *Stage) ReadsFiles() bool { return st.Reads == job.ReadsFiles }

// ReadsShuffle reports whether the tasks read a shuffle.
func (st *Stage) ReadsShuffle() bool { return st.Reads == job.ReadsShuffle }

// FeedsShuffle reports whether the tasks sort their output for another stage's tasks.
func (st *Stage) FeedsShuffle() bool {
	return slices.ContainsFunc(st.Consumers, func(next *Stage) bool { return next.Planned > 0 || len(next.Listed) > 0 })
}

// WritesOutput reports whether the tasks write the job's result.
func (st *Stage) WritesOutput() bool {
	return !slices.ContainsFunc(st.Children, func(next *Stage) bool { return next.Planned > 0 })
}

// Role picks the settings that apply to the stage's tasks.
func (st *Stage) Role() engine.Role {
	if st.ReadsShuffle() {
		return engine.ShuffleTasks
	}
	return engine.FileTasks
}

// Memory is that of the stage's tasks, which in an uber job is the ApplicationMaster's.
func (st *Stage) Memory() engine.Memory { return st.memory }

// Where returns the matching tasks, slowest first.
func (st *Stage) Where(match func(*Task) bool) []*Task { return lists.Filter(st.BySlowness, match) }

// Comparable reports whether a task here has peers to be judged against.
func (st *Stage) Comparable() bool {
	return !st.Job.Uber && len(st.Ran) >= MinPeers && len(st.Peers) >= MinPeers-1
}

// MissingNormalPeers says what is missing if a quarter of the tasks show that the typical one was slow itself. To be no
// slower than it then rules nothing out. Nor do the quick ones show the rest at fault, as their rows may simply have
// been filtered out.
func (st *Stage) MissingNormalPeers() string {
	typicalMS := st.Typical.ComputeMS
	quick := lists.Filter(st.Peers, func(t *Task) bool {
		muchQuicker := typicalMS >= StragglerRatio*t.ComputeMS && typicalMS-t.ComputeMS >= st.NoticeableMS
		return muchQuicker && t.Load*HeavyRatio >= 1
	})
	if !st.Comparable() || 4*len(quick) < len(st.Peers) {
		return ""
	}
	return fmt.Sprintf("more %ss of normal speed to compare: a typical one worked for %s, but %s for %s on about as "+
		"much input", st.Noun, human.Duration(typicalMS), quick[0].Name(), human.Duration(quick[0].ComputeMS))
}

func slowestFirst(a, b *Task) int { return cmp.Compare(b.MS, a.MS) }
