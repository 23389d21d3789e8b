package analyzer

import (
	"cmp"
	"slices"

	"diag/analyzer/internal/replay"
)

// price settles the causes' claims and gives each its saving. It returns those worth reporting, and what slow tasks cost
// beyond them.
func (s *study) price(causes []*cause) (kept []*cause, unexplainedMS *int64) {
	// A mere pattern must not take time from a cause that is established.
	causes = slices.Clone(causes)
	slices.SortStableFunc(causes, func(a, b *cause) int {
		return cmp.Compare(btoi(a.Confidence == Possible), btoi(b.Confidence == Possible))
	})
	for {
		book := ledger{}
		kept = settle(book, causes)
		s.share(kept)
		// The least goes first, as its share and its claims may make another worth reporting.
		var least *cause
		for _, c := range kept {
			if c.Kind == Slowness && s.negligible(c) && (least == nil || c.weight() < least.weight()) {
				least = c
			}
		}
		switch {
		case least == nil:
			discount(kept)
			return kept, s.unexplained(book, kept)
		case least.lasting:
			least.Kind = Waste
		default:
			causes = slices.DeleteFunc(causes, func(c *cause) bool { return c == least })
		}
	}
}

// discount comes last, since a cause is reported for what it cost, even where its fix wins back only a part.
func discount(causes []*cause) {
	for _, c := range filter(causes, func(c *cause) bool { return c.SavingMS != nil }) {
		for _, ms := range []*int64{c.SavingMS, c.SavingAloneMS} {
			*ms -= int64(c.uncured * float64(*ms))
		}
	}
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}

func settle(book ledger, causes []*cause) (kept []*cause) {
	for _, c := range causes {
		c.Explains = nil
		if deeper := book.grant(c); deeper != nil {
			deeper.Explains = append(deeper.Explains, c.Rule)
		} else {
			kept = append(kept, c)
		}
	}
	return kept
}

func (s *study) negligible(c *cause) bool {
	ms := max(c.weight(), int64(c.beforeMS))
	if c.SavingAloneMS != nil {
		ms = max(ms, *c.SavingAloneMS)
	}
	return float64(ms) < s.noticeableMS
}

func (s *study) share(causes []*cause) {
	var priced []*cause
	for _, c := range causes {
		c.SavingMS, c.SavingAloneMS = nil, nil
		if c.waitMS > 0 || len(c.claims) > 0 && s.replayable {
			priced = append(priced, c)
		}
	}
	slices.SortStableFunc(priced, func(a, b *cause) int { return cmp.Compare(b.longestMS(), a.longestMS()) })
	priced = priced[:min(len(priced), replay.MaxCauses)]
	shares, alone := s.schedule.Share(granted(priced))
	for i, c := range priced {
		c.SavingMS, c.SavingAloneMS = &shares[i], &alone[i]
	}
}

func granted(causes []*cause) (effects []replay.Cause) {
	for _, c := range causes {
		effects = append(effects, c.granted)
	}
	return effects
}

// unexplained is what the job would still gain if its stragglers took only as long as their input accounts for.
func (s *study) unexplained(book ledger, kept []*cause) *int64 {
	if !s.replayable {
		return nil
	}
	rest := &cause{}
	for _, t := range s.samples(func(t *sample) bool { return t.slow(t.byInputMS, stragglerRatio) }) {
		rest.claims = append(rest.claims, t.span(t.byInputMS, t.ms))
	}
	book.take(rest)
	effects := granted(kept)
	return new(max(s.schedule.Saving(append(effects, rest.granted)...)-s.schedule.Saving(effects...), 0))
}
