package taskstats

import (
	"math"

	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/replay"
	"diag/analyzer/internal/stats"
	"diag/internal/human"
	"diag/job"
)

// AssumedSlots stands in for an unknown cluster's size. It is low, so that savings err on the low side.
const AssumedSlots = 4

func (st *Stage) countSlots() {
	starts, ends := make([]int64, len(st.Ran)), make([]int64, len(st.Ran))
	for i, t := range st.Ran {
		starts[i], ends[i] = t.Attempt.StartMS, t.Attempt.FinishMS
	}
	st.mostAtOnce = stats.MostAtOnce(starts, ends)

	if len(st.Parents) == 0 {
		return
	}
	for _, earlier := range st.Stages {
		most := int64(earlier.mostAtOnce)
		fitting := most * earlier.Memory().ContainerMB / st.Memory().ContainerMB
		st.SlotsOfEarlier = max(st.SlotsOfEarlier, int(min(most, fitting)))
	}
}

func (st *Stage) runs() replay.Stage {
	runs := replay.Stage{
		Capacity: st.clusterSlots(), WarmUpMS: int64(st.warmUpMS), Runs: make([]replay.Run, len(st.Ran)),
	}
	for _, parent := range st.Parents {
		runs.Parents = append(runs.Parents, parent.Index)
	}
	for i, t := range st.Ran {
		runs.Runs[i] = replay.Run{StartMS: t.FirstStartMS(), EndMS: t.Attempt.FinishMS}
	}
	return runs
}

func (st *Stage) clusterSlots() int {
	if st.Conf.HasExecutors {
		return max(st.MostExecutors(st.SubmitMS, int64(st.EndMS)), 1) * st.ExecutorSlots()
	}
	if st.Job.ClusterMB == 0 {
		return max(AssumedSlots, st.SlotsOfEarlier)
	}
	// More than this changes no saving that matters, and costs the replay memory.
	const plenty = 10_000
	forTasksMB := st.Job.ClusterMB - st.Conf.Size(engine.AMMB)
	return int(min(forTasksMB/st.Conf.Memory(st.Role()).ContainerMB, plenty))
}

// Slots is how many of the stage's tasks could run at once.
func (st *Stage) Slots() int {
	slots, _ := st.Schedule.Capacity(st.Index)
	return slots
}

// Queued reports whether the stage was seen to use all the slots that it could get.
func (st *Stage) Queued() bool {
	_, seen := st.Schedule.Capacity(st.Index)
	return seen
}

// SlotsBasis words Slots, and how that is known.
func (st *Stage) SlotsBasis() string {
	atOnce := human.Plural(st.Slots(), st.Noun) + " at once"
	switch {
	case st.Conf.HasExecutors:
		return atOnce + ", as the executors had cores for"
	case st.Queued():
		return atOnce + ", as the job had"
	case st.Job.ClusterMB > 0:
		return atOnce + ", as the cluster holds"
	case st.Slots() == st.SlotsOfEarlier:
		return atOnce + ", in the memory that the " + st.ProducerNoun() + "s had"
	}
	return atOnce + "; the cluster's size is unknown"
}

// Pieces is how many tasks to cut one into: as many as wanted, but no more than can run at once.
func (st *Stage) Pieces(wanted float64) int {
	return int(max(2, min(math.Ceil(wanted), float64(st.Slots()))))
}

// MostAtOnce is how many tasks of all stages ran at the same time.
func (s *Stats) MostAtOnce() int {
	starts := lists.Map(s.BySlowness, func(t *Task) int64 { return t.Attempt.StartMS })
	return stats.MostAtOnce(starts, lists.Map(s.BySlowness, func(t *Task) int64 { return t.Attempt.FinishMS }))
}

// RunnableMS is when the stage had both its parents' output and its splits.
func (st *Stage) RunnableMS() float64 {
	return max(st.ReadyMS, float64(max(st.Splits.ToMS, st.SubmitMS)))
}

// AllocatedMS is when an attempt was given its container, as near as is known.
func AllocatedMS(a *job.Attempt) int64 {
	launchMS, _ := a.Measures.Get(job.LaunchMS)
	return a.StartMS - launchMS
}
