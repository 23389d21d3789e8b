package analyzer

import "diag/internal/hiveplan/risk"

var crossJoin = planRule(Rule{
	ID: "cross-join", Kind: Slowness, Title: "A join has no key",
	Detects: "A join that pairs every row with every other, because its condition has no equality.",
	Method:  "In a job it counts only when its tasks took far longer than their input needs. With a one-row side it is only possible.",
	Remedy:  "Add an equality to the ON clause, such as on a bucket of a range.",
}, risk.CrossJoin, func(_ *hiveStudy, p *profile, risks []risk.Risk) *cause {
	if p == nil {
		return nil
	}
	slow := p.slowRows(rowTime.slowForItsInput)
	if len(slow) == 0 {
		return nil
	}
	return p.measured(risks[0], func(c *cause) { c.claimRows(slow, 1) })
})
