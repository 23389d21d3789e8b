package analyzer

import (
	"cmp"
	"slices"

	"diag/analyzer/internal/replay"
	"diag/job"
)

// ledger records who holds each span of each task's time, so that no second is claimed twice.
type ledger map[*job.Task][]holding

type holding struct {
	fromMS, toMS float64
	holder       *cause
}

// grant gives the cause whatever is still free of its claims. If deeper causes hold most of them it gets nothing, and the
// one that holds most is returned.
func (l ledger) grant(c *cause) (deeper *cause) {
	taken := map[*cause]float64{}
	var claimedMS, takenMS float64
	for _, wanted := range c.claims {
		claimedMS += max(wanted.toMS-wanted.fromMS, 0)
		for _, held := range l[wanted.task.task] {
			overlap := max(min(held.toMS, wanted.toMS)-max(held.fromMS, wanted.fromMS), 0)
			takenMS += overlap
			if taken[held.holder] += overlap; taken[held.holder] > taken[deeper] {
				deeper = held.holder
			}
		}
	}
	if takenMS > claimedMS/2 {
		return deeper
	}
	l.take(c)
	return nil
}

func (l ledger) take(c *cause) {
	c.granted = replay.Cause{WaitMS: int64(c.waitMS)}
	for _, wanted := range c.claims {
		t := wanted.task
		// Time before the parents ended was spent waiting for them, whatever else went on.
		if ms := l.hold(t.task, max(wanted.fromMS, t.stage.originMS), wanted.toMS, c); ms > 0 && t.run >= 0 {
			c.granted.Changes = append(c.granted.Changes, replay.Change{
				Stage: t.stage.index, Run: t.run, MS: int64(ms),
				Pieces: wanted.pieces, StartupMS: int64(t.stage.startupMS), Fused: wanted.fused,
			})
		}
	}
}

// hold takes the free parts of a span and returns their length.
func (l ledger) hold(task *job.Task, fromMS, toMS float64, c *cause) (ms float64) {
	held := l[task]
	for _, other := range append(slices.Clip(held), holding{fromMS: toMS}) {
		if end := min(other.fromMS, toMS); end > fromMS {
			held, ms = append(held, holding{fromMS, end, c}), ms+end-fromMS
		}
		fromMS = max(fromMS, other.toMS)
	}
	slices.SortFunc(held, func(a, b holding) int { return cmp.Compare(a.fromMS, b.fromMS) })
	l[task] = held
	return ms
}
