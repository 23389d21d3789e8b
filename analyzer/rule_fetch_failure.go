package analyzer

var fetchFailure = rule{Rule: Rule{ID: "fetch-failure", Kind: Failure}} // UNWRITTEN
