package analyzer

import "diag/internal/hiveplan/risk"

var hive10996 = planRule(Rule{
	ID: "hive-10996", Kind: Correctness, Title: "A stage reads a filtered GROUP BY's columns from the wrong places",
	Detects: "A GROUP BY that hands its rows to a later stage through a filter alone, with a column dropped from the middle. " +
		"Hive 1.1.0 to 1.2.1 then return wrong rows, silently.",
	Method: "The columns written are compared with those that the next stage reads by position. Plain EXPLAIN cannot show " +
		"that when several stages feed one join; EXTENDED can. A version with the fix rules it out.",
	Remedy: "Set hive.optimize.remove.identity.project to false, and run again whatever the query has produced.",
}, risk.Hive10996, nil)
