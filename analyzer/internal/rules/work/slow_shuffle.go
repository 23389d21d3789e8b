package work

import (
	"math"
	"slices"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/hosts"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

// SlowShuffle is tasks that were slow to fetch and merge their input.
var SlowShuffle = rule.Rule{
	ID: "slow-shuffle", Kind: cause.Slowness, Title: "Reducers were slow to fetch and merge",
	Detects: "Reducers that, after the last map had ended, shuffled for at least twice as long as their input needs " +
		"at a modest pace.",
	Method: "The wait for the maps and JVM start-up are taken off, and the node's clock is checked against the " +
		"task's progress. Spilled rows tell a merge in several rounds from slow fetching. Failed fetches and a slow " +
		"host are deeper causes.",
	Remedy: "Merge more files at once, compress the maps' output or fetch from more nodes at once, as the evidence " +
		"says.",
	NeedsTasks: true,
	Check:      rule.EachStage(job.ReadsShuffle, rule.InOwnContainers(checkSlowShuffle)),
}

func checkSlowShuffle(p *rule.Pass, st *taskstats.Stage) cause.Outcome {
	slow := st.Where((*taskstats.Task).SlowToShuffle)
	onGoodHosts := lists.Filter(slow, func(t *taskstats.Task) bool { return !hostSlowedOtherStages(p, t) })
	switch {
	case len(onGoodHosts) > 0 && mayHaveStartedSlowly(onGoodHosts):
		return cause.Suspects("the log of %s, to tell a slow shuffle from a slow start on %s",
			onGoodHosts[0].Name(), onGoodHosts[0].Host())
	case len(onGoodHosts) > 0:
		return cause.Found(shuffleCause(onGoodHosts))
	case len(slow) > 0:
		return cause.RuledOut("%s was slow to fetch, but %ss were slow on its host too, %s",
			slow[0].Name(), st.ProducerNoun(), slow[0].Host())
	}

	unsized := slices.ContainsFunc(st.Ran, func(t *taskstats.Task) bool {
		return !stats.Known(t.Bytes) && t.ShuffleMS() >= p.NoticeableMS
	})
	switch {
	case unsized:
		return cause.Needs("the %ss' counters", st.Noun)
	case len(st.Peers) == 0:
		return cause.RuledOut("no %s finished", st.Noun)
	}
	return cause.RuledOut("after the %ss, no %s took more than %s to start and fetch%s",
		st.ProducerNoun(), st.Noun, human.Duration(stats.Max(st.Peers, (*taskstats.Task).ShuffleMS)),
		human.Optional(st.Typical.Bytes, "; a typical one got %s", human.Bytes))
}

func hostSlowedOtherStages(p *rule.Pass, t *taskstats.Task) bool {
	pace := p.Hosts.Paces[t.Host()]
	return pace != nil && len(pace.Lagging) > pace.OnPace/2 &&
		slices.ContainsFunc(pace.Lagging, func(other *hosts.Straggler) bool { return other.Stage != t.Stage })
}

// mayHaveStartedSlowly reports whether start-up, which no log timed, could account for the tasks' time: they are all
// on one host of several, or the producers were off the CPU for about as long.
func mayHaveStartedSlowly(slow []*taskstats.Task) bool {
	const slowestStartupMS = 30_000
	worst, st := slow[0], slow[0].Stage
	if stats.Known(worst.LoggedStartupMS()) || len(st.Producers) == 0 || st.Conf.HasExecutors {
		return false
	}

	onOneHost := len(taskstats.HostsOf(slow)) == 1 && len(taskstats.HostsOf(st.Peers)) > 1
	idleMS := stats.Median(st.ProducerTasks(), func(t *taskstats.Task) float64 { return t.MS - t.CPUMS })
	possibleStartupMS := stats.Or(min(taskstats.StragglerRatio*idleMS, slowestStartupMS), slowestStartupMS)
	return onOneHost || worst.ShuffleMS()-worst.FetchMS() < possibleStartupMS
}

func shuffleCause(slow []*taskstats.Task) *cause.Cause {
	worst, st := slow[0], slow[0].Stage
	c := cause.New(cause.Likely)
	c.About(slow...)
	for _, t := range slow {
		c.Claim(t.Span(t.PlainShuffleMS(), t.ShuffleMS()))
	}
	c.Summarize("%s shuffled for up to %s after the %ss had ended",
		taskstats.SomeOf(slow), human.Duration(stats.Max(slow, (*taskstats.Task).ShuffleMS)), st.ProducerNoun())
	c.Note("%s took %s to get %s, which needs at most %s.",
		worst.Title(), human.Duration(worst.ShuffleMS()), worst.Input(), human.Duration(worst.PlainShuffleMS()))

	failed := stats.Sum(slow, taskstats.MeasureOf(job.FailedFetches))
	hasProgress, hasLog := stats.Known(worst.LastThirdMS()), stats.Known(worst.LoggedStartupMS())
	switch {
	case st.Conf.HasExecutors:
		c.Note("Spark timed its waits for the blocks.")
	case failed > 0:
		c.Confidence = cause.Possible
		c.Note("%s of their fetches failed, so a node that serves them may be the cause.", human.Count(failed))
	case !hasProgress && worst.Attempt.FetchedMS > worst.Attempt.FinishMS:
		c.Confidence = cause.Possible
		c.Note("Its node's clock is ahead of the ApplicationMaster's, so the time may be wrong.")
	case !hasProgress && !hasLog:
		c.Note("That is by its node's clock, which %s would check.", st.Conf.HistoryFile)
	case hasProgress && hasLog:
		c.Confidence = cause.Confirmed
		c.Note("Starting its JVM took %s of that.", human.Duration(worst.LoggedStartupMS()))
	}

	if rounds := worst.Measure(job.SpilledRows) / max(worst.Rows, 1); rounds >= taskstats.TwoPasses {
		c.Note("Merging wrote its input to disk %s times.", human.Decimal(rounds))
		c.Fix = fewerMergeRounds(st, rounds)
	} else {
		c.Fix = fasterFetching(worst)
	}
	return c
}

func fewerMergeRounds(st *taskstats.Stage, rounds float64) advice.Fix {
	factor := float64(st.Conf.Size(engine.SortFactor))
	if factor >= taskstats.MaxSortFactor || !st.Conf.Has(engine.SortFactor) {
		return advice.Say("Give each %s less to merge:", st.Noun).
			Set(st.MoreTasks(2 * len(st.Listed))...).Say("Each writes a file of its own.")
	}

	// A merge of that many rounds had about factor^rounds files.
	files := min(max(math.Pow(factor, rounds), 2*factor), taskstats.MaxSortFactor)
	return advice.Say("Merge more files in each round:").Set(st.Conf.Assign(engine.SortFactor, sortFactorFor(files)))
}

func fasterFetching(worst *taskstats.Task) advice.Fix {
	// Fewer bytes than this cross any network too quickly for compression to matter.
	const worthCompressing = 64 << 20
	const mostFetches = 30
	st, conf, producers := worst.Stage, worst.Stage.Conf, worst.Stage.ProducerTasks()

	var changes []engine.Assignment
	sent := stats.Sum(producers, taskstats.MeasureOf(job.ShuffleBytes))
	uncompressed := len(st.Producers) > 0 && sent >= stats.Sum(producers, taskstats.MeasureOf(job.OutputBytes))
	if uncompressed && worst.Bytes >= worthCompressing && !conf.Is(engine.CompressShuffle, true) {
		changes = append(changes, conf.Assign(engine.CompressShuffle, true))
	}
	servers := min(int64(len(taskstats.HostsOf(producers))), mostFetches)
	if conf.Has(engine.ParallelFetches) && servers > conf.Size(engine.ParallelFetches) {
		changes = append(changes, conf.Assign(engine.ParallelFetches, servers))
	}

	const readLog = "the %s's log times each fetch, which shows whether one node's disk, link or NodeManager held it up"
	if len(changes) == 0 {
		return advice.Say("No setting stands out, but "+readLog+":", st.Noun).
			Paste(advice.LogCommand(st.Job, worst.Attempt.Place))
	}
	return advice.Say("Move the %ss' output faster:", st.ProducerNoun()).Set(changes...).
		Say("If that does not help, "+readLog+".", st.Noun)
}
