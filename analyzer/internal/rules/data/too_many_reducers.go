package data

import (
	"math"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/partitions"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

const (
	// reducerBytes is a fair share for one reducer, and Hive's default.
	reducerBytes = 256 << 20
	// manyReducers is the fewest whose start-ups can add up to anything.
	manyReducers = 10
)

// TooManyReducers is a shuffle read by so many tasks that starting them takes the time.
var TooManyReducers = rule.Rule{
	ID: "too-many-reducers", Kind: cause.Slowness, Title: "Reducers had next to nothing to do",
	Detects: "Ten or more reducers that spent most of their time starting, and over three times as many as their " +
		"input and work need.",
	Method: "Only the waves beyond the first cost time. Where all ran at once, it is reported as waste if the memory " +
		"that they held is notable.",
	Remedy:     "Run fewer reducers.",
	NeedsTasks: true,
	Check:      rule.EachStage(job.ReadsShuffle, rule.InOwnContainers(checkTooManyReducers)),
}

func checkTooManyReducers(p *rule.Pass, st *taskstats.Stage) cause.Outcome {
	if len(st.Peers) >= manyReducers && !stats.Known(st.Typical.Bytes) {
		return cause.Needs("the %ss' counters", st.Noun)
	}

	small := st.Where(func(t *taskstats.Task) bool {
		return t.Succeeded() && t.Bytes <= reducerBytes/10 && t.MS-reducingMS(t) >= startupHeavyShare*t.MS
	})
	bytes, enough := stats.Sum(st.Ran, taskstats.Bytes), enoughReducers(st)
	if len(small) < manyReducers || len(small) <= manyWaves*enough || len(st.Peers) < len(st.Listed) {
		return cause.RuledOut("%s%s", human.Plural(len(st.Listed), st.Noun),
			human.Optional(st.Typical.Bytes, ", and a typical one got %s", human.Bytes))
	}

	c := cause.New(cause.Confirmed)
	for i, t := range small[enough:] {
		overheadMS := max(min(t.ShuffleMS(), t.PlainShuffleMS()), t.OverheadMS())
		c.WastedMBMS += overheadMS * float64(st.TaskMB())
		if beyondFirstWave := enough+i >= st.Slots(); beyondFirstWave {
			c.Claim(t.Merged(overheadMS))
		}
	}
	c.AlwaysReport = p.Conf.Known() && !p.Conf.HasExecutors && p.NotableWaste(c.WastedMBMS)

	c.Summarize("%s shared only %s", human.Plural(len(st.Ran), st.Noun), human.Bytes(bytes))
	c.Note("A typical one read %s in %s, of which reducing took %s.",
		st.Typical.Input(), human.Duration(st.Typical.MS), human.Duration(stats.Median(small, reducingMS)))
	c.Note("They ran in %s of %d.", waves(st), min(st.Slots(), len(st.Ran)))
	if empty := lists.Count(small, func(t *taskstats.Task) bool { return t.Rows == 0 }); empty > 0 {
		c.Note("%s got no row at all.", human.Count(empty))
	}
	if p.Conf.HasExecutors {
		c.Fix = partitions.Fewer(st, enough)
		return cause.Found(c)
	}

	changes, exact := st.FewerTasks(enough, enoughReducers)
	c.Fix = advice.Say("Run %s:", human.Plural(enough, st.Noun))
	if !exact {
		c.Fix = advice.Say("%s would do, but another stage needs more:", human.Plural(enough, st.Noun))
	}
	c.Fix = c.Fix.Set(changes...).Say("Keep the number if a table's buckets or the partitioner depend on it.")
	return cause.Found(c)
}

func reducingMS(t *taskstats.Task) float64 { return t.MS - max(t.ShuffleMS(), t.OverheadMS()) }

// enoughReducers is how many the stage's input and work need.
func enoughReducers(st *taskstats.Stage) int {
	bytes := stats.Sum(st.Ran, taskstats.Bytes)
	workMS := stats.Sum(st.Ran, reducingMS)
	forWork := min(float64(st.Slots()), math.Ceil(workMS/taskstats.FloorMS))
	return int(max(1, stats.Or(math.Ceil(bytes/reducerBytes), 0), forWork))
}
