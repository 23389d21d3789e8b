package analyzer

import (
	"fmt"
	"math"
	"slices"

	"diag/analyzer/internal/stats"
	"diag/internal/human"
	"diag/job"
)

const (
	parallelCopiesKey = "mapreduce.reduce.shuffle.parallelcopies"
	compressKey       = "mapreduce.map.output.compress"

	// An unhindered reducer fetches and merges at least 10 MB, half a million rows and 100 maps' outputs a second.
	fetchByteMS = 0.0001
	fetchRowMS  = 0.002
	fetchMapMS  = 10
	// fetchSetUpMS is the polling for the maps' places.
	fetchSetUpMS = 2000
)

var slowShuffle = rule{
	Rule: Rule{
		ID: "slow-shuffle", Kind: Slowness, Title: "Reducers were slow to fetch and merge",
		Detects: "Reducers that, after the last map had ended, shuffled for at least twice as long as their input needs at a modest pace.",
		Method: "The wait for the maps and JVM start-up are taken off, and the worker's clock is checked against the task's " +
			"progress. Spilled rows tell a merge in several rounds from slow fetching. Failed fetches and a slow host are deeper causes.",
		Remedy: "Merge more files at once, compress the maps' output or fetch from more workers at once, as the evidence says.",
	},
	readsTasks: true,
	settings:   []string{parallelCopiesKey, compressKey},
	check:      checkSlowShuffle,
}

func checkSlowShuffle(s *study) outcome {
	st := s.reducers()
	if st == nil {
		return noReducers
	}
	slow := st.where((*sample).slowToShuffle)
	switch sound := filter(slow, (*sample).onSoundHost); {
	case len(sound) > 0 && st.mayHaveStartedSlowly(sound):
		return needs("the log of %s, to tell a slow shuffle from a slow start on %s", sound[0].name(), sound[0].attempt.Host)
	case len(sound) > 0:
		return found(shuffleCause(sound))
	case len(slow) > 0:
		return ruledOut("%s was slow to fetch, but maps lagged on its host too, %s", slow[0].name(), slow[0].attempt.Host)
	}
	_, longestMS := extent(st.peers, (*sample).shuffleMS)
	switch unsized := st.where(func(t *sample) bool { return !known(t.bytes) && t.shuffleMS() >= s.noticeableMS }); {
	case len(unsized) > 0:
		return needs("the reducers' counters")
	case !known(longestMS):
		return ruledOut("no reducer finished")
	}
	return ruledOut("after the maps, no reducer took more than %s to start and fetch%s", human.Duration(longestMS), optional(st.typical.bytes, "; a typical one got %s", human.Bytes[float64]))
}

// shuffleMS is from the maps' end, or the reducer's start, until it had its input. The worker's clock may be ahead, so
// progress has a say too.
func (t *sample) shuffleMS() float64 {
	return max(t.ms-larger(t.computeMS, t.lastThirdMS()), 0)
}

// fetchMS is what the reducer's input takes to fetch and merge when nothing is wrong.
func (t *sample) fetchMS() float64 {
	var maps int
	if st := t.stage.study.stage(job.MapStage); st != nil {
		maps = len(st.Tasks)
	}
	return fetchSetUpMS + t.bytes*fetchByteMS + or(t.rows, 0)*fetchRowMS + float64(maps)*fetchMapMS
}

func (t *sample) plainShuffleMS() float64 {
	startupMS := t.stage.startupMS
	if maps := t.stage.study.stage(job.MapStage); maps != nil {
		startupMS = max(startupMS, maps.startupMS)
	}
	return larger(t.loggedStartupMS(), startupMS) + t.fetchMS()
}

func (t *sample) slowToShuffle() bool {
	return t.attempt.State == job.Succeeded && t.attempt.FetchedMS > 0 && t.shuffleMS()-t.plainShuffleMS() >= max(t.fetchMS(), floorMS, t.stage.startupMS/2) &&
		!t.slowAfterShuffle()
}

// slowAfterShuffle reports whether the reducing was held up as well, so that the cause is not the shuffle's.
func (t *sample) slowAfterShuffle() bool {
	return t.starved() && t.computeMS-t.stage.typical.computeMS >= floorMS
}

func shuffleCause(slow []*sample) *cause {
	worst, st := slow[0], slow[0].stage
	c := &cause{Finding: Finding{Confidence: Likely}}
	c.about(slow)
	for _, t := range slow {
		c.claims = append(c.claims, t.span(t.plainShuffleMS(), t.shuffleMS()))
	}
	_, longestMS := extent(slow, (*sample).shuffleMS)
	c.Summary = fmt.Sprintf("%s shuffled for up to %s after the maps had ended", someOf(slow), human.Duration(longestMS))
	c.note("%s took %s to get %s, which needs at most %s.", capitalized(worst.name()), human.Duration(worst.shuffleMS()), worst.input(), human.Duration(worst.plainShuffleMS()))
	switch failed := stats.Sum(slow, measureOf(job.FailedFetches)); {
	case failed > 0:
		c.Confidence = Possible
		c.note("%s of their fetches failed, so a worker that serves them may be the cause.", human.Count(failed))
	case !known(worst.lastThirdMS()) && worst.attempt.FetchedMS > worst.attempt.FinishMS:
		c.Confidence = Possible
		c.note("Its worker's clock is ahead of the master's, so the time may be wrong.")
	case !known(worst.lastThirdMS()) && !known(worst.loggedStartupMS()):
		c.note("That is by its worker's clock, which the .jhist would check.")
	case known(worst.loggedStartupMS()) && known(worst.lastThirdMS()):
		c.Confidence = Confirmed
		c.note("Starting its JVM took %s of that.", human.Duration(worst.loggedStartupMS()))
	}
	c.Fix = st.shuffleFix(c, worst)
	return c
}

// mayHaveStartedSlowly reports whether start-up, which no log timed, could account for the reducers' time: they are all on
// one host of several, or the maps were off the CPU for about as long.
func (st *stage) mayHaveStartedSlowly(slow []*sample) bool {
	const slowestStartupMS = 30_000
	worst, maps := slow[0], st.study.stage(job.MapStage)
	if known(worst.loggedStartupMS()) || maps == nil {
		return false
	}
	idleMS := stats.Median(maps.peers, func(t *sample) float64 { return t.ms - t.cpuMS })
	return len(hostsOf(slow)) == 1 && len(hostsOf(st.peers)) > 1 ||
		worst.shuffleMS()-worst.fetchMS() < or(min(stragglerRatio*idleMS, slowestStartupMS), slowestStartupMS)
}

// onSoundHost reports whether the maps on the reducer's host kept pace.
func (t *sample) onSoundHost() bool {
	record := t.stage.study.paces[t.attempt.Host]
	return record == nil || len(record.lagging) <= record.onPace/2 || !slices.ContainsFunc(record.lagging, func(d *delay) bool { return d.stage != t.stage })
}

func (st *stage) shuffleFix(c *cause, worst *sample) string {
	// Fewer bytes than this cross any network too quickly for compression to matter.
	const worthCompressing = 64 << 20
	s, maps := st.study, st.study.stage(job.MapStage)
	if passes := worst.measure(job.SpilledRows) / max(worst.rows, 1); passes >= twoPasses {
		c.note("Merging wrote its input to disk %s times.", human.Decimal(passes))
		factor := s.conf.number(sortFactorKey, defaultSortFactor)
		if factor >= maxSortFactor {
			return s.conf.setReducers("Give each reducer less to merge:", 2*len(st.Tasks), "Each writes a file of its own.")
		}
		// A merge of that many rounds had about factor^rounds files.
		wanted := min(max(math.Pow(float64(factor), passes), 2*float64(factor), defaultSortFactor), maxSortFactor)
		return fixText("Merge more files in each round:", s.conf.set(sortFactorKey, roundUpTo(defaultSortFactor, wanted)), "")
	}
	var pasted string
	if maps != nil {
		raw := stats.Sum(maps.peers, measureOf(job.ShuffleBytes)) >= stats.Sum(maps.peers, measureOf(job.OutputBytes))
		if raw && worst.bytes >= worthCompressing && s.conf[compressKey] != "true" {
			pasted = s.conf.set(compressKey, true) + "\n"
		}
		const defaultCopies, mostCopies = 5, 30
		if servers := min(int64(len(hostsOf(maps.peers))), mostCopies); servers > s.conf.number(parallelCopiesKey, defaultCopies) {
			pasted += s.conf.set(parallelCopiesKey, servers)
		}
	}
	const findServer = "the reducer's log times each fetch, which shows whether one worker's disk, link or NodeManager held it up"
	if pasted == "" {
		return fixText("No setting stands out, but "+findServer+":", s.logCommand(worst.attempt.Place), "")
	}
	return fixText("Move the maps' output faster:", pasted, "If that does not help, "+findServer+".")
}
