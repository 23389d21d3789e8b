package analyzer

import "diag/internal/hiveplan/risk"

var globalOrderBy = planRule(Rule{
	ID: "global-order-by", Kind: Slowness, Title: "ORDER BY sorts everything in one reducer",
	Detects: "ORDER BY with no LIMIT.",
	Method: "Its plain plan is the same as SORT BY's, so the SQL or EXTENDED decides. In a job it counts only when the " +
		"reducer ran long, at a pace that its rows account for.",
	Remedy: "Add a LIMIT, or use SORT BY if order within each file is enough.",
}, risk.GlobalOrderBy, oneReducer)
