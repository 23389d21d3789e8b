package analyzer

var tooManyReducers = rule{Rule: Rule{ID: "too-many-reducers", Kind: Slowness}} // UNWRITTEN
