// Package savings turns the time that causes claim into what their fixes would save.
package savings

import (
	"cmp"
	"slices"

	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/replay"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
)

// Share gives each cause its saving. It takes them deepest first, and returns those worth reporting and what slow tasks
// cost beyond them.
func Share(s *taskstats.Stats, causes []*cause.Cause) (kept []*cause.Cause, unexplainedMS *int64) {
	// A mere pattern must not take time from a cause that is established.
	causes = slices.Concat(
		lists.Filter(causes, func(c *cause.Cause) bool { return c.Confidence != cause.Possible }),
		lists.Filter(causes, func(c *cause.Cause) bool { return c.Confidence == cause.Possible }))
	for {
		book := ledger{}
		kept = book.grantAll(causes)
		replayWithout(s, kept)

		// The least goes first, as its share and its claims may make another worth reporting.
		least := leastNegligible(s, kept)
		switch {
		case least == nil:
			doubtSmallSavings(s, kept)
			takeOffUnfixed(kept)
			addRanges(s, kept)
			return kept, unexplained(s, book, kept)
		case least.AlwaysReport:
			least.Kind = cause.Waste
		default:
			least.ReportedFromMS = s.ReportedMS
			causes = slices.DeleteFunc(causes, func(c *cause.Cause) bool { return c == least })
		}
	}
}

func replayWithout(s *taskstats.Stats, causes []*cause.Cause) {
	var replayed []*cause.Cause
	for _, c := range causes {
		c.SavingMS, c.SavingAloneMS = nil, nil
		if c.WaitMS > 0 || len(c.Claims)+len(c.MoreSlots) > 0 && s.Replayable {
			replayed = append(replayed, c)
		}
	}
	slices.SortStableFunc(replayed, func(a, b *cause.Cause) int { return cmp.Compare(b.LongestMS(), a.LongestMS()) })
	replayed = lists.First(replayed, replay.MaxCauses)

	shares, alone := s.Schedule.Share(granted(replayed))
	for i, c := range replayed {
		c.SavingMS, c.SavingAloneMS = &shares[i], &alone[i]
	}
}

func granted(causes []*cause.Cause) []replay.Cause {
	return lists.Map(causes, func(c *cause.Cause) replay.Cause { return c.Granted })
}

func leastNegligible(s *taskstats.Stats, causes []*cause.Cause) *cause.Cause {
	var least *cause.Cause
	for _, c := range causes {
		negligible := costsLittle(s, c) && mostSavingMS(s, c) < s.ReportedMS
		if negligible && (least == nil || c.Weight() < least.Weight()) {
			least = c
		}
	}
	return least
}

func costsLittle(s *taskstats.Stats, c *cause.Cause) bool {
	return c.Kind == cause.Slowness && float64(CostMS(c)) < s.ReportedMS
}

// mostSavingMS is the saving if the tasks slow each other as little as the evidence allows.
func mostSavingMS(s *taskstats.Stats, c *cause.Cause) float64 {
	if c.SavingMS == nil || s.Contention.Least == s.Contention.Most {
		return 0
	}
	return float64(s.Schedule.With(s.Contention.Least).Saving(c.Granted))
}

// doubtSmallSavings leaves a cause possible if only the assumed slowing of tasks keeps its saving small.
func doubtSmallSavings(s *taskstats.Stats, causes []*cause.Cause) {
	for _, c := range causes {
		if costsLittle(s, c) {
			c.Confidence = cause.Possible
			c.Note("The fix saves up to %s if the hosts have cores to spare, and little if they do not.",
				human.Duration(mostSavingMS(s, c)))
		}
	}
}

// CostMS is the most that a cause can be said to have cost.
func CostMS(c *cause.Cause) int64 {
	ms := max(c.Weight(), int64(c.BeforeMS))
	if c.SavingAloneMS != nil {
		ms = max(ms, *c.SavingAloneMS)
	}
	return ms
}

// takeOffUnfixed comes last, since a cause is reported for what it cost, even where its fix wins back only a part.
func takeOffUnfixed(causes []*cause.Cause) {
	for _, c := range causes {
		if c.SavingMS != nil {
			*c.SavingMS -= int64(c.UnfixedShare * float64(*c.SavingMS))
			*c.SavingAloneMS -= int64(c.UnfixedShare * float64(*c.SavingAloneMS))
		}
	}
}

// addRanges bounds the savings that depend on how much the tasks slow each other.
func addRanges(s *taskstats.Stats, causes []*cause.Cause) {
	const notableShare = 0.25
	if s.Contention.Least == s.Contention.Most {
		return
	}
	for _, c := range causes {
		if c.SavedMS() == 0 {
			continue
		}
		best := float64(max(s.Schedule.Saving(c.Granted), 1))
		one := float64(s.Schedule.With(s.Contention.Most).Saving(c.Granted)) / best
		other := float64(s.Schedule.With(s.Contention.Least).Saving(c.Granted)) / best
		least, most := max(min(one, other, 1), 0), max(one, other, 1)
		if most-least < notableShare || best < taskstats.FloorMS {
			continue
		}

		c.LeastShare, c.MostShare = least, most
		if s.Contention.Measured {
			c.Note("The job's tasks took longer when more ran at once, and the saving allows for that.")
		} else {
			c.Note("Tasks on one host slow each other, and this job does not show by how much. Hence the range.")
		}
	}
}

// unexplained is what the job would still gain if its stragglers took only as long as their input accounts for.
func unexplained(s *taskstats.Stats, book ledger, kept []*cause.Cause) *int64 {
	if !s.Replayable {
		return nil
	}
	rest := &cause.Cause{}
	for _, t := range s.BySlowness {
		if t.Slow(t.ByInputMS, t.Stage.StragglerRatio()) {
			rest.Claim(t.Span(t.ByInputMS, t.MS))
		}
	}
	book.grant(rest)

	effects := granted(kept)
	explainedMS := s.Schedule.Saving(effects...)
	return new(max(s.Schedule.Saving(append(effects, rest.Granted)...)-explainedMS, 0))
}
