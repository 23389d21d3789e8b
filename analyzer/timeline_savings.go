package analyzer

import (
	"cmp"
	"slices"
	"time"

	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/replay"
	"diag/job"
)

// plainGapMS is what Hive takes between two jobs to move files, plan and submit.
const plainGapMS = 10_000

// effect is what a cause's fix does to a time line, together with the other fixes and alone.
type effect struct {
	cause         *cause.Cause
	shared, alone replay.Cause
}

// shareSavings turns each cause's saving in its job into one in the whole, and returns the time that nothing explains.
func shareSavings(steps []*step) (unexplainedMS *int64) {
	if len(steps) == 0 {
		return nil
	}

	whole := schedule(steps)
	effects, rest := effectsOf(steps)
	savings := map[*cause.Cause]int64{}
	for _, e := range effects {
		savings[e.cause] = whole.Saving(e.shared)
	}
	slices.SortStableFunc(effects, func(a, b effect) int { return cmp.Compare(savings[b.cause], savings[a.cause]) })
	all := lists.Map(effects, func(e effect) replay.Cause { return e.shared })

	// Only the largest can be shared out without regard to order. Each of the others gets what it adds to those before.
	shares, _ := whole.Share(lists.First(all, replay.MaxCauses))
	savedMS := whole.Saving(all[:len(shares)]...)
	for i := len(shares); i < len(all); i++ {
		addedMS := max(whole.Saving(all[:i+1]...)-savedMS, 0)
		shares, savedMS = append(shares, addedMS), savedMS+addedMS
	}
	for i, e := range effects {
		e.cause.SavingMS, e.cause.SavingAloneMS = &shares[i], new(whole.Saving(e.alone))
	}
	return new(whole.Saving(append(all, rest)...) - whole.Saving(all...))
}

// effectsOf also returns the effect of removing what no cause explains.
func effectsOf(steps []*step) (effects []effect, rest replay.Cause) {
	for i, s := range steps {
		shorter := func(inJobMS *int64, beforeMS int64) replay.Cause {
			ms := beforeMS
			if inJobMS != nil {
				ms += *inJobMS
			}
			return replay.Cause{Changes: []replay.Change{{Stage: i + 1, MS: ms}}}
		}

		gapMS := s.gapMS
		for _, c := range s.result.causes {
			beforeMS := min(int64(c.BeforeMS), gapMS)
			gapMS -= beforeMS
			if c.SavingMS != nil || beforeMS > 0 {
				effects = append(effects, effect{c, shorter(c.SavingMS, beforeMS), shorter(c.SavingAloneMS, beforeMS)})
			}
		}
		if s.followsOtherQuery() {
			gapMS = 0
		}
		rest.Changes = append(rest.Changes, shorter(s.result.UnexplainedMS, max(gapMS-plainGapMS, 0)).Changes...)
	}
	return effects, rest
}

// schedule makes a stage of the query's start, and one of each job. It takes a job to wait for all that ended before
// it was submitted: the conf's own list of stages is incomplete, and without hive.exec.parallel even independent
// stages take turns.
func schedule(steps []*step) *replay.Schedule {
	stageOf := func(parents []int, startMS, endMS int64) replay.Stage {
		runs := []replay.Run{{StartMS: startMS, EndMS: endMS}}
		return replay.Stage{Parents: parents, Runs: runs, Capacity: 1, OwnSlots: true}
	}

	startMS := steps[0].SubmitMS - leadMS(steps[0].Job)
	stages := []replay.Stage{stageOf(nil, startMS, startMS)}
	for i, s := range steps {
		parents, readyMS := []int{0}, startMS
		for n, earlier := range steps[:i] {
			if earlier.FinishMS > s.SubmitMS {
				continue
			}
			parents = append(parents, n+1)
			if earlier.FinishMS >= readyMS {
				s.after, readyMS = earlier, earlier.FinishMS
			}
		}
		s.gapMS = s.SubmitMS - readyMS
		stages = append(stages, stageOf(parents, readyMS, s.FinishMS))
	}

	last := slices.MaxFunc(steps, func(a, b *step) int { return cmp.Compare(a.FinishMS, b.FinishMS) })
	for s := last; s != nil; s = s.after {
		s.critical = true
	}
	return replay.New(stages)
}

// leadMS is the time from a query's start to its first job, at least.
func leadMS(j *job.Job) int64 {
	if j.Query == nil {
		return 0
	}
	lead, known := job.QueryLead(j.Query.ID, time.UnixMilli(j.SubmitMS))
	if !known {
		return j.Query.Local.MS
	}
	return max(lead.Milliseconds(), j.Query.Local.MS)
}

// followsOtherQuery reports whether the gap before a DAG was the client's own time, between two uses of its session.
func (s *step) followsOtherQuery() bool {
	sameQuery := s.after != nil && s.Query != nil && s.after.Query != nil && s.Query.ID == s.after.Query.ID
	return s.Engine == job.Tez && !sameQuery || s.Engine == job.Spark // driver-time has those
}
