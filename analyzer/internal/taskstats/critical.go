package taskstats

import (
	"cmp"
	"slices"
	"sort"

	"diag/job"
)

// CriticalPath returns the chain of tasks that decided when the job ended, first to last. Each waited either for the
// last task of its parent stages, or for the slot of the task that ended just before it started.
func (s *Stats) CriticalPath() []string {
	if failed := s.taskThatFailedTheJob(); failed != "" {
		return []string{failed}
	}

	// remaining has each stage's tasks by their end, without those at or after the path so far.
	remaining := map[*Stage][]*Task{}
	var last *Stage
	for _, st := range s.Stages {
		remaining[st] = slices.SortedStableFunc(slices.Values(st.Ran), func(a, b *Task) int {
			return cmp.Compare(a.Attempt.FinishMS, b.Attempt.FinishMS)
		})
		if last == nil || st.EndMS >= last.EndMS {
			last = st
		}
	}

	path := []string{}
	for st := last; st != nil; {
		tasks := remaining[st]
		if len(tasks) == 0 {
			st = st.lastParent()
			continue
		}
		t := tasks[len(tasks)-1]
		path = append(path, t.ID)
		remaining[st] = tasks[:len(tasks)-1]
		st = s.slotBefore(t, remaining)
	}
	slices.Reverse(path)
	return path
}

// taskThatFailedTheJob is the last to have failed for good, as the job's end stops all others. It may be empty.
func (s *Stats) taskThatFailedTheJob() (id string) {
	if s.Job.State != job.Failed {
		return ""
	}

	var lastMS int64
	for _, stage := range s.Job.Stages {
		for _, task := range stage.Tasks {
			if n := len(task.Attempts); task.State == job.Failed && n > 0 {
				if last := task.Attempts[n-1]; last.State == job.Failed && last.FinishMS > lastMS {
					id, lastMS = task.ID, last.FinishMS
				}
			}
		}
	}
	return id
}

// slotBefore drops the tasks that ended too late to have left the task their slot, and returns the stage of the one
// that did. That is its own stage unless one that ran beside it has a later such task.
func (s *Stats) slotBefore(t *Task, remaining map[*Stage][]*Task) *Stage {
	startMS := t.FirstStartMS()
	holder, freedMS := t.Stage, t.Stage.ReadyMS
	for _, st := range s.Stages {
		if st != t.Stage && !st.RanBeside(t.Stage) {
			continue
		}
		tasks := remaining[st]
		tasks = tasks[:sort.Search(len(tasks), func(i int) bool { return tasks[i].Attempt.FinishMS > startMS })]
		remaining[st] = tasks
		if n := len(tasks); n > 0 && float64(tasks[n-1].Attempt.FinishMS) > freedMS {
			holder, freedMS = st, float64(tasks[n-1].Attempt.FinishMS)
		}
	}
	return holder
}

// lastParent is the one that ended last, or nil.
func (st *Stage) lastParent() *Stage {
	if len(st.Parents) == 0 {
		return nil
	}
	return slices.MaxFunc(st.Parents, func(a, b *Stage) int { return cmp.Compare(a.EndMS, b.EndMS) })
}

// RanBeside reports whether both stages were ready to run at some time.
func (st *Stage) RanBeside(other *Stage) bool {
	return st.ReadyMS < other.EndMS && other.ReadyMS < st.EndMS
}
