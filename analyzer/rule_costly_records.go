package analyzer

import (
	"fmt"
	"path"
	"regexp"
	"slices"

	"diag/analyzer/internal/stats"
	"diag/internal/human"
	"diag/job"
)

// gcHeavyShare is the share of a task's extra time at which garbage collection becomes a rival explanation.
const gcHeavyShare = 0.4

var costlyRecords = rule{
	Rule: Rule{
		ID: "costly-records", Kind: Slowness, Title: "Some tasks' rows cost far more CPU",
		Detects: "Tasks that used at least three times the CPU of their peers for each row and byte of input.",
		Method: "Old hardware does not cost that much more, and a busy host adds waiting rather than CPU time. Between two " +
			"and three times, when the time went to garbage collection, or when the tasks read another table than their " +
			"peers, the finding is only possible.",
		Remedy: "Find what is special about those rows (size, a pattern that backtracks, a key with many matches) and filter " +
			"or cheapen them. Smaller splits spread the cost meanwhile.",
	},
	readsTasks: true,
	check:      checkCostlyRecords,
}

func checkCostlyRecords(s *study) (result outcome) {
	worst := 1.0
	for _, st := range s.stages {
		if !st.comparable() {
			continue
		}
		if !known(st.typical.cpuMS) && len(st.where(func(t *sample) bool { return t.slow(t.byInputMS, laggingRatio) })) > 0 {
			result.needs = "CPU times, which this cluster does not report"
		}
		costly := st.where(func(t *sample) bool {
			return t.cost >= stragglerRatio && known(t.load) && t.lags(t.byInputMS, laggingRatio)
		})
		if len(costly) > 0 {
			result.causes = append(result.causes, costlyCause(costly))
		}
		worst = max(worst, or(stats.Quantile(st.peers, 1, func(t *sample) float64 { return t.cost }), 1))
	}
	if result.needs == "" {
		result.needs = s.withoutPeers()
	}
	result.ruledOut = "no slow task used much more CPU per row than its peers"
	if worst > 1 {
		result.ruledOut += fmt.Sprintf(" (at most %s)", human.Times(worst))
	}
	return result
}

func costlyCause(costly []*sample) *cause {
	worst, st := costly[0], costly[0].stage
	c := &cause{Finding: Finding{Confidence: Likely}}
	c.about(costly)
	for _, t := range costly {
		end := t.ms
		if t.starved() {
			end = t.byWorkMS
		}
		c.claims = append(c.claims, t.span(t.byInputMS, end))
	}
	_, cost := extent(costly, func(t *sample) float64 { return t.cost })
	c.Summary = fmt.Sprintf("%s used %s the CPU per row of the rest", someOf(costly), human.Times(cost))
	c.note("%s", worst.againstTypical())
	c.note("It used %s of CPU against %s.", human.Duration(worst.cpuMS), human.Duration(st.typical.cpuMS))
	hosts := hostsOf(costly)
	typical := st.where(func(t *sample) bool { return t.cost <= onPaceRatio })
	if slices.ContainsFunc(typical, func(t *sample) bool { return slices.Contains(hosts, t.attempt.Host) }) {
		c.Confidence = Confirmed
		c.note("They ran on %s, as did tasks of normal cost.", human.List(hosts))
	}
	c.Subject.Files = filesOf(costly)
	gcMS, _ := worst.attempt.Measures.Get(job.GCMS)
	switch {
	case float64(gcMS) >= gcHeavyShare*(worst.ms-worst.byInputMS):
		c.Confidence = Possible
		c.note("%s went to garbage collection, so a heap too small for these rows may be the cause.", human.Duration(gcMS))
	case readOtherTables(c.Subject.Files, filesOf(typical)):
		c.Confidence = Possible
		c.note("They read another folder than the rest, so they may simply run other code.")
	case cost < costlyRatio:
		c.Confidence = Possible
	}
	where := fmt.Sprintf("the rows of %s", worst.name())
	if len(c.Subject.Files) > 0 {
		where = "the rows of " + human.List(c.Subject.Files)
	}
	c.Fix = fmt.Sprintf("Find what makes %s costly (their size, a pattern that backtracks, a key with many matches), and filter or cheapen them.", where)
	if h := st.study.hive; h != nil && h.input.Plan == nil {
		c.Fix = "First add --explain or --plan FILE, as a join or a function in the query may be the deeper cause. " + c.Fix
	}
	return c
}

var partitionFolder = regexp.MustCompile(`/[^/]*=.*`)

func readOtherTables(files, peerFiles []string) bool {
	table := func(file string) string { return partitionFolder.ReplaceAllString(path.Dir(file), "") }
	tables := map[string]bool{}
	for _, file := range peerFiles {
		tables[table(file)] = true
	}
	return len(files) > 0 && len(peerFiles) > 0 && !slices.ContainsFunc(files, func(file string) bool { return tables[table(file)] })
}
