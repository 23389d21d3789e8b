package taskstats

import (
	"cmp"
	"math"
	"slices"

	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/stats"
	"diag/job"
)

// maxWarmUpMS is more than a JVM takes to load and compile a task's code.
const maxWarmUpMS = 20_000

// container is one that may have run many attempts.
type container struct {
	// first is the attempt that ended first, last the one that ended last, and longest the one that ran longest.
	first, last, longest *job.Attempt
	startMS              int64
}

func (s *Stats) listContainers() {
	if !s.Conf.ReusesContainers {
		return
	}
	s.containers = map[string]*container{}
	for a := range s.Job.Attempts {
		if !a.Ran() || a.Container == "" {
			continue
		}
		c := cmp.Or(s.containers[a.Container], &container{first: a, last: a, longest: a, startMS: a.StartMS})
		s.containers[a.Container] = c
		c.startMS = min(c.startMS, a.StartMS)
		if a.FinishMS < c.first.FinishMS {
			c.first = a
		}
		if a.FinishMS > c.last.FinishMS {
			c.last = a
		}
		if LengthMS(a) > LengthMS(c.longest) {
			c.longest = a
		}
	}
}

// Cold reports whether the task started in a reused container before any had ended there, and so paid for its start.
func (t *Task) Cold() bool {
	c := t.Stage.containers[t.Attempt.Container]
	return c != nil && (c.first == t.Attempt || t.Attempt.StartMS < c.first.FinishMS)
}

// OverheadMS is what the task cost in a reused container by being a task at all: the time that its input does not
// account for, up to what the engine takes to set one up and commit it.
func (t *Task) OverheadMS() float64 {
	const plainByteMS, plainRowMS = 0.00005, 0.001
	plainMS := stats.Larger(t.Bytes*plainByteMS, t.Rows*plainRowMS)
	return min(max(stats.Or(t.MS-plainMS, 0), 0), t.Stage.TaskOverheadMS())
}

// TaskOverheadMS is the engine's, or more where each task also talks to a Python worker. Those have no CPU time.
func (st *Stage) TaskOverheadMS() float64 {
	const inPython = 3
	if st.Conf.HasExecutors && len(st.Peers) > 0 && !stats.Known(st.Peers[0].CPUMS) {
		return inPython * st.Conf.TaskOverheadMS
	}
	return st.Conf.TaskOverheadMS
}

// Containers counts those of an engine that reuses them.
func (s *Stats) Containers() int { return len(s.containers) }

// takeOffWarmUp makes the first tasks of reused containers comparable with the later ones. A container's very first
// pays for the JVM, and its first of each stage for that stage's code and hash tables.
func (st *Stage) takeOffWarmUp() {
	if st.containers == nil {
		return
	}
	firstEndMS := map[string]int64{}
	for _, t := range st.Ran {
		a := t.Attempt
		firstEndMS[a.Container] = min(cmp.Or(firstEndMS[a.Container], a.FinishMS), a.FinishMS)
	}
	var cold, firstOfStage, warm []*Task
	for _, t := range st.Ran {
		switch a := t.Attempt; {
		case t.Cold():
			cold = append(cold, t)
		case a.Container != "" && a.StartMS < firstEndMS[a.Container]:
			firstOfStage = append(firstOfStage, t)
		default:
			warm = append(warm, t)
		}
	}

	if len(st.ofUsualInput(warm)) == 0 {
		warm, firstOfStage = firstOfStage, nil
	}
	st.warmUpMS = st.takeOffExtra(cold, warm)
	st.takeOffExtra(firstOfStage, warm)
	slices.SortStableFunc(st.BySlowness, slowestFirst)
}

// ofUsualInput leaves out the tasks that did not succeed, and those that would be slow for their input alone.
func (st *Stage) ofUsualInput(tasks []*Task) []*Task {
	rows, bytes := stats.Median(st.Peers, Rows), stats.Median(st.Peers, Bytes)
	return lists.Filter(tasks, func(t *Task) bool {
		return t.Succeeded() && !(t.Rows > HeavyRatio*max(rows, 1) || t.Bytes > HeavyRatio*max(bytes, 1))
	})
}

// takeOffExtra shortens the first tasks by what a typical one of them took beyond a typical later one.
func (st *Stage) takeOffExtra(first, later []*Task) (extraMS float64) {
	limitMS := float64(maxWarmUpMS)
	if len(st.Broadcasts) > 0 && len(first) >= MinPeers {
		limitMS = math.Inf(1) // a large hash table takes any time to load
	}
	usualFirst, usualLater := st.ofUsualInput(first), st.ofUsualInput(later)
	extra := func(value func(*Task) float64) float64 {
		return min(max(stats.Or(stats.Median(usualFirst, value)-stats.Median(usualLater, value), 0), 0), limitMS)
	}
	extraMS, extraCPUMS := extra(MS), extra(CPUMS)
	for _, t := range first {
		t.warmUpMS = min(extraMS, t.MS)
		t.BeginMS += t.warmUpMS
		t.MS -= t.warmUpMS
		t.ComputeMS = min(t.ComputeMS, t.MS)
		t.CPUMS = max(t.CPUMS-extraCPUMS, 0)
	}
	return extraMS
}

// HeldMBMS is the memory that the job asked for, times how long it held it. A scheduler may round requests up.
func (s *Stats) HeldMBMS() float64 {
	j := s.Job
	var held float64
	if len(j.Masters) > 0 && j.Masters[0].StartMS > 0 {
		ms := max(cmp.Or(j.FinishMS, j.AsOfMS, s.LastMS)-j.Masters[0].StartMS, 0)
		held = float64(s.Conf.Memory(engine.ApplicationMaster).ContainerMB) * float64(ms)
	}
	if j.Uber {
		return held
	}

	for _, st := range s.Stages {
		containerMB := float64(st.Memory().ContainerMB)
		for _, t := range st.Ran {
			for a := range t.AttemptsRun {
				held += containerMB * s.heldMS(a)
			}
		}
	}
	return held
}

// heldMS charges a reused container's whole life to its last attempt.
func (s *Stats) heldMS(a *job.Attempt) float64 {
	c := s.containers[a.Container]
	switch {
	case c == nil:
		return LengthMS(a)
	case c.last == a:
		return float64(a.FinishMS - c.startMS)
	}
	return 0
}

const (
	// GBHour is in the unit in which memory is tallied, MB × ms.
	GBHour = 1024 * 3600_000
	// Waste is notable from notableShare of what the job held and minWaste, or from NoticeableShare and largeWaste.
	notableShare = 0.15
	minWaste     = 0.01 * GBHour
	largeWaste   = 10 * GBHour
)

// NotableWaste reports whether that much memory, times how long, is worth a finding.
func (s *Stats) NotableWaste(wastedMBMS float64) bool {
	held := s.HeldMBMS()
	return wastedMBMS >= max(minWaste, notableShare*held) || wastedMBMS >= max(largeWaste, NoticeableShare*held)
}
