package analyzer

var wastedSpeculation = rule{Rule: Rule{ID: "wasted-speculation", Kind: Waste}} // UNWRITTEN
