package analyzer

var poorLocality = rule{Rule: Rule{ID: "poor-locality", Kind: Slowness}} // UNWRITTEN
