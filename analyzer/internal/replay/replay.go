package replay

import "slices"

// Change is what removing a cause does to one run.
type Change struct {
	Stage, Run int
	// MS is the time that the cause accounts for. It vanishes, unless Pieces is set.
	MS int64
	// Pieces spreads the time over that many tasks instead, each new one paying StartupMS.
	Pieces    int
	StartupMS int64
	// Fused joins the run to the one before it in its slot, which also saves the hand-over. With Pieces it is they that join
	// other runs, and so pay no start-up.
	Fused bool
}

// Cause is the effect of one fix.
type Cause struct {
	Changes []Change
	// WaitMS is time saved outside the tasks.
	WaitMS int64
}

// Saving is how much sooner the job would have ended without the causes.
func (s *Schedule) Saving(causes ...Cause) int64 {
	saving := s.length(nil) - s.length(causes)
	for _, cause := range causes {
		saving += cause.WaitMS
	}
	return saving
}

func (s *Schedule) length(causes []Cause) (longest int64) {
	ends := make([]int64, len(s.stages))
	for i, stage := range s.stages {
		changes := map[int][]Change{}
		for _, cause := range causes {
			for _, change := range cause.Changes {
				if change.Stage == i {
					changes[stage.stepOf[change.Run]] = append(changes[stage.stepOf[change.Run]], change)
				}
			}
		}
		for _, parent := range stage.parents {
			ends[i] = max(ends[i], ends[parent])
		}
		ends[i] += stage.length(changes)
		longest = max(longest, ends[i])
	}
	return longest
}

func (s stage) length(changes map[int][]Change) (end int64) {
	free := make(slots, 0, s.slots+s.spare)
	run := func(delay, length int64) {
		finish := free[0] + delay + length
		free.holdFirst(finish)
		end = max(end, finish)
	}
	var pieces []int64
	for i, step := range s.steps {
		fused := false
		for _, change := range changes[i] {
			step.lengthMS -= change.MS
			if change.Pieces == 0 {
				fused = fused || change.Fused
				continue
			}
			piece := change.MS / int64(change.Pieces)
			if step.lengthMS += piece; !change.Fused {
				piece += s.handOverMS + change.StartupMS
			}
			pieces = append(pieces, slices.Repeat([]int64{piece}, change.Pieces-1)...)
		}
		switch {
		case step.opens:
			free.open(step.delayMS) // the step takes an older slot if that now comes free sooner
			step.delayMS = 0
		case fused:
			step.delayMS -= min(step.delayMS, s.handOverMS)
		}
		run(step.delayMS, step.lengthMS)
		// New pieces wait until the tasks that started together have opened their slots.
		if next := i + 1; len(pieces) > 0 && (next == len(s.steps) || !s.steps[next].opens) {
			for ; s.spare > 0; s.spare-- {
				free.open(s.steps[0].delayMS)
			}
			for _, piece := range pieces {
				run(0, piece)
			}
			pieces = nil
		}
	}
	return end
}
