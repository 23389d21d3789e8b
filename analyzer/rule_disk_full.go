package analyzer

var diskFull = rule{Rule: Rule{ID: "disk-full", Kind: Failure}} // UNWRITTEN
