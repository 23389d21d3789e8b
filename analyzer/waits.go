package analyzer

import (
	"cmp"
	"slices"

	"diag/job"
)

const (
	// handOverMS is what a free slot takes to reach its next task: a container's exit, and a heartbeat each way.
	handOverMS = 3000
	// minQueueWaitMS is the shortest wait for the scheduler that a slow launch does not explain as well.
	minQueueWaitMS = 10_000
)

// waits are the times for which a stage's tasks could have run, had it always had as many containers as it had at its best.
type waits struct {
	stage  *stage
	claims []claim
	peak   int
}

// waits gives the nth attempt the slot that the (n - peak)th to end set free. The wait of a retry is part of what caused it,
// as are the slots of a lost worker and the time before the last master.
func (st *stage) waits() waits {
	type start struct {
		ms    int64
		first *sample
	}
	s, w := st.study, waits{stage: st}
	var starts []start
	var ends []int64
	var lastMS int64
	for _, t := range st.samples {
		firstMS := t.firstStartMS()
		lastMS = max(lastMS, firstMS)
		for i := range t.task.Attempts {
			if a := &t.task.Attempts[i]; a.Ran() && !s.lostHosts[a.Host] {
				starts, ends = append(starts, start{ms: a.StartMS}), append(ends, a.FinishMS)
				if a.StartMS == firstMS {
					starts[len(starts)-1].first, firstMS = t, 0
				}
			}
		}
	}
	starts = filter(starts, func(a start) bool { return a.ms <= lastMS }) // later ones show room that no task was waiting for
	slices.SortStableFunc(starts, func(a, b start) int { return cmp.Compare(a.ms, b.ms) })
	slices.Sort(ends)
	ended := 0
	for n, a := range starts {
		for ended < n && ends[ended] <= a.ms {
			ended++
		}
		w.peak = max(w.peak, n+1-ended)
	}
	readyMS := max(st.originMS, float64(s.firstSinceMaster()))
	for n, a := range starts {
		freeMS := readyMS
		if n >= w.peak {
			freeMS = max(freeMS, float64(ends[n-w.peak]))
		}
		if a.first != nil && float64(a.ms)-freeMS >= floorMS {
			w.claims = append(w.claims, claim{task: a.first, fromMS: freeMS + handOverMS, toMS: float64(a.ms)})
		}
	}
	return w
}

// firstSinceMaster is when the last master started its first attempt.
func (s *study) firstSinceMaster() int64 {
	masters := s.job.Masters
	if len(masters) < 2 {
		return s.firstMS
	}
	first := s.lastMS
	for a := range s.job.Attempts {
		if a.Ran() && a.StartMS >= masters[len(masters)-1].StartMS {
			first = min(first, a.StartMS)
		}
	}
	return first
}

func (w waits) totalMS() (ms float64) {
	for _, c := range w.claims {
		ms += c.toMS - c.fromMS
	}
	return ms
}

func (w waits) longest() claim {
	return slices.MaxFunc(w.claims, func(a, b claim) int { return cmp.Compare(a.toMS-a.fromMS, b.toMS-b.fromMS) })
}

// heldByReducers counts the reducers that ran while maps waited, and the time that they held then, in maps' containers.
func (w waits) heldByReducers() (reducers int, ms float64) {
	s := w.stage.study
	stage := s.job.Stage(job.ReduceStage)
	if stage == nil || w.stage.Name != job.MapStage {
		return 0, 0
	}
	fromMS, toMS := w.claims[0].fromMS, w.claims[len(w.claims)-1].toMS
	for _, task := range stage.Tasks {
		before := ms
		for i := range task.Attempts {
			if a := &task.Attempts[i]; a.Ran() {
				ms += max(min(float64(a.FinishMS), toMS)-max(float64(a.StartMS), fromMS), 0)
			}
		}
		reducers += btoi(ms > before)
	}
	return reducers, ms * max(float64(s.conf.memory(job.ReduceStage).containerMB)/float64(s.conf.memory(job.MapStage).containerMB), 1)
}

// starvation is a stage whose tasks wait while none of them runs.
type starvation struct {
	stage, tasks int
	ms           int64
	// reducers hold containers meanwhile.
	reducers int
}

// starving is nil unless the job is starved now, or was killed before any task ran.
func starving(j *job.Job) *starvation {
	if j.Uber || j.LaunchMS == 0 || j.State != job.Running && j.State != job.Killed {
		return nil
	}
	var starved *starvation
	sinceMS, unplaced := j.LaunchMS, reducersHoldAll(j)
	for index, st := range j.Stages {
		waiting, running, unread := 0, 0, 0
		for _, task := range st.Tasks {
			if unplaced && st.Name == job.MapStage && task.Outlined() && task.State == job.Running {
				unread++
				continue
			}
			runs := slices.ContainsFunc(task.Attempts, func(a job.Attempt) bool { return a.State == job.Running })
			running += btoi(runs)
			waiting += btoi(!runs && (task.State == job.Pending || task.State == job.Running || j.State == job.Killed))
			for _, a := range task.Attempts {
				if a.Ran() && j.State == job.Killed && a.Host != "" {
					return nil
				}
				if a.State != job.Running && a.Ran() && j.Live() && starved == nil {
					sinceMS = max(sinceMS, a.FinishMS)
				}
			}
		}
		switch {
		case starved != nil:
			starved.reducers += running
		case running > 0, unread > 0 && waiting == 0:
			return nil
		case waiting > 0:
			starved = &starvation{stage: index, tasks: waiting + unread, ms: cmp.Or(j.AsOfMS, j.FinishMS) - sinceMS}
		}
	}
	return starved
}

// reducersHoldAll reports whether the job asks for containers, and YARN counts none that a map could have.
func reducersHoldAll(j *job.Job) bool {
	reducers := j.Stage(job.ReduceStage)
	if j.Room == nil || j.Room.Own.Asks.MB == 0 || j.Uber || reducers == nil {
		return false
	}
	running := 0
	for _, task := range reducers.Tasks {
		running += btoi(task.State == job.Running)
	}
	return j.Room.Own.Containers <= running+1
}

// unplacedMaps are some of those that a master lists as running while they wait to be run again. Only their attempts say since when.
func unplacedMaps(j *job.Job) (ids []string) {
	if maps := j.Stage(job.MapStage); maps != nil && reducersHoldAll(j) {
		for _, task := range maps.Tasks {
			if task.State == job.Running && task.Outlined() && len(ids) < suspectTasks {
				ids = append(ids, task.ID)
			}
		}
	}
	return ids
}

func (s *starvation) long() bool { return s != nil && s.ms >= minQueueWaitMS }
