package spark

import (
	"cmp"
	"maps"
	"slices"

	"diag/job"
)

// maxPauses is how many call sites are told apart. A loop that names each of its jobs has any number.
const maxPauses = 1000

// pauses adds up the times at which no stage ran.
type pauses struct {
	// sinceMS is from when the present one counts, and 0 until the first executor has come.
	sinceMS int64
	sums    map[job.Pause]job.Pause
}

// pause ends the present one, if no stage runs, and starts the next. With no kind it is not counted.
func (l *Log) pause(kind job.PauseKind, callSite string, untilMS int64) {
	p := &l.pauses
	if p.sinceMS == 0 || untilMS <= p.sinceMS {
		return
	}

	ms := untilMS - p.sinceMS
	p.sinceMS = untilMS
	if len(l.runningStages) > 0 || kind == "" {
		return
	}

	key := job.Pause{Kind: kind, CallSite: callSite}
	if _, known := p.sums[key]; !known && len(p.sums) >= maxPauses {
		key.CallSite = "other actions"
	}
	if p.sums == nil {
		p.sums = map[job.Pause]job.Pause{}
	}
	p.sums[key] = job.Pause{Kind: kind, CallSite: key.CallSite, Count: p.sums[key].Count + 1, MS: p.sums[key].MS + ms}
}

func (p *pauses) longestFirst() []job.Pause {
	return slices.SortedFunc(maps.Values(p.sums), func(a, b job.Pause) int {
		return cmp.Or(cmp.Compare(b.MS, a.MS), cmp.Compare(a.CallSite, b.CallSite), cmp.Compare(a.Kind, b.Kind))
	})
}
