package replay

import (
	"math"
	"slices"
)

// Change is what removing a cause does to one run.
type Change struct {
	Stage, Run int
	// MS is the time that the cause accounts for. It vanishes, unless Pieces is set. It is negative for time that the
	// fix adds.
	MS int64
	// Pieces spreads the time over that many tasks instead, each new one paying StartupMS.
	Pieces    int
	StartupMS int64
	// Waited says that the time lay before the run, which then starts sooner.
	Waited bool
	// Fused joins the run to the one before it in its slot, which also saves the hand-over. With Pieces it is they that
	// join other runs, and so pay no start-up.
	Fused bool
}

// Cause is the effect of one fix.
type Cause struct {
	Changes []Change
	// WaitMS is time saved outside the tasks.
	WaitMS int64
	// Slots are how many more tasks can run at once, by stage.
	Slots map[int]int
}

// Saving is how much sooner the job would have ended without the causes.
func (s *Schedule) Saving(causes ...Cause) int64 {
	saving := s.lengthMS - s.length(causes)
	for _, cause := range causes {
		saving += cause.WaitMS
	}
	return saving
}

// fixes is what the causes' fixes do to one pool.
type fixes struct {
	// changes is by position among the pool's steps.
	changes [][]Change
	slots   int
	// addsTasks says that more tasks may run at once than did.
	addsTasks bool
}

// length is that of the whole job without the causes.
func (s *Schedule) length(causes []Cause) int64 {
	all := map[*pool]*fixes{}
	for _, p := range s.pools {
		all[p] = &fixes{changes: make([][]Change, len(p.steps))}
	}
	for _, cause := range causes {
		for i, change := range cause.Changes {
			st := &s.stages[change.Stage]
			own, position := all[st.pool], st.stepOf[change.Run]
			if own.changes[position] == nil { // most runs have one at most, which then needs no copy
				own.changes[position] = slices.Clip(cause.Changes[i : i+1])
			} else {
				own.changes[position] = append(own.changes[position], change)
			}
			own.addsTasks = own.addsTasks || change.Waited || change.Pieces > 0
		}
		for stage, slots := range cause.Slots {
			own := all[s.stages[stage].pool]
			own.slots, own.addsTasks = own.slots+slots, true
		}
	}

	r := &rerun{Schedule: s, times: make([]times, len(s.stages))}
	for _, p := range s.pools {
		var slowdowns []float64
		if all[p].addsTasks && s.Contention.Exponent > 0 {
			slowdowns = r.slowdowns(p, all[p])
		}
		r.runPool(p, all[p], slowdowns)
	}
	return r.endMS
}

// rerun is one replay in progress.
type rerun struct {
	*Schedule
	times []times
	free  slots
	endMS int64
	// placed has the pool's runs so far, in the order in which they were placed.
	placed []placement
}

type placement struct {
	span
	// step is the position of the run that it is, or is a piece of.
	step int
}

// slowdowns tries the pool with independent tasks, to see how many would run beside each placement.
func (r *rerun) slowdowns(p *pool, own *fixes) []float64 {
	trial := &rerun{Schedule: r.Schedule, times: slices.Clone(r.times)}
	trial.runPool(p, own, nil)

	spans := make([]span, len(trial.placed))
	for i, placed := range trial.placed {
		spans[i] = placed.span
	}
	after, slowdowns := runningOf(spans), make([]float64, len(spans))
	for i, placed := range trial.placed {
		slowdowns[i] = r.Contention.slowdown(p.running.mean(p.steps[placed.step].span()), after.mean(placed.span))
	}
	return slowdowns
}

// times are a stage's in one replay.
type times struct {
	known          bool
	readyMS, endMS int64
}

// timesOf may be called once all runs of the stage's parents have been placed.
func (r *rerun) timesOf(stage int) *times {
	t := &r.times[stage]
	if !t.known {
		for _, parent := range r.stages[stage].Parents {
			t.readyMS = max(t.readyMS, r.timesOf(parent).endMS)
		}
		t.known, t.endMS = true, t.readyMS
	}
	return t
}

// piece is a task that a fix adds.
type piece struct {
	step     int
	lengthMS int64
}

// runPool places each run in the slot that comes free first. Slowdowns may be nil.
func (r *rerun) runPool(p *pool, own *fixes, slowdowns []float64) {
	r.free, r.placed = make(slots, 0, p.slots+p.spare+own.slots), slices.Grow(r.placed[:0], len(p.steps))
	place := func(stage *times, delayMS int64, task piece) {
		if slowdowns != nil {
			task.lengthMS = int64(math.Round(float64(task.lengthMS) * slowdowns[len(r.placed)]))
		}
		startMS := max(r.free[0], stage.readyMS) + delayMS
		endMS := startMS + task.lengthMS
		r.placed = append(r.placed, placement{span{startMS, endMS}, task.step})
		r.free.holdFirst(endMS)
		stage.endMS, r.endMS = max(stage.endMS, endMS), max(r.endMS, endMS)
	}

	spare, added := p.spare, own.slots
	var pieces []piece
	for i, next := range p.steps {
		stage := r.timesOf(next.stage)
		pieces = next.apply(i, own.changes[i], p.handOverMS, pieces)
		if next.opens {
			r.free.open(stage.readyMS + next.delayMS) // the step takes an older slot if that now comes free sooner
			next.delayMS = 0
		}
		place(stage, next.delayMS, piece{i, next.lengthMS})

		// New slots and pieces wait until the tasks that started together have opened their slots.
		if startsTogether := i+1 < len(p.steps) && p.steps[i+1].opens &&
			p.steps[i+1].stage == next.stage; startsTogether {
			continue
		}
		if len(pieces) > 0 {
			added, spare = added+spare, 0
		}
		for ; added > 0; added-- {
			r.free.open(stage.readyMS + p.steps[0].delayMS + r.stages[next.stage].WarmUpMS)
		}
		for _, task := range pieces {
			place(stage, 0, task)
		}
		pieces = pieces[:0]
	}
}

// apply shortens the step, and appends the tasks that its changes add.
func (s *step) apply(position int, changes []Change, handOverMS int64, pieces []piece) []piece {
	fused := false
	for _, change := range changes {
		if change.Waited {
			soonerMS := min(change.MS, s.delayMS)
			s.delayMS, change.MS = s.delayMS-soonerMS, change.MS-soonerMS
		}
		s.lengthMS -= change.MS
		if change.Pieces == 0 {
			fused = fused || change.Fused
			continue
		}

		pieceMS := change.MS / int64(change.Pieces)
		s.lengthMS += pieceMS
		if !change.Fused {
			pieceMS += handOverMS + change.StartupMS
		}
		for range change.Pieces - 1 {
			pieces = append(pieces, piece{position, pieceMS})
		}
	}
	if fused && !s.opens {
		s.delayMS -= min(s.delayMS, handOverMS)
	}
	return pieces
}
