package analyzer

import (
	"cmp"
	"regexp"
	"slices"

	"diag/analyzer/internal/stats"
	"diag/internal/human"
	"diag/job"
)

const (
	histogramSteps = 12
	maxMessage     = 300
)

func (s *study) summary() *JobSummary {
	j := s.job
	summary := &JobSummary{
		ID: j.ID, Name: j.Name, User: j.User, Queue: j.Queue, Engine: j.Engine, State: j.State, Uber: j.Uber,
		KilledBy: killedBy(j),
		SubmitMS: moment(j.SubmitMS), LaunchMS: moment(j.LaunchMS), FinishMS: moment(j.FinishMS),
		Time: s.phases(), Hosts: []string{}, Stages: []StageSummary{}, CriticalPath: s.criticalPath(), Children: s.children(),
	}
	if j.State != job.Succeeded && j.State != job.Running {
		summary.Diagnostics = human.Clip(j.Diagnostics, maxMessage)
	}
	if j.Stages == nil {
		return summary
	}
	planned := func(name string) *int64 { return new(int64(cmp.Or(j.Stage(name), &job.Stage{}).Planned)) }
	summary.Maps, summary.Reduces = planned(job.MapStage), planned(job.ReduceStage)
	var total int64
	ended := map[job.State]int64{}
	for a := range j.Attempts {
		total++
		if ended[a.State]++; a.State != job.Incomplete && a.State != job.Pending {
			summary.Hosts = append(summary.Hosts, a.Host)
		}
	}
	summary.Attempts, summary.FailedAttempts, summary.KilledAttempts = &total, new(ended[job.Failed]), new(ended[job.Killed])
	summary.Hosts = distinct(summary.Hosts)
	slices.Sort(summary.Hosts)
	for _, st := range s.stages {
		if len(st.peers) > 0 {
			summary.Stages = append(summary.Stages, st.summary())
		}
	}
	return summary
}

func moment(ms int64) *int64 {
	if ms <= 0 {
		return nil
	}
	return &ms
}

// masterStartMS is when the job left the queue, as near as is known, or 0.
func (s *study) masterStartMS() int64 {
	if len(s.job.Masters) > 0 {
		return cmp.Or(s.job.AdmitMS, s.job.Masters[0].StartMS)
	}
	return s.job.AdmitMS
}

func (s *study) phases() Phases {
	length := func(fromMS, toMS int64) *int64 {
		if fromMS <= 0 || toMS <= 0 {
			return nil
		}
		return new(max(toMS-fromMS, 0)) // the two may be by different clocks
	}
	j := s.job
	return Phases{
		QueueMS: length(j.SubmitMS, s.masterStartMS()), StartupMS: length(s.masterStartMS(), s.firstMS),
		TasksMS: length(s.firstMS, s.lastMS), CommitMS: length(s.lastMS, j.FinishMS),
	}
}

func (st *stage) summary() StageSummary {
	ms := func(t *sample) float64 { return t.ms }
	low, high := extent(st.peers, ms)
	summary := StageSummary{
		Name: st.Name, Tasks: len(st.peers), MinMS: int64(low), MedianMS: int64(stats.Median(st.peers, ms)), MaxMS: int64(high),
		Histogram: make([]int, histogramSteps),
	}
	for _, t := range st.peers {
		summary.Histogram[min(int(t.ms/max(high, 1)*histogramSteps), histogramSteps-1)]++
	}
	return summary
}

var killers = []struct {
	message *regexp.Regexp
	who     string
}{
	{regexp.MustCompile(`(?:received from|killed by user) ([^\s.]\S*)(?: \(auth:.*?\))? at ([\w.:-]*\w)`), "$1 at $2"},
	{regexp.MustCompile(`(?:received from|killed by user) ([\w@/.-]*\w)`), "$1"},
	{regexp.MustCompile(`exceeded the lifetime`), "the ResourceManager, at the end of the lifetime that the job or its queue allows"},
	{regexp.MustCompile(`capability required is more than`), "its own master, as its tasks ask for larger containers than the cluster allows"},
}

func killedBy(j *job.Job) string {
	if j.State != job.Killed {
		return ""
	}
	for _, killer := range killers {
		if at := killer.message.FindStringSubmatchIndex(j.Diagnostics); at != nil {
			return string(killer.message.ExpandString(nil, killer.who, j.Diagnostics, at))
		}
	}
	return "a user whom Hadoop did not name; the ResourceManager's log has the name, in its \"Kill Application Request\" line"
}
