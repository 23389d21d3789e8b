package analyzer

import (
	"fmt"
	"slices"
	"strings"

	"diag/internal/human"
	"diag/job"
)

const (
	hiveSpeculationKey = "hive.mapred.reduce.tasks.speculative.execution"
	// usefulCopyShare is the share of copies that must win for speculation to be paying its way.
	usefulCopyShare = 0.2
)

var wastedSpeculation = wasteRule(Rule{
	ID: "wasted-speculation", Title: "Speculative copies ran for nothing",
	Detects: "Copies of slow tasks that were killed when the original finished, in a stage where under a fifth of the copies won.",
	Method:  "A copy is an attempt that started while another of its task still ran. Copies help against a slow host, never against skew.",
	Remedy:  "Turn speculation off for that stage of this job.",
}, checkWastedSpeculation)

func checkWastedSpeculation(s *study) (result outcome) {
	var counts []string
	for _, st := range s.stages {
		var lost []*sample
		var won int
		var lostMS float64
		for _, t := range st.bySlowness {
			for i := range t.task.Attempts {
				switch a := &t.task.Attempts[i]; {
				case a.State != job.Killed || !a.Ran() || t.attempt.State != job.Succeeded:
				case a.StartMS > t.attempt.StartMS && a.StartMS < t.attempt.FinishMS:
					lost, lostMS = append(lost, t), lostMS+float64(a.FinishMS-a.StartMS)
				case overtaken(a, t.attempt):
					won++
				}
			}
		}
		copies := won + len(lost)
		if copies == 0 {
			continue
		}
		counts = append(counts, fmt.Sprintf("%s of %s won", human.Count(won), human.Plural(copies, "speculative "+st.noun())))
		if wasted := lostMS * float64(st.memory().containerMB); float64(won) < usefulCopyShare*float64(copies) && s.notable(wasted) {
			c := speculationCause(slices.Compact(lost), won)
			c.Summary = fmt.Sprintf("%s ran for %s in all, and lost", human.Plural(copies-won, "speculative "+st.noun()), human.Duration(lostMS))
			c.wastedMBMS, result.causes = wasted, append(result.causes, c)
		}
	}
	if result.ruledOut = strings.Join(counts, ", ") + ", and those that lost wasted little"; len(counts) == 0 {
		result.ruledOut = "no task had a speculative copy"
	}
	return result
}

func speculationCause(copied []*sample, won int) *cause {
	st := copied[0].stage
	conf, key := st.study.conf, speculationKey(st.Name)
	if conf.hive() && !st.readsFiles() {
		key = hiveSpeculationKey
	}
	c := &cause{Finding: Finding{Confidence: Confirmed}}
	c.about(copied)
	if heavy := filter(copied, (*sample).heavy); len(heavy) > 0 {
		c.note("%s had more input than the rest, which a copy has to read too.", someOf(heavy))
	}
	caveat := "Nothing then overtakes a task on a slow host."
	if won > 0 {
		c.Confidence = Likely
		c.note("%s did win.", human.Count(won))
	} else {
		c.note("No copy won.")
	}
	c.Fix = fixText(fmt.Sprintf("Turn speculation off for this job's %ss:", st.noun()), conf.set(key, false), caveat)
	return c
}
