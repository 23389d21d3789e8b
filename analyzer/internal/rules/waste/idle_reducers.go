package waste

import (
	"fmt"
	"math"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

// IdleReducers is tasks that held containers while the stage before them still ran.
var IdleReducers = rule.Rule{
	ID: "idle-reducers", Kind: cause.Waste, Title: "Reducers held memory while they waited for the maps",
	Detects: "Reducers that started long before the last map ended.",
	Method: "The time that their input takes to fetch is no waste, and is taken off. The new start is the share of " +
		"maps that had ended that long before the last.",
	Remedy:     "Start the reducers later.",
	NeedsTasks: true,
	Check:      ofSucceededJob(rule.EachStage(job.ReadsShuffle, rule.InOwnContainers(checkIdleReducers))),
}

func checkIdleReducers(p *rule.Pass, st *taskstats.Stage) cause.Outcome {
	idle := st.Where(func(t *taskstats.Task) bool { return idleMS(t) > 0 })
	if len(idle) == 0 {
		return cause.RuledOut("no %s started earlier than its fetching needs", st.Noun)
	}

	producer, longest := st.ProducerNoun(), human.Duration(stats.Max(idle, idleMS))
	wasted := stats.Sum(idle, idleMS) * float64(st.Memory().ContainerMB)
	if !p.NotableWaste(wasted) {
		return cause.RuledOut("%ss waited for the %ss for at most %s, in a small part of the memory that the job held",
			st.Noun, producer, longest)
	}
	current, share := p.Conf.Share(engine.SlowStart), shareEndedBy(st, st.ReadyMS-stats.Max(idle, headStartMS))
	if share <= current {
		return cause.RuledOut("%ss waited for up to %s, although they started only when %s of the %ss had ended",
			st.Noun, longest, human.Percent(current), producer)
	}

	c := cause.New(cause.Confirmed)
	c.WastedMBMS = wasted
	c.About(idle...)
	c.Summarize("%s sat idle for up to %s, waiting for the %ss", taskstats.SomeOf(idle), longest, producer)
	c.Note("They hold %s each, and may start when %s of the %ss have ended.",
		human.Bytes(st.Memory().ContainerMB<<20), human.Percent(current), producer)
	c.Fix = advice.Say("Start them when there is just time to fetch:").
		Set(p.Conf.StartShuffleAt(share, fmt.Sprintf("%.2f", share))...)
	return cause.Found(c)
}

// headStartMS is how long before its producers' end a task does well to start.
func headStartMS(t *taskstats.Task) float64 {
	return t.Stage.StartupMS + stats.Or(t.FetchMS(), taskstats.FetchSetUpMS)
}

// idleMS is how much earlier than that it started.
func idleMS(t *taskstats.Task) float64 {
	return t.BeginMS - float64(t.Attempt.StartMS) - headStartMS(t)
}

// shareEndedBy is the share of the producers' tasks that had ended at that time, rounded up to a percent.
func shareEndedBy(st *taskstats.Stage, ms float64) float64 {
	const percent = 100
	all, ended := 0, 1 // one more, since those that had ended by then may have ended long before
	for _, producer := range st.Producers {
		for _, t := range producer.Ran {
			all++
			if float64(t.Attempt.FinishMS) <= ms {
				ended++
			}
		}
	}
	return min(math.Ceil(percent*float64(ended)/float64(all))/percent, 1)
}
