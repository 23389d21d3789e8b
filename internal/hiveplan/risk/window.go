package risk

import (
	"fmt"
	"regexp"
	"slices"

	"diag/internal/hiveplan"
)

var windowFix = Fix{
	Advice: "If the result is wanted for each group of rows, add the group's column to the window:",
	SQL:    "OVER (PARTITION BY <column> ...)",
	Caveat: "For a total of all rows, compute it in a subquery and join that one row. For the first rows only, use " +
		"ORDER BY with a LIMIT. More reducers cannot help.",
}

// WholeWindow is a window with no PARTITION BY, as the SQL alone shows it.
func WholeWindow() Risk {
	return Risk{
		Certainty: Likely,
		Summary:   "A window with no PARTITION BY sends every row to one reducer.",
		Fix:       windowFix,
	}
}

// constantKey is how Hive partitions the rows of such a window.
var constantKey = regexp.MustCompile(`^(?:0|null)(?: \(type: \w+\))?$`)

func feedsWholeWindow(op *hiveplan.Operator) bool {
	if op.Kind != hiveplan.ReduceSink || len(op.Consumers) == 0 ||
		!constantKey.MatchString(op.Attr("Map-reduce partition columns")) {
		return false
	}
	isWindow := func(next *hiveplan.Operator) bool { return next.Kind == hiveplan.Window }
	reader := op.Consumers[0]
	return isWindow(reader) || slices.ContainsFunc(reader.Children, isWindow)
}

func windowRisk(sink *hiveplan.Operator) Risk {
	r := at(sink, Likely)
	r.addTable(sink.Source())
	r.Summary = fmt.Sprintf("A window with no PARTITION BY sends every row to one reducer in %s.",
		where(sink.Consumers[0]))
	r.note("this shuffle is partitioned by a constant: %s", sink.Describe())
	r.Fix = windowFix
	return r
}
