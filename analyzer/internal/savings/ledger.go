package savings

import (
	"cmp"
	"slices"

	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/replay"
	"diag/analyzer/internal/taskstats"
)

// ledger records which cause holds each span of each task's time, so that no second is claimed twice.
type ledger map[*taskstats.Stage][][]holding

// of is what is held of a task.
func (l ledger) of(t *taskstats.Task) *[]holding {
	if l[t.Stage] == nil {
		l[t.Stage] = make([][]holding, len(t.Stage.Ran))
	}
	return &l[t.Stage][t.Run]
}

type holding struct {
	fromMS, toMS float64
	holder       *cause.Cause
}

// grantAll takes the causes deepest first, and returns those that no deeper one explains.
func (l ledger) grantAll(causes []*cause.Cause) []*cause.Cause {
	var kept []*cause.Cause
	for _, c := range causes {
		c.Explains = nil
		if deeper := l.deeperThan(c); deeper != nil {
			deeper.Explains = append(deeper.Explains, c.Rule)
			continue
		}
		l.grant(c)
		kept = append(kept, c)
	}
	return kept
}

// deeperThan returns the cause that holds most of the claims, if over half of them are taken.
func (l ledger) deeperThan(c *cause.Cause) *cause.Cause {
	var deeper *cause.Cause
	var claimedMS, takenMS float64
	takenBy := map[*cause.Cause]float64{}
	for _, claim := range c.Claims {
		claimedMS += max(claim.MS(), 0)
		for _, held := range *l.of(claim.Task) {
			overlapMS := max(min(held.toMS, claim.ToMS)-max(held.fromMS, claim.FromMS), 0)
			takenMS += overlapMS
			takenBy[held.holder] += overlapMS
			if takenBy[held.holder] > takenBy[deeper] {
				deeper = held.holder
			}
		}
	}
	if takenMS > claimedMS/2 {
		return deeper
	}
	return nil
}

// grant gives the cause whatever is still free of its claims.
func (l ledger) grant(c *cause.Cause) {
	c.Granted = replay.Cause{WaitMS: int64(c.WaitMS), Slots: c.MoreSlots}
	c.Granted.Changes = slices.Grow(c.Granted.Changes, len(c.Adds)+len(c.Claims))
	for _, added := range c.Adds {
		t := added.Task
		c.Granted.Changes = append(c.Granted.Changes,
			replay.Change{Stage: t.Stage.Index, Run: t.Run, MS: -int64(added.MS)})
	}
	for _, claim := range c.Claims {
		t := claim.Task
		// Time before the parents ended was spent waiting for them, whatever else went on.
		ms := l.hold(t, max(claim.FromMS, t.Stage.ReadyMS), claim.ToMS, c)
		if ms > 0 {
			c.Granted.Changes = append(c.Granted.Changes, replay.Change{
				Stage: t.Stage.Index, Run: t.Run, MS: int64(ms),
				Pieces: claim.Pieces, StartupMS: int64(t.Stage.StartupMS), Fused: claim.Fused,
				Waited: claim.ToMS <= float64(t.FirstStartMS()),
			})
		}
	}
}

// hold takes the free parts of a span and returns their length.
func (l ledger) hold(task *taskstats.Task, fromMS, toMS float64, c *cause.Cause) float64 {
	var ms float64
	held := *l.of(task)
	for _, other := range append(slices.Clip(held), holding{fromMS: toMS}) {
		if endMS := min(other.fromMS, toMS); endMS > fromMS {
			held = append(held, holding{fromMS, endMS, c})
			ms += endMS - fromMS
		}
		fromMS = max(fromMS, other.toMS)
	}
	slices.SortFunc(held, func(a, b holding) int { return cmp.Compare(a.fromMS, b.fromMS) })
	*l.of(task) = held
	return ms
}
