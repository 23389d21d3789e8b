package analyzer

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"diag/analyzer/internal/stats"
	"diag/internal/human"
	"diag/job"
)

const (
	regressionID = "regression"
	minRuns      = 3
	// regressionRatio is how much longer than usual a run must take.
	regressionRatio = 1.5
	// regressionSpreads is about three standard deviations, in median absolute deviations.
	regressionSpreads = 4.5
	minRegressionMS   = 10_000
)

var regression = rule{
	Rule: Rule{
		ID: regressionID, Kind: Slowness, Title: "The job is slower than it used to be",
		Detects: "A run that took half as long again as the median of its last ten, and well beyond how much those vary. It " +
			"says what changed: input, work, settings, hosts or queue.",
		Method: "It needs three earlier runs, which diag agent keeps. Time that another finding explains goes to that finding, " +
			"unless the earlier runs lost it too.",
		Remedy: "Undo the change, or give the job the tasks and room that its new size needs.",
	},
	readsTasks: true,
	optional:   true,
	settings: []string{
		reducesKey, slowStartKey, sortBufferKey, sortFactorKey,
		compressKey, "mapreduce.map.output.compress.codec", "mapreduce.output.fileoutputformat.compress",
		"mapreduce.output.fileoutputformat.compress.codec", commitAlgorithmKey,
		"mapreduce.job.running.map.limit", "mapreduce.job.running.reduce.limit", "mapreduce.job.ubertask.enable",
		"mapreduce.map.cpu.vcores", "mapreduce.reduce.cpu.vcores", "mapreduce.job.combine.class", "mapred.combiner.class",
		"hive.exec.reducers.bytes.per.reducer", "hive.exec.reducers.max", "hive.vectorized.execution.enabled", "hive.cbo.enable",
	},
	checkRest: checkRegression,
}

var regressionFixes = map[string]string{
	"input":    "If the larger input is meant, give the job more tasks at once; if not, look for a lost filter or a double load upstream.",
	"settings": "Run it once with the earlier settings.",
	"work":     "Look for a change in the job's code, its UDFs or the kind of data.",
	"hosts":    "Check the hosts with `diag host`, and whatever the tasks read or call.",
	"queue":    "Use the earlier queue, or find what else now runs in this one at that time.",
}

func checkRegression(s *study, others []*cause) outcome {
	switch past := s.job.Past; {
	case s.job.State != job.Succeeded:
		return outcome{}
	case past == nil:
		return needs("earlier runs of the job, which `diag agent` keeps")
	case len(past.Runs) < minRuns:
		return needs("%d earlier runs of the job; the agent has %d", minRuns, len(past.Runs))
	}
	earlier, now := s.job.Past.Runs, s.run()
	elapsed := func(r job.Run) float64 { return float64(r.ElapsedMS) }
	usualMS := stats.Median(earlier, elapsed)
	spreadMS := stats.Median(earlier, func(r job.Run) float64 { return math.Abs(elapsed(r) - usualMS) })
	against := fmt.Sprintf("%s against a usual %s over %s", human.Duration(now.ElapsedMS), human.Duration(usualMS), human.Plural(len(earlier), "run"))
	// Two earlier runs as slow as this one make it a habit, such as a weekly peak.
	asSlow := filter(earlier, func(r job.Run) bool { return elapsed(r)*onPaceRatio >= elapsed(now) })
	excessMS := elapsed(now) - usualMS
	if excessMS < max((regressionRatio-1)*usualMS, regressionSpreads*spreadMS, minRegressionMS) || len(asSlow) > 1 {
		return ruledOut("it took %s, of %s", against, human.Range(stats.Quantile(earlier, 0, elapsed), stats.Quantile(earlier, 1, elapsed), human.Duration))
	}
	worse := filter(changes(earlier, now), func(c Change) bool { return c.slower })
	established := filter(others, func(c *cause) bool { return c.Confidence != Possible && c.SavingMS != nil })
	newlyLostMS := stats.Sum(established, (*cause).saved) -
		stats.Median(earlier, func(r job.Run) float64 { return float64(r.LostMS) })
	c, restMS := &cause{Finding: Finding{Confidence: Likely}}, excessMS-max(newlyLostMS, 0)
	if restMS < excessMS/2 {
		deeper := slices.MinFunc(established, byRank)
		deeper.Explains = append(deeper.Explains, regressionID)
		deeper.note("The job took %s.", against)
		deeper.noteChanges(worse)
		return outcome{}
	}
	unclaimedMS := elapsed(now) - stats.Sum(others, (*cause).saved)
	c.SavingMS = new(int64(max(min(restMS, unclaimedMS), 0)))
	c.SavingAloneMS = c.SavingMS
	c.Summary = "The job took " + against
	c.noteChanges(worse)
	var kinds, fixes []string
	for _, change := range firstOfEach(worse, len(regressionFixes), func(c Change) string { return c.What }) {
		kinds, fixes = append(kinds, change.What), append(fixes, regressionFixes[change.What])
	}
	if c.Summary += human.Labelled("; what changed: ", strings.Join(kinds, ", ")); len(worse) == 0 {
		c.Confidence = Possible
		c.note("Its input, settings, hosts and queue are as before.")
	}
	c.Fix = fixText(strings.Join(append(fixes, "To see it beside the run before:"), " "),
		"diag compare "+human.ShellWord(earlier[0].ID)+" "+human.ShellWord(now.ID), "")
	return found(c)
}

func (c *cause) saved() float64 {
	if c.SavingMS == nil {
		return 0
	}
	return float64(*c.SavingMS)
}

func (c *cause) noteChanges(all []Change) {
	const shown = 8
	for _, change := range all[:min(len(all), shown)] {
		c.note("%s", change.Summary)
	}
}
