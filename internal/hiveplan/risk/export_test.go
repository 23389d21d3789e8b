package risk

// Rule is a check with its id.
type Rule struct {
	ID    string
	Check func(Input) Result
}

// Rules returns all the checks, for tests that run each.
func Rules() []Rule {
	return []Rule{
		{"hive-10996", Hive10996},
		{"join-precision-loss", JoinPrecisionLoss},
		{"known-hive-bug", KnownHiveBug},
		{"mapjoin-double-key", MapJoinDoubleKey},
		{"cross-join", CrossJoin},
		{"count-distinct-one-reducer", CountDistinctOneReducer},
		{"global-order-by", GlobalOrderBy},
		{"full-partition-scan", FullPartitionScan},
		{"missed-mapjoin", MissedMapJoin},
	}
}
