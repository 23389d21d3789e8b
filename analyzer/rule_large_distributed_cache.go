package analyzer

var largeDistributedCache = rule{Rule: Rule{ID: "large-distributed-cache", Kind: Waste}} // UNWRITTEN
