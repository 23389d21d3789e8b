package analyzer

import (
	"fmt"
	"math"

	"diag/analyzer/internal/stats"
	"diag/internal/human"
	"diag/job"
)

const slowStartKey = "mapreduce.job.reduce.slowstart.completedmaps"

var idleReducers = wasteRule(Rule{
	ID: "idle-reducers", Title: "Reducers held memory while they waited for the maps",
	Detects: "Reducers that started long before the last map ended.",
	Method: "The time that their input takes to fetch is no waste, and is taken off. The new start is the share of maps " +
		"that had ended that long before the last.",
	Remedy: "Start the reducers later.",
}, checkIdleReducers, slowStartKey)

func checkIdleReducers(s *study) outcome {
	st, maps := s.reducers(), s.stage(job.MapStage)
	if st == nil || maps == nil || len(maps.samples) == 0 {
		return noReducers
	}
	var idle []*sample
	var idleMS, longestMS float64
	for _, t := range st.bySlowness {
		if ms := t.waitedForMapsMS() - t.headStartMS(); ms > 0 {
			idle, idleMS, longestMS = append(idle, t), idleMS+ms, max(longestMS, ms)
		}
	}
	wasted := idleMS * float64(st.memory().containerMB)
	if len(idle) == 0 {
		return ruledOut("no reducer started earlier than its fetching needs")
	} else if !s.notable(wasted) {
		return ruledOut("reducers waited for the maps for at most %s, which wasted little", human.Duration(longestMS))
	}
	dueMS := st.originMS - stats.Quantile(idle, 1, (*sample).headStartMS)
	done := len(filter(maps.samples, func(t *sample) bool { return float64(t.attempt.FinishMS) <= dueMS }))
	// One map more, since those that had ended by then may have ended long before.
	const percent = 100
	share := min(math.Ceil(percent*float64(done+1)/float64(len(maps.samples)))/percent, 1)
	current := s.conf.share(slowStartKey, 0.05)
	if share <= current {
		return ruledOut("reducers waited for up to %s, although they started only when %s of the maps had ended", human.Duration(longestMS), human.Percent(current))
	}
	c := &cause{Finding: Finding{Confidence: Confirmed}, wastedMBMS: wasted}
	c.about(idle)
	c.Summary = fmt.Sprintf("%s sat idle for up to %s, waiting for the maps", someOf(idle), human.Duration(longestMS))
	c.note("They hold %s each, and may start when %s of the maps have ended.", human.Bytes(st.memory().containerMB<<20), human.Percent(current))
	c.Fix = fixText("Start them when there is just time to fetch:", s.conf.set(slowStartKey, fmt.Sprintf("%.2f", share)), "")
	return found(c)
}

// waitedForMapsMS is the time that the attempt which counted had run when the maps ended.
func (t *sample) waitedForMapsMS() float64 { return t.beginMS - float64(t.attempt.StartMS) }

// headStartMS is how long before the maps' end a reducer does well to start.
func (t *sample) headStartMS() float64 { return t.stage.startupMS + or(t.fetchMS(), fetchSetUpMS) }
