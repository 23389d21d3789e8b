package analyzer

import (
	"fmt"
	"math"

	"diag/analyzer/internal/stats"
	"diag/internal/human"
	"diag/job"
)

const (
	// reducerBytes is a fair share for one reducer, and Hive's default.
	reducerBytes = 256 << 20
	// manyReducers is the fewest whose start-ups can add up to anything.
	manyReducers = 10
)

var tooManyReducers = rule{
	Rule: Rule{
		ID: "too-many-reducers", Kind: Slowness, Title: "Reducers had next to nothing to do",
		Detects: "Ten or more reducers that spent most of their time starting, and over three times as many as their input and work need.",
		Method: "Only the waves beyond the first cost time. Where all ran at once, it is reported as waste if the memory " +
			"that they held is notable.",
		Remedy: "Run fewer reducers.",
	},
	readsTasks: true,
	check:      checkTooManyReducers,
}

func checkTooManyReducers(s *study) outcome {
	st := s.reducers()
	if st == nil {
		return noReducers
	}
	small := st.where(func(t *sample) bool {
		return t.attempt.State == job.Succeeded && t.bytes <= reducerBytes/10 && t.shuffleMS() >= startupHeavyShare*t.ms
	})
	slots, _ := st.capacity()
	bytes := stats.Sum(st.samples, func(t *sample) float64 { return t.bytes })
	workMS := stats.Sum(st.samples, func(t *sample) float64 { return t.ms - t.shuffleMS() })
	enough := int(max(1, math.Ceil(bytes/reducerBytes), min(float64(slots), math.Ceil(workMS/floorMS))))
	switch {
	case len(st.peers) >= manyReducers && !known(st.typical.bytes):
		return needs("the reducers' counters")
	case len(small) < manyReducers || len(small) <= manyWaves*enough || len(st.peers) < len(st.Tasks):
		return ruledOut("%s%s", human.Plural(len(st.Tasks), "reducer"), optional(st.typical.bytes, ", and a typical one got %s", human.Bytes[float64]))
	}
	c := &cause{Finding: Finding{Confidence: Confirmed}}
	for i, t := range small[enough:] {
		overheadMS := min(t.shuffleMS(), t.plainShuffleMS())
		c.wastedMBMS += overheadMS * float64(st.memory().containerMB)
		if enough+i >= slots {
			saved := t.span(0, overheadMS)
			saved.fused = true
			c.claims = append(c.claims, saved)
		}
	}
	c.lasting = s.conf != nil && s.notable(c.wastedMBMS)
	c.Summary = fmt.Sprintf("%s shared only %s", human.Plural(len(st.samples), "reducer"), human.Bytes(bytes))
	c.note("A typical one read %s in %s, of which reducing took %s.", st.typical.input(), human.Duration(st.typical.ms), human.Duration(st.typical.computeMS))
	c.note("They ran in %s of %d.", human.Plural(math.Ceil(float64(len(st.samples))/float64(slots)), "wave"), min(slots, len(st.samples)))
	if empty := len(filter(small, func(t *sample) bool { return t.rows == 0 })); empty > 0 {
		c.note("%s got no row at all.", human.Count(empty))
	}
	c.Fix = s.conf.setReducers(fmt.Sprintf("Run %s:", human.Plural(enough, "reducer")), enough,
		"Keep the number if a table's buckets or the partitioner depend on it.")
	return found(c)
}
