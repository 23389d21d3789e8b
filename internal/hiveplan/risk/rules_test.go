package risk_test

import (
	"fmt"
	"strings"
	"testing"

	"diag/internal/hiveplan/plantest"
	"diag/internal/hiveplan/risk"
)

type ruleCase struct {
	name, plan, sql, version string
	want                     []string // parts of what show returns
}

func show(result risk.Result) string {
	switch {
	case result.Needs != "":
		return "needs: " + result.Needs
	case result.RuledOut != "":
		return "ruled out: " + result.RuledOut
	}
	r := result.Risks[0]
	return fmt.Sprintf("%s: %s %v rows=%d %s\n%s", r.Certainty, r.Stage, r.Columns, r.SmallRows, r.Summary, r.Fix)
}

func run(t *testing.T, id string, cases []ruleCase) {
	t.Helper()
	for _, c := range cases {
		in := risk.Input{SQL: c.sql}
		if c.plan != "" {
			in.Plan = plantest.Parse(t, c.plan)
		}
		if c.version != "" {
			in.Version = version(t, c.version)
		}
		got := show(check(id, in))
		for _, part := range c.want {
			if !strings.Contains(got, part) {
				t.Errorf("%s: want %q in\n%s", c.name, part, got)
			}
		}
	}
}

func edit(plan string, oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(plan) }

func has(parts ...string) []string { return parts }

func TestMapJoinDoubleKey(t *testing.T) {
	run(t, "mapjoin-double-key", []ruleCase{
		{"with SQL", plantest.MapJoin, plantest.MapJoinSQL, "1.2.1", has("likely: Stage-2", "rows=52000", "b.book_no (int)",
			"l.item = CAST(b.book_no AS STRING)\nl.item = CAST(k.kiosk_no AS STRING)", "'007'")},
		{"no version", plantest.MapJoin, "", "", has("possible", "loans.item = CAST(b.book_no AS STRING)")},
		{"other vendor", plantest.MapJoin, "", "1.2.1000.2.6.5.0-292", has("possible")},
		{"back-port", plantest.MapJoin, "", "1.1.0-cdh5.7.0", has("ruled out")},
		{"flattened", plantest.Flatten(plantest.MapJoin), "", "1.1.0-cdh5.5.1", has("likely", "rows=52000")},
		{"tiny tables", edit(plantest.MapJoin, "52000", "12", "900 ", "9 "), "", "1.2.1", has("possible")},
		{"shuffle join", plantest.ShuffleJoin, "", "1.2.1", has("ruled out", "no hash table")},
		{"Tez", plantest.UserLevel, "", "1.2.1", has("ruled out", "as bytes")},
		{"Tez, plain table", plantest.UserLevel, "set hive.mapjoin.optimized.hashtable=false; select 1", "1.2.1", has("likely")},
		{"real double", plantest.Logical, "", "1.2.1", has("possible", "CAST(loans.fee AS STRING) = CAST(CAST(rates.step AS DOUBLE) AS STRING)")},
		{"cut off", plantest.MapJoin[:600], "", "1.2.1", has("needs: the whole plan")},
		{"no plan", "", "select 1", "1.2.1", has("needs")},
	})
}

func TestJoinPrecisionLoss(t *testing.T) {
	run(t, "join-precision-loss", []ruleCase{
		{"bigint", plantest.ShuffleJoin, "", "3.1.3", has("likely", "loans.card = CAST(readers.serial AS STRING)")},
		{"long decimal", edit(plantest.ShuffleJoin, "bigint", "decimal(22,2)"), "", "", has("likely", "CAST(loans.card AS DECIMAL(38,18))")},
		{"int", edit(plantest.ShuffleJoin, "bigint", "int"), "", "", has("ruled out")},
		{"hidden type", plantest.MapJoin, "", "", has("needs", "k.kiosk_no", "EXTENDED")},
	})
}

func TestHive10996(t *testing.T) {
	cutShort, _, _ := strings.Cut(plantest.Having, "value expressions: _col0")
	withSchema := func(columns string) string {
		return edit(plantest.Having, "table:\n", "table:\n                  properties:\n                    columns "+columns+"\n")
	}
	run(t, "hive-10996", []ruleCase{
		{"gap", plantest.Having, "", "1.2.1", has("confirmed: Stage-1", "reads loans.branch where it expects min(...)",
			"SET hive.optimize.remove.identity.project=false;")},
		{"no version", plantest.Having, "", "", has("likely")},
		{"fixed", plantest.Having, "", "1.2.2", has("ruled out")},
		{"all used", edit(plantest.Having, "value expressions: _col0", "value expressions: _col1 (type: int), _col0"), "", "1.2.1", has("ruled out")},
		{"constant key", edit(plantest.Having, "KEY._col1 (type", "4 (type"), "", "1.2.1", has("needs: EXPLAIN EXTENDED")},
		{"schema with a gap", withSchema("_col0,_col2"), "", "1.2.1", has("confirmed")},
		{"whole schema", withSchema("_col0,_col1,_col2"), "", "1.2.1", has("ruled out")},
		{"cut within the reader", cutShort, "", "1.2.1", has("needs")},
		{"flattened", plantest.Flatten(plantest.Having), "", "1.2.1", has("needs: the plan with its indentation")},
	})
}

func TestCrossJoin(t *testing.T) {
	run(t, "cross-join", []ruleCase{
		{"no keys", plantest.Formatted, "", "", has("likely: Stage-1")},
		{"keys only in the sinks", edit(plantest.ShuffleJoin, "          keys:\n", "          other:\n"), "", "", has("ruled out")},
		{"SQL alone", "", "select * from a cross join b", "", has("possible")},
	})
}

func TestCountDistinctOneReducer(t *testing.T) {
	grouped := edit(plantest.Having, "min(VALUE._col0)", "count(DISTINCT KEY._col0:0._col0)")
	total := edit(grouped, "keys: KEY", "other: KEY", "Map-reduce partition columns", "other")
	run(t, "count-distinct-one-reducer", []ruleCase{
		{"no GROUP BY", total, "SELECT count(DISTINCT card) FROM loans\nWHERE week = '07'", "", has("likely", "loans.card",
			"SELECT count(v) FROM (SELECT card AS v FROM loans WHERE week = '07' GROUP BY card) distinct_values")},
		{"GROUP BY", grouped, "", "", has("ruled out")},
	})
}

func TestGlobalOrderBy(t *testing.T) {
	run(t, "global-order-by", []ruleCase{
		{"ORDER BY", plantest.Having, "select a from t order by a", "", has("likely: Stage-2")},
		{"SORT BY", plantest.Having, "select rank() over (order by a) from t sort by a", "", has("ruled out")},
		{"LIMIT", edit(plantest.Having, "\n          File Output Operator", "\n          Limit\n            ListSink"), "select a from t order by a", "", has("ruled out")},
		{"no SQL", plantest.Having, "", "", has("needs: the query's SQL")},
	})
}

func TestFullPartitionScan(t *testing.T) {
	ored := edit(plantest.Partitioned, "(days > 3)", "((week = '07') or (days > 3))")
	run(t, "full-partition-scan", []ruleCase{
		{"no condition", plantest.Partitioned, "select * from loans l where days > 3", "", has("likely", "all 2 partitions", "l.week = '07'")},
		{"pruned", plantest.Partitioned, "select * from loans l where week > '05' and days > 3", "", has("ruled out")},
		{"OR", ored, "select * from loans l where week = '07' or days > 3", "", has("likely")},
		{"OR within a range", ored, "select * from loans l where week > '05' and (week = '07' or days > 3)", "", has("ruled out")},
		{"view", plantest.Partitioned, "select * from recent_loans", "", has("needs: the SQL")},
		{"plain", plantest.MapJoin, "", "", has("needs: EXPLAIN EXTENDED")},
	})
}

func TestMissedMapJoin(t *testing.T) {
	run(t, "missed-mapjoin", []ruleCase{
		{"turned off", plantest.ShuffleJoin, "set hive.auto.convert.join=false; select 1", "", has("likely", "readers", "SET hive.auto.convert.join=true;")},
		{"settings unknown", plantest.ShuffleJoin, "", "", has("possible")},
		{"small side is kept", edit(plantest.ShuffleJoin, "Inner Join ", "Right Outer Join"), "", "", has("ruled out")},
		{"both large", edit(plantest.ShuffleJoin, "size: 6000", "size: 60000000"), "", "", has("ruled out")},
		{"no statistics", edit(plantest.ShuffleJoin, "size: 6000", "size: 0"), "", "", has("needs")},
	})
}

func TestKnownHiveBug(t *testing.T) {
	const index = "set hive.optimize.index.filter=true; select 1"
	_, paths, _ := strings.Cut(plantest.Partitioned, "compressed: false\n")
	// operators replaces the Filter of the partitioned plan by a chain.
	operators := func(lines ...string) string {
		chain, indent := "", strings.Repeat(" ", 12)
		for _, operator := range lines {
			chain += indent + strings.ReplaceAll(operator, "|", "\n  "+indent) + "\n"
			indent += "  "
		}
		before, _, _ := strings.Cut(plantest.Partitioned, "            Filter Operator\n")
		return before + chain + indent + "ListSink\n" + paths
	}
	twice := func(format string) string {
		paths := edit(paths, "[l]", "[loans, readers]", "mapred.Text", format)
		return edit(plantest.ShuffleJoin, "      Reduce Operator Tree", paths+"      Reduce Operator Tree",
			"Reduce Output Operator\n              key expressions: UDFToDouble(serial)",
			"Filter Operator\n             predicate: (a = 1)\n             Reduce Output Operator\n              key expressions: UDFToDouble(serial)")
	}
	merged := edit(plantest.MapJoin, "Left Outer Join0 to 2", "Inner Join 0 to 2")
	run(t, "known-hive-bug", []ruleCase{
		{"11502", operators("Group By Operator|keys: fee (type: double)|mode: hash"), "", "1.2.1", has("possible", "HIVE-11502", "SET hive.map.aggr=false;")},
		{"11604", edit(plantest.Having, "Filter Operator", "PTF Operator\n            alias: rank_0", "Select Operator", "Join Operator"), "", "1.2.1", has("HIVE-11604")},
		{"10971", "", "set hive.groupby.skewindata=true; select count(*), count(distinct a) from t", "1.2.0", has("HIVE-10971")},
		{"11132", operators("Join Operator", "Group By Operator|mode: complete"),
			"set hive.auto.convert.join=false; set hive.auto.convert.join.noconditionaltask=false; select 1", "1.2.1", has("HIVE-11132")},
		{"12762", twice("Parquet"), index, "1.2.1", has("HIVE-12762")},
		{"15680", twice("Orc"), index, "2.3.7", has("HIVE-15680")},
		{"16869", edit(plantest.Partitioned, "mapred.Text", "Parquet", "(days > 3)", "((week = '07') or (days > 3))"), index, "2.3.7", has("HIVE-16869")},
		{"12465", merged, "", "1.2.1", has("HIVE-12465")},
		{"15327", edit(plantest.ShuffleJoin, "Inner Join 0 to 1", "Left Outer Join0 to 1\n          filter predicates:\n            0 {(a = 1)}"), "", "2.1.1", has("HIVE-15327")},
		{"14652", plantest.Partitioned, "select * from loans where week not in ('01')", "2.1.0", has("HIVE-14652")},
		{"12165", plantest.Having, "set hive.optimize.sampling.orderby=true; select a from t group by a order by a", "2.0.0", has("HIVE-12165")},
		{"11172", operators("Filter Operator", "Group By Operator|aggregations: max(week)|mode: hash") + "      Execution mode: vectorized\n", "", "1.2.1", has("HIVE-11172")},
		{"19690", operators("Forward|Group By Operator|  aggregations: sum(DISTINCT KEY._col1)|Group By Operator"), "", "3.0.0", has("HIVE-19690")},
		{"back-ported", merged, "", "1.1.0-cdh5.16.2", has("ruled out")},
		{"no version", merged, "", "", has("needs: the Hive version", "HIVE-12465")},
		{"no trigger", plantest.MapJoin, "", "1.2.1", has("ruled out")},
	})
}

// With no Select under either small table, only the SQL says whose key is whose.
func TestSQLPlacesSmallTables(t *testing.T) {
	before, rest, _ := strings.Cut(plantest.MapJoin, "            Select Operator\n")
	_, rest, _ = strings.Cut(rest, "NONE\n")
	plan := edit(before+rest, "UDFToDouble(_col1)", "UDFToDouble(book_no)", "\n              HashTable Sink", "\n            HashTable Sink")
	run(t, "mapjoin-double-key", []ruleCase{
		{"with SQL", plan, "select 1 from loans l join kiosks k on l.item = k.kiosk_no join books b on l.item = b.book_no", "1.2.1",
			has("on l.item (string) = b.book_no has", "rows=52000")},
		{"without", plan, "", "1.2.1", has("= book_no and loans.item (string) = kiosk_no has", "loans.item = CAST(book_no AS STRING)", "rows=52000")},
	})
}
