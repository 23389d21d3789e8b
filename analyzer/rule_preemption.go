package analyzer

var preemption = rule{Rule: Rule{ID: "preemption", Kind: Slowness}} // UNWRITTEN
