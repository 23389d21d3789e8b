package analyzer

var excessSpill = rule{Rule: Rule{ID: "excess-spill", Kind: Slowness}} // UNWRITTEN
