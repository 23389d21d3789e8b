package analyzer

var gcPressure = rule{Rule: Rule{ID: "gc-pressure", Kind: Slowness}} // UNWRITTEN
