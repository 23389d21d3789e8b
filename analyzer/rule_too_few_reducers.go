package analyzer

var tooFewReducers = rule{Rule: Rule{ID: "too-few-reducers", Kind: Slowness}} // UNWRITTEN
