package analyzer

var slowCommit = rule{Rule: Rule{ID: "slow-commit", Kind: Slowness}} // UNWRITTEN
