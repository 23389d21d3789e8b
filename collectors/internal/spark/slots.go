package spark

// slots are an executor's cores. The driver gives one to the next task at once, and dates the last task's end only when
// it has read its result. Left so, more tasks would seem to run at once than there are cores.
type slots struct {
	free int
	// takenEarly has the starts of the tasks that got a core whose last task has not ended yet.
	takenEarly []int64
}

func (s *slots) take(startMS int64) {
	const mostEarly = 1024
	switch {
	case s == nil:
	case s.free > 0:
		s.free--
	case len(s.takenEarly) < mostEarly:
		s.takenEarly = append(s.takenEarly, startMS)
	}
}

// release returns when a task gave up its core.
func (s *slots) release(startMS, finishMS int64) int64 {
	const longestResultMS = 2000
	if s == nil {
		return finishMS
	}
	if len(s.takenEarly) == 0 {
		s.free++
		return finishMS
	}

	nextMS := s.takenEarly[0]
	s.takenEarly = s.takenEarly[1:]
	if startMS <= nextMS && nextMS < finishMS && finishMS-nextMS <= longestResultMS {
		return nextMS
	}
	return finishMS
}
