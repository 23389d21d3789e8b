package analyzer

import (
	"diag/internal/hiveplan/risk"
	"diag/internal/human"
)

var missedMapJoin = planRule(Rule{
	ID: "missed-mapjoin", Kind: Slowness, Title: "A large table is shuffled to join small ones",
	Detects: "A shuffle join whose other tables are small enough to hold in memory.",
	Method: "Sizes on disk may be compressed, so it is likely only when the conversion was turned off. In a job it claims the " +
		"reducers' shuffle, not the joining, which the maps would do instead.",
	Remedy: "Turn on hive.auto.convert.join.",
}, risk.MissedMapJoin, func(_ *hiveStudy, p *profile, risks []risk.Risk) *cause {
	if p == nil {
		return nil
	}
	return p.measured(risks[0], func(c *cause) {
		for _, t := range p.stage.samples {
			c.claims = append(c.claims, t.span(0, t.ms-t.computeMS))
		}
		c.note("After the maps, a typical reducer spent %s on the shuffle.", human.Duration(p.stage.typical.ms-p.stage.typical.computeMS))
	})
})
