package analyzer

var nodeLost = rule{Rule: Rule{ID: "node-lost", Kind: Slowness}} // UNWRITTEN
