package analyzer

var containerWait = rule{Rule: Rule{ID: "container-wait", Kind: Slowness}} // UNWRITTEN
