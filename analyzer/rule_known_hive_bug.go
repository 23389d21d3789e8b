package analyzer

import "diag/internal/hiveplan/risk"

var knownHiveBug = planRule(Rule{
	ID: "known-hive-bug", Kind: Correctness, Title: "The query has the trigger of a known Hive bug",
	Detects: "A plan or setting that triggers one of a table of bugs, on a version without its fix.",
	Method:  "Vendors back-port freely and a trigger need not fire, so a finding is only possible. It needs Hive's version.",
	Remedy:  "Run once with the bug's workaround, and compare the results.",
}, risk.KnownHiveBug, nil)
