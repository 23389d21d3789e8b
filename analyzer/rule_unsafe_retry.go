package analyzer

var unsafeRetry = rule{Rule: Rule{ID: "unsafe-retry", Kind: Correctness}} // UNWRITTEN
