package analyzer

var oversizedContainers = rule{Rule: Rule{ID: "oversized-containers", Kind: Waste}} // UNWRITTEN
