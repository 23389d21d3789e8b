package analyzer

import (
	"cmp"
	"fmt"
	"slices"

	"diag/analyzer/internal/replay"
	"diag/internal/human"
	"diag/job"
)

const (
	// floorMS is the least delay that counts. Heartbeats and JVM start-up alone move a task by a few seconds.
	floorMS = 5000
	// noticeableShare is the least share of a job's time that makes a cause worth a reader's attention.
	noticeableShare = 0.05
	// assumedSlots stands in for an unknown cluster's size. It is low, so that savings err on the low side.
	assumedSlots = 4
)

// study is a job with what the rules have in common worked out once.
type study struct {
	job      *job.Job
	conf     settings
	stages   []*stage
	schedule *replay.Schedule
	// bySlowness is the tasks of all stages, slowest first.
	bySlowness []*sample
	// firstMS and lastMS bound the attempts.
	firstMS, lastMS int64
	// replayable says that the job succeeded and its times make sense, so that a shorter job can be derived from it.
	replayable             bool
	lengthMS, noticeableMS float64
	// delays and failures are the judgements that several rules share.
	delays   delays
	failures []failure
	// lagging is every task that was slower than its work, also those too little so to be a delay by timings alone.
	lagging   delays
	paces     map[string]*hostRecord
	machines  map[string]*machine
	lostHosts map[string]bool
	// lenders has the attempt whose counters stand for those of an unread one.
	lenders map[*job.Attempt]*job.Attempt
	// hive is nil unless Hive started the job.
	hive *hiveStudy
}

func newStudy(j *job.Job) *study {
	s := &study{job: j, conf: j.Conf, lenders: map[*job.Attempt]*job.Attempt{}}
	var runs []replay.Stage
	for i := range j.Stages {
		st, stageRuns := newStage(s, i)
		s.stages, runs = append(s.stages, st), append(runs, stageRuns)
		s.bySlowness = append(s.bySlowness, st.bySlowness...)
	}
	slices.SortStableFunc(s.bySlowness, slowestFirst)
	s.schedule = replay.New(runs, func(i int) int { return s.stages[i].clusterSlots() })
	for a := range j.Attempts {
		if a.Ran() {
			s.firstMS, s.lastMS = min(cmp.Or(s.firstMS, a.StartMS), a.StartMS), max(s.lastMS, a.FinishMS)
		}
	}
	s.replayable = j.State == job.Succeeded && j.Stages != nil && !s.cutOff() && j.SubmitMS > 0 &&
		(s.firstMS == 0 || j.SubmitMS-floorMS <= s.firstMS && s.lastMS <= j.FinishMS+floorMS)
	s.lengthMS = float64(max(j.FinishMS, s.lastMS) - cmp.Or(j.SubmitMS, s.firstMS))
	s.noticeableMS = floorMS
	if j.SubmitMS > 0 {
		s.noticeableMS = max(floorMS, noticeableShare*s.lengthMS)
	}
	s.delays, s.lagging, s.paces = judgeDelays(s)
	s.lostHosts = lostHosts(j)
	s.failures, s.machines = classifyFailures(s), newMachines(s)
	s.hive = newHiveStudy(s)
	return s
}

// failedInClient reports whether a query ended in its local task, before it had a job.
func (s *study) failedInClient() bool {
	return s.job.ID == "" && s.hive != nil && s.hive.Local.OutOfMemory
}

// cutOff reports whether the history lacks some of its events.
func (s *study) cutOff() bool {
	return slices.ContainsFunc(s.job.Sources, func(source job.Source) bool {
		return source.Name == job.SourceHistoryFile && source.Status == job.SourcePartial
	})
}

// samples returns the tasks of all stages that match, slowest first.
func (s *study) samples(match func(*sample) bool) []*sample { return filter(s.bySlowness, match) }

// withoutPeers says what is missing if some stage ran long with nothing fair to compare its tasks with.
func (s *study) withoutPeers() string {
	for _, st := range s.stages {
		if missing := st.withSlowMedian(); missing != "" {
			return missing
		}
		switch long := st.where(func(t *sample) bool { return t.ms-st.startupMS >= s.noticeableMS }); {
		case len(long) == 0 || st.comparable():
		case s.job.Uber:
			return "tasks to compare; an uber job runs them one by one inside its master"
		case len(st.peers) == 2 && len(st.samples) == 2 && !long[0].slow(st.typical.ms, stragglerRatio):
		default:
			return fmt.Sprintf("%d finished %ss to compare; the job has %d", minPeers, st.noun(), len(st.peers))
		}
	}
	return ""
}

// capacity is how many of the stage's tasks could run at once, and how that is known.
func (st *stage) capacity() (slots int, basis string) {
	slots, seen := st.study.schedule.Capacity(st.index)
	switch {
	case seen:
		return slots, fmt.Sprintf("%s at once, as the job had", human.Plural(slots, st.noun()))
	case st.study.job.ClusterMB > 0:
		return slots, fmt.Sprintf("%s at once, as the cluster holds", human.Plural(slots, st.noun()))
	case slots == st.slotsOfMaps:
		return slots, fmt.Sprintf("%s at once, in the room that the maps had", human.Plural(slots, st.noun()))
	}
	return slots, fmt.Sprintf("%s at once; the cluster's size is unknown", human.Plural(slots, st.noun()))
}

func (st *stage) clusterSlots() int {
	clusterMB, conf := st.study.job.ClusterMB, st.study.conf
	if clusterMB == 0 {
		return max(assumedSlots, st.slotsOfMaps)
	}
	// More than this changes no saving that matters, and costs the replay memory.
	const plenty = 10_000
	return int(min((clusterMB-conf.number(masterMemoryKey, 0))/conf.memory(st.Name).containerMB, plenty))
}
