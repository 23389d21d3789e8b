package analyzer

var slowShuffle = rule{Rule: Rule{ID: "slow-shuffle", Kind: Slowness}} // UNWRITTEN
