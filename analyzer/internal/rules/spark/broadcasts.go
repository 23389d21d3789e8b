package spark

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

// MissedBroadcast is missed-mapjoin on Spark.
var MissedBroadcast = eachPlanned("no join shuffled a large side for a small one", checkMissedBroadcast)

const (
	// maxBroadcastBytes is small enough for a default driver, as a hash table takes several times its rows' size.
	maxBroadcastBytes, heapsPerBroadcast = 100 << 20, 20
	// largerSide is how many times the small side the other must be.
	largerSide = 10
	// shuffleRowMS and shuffleByteMS are what it takes to write a shuffle, and as much again to read it.
	shuffleRowMS, shuffleByteMS = 0.0003, 0.000003
)

var (
	// keepsAllOf matches the joins of which that side cannot be the broadcast one: the left, and the right.
	keepsAllOf = [2]*regexp.Regexp{
		regexp.MustCompile(`\], (?:Left\w+|FullOuter|Existence)`), regexp.MustCompile(`\], (?:Right|Full)Outer`),
	}
	sortStep = regexp.MustCompile(`^Sort$`)
)

func checkMissedBroadcast(p *rule.Pass, st *taskstats.Stage) cause.Outcome {
	joins, sides := st.Nodes(taskstats.ShuffleJoin), st.Exchanges()
	if len(joins) != 1 || len(sides) != 2 || len(st.Producers) == 0 {
		return cause.Outcome{}
	}

	side := 0
	if sides[1].Bytes <= sides[0].Bytes {
		side = 1
	}
	small, large := sides[side], sides[1-side]
	heapBytes := min(st.Memory().HeapMB, p.Conf.Memory(engine.ApplicationMaster).HeapMB) << 20
	fits := small.Bytes > 0 && small.Bytes <= min(maxBroadcastBytes, heapBytes/heapsPerBroadcast)
	if !fits || large.Bytes < largerSide*small.Bytes || keepsAllOf[side].MatchString(joins[0].Detail) {
		return cause.RuledOut("the sides of the join in %s have %s and %s, and neither suits a broadcast",
			st.Name, human.Bytes(sides[0].Bytes), human.Bytes(sides[1].Bytes))
	}

	c := cause.New(cause.Likely)
	c.Subject.Operator = joins[0].Name
	plain := float64(large.Rows)*shuffleRowMS + float64(large.Bytes)*shuffleByteMS
	writers := slices.MaxFunc(st.Producers, func(a, b *taskstats.Stage) int {
		return cmp.Compare(stats.Sum(a.Ran, taskstats.Bytes), stats.Sum(b.Ran, taskstats.Bytes))
	})
	claimShare(c, writers, plain+float64(large.MS))
	claimShare(c, st, plain+stats.Sum(st.Nodes(sortStep), func(n job.PlanNode) float64 { return float64(n.MS) }))

	c.Summarize("A join shuffled and sorted %s to meet a side of only %s", human.Bytes(large.Bytes),
		human.Bytes(small.Bytes))
	c.Note("The plan has %s.", describe(joins[0]))
	c.Note("Spark timed the sort and the shuffle's writes. The rest of the shuffle's cost is estimated from its size.")
	c.Fix = advice.Say("Put a broadcast hint on the side with %s.", human.Plural(small.Rows, "row"))
	limit := stats.RoundUp(2*float64(small.Bytes), 10<<20)
	if strings.HasPrefix(strings.TrimSpace(p.Conf.Text(engine.BroadcastBytes)), "-") ||
		p.Conf.Size(engine.BroadcastBytes) < limit {
		c.Fix = advice.Say("Let Spark broadcast a side of that size, in every join:").
			Set(p.Conf.Assign(engine.BroadcastBytes, limit)).Say("Or, for this join alone:").Then(c.Fix)
	}
	return cause.Found(c)
}

// claimShare spreads that much time over the stage's tasks, by their own time.
func claimShare(c *cause.Cause, st *taskstats.Stage, ms float64) {
	const mostShare = 0.8
	share := min(ms/max(stats.Sum(st.Peers, taskstats.MS), 1), mostShare)
	for _, t := range st.Peers {
		c.Claim(t.LastOfWork(share * t.MS))
	}
}

// LargeBroadcast is a join that should not have been a broadcast.
var LargeBroadcast = rule.Rule{
	ID: "large-broadcast", Kind: cause.Slowness, Title: "The driver took long to build a broadcast",
	Detects: "A Spark broadcast of 200 MB or more, that the driver took five seconds or more to build and send.",
	Method: "The plan's own metrics time it. A shuffle has its own cost, so the finding is only possible unless the " +
		"other side is less than ten times as large.",
	Remedy: "Join by a shuffle, or broadcast fewer rows and columns.",

	Check: checkLargeBroadcast,
}

func checkLargeBroadcast(p *rule.Pass) cause.Outcome {
	const largeBytes = 200 << 20
	if p.Job.Driver == nil {
		return cause.Outcome{}
	}

	outcome := cause.RuledOut("no broadcast was large and slow to build")
	for _, st := range p.Stages {
		for _, n := range st.Plan {
			if !n.Input || n.Name != "BroadcastExchange" || n.Bytes < largeBytes || n.MS < taskstats.FloorMS {
				continue
			}

			c := cause.New(cause.Possible)
			if stats.Sum(st.Ran, taskstats.Rows) < largerSide*float64(n.Rows) {
				c.Confidence = cause.Likely
			}
			c.InStage(st)
			c.WaitMS, c.Subject.Operator = float64(n.MS), n.Name
			c.Summarize("The driver took %s to build a broadcast of %s", human.Duration(n.MS), human.Bytes(n.Bytes))
			c.Note("It has %s, and %s read %s.", human.Plural(n.Rows, "row"), st.Name,
				human.Plural(stats.Sum(st.Ran, taskstats.Rows), "row"))
			c.Fix = advice.Say("Remove the join's broadcast hint, or give it a MERGE hint so that it shuffles. To " +
				"keep the broadcast, select fewer rows and columns of that side.")
			outcome.Add(c)
		}
	}
	return outcome
}
