package scheduling

import (
	"cmp"
	"slices"
	"sort"

	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/job"
)

// handOverMS is what a free slot takes to reach its next task: a container's exit, and a heartbeat each way.
const handOverMS = 3000

// starvedShare is the share of its usual containers below which a job was held back. An elastic queue takes back less
// than that of what it has lent.
const starvedShare = 1.0 / 3

// waits are the times for which a stage's tasks could have run, had it always had a number of containers.
type waits struct {
	stage  *taskstats.Stage
	claims []taskstats.Claim
	// peak is that number, and least the fewest that it had during any wait.
	peak, least int
}

// start is when an attempt started. Task is set for a task's first one.
type start struct {
	ms   int64
	task *taskstats.Task
}

// waitsOf sets the stage against the number of containers that it had at that rank among its tasks' starts, and counts
// the waits during which it had at most that share of them.
//
// It gives the nth attempt the slot that the (n - peak)th to end set free. The wait of a retry is part of what
// caused it, as are the slots of a lost node and the time before the last ApplicationMaster.
func waitsOf(st *taskstats.Stage, rank, share float64) waits {
	starts, ends := startsAndEnds(st)
	w := waits{stage: st}
	if len(starts) == 0 {
		return w
	}
	runningAt := func(ms int64) int {
		started := sort.Search(len(starts), func(i int) bool { return starts[i].ms > ms })
		return started - sort.Search(len(ends), func(i int) bool { return ends[i] > ms })
	}
	// A task meets its whole wave only a while after its start.
	soonAfterMS := int64(stats.Or(st.Typical.MS, 0) / 2)
	usual := stats.Quantile(starts, rank, func(s start) float64 {
		return float64(max(runningAt(s.ms), runningAt(s.ms+soonAfterMS)))
	})
	w.peak = max(int(usual), 1)
	w.least = w.peak

	readyMS := max(st.RunnableMS(), float64(firstSinceLastAM(st.Stats)))
	for n, s := range starts {
		freeMS := readyMS
		if n >= w.peak {
			freeMS = max(freeMS, float64(ends[n-w.peak]))
		}
		if s.task == nil || float64(s.ms)-freeMS < taskstats.FloorMS {
			continue
		}
		if running := runningAt((int64(freeMS) + s.ms) / 2); float64(running) <= share*float64(w.peak) {
			w.least = min(w.least, max(running, 0))
			w.claims = append(w.claims, taskstats.Claim{Task: s.task, FromMS: freeMS + handOverMS, ToMS: float64(s.ms)})
		}
	}
	return w
}

// startsAndEnds are both in time order. They are those of the stage's attempts and of any other stage's that could
// have run instead of them, since stages that are ready together share the job's containers.
func startsAndEnds(st *taskstats.Stage) (starts []start, ends []int64) {
	var lastFirstMS int64
	for _, t := range st.Ran {
		lastFirstMS = max(lastFirstMS, t.FirstStartMS())
	}

	for _, sharing := range st.Stages {
		if sharing != st && !sharing.RanBeside(st) {
			continue
		}
		for _, t := range sharing.Ran {
			firstMS, marked := t.FirstStartMS(), sharing != st
			for a := range t.AttemptsRun {
				if st.LostHosts[a.Host] {
					continue
				}
				s := start{ms: taskstats.AllocatedMS(a)}
				if !marked && a.StartMS == firstMS {
					s.task, marked = t, true
				}
				// A later start shows capacity that no task was waiting for.
				if s.ms <= lastFirstMS {
					starts = append(starts, s)
				}
				ends = append(ends, a.FinishMS)
			}
		}
	}
	slices.SortStableFunc(starts, func(a, b start) int { return cmp.Compare(a.ms, b.ms) })
	slices.Sort(ends)
	return starts, ends
}

// firstSinceLastAM is when the last ApplicationMaster started its first attempt.
func firstSinceLastAM(s *taskstats.Stats) int64 {
	if len(s.Job.Masters) < 2 {
		return s.FirstMS
	}
	firstMS := s.LastMS
	for a := range s.Job.Attempts {
		if a.Ran() && a.StartMS >= s.LastAM().StartMS {
			firstMS = min(firstMS, a.StartMS)
		}
	}
	return firstMS
}

func (w waits) totalMS() float64 { return stats.Sum(w.claims, taskstats.Claim.MS) }

// heldByConsumers counts the tasks that had started to fetch the stage's output while its own tasks waited, and the
// time that they held then, in containers of the stage's size.
func (w waits) heldByConsumers() (tasks int, heldMS float64) {
	fromMS, toMS := w.claims[0].FromMS, w.claims[len(w.claims)-1].ToMS
	overlapMS := func(a job.Attempt) float64 {
		if !a.Ran() {
			return 0
		}
		return max(min(float64(a.FinishMS), toMS)-max(float64(a.StartMS), fromMS), 0)
	}

	for _, consumer := range w.stage.Consumers {
		containers := max(float64(taskMB(consumer))/float64(taskMB(w.stage)), 1)
		for _, task := range consumer.Listed {
			if ms := stats.Sum(task.Attempts, overlapMS); ms > 0 {
				tasks++
				heldMS += ms * containers
			}
		}
	}
	return tasks, heldMS
}
