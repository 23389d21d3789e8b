package analyzer

import (
	"maps"
	"math"
	"regexp"
	"slices"

	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

const histogramSteps = 12

func summarize(p *rule.Pass) *JobSummary {
	j := p.Job
	summary := &JobSummary{
		ID: j.ID, Name: j.Name, User: j.User, Queue: j.Queue, Engine: j.Engine, State: j.State, Uber: j.Uber,
		KilledBy: killedBy(j),
		SubmitMS: positive(j.SubmitMS), LaunchMS: positive(j.LaunchMS), FinishMS: positive(j.FinishMS),
		Time: Phases{
			QueueMS:   between(j.SubmitMS, p.AMStartMS()),
			StartupMS: between(p.AMStartMS(), p.FirstMS),
			TasksMS:   between(p.FirstMS, p.LastMS),
			CommitMS:  between(p.LastMS, j.FinishMS),
		},
		Hosts: []string{}, Stages: []StageSummary{}, CriticalPath: []string{}, Children: p.LaunchedJobs(),
	}
	if j.State != job.Succeeded && j.State != job.Running {
		summary.Diagnostics = human.Quote(j.Diagnostics)
	}
	switch {
	case p.HasTasks():
		summary.countTasks(p)
		summary.countAttempts(p)
		summary.CriticalPath = p.CriticalPath()
	case j.Excerpt:
		summary.countTasks(p)
		summary.Maps, summary.Reduces = positive(*summary.Maps), positive(*summary.Reduces)
	}
	return summary
}

func (sum *JobSummary) countTasks(p *rule.Pass) {
	var maps, reduces int64
	for _, st := range p.Stages {
		if st.ReadsShuffle() {
			reduces += int64(st.Planned)
		} else {
			maps += int64(st.Planned)
		}
		if len(st.Peers) > 0 && p.HasTasks() {
			sum.Stages = append(sum.Stages, summarizeStage(st))
		}
	}
	sum.Maps, sum.Reduces = &maps, &reduces
}

func (sum *JobSummary) countAttempts(p *rule.Pass) {
	var attempts int64
	ended, hosts := map[job.State]int64{}, map[string]bool{}
	for a := range p.Job.Attempts {
		attempts++
		ended[a.State]++
		if a.State != job.Incomplete && a.State != job.Pending {
			hosts[a.Host] = true
		}
	}
	sum.Attempts, sum.FailedAttempts, sum.KilledAttempts = &attempts, new(ended[job.Failed]), new(ended[job.Killed])
	sum.Hosts = lists.Distinct(slices.Sorted(maps.Keys(hosts)))
}

func summarizeStage(st *taskstats.Stage) StageSummary {
	longestMS := stats.Max(st.Peers, taskstats.MS)
	summary := StageSummary{
		Name: st.Name, Tasks: len(st.Peers), Histogram: make([]int, histogramSteps),
		MinMS: int64(stats.Min(st.Peers, taskstats.MS)), MedianMS: int64(st.Typical.MS), MaxMS: int64(longestMS),
	}
	for _, t := range st.Peers {
		summary.Histogram[min(int(t.MS/max(longestMS, 1)*histogramSteps), histogramSteps-1)]++
	}
	return summary
}

// summarizeHosts lists the hosts of which more is known than their tasks' timings.
func summarizeHosts(p *rule.Pass) []HostSummary {
	names := slices.Collect(maps.Keys(p.Hosts.Machines))
	names = slices.AppendSeq(names, maps.Keys(p.Job.Nodes))
	names = slices.AppendSeq(names, maps.Keys(p.LostHosts))
	slices.Sort(names)

	return lists.Map(lists.Distinct(names), func(name string) HostSummary {
		summary := HostSummary{Name: name, YARN: p.Hosts.YARNSays(name), Strains: []Resource{}}
		m := p.Hosts.Machines[name]
		if m == nil {
			return summary
		}

		during := m.DuringJob()
		link := during.BusiestLink()
		summary.Source = m.Samples.Source
		summary.CPUShare, summary.DiskShare = finite(during.CPU()), finite(during.Disk())
		summary.NetworkShare, summary.NetworkBytes = finite(link.Share), finite(link.Bytes)
		for _, s := range m.Saturations(during) {
			summary.Strains = append(summary.Strains, Resource(s.Resource))
		}
		return summary
	})
}

var killers = []struct {
	message *regexp.Regexp
	who     string
}{
	{regexp.MustCompile(`(?:received from|killed by user) ([^\s.]\S*)(?: \(auth:.*?\))? at ([\w.:-]*\w)`), "$1 at $2"},
	{regexp.MustCompile(`(?:received from|killed by user) ([\w@/.-]*\w)`), "$1"},
	{
		regexp.MustCompile(`exceeded the lifetime`),
		"the ResourceManager, at the end of the lifetime that the job or its queue allows",
	},
	{
		regexp.MustCompile(`capability (?:required )?is more than`),
		"its own ApplicationMaster, as its tasks ask for larger containers than the cluster allows",
	},
	{regexp.MustCompile(`Killing the Job`), "its own ApplicationMaster"},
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
	return `a user whom Hadoop did not name; the ResourceManager's log has the name, in its "Kill Application ` +
		`Request" line`
}

// positive is nil for a time or count that is unknown.
func positive(value int64) *int64 {
	if value <= 0 {
		return nil
	}
	return &value
}

// finite is nil for an absent figure.
func finite(value float64) *float64 {
	if !stats.Known(value) || math.IsInf(value, 0) {
		return nil
	}
	return &value
}

// between is nil unless both times are known. They may be by different clocks.
func between(fromMS, toMS int64) *int64 {
	if fromMS <= 0 || toMS <= 0 {
		return nil
	}
	return new(max(toMS-fromMS, 0))
}
