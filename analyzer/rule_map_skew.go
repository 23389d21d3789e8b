package analyzer

import (
	"fmt"
	"math"

	"diag/internal/human"
	"diag/job"
)

var mapSkew = rule{
	Rule: Rule{
		ID: "map-skew", Kind: Slowness, Title: "Some maps had much more input",
		Detects: "Maps that ran long because they read at least half as much again as a typical map, in rows or in bytes.",
		Method: "Only the time that the extra input accounts for is claimed. A file that cannot be split is the deeper cause " +
			"and takes the time instead. Without the map's log that rival stays unchecked, and where the map's rows are " +
			"much smaller than its peers', as compressed rows are, the finding is only possible.",
		Remedy: "Lower the largest split size, so that several maps share the large files.",
	},
	readsTasks: true,
	check:      checkMapSkew,
}

func checkMapSkew(s *study) outcome {
	heavy, none := s.heavyTasks(job.MapStage)
	if len(heavy) == 0 {
		return none
	}
	// Maps held to whole files go apart, so that the deeper cause can supersede just those.
	groups := map[bool][]*sample{}
	for _, t := range heavy {
		_, codec := t.wholeFile()
		groups[codec != ""] = append(groups[codec != ""], t)
	}
	var result outcome
	for _, tasks := range [][]*sample{groups[true], groups[false]} {
		if len(tasks) > 0 {
			result.causes = append(result.causes, mapSkewCause(tasks))
		}
	}
	return result
}

// heavyTasks returns a stage's skewed tasks or, if there are none, why not.
func (s *study) heavyTasks(name string) ([]*sample, outcome) {
	st := s.stage(name)
	switch {
	case st == nil || len(st.samples) == 0:
		return nil, ruledOut("no %s task ran", name)
	case len(st.samples) == 1:
		return nil, ruledOut("only one %s ran", st.noun())
	case s.job.Uber:
		return nil, ruledOut("an uber job runs its tasks one by one, so their balance does not matter")
	case !known(st.typical.rows) && !known(st.typical.bytes):
		return nil, needs("the input counters of finished %ss", st.noun())
	}
	if uneven := st.where(func(t *sample) bool { return t.load >= heavyRatio }); len(uneven) > 0 {
		none := ruledOut("%s, but those with more were not much slower", st.inputRange())
		none.needs = st.withSlowMedian()
		return st.where((*sample).heavy), none
	}
	return nil, ruledOut("%s", st.inputRange())
}

func mapSkewCause(heavy []*sample) *cause {
	worst, st := heavy[0], heavy[0].stage
	c := &cause{Finding: Finding{Confidence: Confirmed, Subject: Subject{Files: filesOf(heavy)}}}
	c.about(heavy)
	for _, t := range heavy {
		c.claims = append(c.claims, t.spread(st.pieces(t.load)))
	}
	c.Summary = fmt.Sprintf("%s read %s the input of a typical map", someOf(heavy), human.Times(worst.load))
	c.note("%s", worst.againstTypical())
	pieces := st.pieces(worst.load)
	_, basis := st.capacity()
	saving := fmt.Sprintf("The saving is for %d pieces and %s.", pieces, basis)
	if st.study.adviseTransfer(c, worst) {
		c.note("%s", saving)
		return c
	}
	switch files := filesOf(heavy[:1]); {
	case len(files) > 0:
		c.note("It read %s.", human.List(files))
	case worst.looksCompressed():
		c.Confidence = Possible
		c.note("Its rows take %s each against %s, so its file may be compressed and impossible to split. Its log would tell.",
			human.Bytes(worst.rowBytes()), human.Bytes(st.typical.bytes/st.typical.rows))
	default:
		c.Confidence = Likely
	}
	c.note("%s", saving)
	c.Fix = "Cut the input into more even shares."
	if worst.bytes > 0 {
		conf, size := st.study.conf, int64(math.Ceil(worst.bytes/float64(pieces)))
		c.Fix = fmt.Sprintf("Cut splits at %s, so that %d maps share that input: %s", human.Bytes(size), pieces, conf.set(maxSplitKey, size))
		if conf.number(minSplitKey, 1) > size {
			c.Fix += " " + conf.set(minSplitKey, 1)
		}
	}
	return c
}
