package replay

// LengthWith is how long the runs would take in that many slots, each as soon as its stage is ready. It leaves out
// every delay, so only the difference between two numbers of slots means anything.
func (s *Schedule) LengthWith(count int) (lengthMS int64) {
	free := make(slots, 0, count)
	for range max(count, 1) {
		free.open(0)
	}

	r := &rerun{Schedule: s, times: make([]times, len(s.stages))}
	for _, p := range s.pools {
		for _, next := range p.steps {
			stage := r.timesOf(next.stage)
			endMS := max(free[0], stage.readyMS) + next.lengthMS
			free.holdFirst(endMS)
			stage.endMS, lengthMS = max(stage.endMS, endMS), max(lengthMS, endMS)
		}
	}
	return lengthMS
}
