// Package replay runs a job's schedule again with causes removed, to see how much sooner it would have ended.
//
// Each task keeps its place in the order and inherits the slot that came free first, after the delay that it really had.
// Slots open when they really opened. So with nothing removed the replay is the job as it ran, however the cluster's
// capacity changed meanwhile.
package replay

import (
	"cmp"
	"slices"
)

// Run is the time for which a task held a slot, from its first attempt's start to its last one's end.
type Run struct{ StartMS, EndMS int64 }

// Stage is a set of runs that can only end after those of its parents.
type Stage struct {
	// Parents are the indexes of earlier stages.
	Parents []int
	Runs    []Run
}

// Schedule is a job as it ran.
type Schedule struct{ stages []stage }

type stage struct {
	parents []int
	// steps are the runs in the order in which they started, timed from the end of the parents.
	steps  []step
	stepOf []int
	slots  int
	// handOverMS is the usual delay between a slot coming free and its next task starting.
	handOverMS int64
	// spare is how many more slots the cluster could have given.
	spare int
}

type step struct {
	// delayMS is counted from the slot coming free or, for a step that opens one, from the stage's start.
	delayMS, lengthMS int64
	opens             bool
}

// New takes the stages, parents first, and how many tasks of each the cluster could run at once. That capacity is used only
// for a stage in which no task had to wait for another.
func New(stages []Stage, capacity func(stage int) int) *Schedule {
	s := &Schedule{}
	ends := make([]int64, len(stages))
	for i, given := range stages {
		var origin int64
		for _, parent := range given.Parents {
			origin = max(origin, ends[parent])
		}
		if origin == 0 && len(given.Runs) > 0 {
			origin = slices.MinFunc(given.Runs, func(a, b Run) int { return cmp.Compare(a.StartMS, b.StartMS) }).StartMS
		}
		ends[i] = origin
		for _, run := range given.Runs {
			ends[i] = max(ends[i], run.EndMS)
		}
		observed := observe(given, origin)
		if observed.slots == len(given.Runs) {
			observed.spare = max(capacity(i)-observed.slots, 0)
		}
		s.stages = append(s.stages, observed)
	}
	return s
}

// observe counts only the time after origin: before it, a task was waiting for its parents.
func observe(given Stage, origin int64) stage {
	order := make([]int, len(given.Runs))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(given.Runs[a].StartMS, given.Runs[b].StartMS) })
	s := stage{parents: given.Parents, stepOf: make([]int, len(order))}
	var free slots
	var handOvers []int64
	for position, i := range order {
		start, end := max(given.Runs[i].StartMS-origin, 0), max(given.Runs[i].EndMS-origin, 0)
		next := step{delayMS: start, lengthMS: end - start, opens: len(free) == 0 || free[0] > start}
		if next.opens {
			free.open(end)
		} else {
			next.delayMS -= free[0]
			handOvers = append(handOvers, next.delayMS)
			free.holdFirst(end)
		}
		s.steps, s.stepOf[i] = append(s.steps, next), position
	}
	if s.slots = len(free); len(handOvers) > 0 {
		slices.Sort(handOvers)
		s.handOverMS = handOvers[(len(handOvers)-1)/2]
	}
	return s
}

// Capacity is how many tasks of the stage could run at once, and whether that was seen rather than given.
func (s *Schedule) Capacity(stage int) (tasks int, seen bool) {
	observed := s.stages[stage]
	return observed.slots + observed.spare, observed.spare == 0
}
