package analyzer

var idleReducers = rule{Rule: Rule{ID: "idle-reducers", Kind: Waste}} // UNWRITTEN
