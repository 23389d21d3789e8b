package analyzer

var tooManyOutputFiles = rule{Rule: Rule{ID: "too-many-output-files", Kind: Slowness}} // UNWRITTEN
