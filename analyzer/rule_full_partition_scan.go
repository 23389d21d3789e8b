package analyzer

import (
	"diag/analyzer/internal/stats"
	"diag/internal/hiveplan/risk"
	"diag/internal/human"
)

var fullPartitionScan = planRule(Rule{
	ID: "full-partition-scan", Kind: Slowness, Title: "Every partition of a table is read",
	Detects: "A scan of several partitions with no condition that prunes them.",
	Method: "Only EXTENDED lists the partitions read. The query may need them all, so in a job it is only possible, and its " +
		"saving is for reading one.",
	Remedy: "Add a condition on the partition column, outside any OR with another column.",
}, risk.FullPartitionScan, func(_ *hiveStudy, p *profile, risks []risk.Risk) *cause {
	if p == nil {
		return nil
	}
	partitions := max(len(risks[0].Operator.Partitions), 1)
	return p.measured(risks[0], func(c *cause) {
		c.Confidence = Possible
		for _, r := range p.rowTimes() {
			c.claims = append(c.claims, r.span(r.fromMS+r.lengthMS()/float64(partitions), r.toMS))
		}
		bytes := stats.Sum(p.stage.samples, func(t *sample) float64 { return t.bytes })
		c.note("The maps read %s. The saving is for one partition in %d.", human.Bytes(bytes), partitions)
	})
})
