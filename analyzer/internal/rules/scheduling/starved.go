package scheduling

import (
	"cmp"
	"slices"

	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/taskstats"
	"diag/job"
)

// MayBeStuck reports whether the scheduler's state is worth reading for the job.
func MayBeStuck(j *job.Job) bool {
	if j.Room == nil || j.Room.Own.ElapsedMS < taskstats.MinQueueWaitMS {
		return false
	}
	return j.State == job.Accepted || job.IsLauncher(j.Name) || findStarved(j).long() || hasOnlyAM(j)
}

// hasOnlyAM reports whether YARN has the job asking for containers, and holding none but its ApplicationMaster's.
func hasOnlyAM(j *job.Job) bool {
	return j.State == job.Running && j.Room != nil && j.Room.Own.Containers == 1 && j.Room.Own.Asks.MB > 0
}

// starvation is a stage whose tasks wait while none of them runs.
type starvation struct {
	stage, tasks int
	ms           int64
	// laterTasks are those of later stages that hold containers meanwhile.
	laterTasks int
}

func (s *starvation) long() bool { return s != nil && s.ms >= taskstats.MinQueueWaitMS }

// findStarved is nil unless the job is starved now, or was killed before any task ran.
func findStarved(j *job.Job) *starvation {
	mayStarve := j.State == job.Running || j.State == job.Killed && !anyAttemptRan(j)
	if j.Uber || j.LaunchMS == 0 || !mayStarve {
		return nil
	}

	if j.Engine != job.MapReduce && j.Engine != "" {
		return starvedDAG(j)
	}
	var starved *starvation
	sinceMS := j.LaunchMS
	for index := range j.Stages {
		count := countTasks(j, &j.Stages[index])
		sinceMS = max(sinceMS, count.lastEndMS)
		switch {
		case starved != nil:
			starved.laterTasks += count.running
		case count.running > 0, count.unplaced > 0 && count.waiting == 0:
			return nil
		case count.waiting > 0:
			waitedMS := cmp.Or(j.AsOfMS, j.FinishMS) - sinceMS
			starved = &starvation{stage: index, tasks: count.waiting + count.unplaced, ms: waitedMS}
		}
	}
	return starved
}

// starvedDAG allows for stages that run side by side, and for one that still waits for its splits.
func starvedDAG(j *job.Job) *starvation {
	var starved *starvation
	sinceMS := j.LaunchMS
	for index := range j.Stages {
		stage := &j.Stages[index]
		count := countTasks(j, stage)
		if count.running > 0 {
			return nil
		}
		sinceMS = max(sinceMS, count.lastEndMS, stage.Splits.ToMS)
		if starved == nil && count.waiting > 0 {
			starved = &starvation{stage: index, tasks: count.waiting}
		}
	}
	if starved == nil || j.Live() && j.Room != nil && j.Room.Own.Asks.MB == 0 && j.Room.Own.Containers > 1 {
		return nil
	}
	starved.ms = cmp.Or(j.AsOfMS, j.FinishMS) - sinceMS
	return starved
}

func anyAttemptRan(j *job.Job) bool {
	for a := range j.Attempts {
		if a.Ran() && a.Host != "" {
			return true
		}
	}
	return false
}

type taskCount struct {
	running, waiting, unplaced int
	// lastEndMS is when an attempt of a running job last ended.
	lastEndMS int64
}

func countTasks(j *job.Job, stage *job.Stage) taskCount {
	var count taskCount
	noContainers := stage.Input() == job.ReadsFiles && len(j.Stages) <= 2 && shuffleTasksHoldAll(j)
	for _, task := range stage.Tasks {
		switch {
		case noContainers && listedAsRunning(task):
			count.unplaced++
			continue
		case slices.ContainsFunc(task.Attempts, func(a job.Attempt) bool { return a.State == job.Running }):
			count.running++
		case task.State == job.Pending || task.State == job.Running || j.State == job.Killed:
			count.waiting++
		}
		for _, a := range task.Attempts {
			if j.Live() && a.State != job.Running && a.Ran() {
				count.lastEndMS = max(count.lastEndMS, a.FinishMS)
			}
		}
	}
	return count
}

// listedAsRunning is also true of a task that waits to be run again. Only its attempts would tell.
func listedAsRunning(task job.Task) bool { return task.State == job.Running && task.Outlined() }

// shuffleTasksHoldAll reports whether the job asks for containers, and YARN counts none that a task which reads
// files could have.
func shuffleTasksHoldAll(j *job.Job) bool {
	if j.Room == nil || j.Room.Own.Asks.MB == 0 || j.Uber {
		return false
	}
	running, shuffles := 0, false
	for i := range j.Stages {
		if stage := &j.Stages[i]; stage.Input() == job.ReadsShuffle {
			shuffles = true
			running += lists.Count(stage.Tasks, func(task job.Task) bool { return task.State == job.Running })
		}
	}
	return shuffles && j.Room.Own.Containers <= running+1
}

// UnplacedTasks are some of those that are listed as running while they wait to be run again. Only their attempts
// say since when.
func UnplacedTasks(j *job.Job) []string {
	if !shuffleTasksHoldAll(j) {
		return nil
	}
	var tasks []job.Task
	for i := range j.Stages {
		if stage := &j.Stages[i]; stage.Input() == job.ReadsFiles {
			tasks = append(tasks, lists.Filter(stage.Tasks, listedAsRunning)...)
		}
	}
	return lists.Map(lists.First(tasks, taskstats.MaxSuspects), func(task job.Task) string { return task.ID })
}
