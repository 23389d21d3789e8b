package analyzer

import (
	"cmp"
	"slices"

	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/rules/scheduling"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/job"
)

// Running is how far a job has got that has not ended.
type Running struct {
	AsOfMS int64           `json:"as_of_ms"`
	Stages []StageProgress `json:"stages"`
	// Stragglers are the running tasks that hold the job up, the longest first and at most 20, whether or not a finding
	// says why.
	Stragglers []Straggler `json:"stragglers"`
}

// StageProgress counts a stage's tasks.
type StageProgress struct {
	Name    string `json:"name"`
	Done    int    `json:"done"`
	Running int    `json:"running"`
	Pending int    `json:"pending"`
}

// Straggler is a running task that is far behind its peers, or has stopped.
type Straggler struct {
	Task string `json:"task"`
	// Name is such as "map 7". Host and Container are empty if its attempts were not read.
	Name      string `json:"name"`
	Host      string `json:"host"`
	Container string `json:"container"`
	// Progress runs from 0 to 1. TypicalMS is what its peers take, or are on course to take.
	Progress  float64 `json:"progress"`
	ElapsedMS int64   `json:"elapsed_ms"`
	TypicalMS *int64  `json:"typical_ms"`
	// StalledMS is how long it has been seen to read no row and use no CPU, once that is 30 seconds. It takes two
	// readings.
	StalledMS *int64 `json:"stalled_ms"`
}

func running(p *rule.Pass) *Running {
	if !p.Job.Live() {
		return nil
	}

	r := &Running{AsOfMS: p.Job.AsOfMS, Stages: []StageProgress{}, Stragglers: []Straggler{}}
	for _, st := range p.Stages {
		if len(st.Listed) > 0 {
			r.Stages = append(r.Stages, progressOf(st))
		}
		usualMS := st.UsualMS()
		for _, t := range st.Where(func(t *taskstats.Task) bool { return t.Behind(usualMS) || t.Stalled() }) {
			r.Stragglers = append(r.Stragglers, stragglerOf(t, usualMS))
		}
	}
	slices.SortStableFunc(r.Stragglers, func(a, b Straggler) int { return cmp.Compare(b.ElapsedMS, a.ElapsedMS) })
	r.Stragglers = lists.First(r.Stragglers, cause.MaxSubjects)
	return r
}

func progressOf(st *taskstats.Stage) StageProgress {
	counts := map[job.State]int{}
	for _, task := range st.Listed {
		counts[task.State]++
	}
	return StageProgress{
		Name: st.Name, Done: counts[job.Succeeded], Running: counts[job.Running], Pending: counts[job.Pending],
	}
}

func stragglerOf(t *taskstats.Task, usualMS float64) Straggler {
	straggler := Straggler{
		Task: t.ID, Name: t.Name(), Host: t.Host(), Container: t.Attempt.Container,
		Progress: t.Attempt.Progress, ElapsedMS: int64(t.MS),
	}
	if stats.Known(usualMS) {
		straggler.TypicalMS = new(int64(usualMS))
	}
	if t.Stalled() {
		straggler.StalledMS = new(int64(t.StillMS()))
	}
	return straggler
}

// Busiest returns where the tasks run that a running job has waited for longest, at most limit of them. Each has
// reported its counters: the signal for a thread dump ends a JVM that is still starting.
func Busiest(j *job.Job, limit int) (places []job.Place) {
	busy := newPass(j).Where(func(t *taskstats.Task) bool {
		reported := stats.Known(t.Rows) || stats.Known(t.CPUMS)
		return t.Running() && t.MS > 0 && reported && t.Attempt.Container != ""
	})
	return lists.Map(lists.First(busy, max(limit, 0)), placeOf)
}

// HeldUpBy returns the first established cause that holds up a job now, or the zero Finding. A wait that is over does
// not.
func (d *Diagnosis) HeldUpBy() Finding {
	if d.Running == nil || d.Job == nil {
		return Finding{}
	}

	tasksWait := slices.ContainsFunc(d.Running.Stages, func(s StageProgress) bool { return s.Pending > 0 })
	for _, f := range d.Findings {
		isOver := f.Rule == scheduling.QueueWait.ID && d.Job.State == job.Running ||
			f.Rule == scheduling.ContainerWait.ID && len(d.Running.Stages) > 0 && !tasksWait
		if f.Confidence != Possible && f.Kind != Waste && !isOver {
			return f
		}
	}
	return Finding{}
}
