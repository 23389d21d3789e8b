package analyzer

import "diag/internal/hiveplan/risk"

var joinPrecisionLoss = planRule(Rule{
	ID: "join-precision-loss", Kind: Correctness, Title: "A join compares long keys as doubles",
	Detects: "A bigint or long decimal key that is converted to double, as when it meets a string. Distinct keys above 2^53 then match.",
	Method:  "Each key is traced back to its column's type. The plan does not show how large the values are, so it is at most likely.",
	Remedy:  "Cast one side to the other's type in the ON clause.",
}, risk.JoinPrecisionLoss, nil)
