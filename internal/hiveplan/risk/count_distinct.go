package risk

import (
	"fmt"
	"strings"

	"diag/internal/hiveplan"
	"diag/internal/human"
)

// CountDistinctOneReducer finds DISTINCT aggregates without GROUP BY, for which
// one reducer receives every distinct value of every map.
func CountDistinctOneReducer(in Input) Result {
	f := read(in)
	if in.Plan == nil && f.query.Has("count", "(", "distinct") && !f.query.HasClause("group") {
		return Result{Risks: []Risk{{
			Summary:  "The query has count(DISTINCT) and no GROUP BY, which may send every value to one reducer.",
			Evidence: []string{"only the plan shows whether Hive rewrote it into two steps"},
			Fix:      f.twoStepCount(),
		}}}
	}
	var risks []Risk
	for _, op := range operators(in.Plan) {
		if op.Kind != hiveplan.GroupBy || op.Attr("keys") != "" || !strings.Contains(op.Attr("aggregations"), "(DISTINCT KEY.") {
			continue
		}
		// With hive.groupby.skewindata the values are shared out first.
		sink := op.Input()
		if op.Attr("mode") == "partials" || op.Attr("mode") == "partial1" || sink != nil && sink.Attr("Map-reduce partition columns") != "" {
			continue
		}
		risks = append(risks, f.countDistinctRisk(op, sink))
	}
	return conclude(in.Plan, risks, "", "no DISTINCT aggregate is left to a single reducer")
}

func (f facts) countDistinctRisk(op, sink *hiveplan.Operator) Risk {
	r := at(op, Likely)
	of := ""
	if sink != nil {
		var names []string
		for _, key := range hiveplan.FirstFew(sink.ShuffleKeys()) {
			o := sink.Trace(key)
			r.addTable(o.Scan)
			r.Columns = append(r.Columns, Column{o.Name(), o.Type})
			names = append(names, o.Name())
		}
		if len(names) > 0 {
			of = " of " + strings.Join(names, ", ")
		}
	}
	r.Summary = fmt.Sprintf("A DISTINCT aggregate without GROUP BY sends every value%s to one reducer in %s.", of, where(op))
	r.note("the reducer's Group By has DISTINCT and no keys")
	if rows := estimate(sink); rows > 1 {
		r.note("Hive expects it to receive about %s", human.Plural(rows, "row"))
	}
	r.Fix = f.twoStepCount()
	return r
}

func (f facts) twoStepCount() Fix {
	column, from := "<column>", "FROM <the query's tables and WHERE clause>"
	if c, rest, ok := f.query.CountDistinct(); ok {
		column, from = c.SQL(), rest
	}
	return Fix{
		Advice: "Remove the duplicates in a subquery, which many reducers share, and aggregate that:",
		SQL:    fmt.Sprintf("SELECT count(v) FROM (SELECT %s AS v %s GROUP BY %s) distinct_values", column, from, column),
	}
}
