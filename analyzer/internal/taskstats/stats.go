// Package taskstats works out once what the rules need to know of a job's tasks: each task's figures against those of
// a typical one, the schedule as it ran, and what the job read and wrote.
package taskstats

import (
	"cmp"
	"fmt"
	"slices"

	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/replay"
	"diag/job"
)

const (
	// FloorMS is the least delay that counts. Heartbeats and JVM start-up alone move a task by a few seconds.
	FloorMS = 5000
	// NoticeableShare is the least share of a job's time that makes a cause worth a reader's attention.
	NoticeableShare = 0.05
	// In a long job, ten minutes are worth that too, if they are at least a fiftieth of it.
	longLossMS, longLossShare = 10 * 60_000, 0.02
	// MinQueueWaitMS is the shortest wait for the scheduler that a slow launch does not explain as well.
	MinQueueWaitMS = 10_000
)

// Stats is a job with the figures of its tasks.
type Stats struct {
	Job  *job.Job
	Conf engine.Conf
	Tool Tool
	// Stages lists parents before their children.
	Stages []*Stage
	// Schedule replays the job with the best estimate of Contention.
	Schedule   *replay.Schedule
	Contention Contention
	// BySlowness is the tasks of all stages, slowest first.
	BySlowness []*Task
	// FirstMS and LastMS bound the attempts.
	FirstMS, LastMS int64
	// Replayable says that the job succeeded and its times make sense, so that a shorter job can be derived from it.
	Replayable bool
	// LengthMS is from submission to finish, and NoticeableMS the least loss that is worth reporting for that length.
	LengthMS, NoticeableMS float64
	// ReportedMS is the least that a cause must cost. It is NoticeableMS, but less for one turn of a loop.
	ReportedMS float64
	// LostHosts are those that the ApplicationMaster was told had become unusable.
	LostHosts map[string]bool

	// sampledFrom has the attempt whose counters stand for those of one that was not read.
	sampledFrom map[*job.Attempt]*job.Attempt
	// containers is filled only for an engine that reuses them.
	containers map[string]*container
	// splitFiles is filled when it is first needed.
	splitFiles map[string]bool
}

// New works out the figures.
func New(j *job.Job, profile *engine.Profile) *Stats {
	s := &Stats{Job: j, Conf: engine.NewConf(profile, j), sampledFrom: map[*job.Attempt]*job.Attempt{}}
	s.Tool = toolOf(j, s.Conf)
	s.LostHosts = lostHosts(j)
	s.listContainers()
	for a := range j.Attempts {
		if a.Ran() && s.HasTasks() {
			s.FirstMS = min(cmp.Or(s.FirstMS, a.StartMS), a.StartMS)
			s.LastMS = max(s.LastMS, a.FinishMS)
		}
	}

	var runs []replay.Stage
	for i := range j.Stages {
		st := newStage(s, i)
		s.Stages = append(s.Stages, st)
		s.BySlowness = append(s.BySlowness, st.BySlowness...)
		runs = append(runs, st.runs())
	}
	slices.SortStableFunc(s.BySlowness, slowestFirst)
	s.Schedule = replay.New(runs)
	s.measureContention()

	s.Replayable = j.State == job.Succeeded && s.HasTasks() && !s.CutOff() && s.timesAgree()
	s.LengthMS = float64(max(j.FinishMS, s.LastMS) - cmp.Or(j.SubmitMS, s.FirstMS))
	s.NoticeableMS = FloorMS
	if j.SubmitMS > 0 {
		s.NoticeableMS = Noticeable(s.LengthMS)
	}
	s.ReportedMS = s.NoticeableMS
	return s
}

// Noticeable is the least loss that is worth reporting of something that took that long.
func Noticeable(lengthMS float64) float64 {
	return max(FloorMS, min(NoticeableShare*lengthMS, longLossMS), longLossShare*lengthMS)
}

// timesAgree reports whether the attempts lie within the job.
func (s *Stats) timesAgree() bool {
	j := s.Job
	return j.SubmitMS > 0 && (s.FirstMS == 0 || j.SubmitMS-FloorMS <= s.FirstMS && s.LastMS <= j.FinishMS+FloorMS)
}

// HasTasks reports whether the job's tasks were read. The few attempts that a console or a log names do not count.
func (s *Stats) HasTasks() bool { return s.Job.Stages != nil && !s.Job.Excerpt }

// Console is what the client's output shows, or empty.
func (s *Stats) Console() job.Console { return *cmp.Or(s.Job.Console, &job.Console{}) }

// NotSubmitted reports whether the client failed before there was a job.
func (s *Stats) NotSubmitted() bool {
	j := s.Job
	return s.Console().Submission == job.NotSubmitted || j.ID == "" && j.Query != nil && j.Query.Local.OutOfMemory
}

// CutOff reports whether the history lacks some of its events.
func (s *Stats) CutOff() bool {
	// The last word on it is the job's own, which may be whole where its application's history is not.
	for _, source := range slices.Backward(s.Job.Sources) {
		if slices.Contains([]string{job.SourceHistoryFile, job.SourceTezHistory, job.SourceEventLog}, source.Name) {
			return source.Status == job.SourcePartial
		}
	}
	return false
}

// Where returns the matching tasks of all stages, slowest first.
func (s *Stats) Where(match func(*Task) bool) []*Task { return lists.Filter(s.BySlowness, match) }

// Reading returns the stages that read such input and have a task that ran.
func (s *Stats) Reading(input job.StageInput) []*Stage {
	return lists.Filter(s.Stages, func(st *Stage) bool { return st.Reads == input && len(st.Ran) > 0 })
}

// AMStartMS is when the job left the queue, as near as is known, or 0.
func (s *Stats) AMStartMS() int64 {
	if len(s.Job.Masters) > 0 {
		return cmp.Or(s.Job.AdmitMS, s.Job.Masters[0].StartMS)
	}
	return s.Job.AdmitMS
}

// LastAM is the ApplicationMaster's last attempt, or empty.
func (s *Stats) LastAM() job.Master {
	if len(s.Job.Masters) == 0 {
		return job.Master{}
	}
	return s.Job.Masters[len(s.Job.Masters)-1]
}

// MissingPeers says what is missing if some stage ran long with nothing fair to compare its tasks with.
func (s *Stats) MissingPeers() string {
	for _, st := range s.Stages {
		if missing := st.MissingNormalPeers(); missing != "" {
			return missing
		}

		long := st.Where(func(t *Task) bool { return t.MS-st.StartupMS >= s.NoticeableMS })
		if len(long) == 0 || st.Comparable() {
			continue
		}
		if s.Job.Uber {
			return "tasks to compare; an uber job runs them one by one inside its ApplicationMaster"
		}
		evenPair := len(st.Peers) == 2 && len(st.Ran) == 2 && !long[0].Slow(st.Typical.MS, StragglerRatio)
		if !evenPair {
			return fmt.Sprintf("%d finished %ss to compare; the job has %d", MinPeers, st.Noun, len(st.Peers))
		}
	}
	return ""
}
