package analyzer

import (
	"cmp"
	"math"
	"slices"

	"diag/analyzer/internal/stats"
	"diag/job"
)

const (
	// stalledMS is ten heartbeats.
	stalledMS = 30_000
	// minProgress is the least from which a task's whole time is worth guessing.
	minProgress = 0.05
	// How many of a stage's tasks are worth two requests each: those that stand out, and others to set them against.
	suspectTasks = 20
	peerTasks    = 60
)

// Running is how far a job has got that has not ended.
type Running struct {
	AsOfMS int64           `json:"as_of_ms"`
	Stages []StageProgress `json:"stages"`
	// Stragglers are the running tasks that hold the job up, the longest first and at most 20, whether or not a finding says why.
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
	// StalledMS is how long it has been seen to read no row and use no CPU, once that is 30 seconds. It takes two readings.
	StalledMS *int64 `json:"stalled_ms"`
}

func (s *study) running() *Running {
	if !s.job.Live() {
		return nil
	}
	r := &Running{AsOfMS: s.job.AsOfMS, Stages: []StageProgress{}, Stragglers: []Straggler{}}
	for _, st := range s.stages {
		counts := map[job.State]int{}
		for _, task := range st.Tasks {
			counts[task.State]++
		}
		if len(st.Tasks) > 0 {
			r.Stages = append(r.Stages, StageProgress{st.Name, counts[job.Succeeded], counts[job.Running], counts[job.Pending]})
		}
		usualMS := st.usualMS()
		for _, t := range st.where(func(t *sample) bool { return t.behind(usualMS) || t.stalled() }) {
			r.Stragglers = append(r.Stragglers, t.straggler(usualMS))
		}
	}
	slices.SortStableFunc(r.Stragglers, func(a, b Straggler) int { return cmp.Compare(b.ElapsedMS, a.ElapsedMS) })
	r.Stragglers = r.Stragglers[:min(len(r.Stragglers), maxSubjects)]
	return r
}

func (t *sample) straggler(usualMS float64) Straggler {
	a := t.attempt
	straggler := Straggler{Task: t.task.ID, Name: t.name(), Host: a.Host, Container: a.Container, Progress: a.Progress, ElapsedMS: int64(t.ms)}
	if known(usualMS) {
		straggler.TypicalMS = new(int64(usualMS))
	}
	if t.stalled() {
		straggler.StalledMS = new(int64(t.stillMS()))
	}
	return straggler
}

func (t *sample) running() bool { return t.attempt.State == job.Running }

// courseMS is the whole time that a task takes or, at its pace so far, will take. A reducer's progress includes a shuffle
// that may have waited for the maps, so it says too little.
func (t *sample) courseMS() float64 {
	switch {
	case t.attempt.State == job.Succeeded:
		return t.ms
	case t.running() && t.stage.readsFiles() && t.attempt.Progress >= minProgress:
		return t.ms / t.attempt.Progress
	}
	return math.NaN()
}

// usualMS is a typical task's whole time, or NaN. The first to finish are the quick ones, so the running ones count too,
// with at least the time that they have had.
func (st *stage) usualMS() float64 {
	onCourse := st.where(func(t *sample) bool { return known(t.courseMS()) })
	if st.study.job.Uber || len(st.samples) < minPeers || len(onCourse) < minPeers-1 {
		return math.NaN()
	}
	return max(stats.Median(onCourse, (*sample).courseMS), stats.Median(st.samples, func(t *sample) float64 { return t.ms }))
}

// behind reports whether a running task has taken twice the usual time, or has had half of it and is on course for three
// times. Start-up makes an earlier guess worthless.
func (t *sample) behind(usualMS float64) bool {
	if !t.running() {
		return false
	}
	moves := t.stage.readsFiles() && t.attempt.Progress > 0
	return t.slow(usualMS, stragglerRatio) || moves && t.ms >= max(usualMS/2, stalledMS) && t.ms >= costlyRatio*usualMS*t.attempt.Progress
}

// stillMS leaves out a reducer's wait for the maps.
func (t *sample) stillMS() float64 { return min(float64(t.attempt.StillMS), t.ms) }

// stalled needs the task's counters, since progress alone also stands still while a task works through one of several files.
func (t *sample) stalled() bool { return t.running() && known(t.cpuMS) && t.stillMS() >= stalledMS }

// wantedTasks picks, of the tasks that are only outlined, those that stand out and an even spread of the rest.
func (s *study) wantedTasks() (suspects, others []string) {
	for _, st := range s.stages {
		usualMS := st.usualMS()
		var odd, rest []string
		for _, t := range st.where(func(t *sample) bool { return t.task.Outlined() }) {
			if len(odd) < suspectTasks && (t.behind(usualMS) || t.stillMS() > 0) {
				odd = append(odd, t.task.ID)
			} else {
				rest = append(rest, t.task.ID)
			}
		}
		suspects = append(suspects, odd...)
		for part := range slices.Chunk(rest, len(rest)/peerTasks+1) {
			others = append(others, part[0])
		}
	}
	return suspects, others
}

// Busiest returns where the tasks run that a running job has waited for longest, at most limit of them. Each has reported
// its counters: the signal for a thread dump ends a JVM that is still starting.
func Busiest(j *job.Job, limit int) (places []job.Place) {
	for _, t := range newStudy(j).samples(func(t *sample) bool {
		return t.running() && t.ms > 0 && (known(t.rows) || known(t.cpuMS)) && t.attempt.Container != ""
	}) {
		if len(places) < limit {
			places = append(places, t.attempt.Place)
		}
	}
	return places
}
