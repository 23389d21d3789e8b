package analyzer

import (
	"slices"

	"diag/analyzer/internal/stats"
)

// sampledTasks is how many of a stage's ordinary tasks stand for all of them. It puts their sums within a few percent.
const sampledTasks = 250

// splitByPace parts the tasks, slowest first, into those that a rule could call stragglers and the ordinary rest.
func (st *stage) splitByPace() (slow, ordinary []*sample) {
	typicalMS := stats.Median(st.peers, func(t *sample) float64 { return t.ms })
	count := len(st.where(func(t *sample) bool { return t.slow(typicalMS, min(heavyRatio, laggingRatio)) }))
	return st.bySlowness[:count], st.bySlowness[count:]
}

func (t *sample) unread() bool { return t.attempt.Unread }

// sampled reports whether some tasks' counters were not read.
func (st *stage) sampled() bool { return slices.ContainsFunc(st.samples, (*sample).unread) }

// wantedCounters names the unread attempts of every slow task, and of an even spread of the rest.
func (s *study) wantedCounters() (attempts []string) {
	for _, st := range s.stages {
		if !st.sampled() {
			continue
		}
		slow, ordinary := st.splitByPace()
		wanted := slices.Clone(slow)
		for part := range slices.Chunk(ordinary, max(len(ordinary)/sampledTasks, 1)) {
			wanted = append(wanted, part[0])
		}
		for _, t := range filter(wanted, (*sample).unread) {
			attempts = append(attempts, t.attempt.ID)
		}
	}
	return attempts
}

// lendCounters gives each ordinary task that was not read the counters of the next slower one that was. Findings quote
// their slowest task, and so a lender before its borrowers. A slow task borrows nothing, as its verdict rests on its own.
func (st *stage) lendCounters() {
	if !st.sampled() {
		return
	}
	_, ordinary := st.splitByPace()
	var lender *sample
	for _, t := range ordinary {
		if !t.unread() {
			lender = t
		} else if lender != nil {
			st.study.lenders[t.attempt] = lender.attempt
			t.count(lender.attempt)
		}
	}
}
