package hosts

import (
	"cmp"
	"fmt"
	"slices"

	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

const (
	// MinPaceMS is the shortest task whose pace says anything.
	MinPaceMS = 2000
	// heartbeatMS is how often a task reports its progress.
	heartbeatMS = 3000
)

// Sign is what a piece of evidence says, if it is there at all.
type Sign int

// The signs.
const (
	Unknown Sign = iota
	No
	Yes
)

// Straggler is a task that took longer than its work accounts for. Either its host was slow or it waited for something.
type Straggler struct {
	*taskstats.Task
	// Pace is that of its host.
	Pace *Pace
	// Overtaken marks an attempt that lost to a speculative one.
	Overtaken  bool
	ExpectedMS float64
	// Delay is what it cost.
	Delay taskstats.Claim
	// SlowJVMStart says that JVM start-up, which is the same for all tasks, was slow too.
	SlowJVMStart   Sign
	PeerJVMStartMS float64
	// OneStretch says that the extra time lies in one step of progress, whose index is Stretch.
	OneStretch Sign
	Stretch    int
}

// Stragglers is a list of them, the worst first.
type Stragglers []*Straggler

func (h *Hosts) findLagging() {
	for _, st := range h.stats.Stages {
		onPace := st.Where(func(t *taskstats.Task) bool { return t.MS <= taskstats.OnPaceRatio*t.ByInputMS })
		peerJVMStartMS := stats.Median(onPace, (*taskstats.Task).JVMStartMS)
		for _, task := range st.Ran {
			for _, t := range h.timedAttempts(task) {
				h.count(t, peerJVMStartMS)
			}
		}
	}
	slices.SortStableFunc(h.Lagging, func(a, b *Straggler) int { return cmp.Compare(b.ExtraMS(), a.ExtraMS()) })
}

// timedAttempts returns those of the task's attempts whose times say something about their hosts.
func (h *Hosts) timedAttempts(t *taskstats.Task) Stragglers {
	if t.Stage.Job.Uber || t.Outlined() {
		return nil
	}
	var timed Stragglers
	ended := t.Succeeded() || t.Waited() // a killed attempt is only a lower bound
	if t.Stage.Comparable() && ended && t.MS >= MinPaceMS {
		expectedMS := t.ByInputMS
		if (t.Waited() || t.Cost >= taskstats.CostlyRatio) && !h.slowCores[t.Host()] {
			expectedMS = t.ByWorkMS
		}
		timed = append(timed, &Straggler{Task: t, ExpectedMS: expectedMS, Delay: t.Span(expectedMS, t.MS)})
	}

	for a := range t.AttemptsRun {
		if !t.Overtook(a) {
			continue
		}
		if loser := t.Other(a); loser.Slow(t.MS, max(taskstats.StragglerRatio, t.Stage.Ordinary.Lag)) {
			timed = append(timed, &Straggler{Task: loser, Overtaken: true, ExpectedMS: t.MS, Delay: t.Lost(a)})
		}
	}
	return timed
}

// count adds an attempt to its host's pace.
func (h *Hosts) count(t *Straggler, peerJVMStartMS float64) {
	if h.Paces[t.Host()] == nil {
		h.Paces[t.Host()] = &Pace{Host: t.Host()}
	}
	t.Pace = h.Paces[t.Host()]
	t.Pace.Tasks++

	ownWork := t.Cost >= taskstats.CostlyRatio && !h.slowCores[t.Host()]
	switch {
	case t.MS <= taskstats.OnPaceRatio*t.ExpectedMS:
		t.Pace.OnPace++
	case t.WaitedOrLost(),
		!ownWork && stats.Known(t.Cost) && t.Lags(t.ByInputMS, max(taskstats.LaggingRatio, t.Stage.Ordinary.Lag)):
		t.readJVMStart(peerJVMStartMS)
		t.readProgress()
		t.readDeserialization()
		t.Pace.Lagging = append(t.Pace.Lagging, t)
		h.Lagging = append(h.Lagging, t)
	}
}

// ExtraMS is the time beyond what was expected.
func (t *Straggler) ExtraMS() float64 { return t.MS - t.ExpectedMS }

// Slowdown is its time as a multiple of what was expected.
func (t *Straggler) Slowdown() float64 { return t.MS / max(t.ExpectedMS, 1) }

// WaitedOrLost reports whether it was off the CPU for the extra time, or lost to a speculative attempt.
func (t *Straggler) WaitedOrLost() bool { return t.Overtaken || t.Waited() }

// StandsOut reports whether it waited for longer than the ordinary spread of its stage allows any one task.
func (t *Straggler) StandsOut() bool {
	return t.Waited() || t.Overtaken && t.Slowdown() >= t.Stage.StragglerRatio()
}

// MayWaitForRemote reports whether the delay may all be another system's. Its JVM's start is its host's work alone.
func (t *Straggler) MayWaitForRemote() bool { return t.SlowJVMStart != Yes && t.Stage.WaitsForRemote() }

func (t *Straggler) readJVMStart(peerMS float64) {
	t.PeerJVMStartMS = peerMS
	// Start-up alone varies twofold when several JVMs start together, so it must be slow in proportion to the task.
	switch ratio := t.JVMStartMS() / peerMS; {
	case ratio >= max(taskstats.StragglerRatio, t.Slowdown()/3):
		t.SlowJVMStart = Yes
	case stats.Known(ratio):
		t.SlowJVMStart = No
	}
}

// readDeserialization uses the two steps that Spark times. No row can slow the first, and a stall does not slow both.
func (t *Straggler) readDeserialization() {
	const minWaitMS, minRatio = 1000, 4
	ms, _ := t.Attempt.Measures.Get(job.DeserializeMS)
	cpuMS, _ := t.Attempt.Measures.Get(job.DeserializeCPUMS)

	slowFirst := ms-cpuMS >= minWaitMS && float64(ms) >= max(minRatio, t.Slowdown()/3)*float64(cpuMS)
	if slowFirst && t.MS-float64(ms) >= taskstats.StragglerRatio*t.ExpectedMS {
		t.OneStretch = No
	}
}

func (t *Straggler) readProgress() {
	if t.Running() && t.StillMS() >= max(t.ExtraMS()/2, taskstats.FloorMS) {
		t.OneStretch = Yes
	}
	skipped := 0
	if t.Stage.ReadsShuffle() {
		skipped = len(t.Attempt.SliceMS) * 2 / 3 // these hold the wait for the maps
	}
	steps := t.Attempt.SliceMS[skipped:]
	if len(steps) == 0 || !t.Succeeded() {
		return
	}

	// Steps are interpolated between heartbeats, so a stretch may spill into the next one, and a heartbeat of it into
	// many.
	width := (len(steps) + 5) / 6
	var longestMS float64
	for i := range len(steps) - width + 1 {
		stretch := steps[i : i+width]
		if ms := taskstats.SumMS(stretch); ms > longestMS {
			longestMS = ms
			t.Stretch = skipped + i + slices.Index(stretch, slices.Max(stretch))
		}
	}

	totalMS := taskstats.SumMS(steps)
	restMS, normalMS := totalMS-longestMS, totalMS/t.Slowdown()
	switch {
	case restMS-normalMS >= (totalMS-normalMS)/5:
		t.OneStretch = No
	case restMS <= taskstats.OnPaceRatio*normalMS+heartbeatMS && !t.Stage.Conf.CombinesFiles():
		t.OneStretch = Yes
	}
}

func (t *Straggler) String() string {
	who := t.Title() + " on " + t.Host()
	if t.Overtaken {
		return fmt.Sprintf("%s was unfinished after %s; a speculative attempt on another host took %s",
			who, human.Duration(t.MS), human.Duration(t.ExpectedMS))
	}
	text := fmt.Sprintf("%s took %s where its work needs %s", who, human.Duration(t.MS), human.Duration(t.ExpectedMS))
	if typicalMS := t.Stage.Typical.CPUMS; stats.Known(t.CPUMS) && stats.Known(typicalMS) {
		text += fmt.Sprintf(", and used %s of CPU against a typical %s",
			human.Duration(t.CPUMS), human.Duration(typicalMS))
	}
	return text
}

// Cause claims the delays and describes the worst of them.
func (all Stragglers) Cause(confidence cause.Confidence) *cause.Cause {
	c := cause.New(confidence)
	for _, t := range all {
		c.Claim(t.Delay)
		c.About(t.Task)
	}
	c.Note("%s.", all[0])
	return c
}
