package analyzer

import "diag/internal/hiveplan/risk"

var countDistinctOneReducer = planRule(Rule{
	ID: "count-distinct-one-reducer", Kind: Slowness, Title: "A DISTINCT aggregate runs in one reducer",
	Detects: "DISTINCT in an aggregate with no GROUP BY, which sends every value to one reducer.",
	Method:  "In a job it counts only when that reducer ran long, at a pace that its rows account for.",
	Remedy:  "Group by the column in a subquery, and count its rows.",
}, risk.CountDistinctOneReducer, oneReducer)
