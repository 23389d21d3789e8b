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
		{
			name:    "with SQL",
			plan:    plantest.MapJoin,
			sql:     plantest.MapJoinSQL,
			version: "1.2.1",
			want: has(
				"likely: Stage-2",
				"rows=52000",
				"b.book_no (int)",
				"l.item = CAST(b.book_no AS STRING)\nl.item = CAST(k.kiosk_no AS STRING)",
				"'007'",
			),
		},
		{name: "no version", plan: plantest.MapJoin, want: has("possible", "loans.item = CAST(b.book_no AS STRING)")},
		{name: "other vendor", plan: plantest.MapJoin, version: "1.2.1000.2.6.5.0-292", want: has("possible")},
		{name: "back-port", plan: plantest.MapJoin, version: "1.1.0-cdh5.7.0", want: has("ruled out")},
		{
			name:    "flattened",
			plan:    plantest.Flatten(plantest.MapJoin),
			version: "1.1.0-cdh5.5.1",
			want:    has("likely", "rows=52000"),
		},
		{
			name:    "tiny tables",
			plan:    edit(plantest.MapJoin, "52000", "12", "900 ", "9 "),
			version: "1.2.1",
			want:    has("possible"),
		},
		{name: "shuffle join", plan: plantest.ShuffleJoin, version: "1.2.1", want: has("ruled out", "no hash table")},
		{name: "Tez", plan: plantest.UserLevel, version: "1.2.1", want: has("ruled out", "as bytes")},
		{
			name:    "Tez, plain table",
			plan:    plantest.UserLevel,
			sql:     "set hive.mapjoin.optimized.hashtable=false; select 1",
			version: "1.2.1",
			want:    has("likely"),
		},
		{
			name:    "real double",
			plan:    plantest.Logical,
			version: "1.2.1",
			want:    has("possible", "CAST(loans.fee AS STRING) = CAST(CAST(rates.step AS DOUBLE) AS STRING)"),
		},
		{name: "cut off", plan: plantest.MapJoin[:600], version: "1.2.1", want: has("needs: the whole plan")},
		{name: "no plan", sql: "select 1", version: "1.2.1", want: has("needs")},
	})
}

func TestJoinPrecisionLoss(t *testing.T) {
	// A plan shows a key's type only if the query also selects that column.
	untyped := edit(plantest.ShuffleJoin,
		"card (type: string)", "days (type: int)",
		"serial (type: bigint)", "name (type: string)",
	)
	run(t, "join-precision-loss", []ruleCase{
		{
			name: "shuffle join that hides both types",
			plan: untyped,
			want: has("possible", "is a bigint", "CAST(loans.card AS STRING) = CAST(readers.serial AS STRING)"),
		},
		{
			name: "shuffle join that hides the number's type",
			plan: edit(plantest.ShuffleJoin, "serial (type: bigint)", "name (type: string)"),
			want: has("possible", "loans.card = CAST(readers.serial AS STRING)"),
		},
		{
			name: "shuffle join that hides the type of what meets an int",
			plan: edit(plantest.ShuffleJoin, "card (type: string)", "days (type: int)", "bigint", "int"),
			want: has("ruled out"),
		},
		{
			name: "shuffle join on a computed key",
			plan: edit(untyped, "UDFToDouble(serial)", "UDFToDouble(length(serial))"),
			want: has("needs", "2^53"),
		},
		{
			name:    "bigint",
			plan:    plantest.ShuffleJoin,
			version: "3.1.3",
			want:    has("likely", "loans.card = CAST(readers.serial AS STRING)"),
		},
		{
			name: "long decimal",
			plan: edit(plantest.ShuffleJoin, "bigint", "decimal(22,2)"),
			want: has("likely", "CAST(loans.card AS DECIMAL(38,18))"),
		},
		{name: "int", plan: edit(plantest.ShuffleJoin, "bigint", "int"), want: has("ruled out")},
		{name: "hidden type", plan: plantest.MapJoin, want: has("needs", "k.kiosk_no", "EXTENDED")},
	})
}

func TestHive10996(t *testing.T) {
	cutShort, _, _ := strings.Cut(plantest.Having, "value expressions: _col0")
	withSchema := func(columns string) string {
		properties := "                  properties:\n                    columns " + columns + "\n"
		return edit(plantest.Having, "table:\n", "table:\n"+properties)
	}
	run(t, "hive-10996", []ruleCase{
		{
			name:    "gap",
			plan:    plantest.Having,
			version: "1.2.1",
			want: has(
				"confirmed: Stage-1",
				"reads loans.branch where it expects min(...)",
				"SET hive.optimize.remove.identity.project=false;",
			),
		},
		{name: "no version", plan: plantest.Having, want: has("likely")},
		{name: "fixed", plan: plantest.Having, version: "1.2.2", want: has("ruled out")},
		{
			name:    "all used",
			plan:    edit(plantest.Having, "value expressions: _col0", "value expressions: _col1 (type: int), _col0"),
			version: "1.2.1",
			want:    has("ruled out"),
		},
		{
			name:    "constant key",
			plan:    edit(plantest.Having, "KEY._col1 (type", "4 (type"),
			version: "1.2.1",
			want:    has("needs: EXPLAIN EXTENDED"),
		},
		{name: "schema with a gap", plan: withSchema("_col0,_col2"), version: "1.2.1", want: has("confirmed")},
		{name: "whole schema", plan: withSchema("_col0,_col1,_col2"), version: "1.2.1", want: has("ruled out")},
		{name: "cut within the reader", plan: cutShort, version: "1.2.1", want: has("needs")},
		{
			name:    "flattened",
			plan:    plantest.Flatten(plantest.Having),
			version: "1.2.1",
			want:    has("needs: the plan with its indentation"),
		},
	})
}

func TestCrossJoin(t *testing.T) {
	run(t, "cross-join", []ruleCase{
		{name: "no keys", plan: plantest.Formatted, want: has("likely: Stage-1")},
		{
			name: "keys only in the sinks",
			plan: edit(plantest.ShuffleJoin, "          keys:\n", "          other:\n"),
			want: has("ruled out"),
		},
		{name: "SQL alone", sql: "select * from a cross join b", want: has("possible")},
	})
}

func TestCountDistinctOneReducer(t *testing.T) {
	grouped := edit(plantest.Having, "min(VALUE._col0)", "count(DISTINCT KEY._col0:0._col0)")
	total := edit(grouped, "keys: KEY", "other: KEY", "Map-reduce partition columns", "other")
	run(t, "count-distinct-one-reducer", []ruleCase{
		{
			name: "no GROUP BY",
			plan: total,
			sql:  "SELECT count(DISTINCT card) FROM loans\nWHERE week = '07'",
			want: has(
				"likely",
				"loans.card",
				"SELECT count(v) FROM (SELECT card AS v FROM loans WHERE week = '07' GROUP BY card) distinct_values",
			),
		},
		{name: "GROUP BY", plan: grouped, want: has("ruled out")},
	})
}

func TestGlobalOrderBy(t *testing.T) {
	run(t, "global-order-by", []ruleCase{
		{name: "ORDER BY", plan: plantest.Having, sql: "select a from t order by a", want: has("likely: Stage-2")},
		{
			name: "SORT BY",
			plan: plantest.Having,
			sql:  "select rank() over (order by a) from t sort by a",
			want: has("ruled out"),
		},
		{
			name: "LIMIT",
			plan: edit(plantest.Having,
				"\n          File Output Operator", "\n          Limit\n            ListSink",
			),
			sql:  "select a from t order by a",
			want: has("ruled out"),
		},
		{name: "no SQL", plan: plantest.Having, want: has("needs: the query's SQL")},
	})
}

const windowPlan = `STAGE DEPENDENCIES:
  Stage-1 is a root stage

STAGE PLANS:
  Stage: Stage-1
    Map Reduce
      Map Operator Tree:
          TableScan
            alias: t
            Reduce Output Operator
              key expressions: 0 (type: int), a (type: int)
              sort order: ++
              Map-reduce partition columns: 0 (type: int)
      Reduce Operator Tree:
        Select Operator
          expressions: KEY.reducesinkkey1 (type: int)
          outputColumnNames: _col0
          PTF Operator
            File Output Operator
              compressed: false
`

func TestAWindowOverAllRows(t *testing.T) {
	const sql = "select rank() over (order by a) from t"
	run(t, "global-order-by", []ruleCase{
		{name: "no PARTITION BY", plan: windowPlan, sql: sql, want: has("likely", "no PARTITION BY")},
		{
			name: "PARTITION BY",
			plan: edit(windowPlan, "partition columns: 0", "partition columns: b"),
			sql:  "select rank() over (partition by b order by a) from t",
			want: has("ruled out"),
		},
	})
}

func TestFullPartitionScan(t *testing.T) {
	ored := edit(plantest.Partitioned, "(days > 3)", "((week = '07') or (days > 3))")
	run(t, "full-partition-scan", []ruleCase{
		{
			name: "no condition",
			plan: plantest.Partitioned,
			sql:  "select * from loans l where days > 3",
			want: has("likely", "all 2 partitions", "l.week = '07'"),
		},
		{
			name: "pruned",
			plan: plantest.Partitioned,
			sql:  "select * from loans l where week > '05' and days > 3",
			want: has("ruled out"),
		},
		{name: "OR", plan: ored, sql: "select * from loans l where week = '07' or days > 3", want: has("likely")},
		{
			name: "OR within a range",
			plan: ored,
			sql:  "select * from loans l where week > '05' and (week = '07' or days > 3)",
			want: has("ruled out"),
		},
		{name: "view", plan: plantest.Partitioned, sql: "select * from recent_loans", want: has("needs: the SQL")},
		{name: "plain", plan: plantest.MapJoin, want: has("needs: EXPLAIN EXTENDED")},
	})
}

func TestMissedMapJoin(t *testing.T) {
	run(t, "missed-mapjoin", []ruleCase{
		{
			name: "turned off",
			plan: plantest.ShuffleJoin,
			sql:  "set hive.auto.convert.join=false; select 1",
			want: has("likely", "readers", "SET hive.auto.convert.join=true;"),
		},
		{name: "settings unknown", plan: plantest.ShuffleJoin, want: has("possible")},
		{
			name: "small side is kept",
			plan: edit(plantest.ShuffleJoin, "Inner Join ", "Right Outer Join"),
			want: has("ruled out"),
		},
		{name: "both large", plan: edit(plantest.ShuffleJoin, "size: 6000", "size: 60000000"), want: has("ruled out")},
		{name: "no statistics", plan: edit(plantest.ShuffleJoin, "size: 6000", "size: 0"), want: has("needs")},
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
			"Filter Operator\n             predicate: (a = 1)\n"+
				"             Reduce Output Operator\n              key expressions: UDFToDouble(serial)")
	}
	merged := edit(plantest.MapJoin, "Left Outer Join0 to 2", "Inner Join 0 to 2")
	run(t, "known-hive-bug", []ruleCase{
		{
			name:    "11502",
			plan:    operators("Group By Operator|keys: fee (type: double)|mode: hash"),
			version: "1.2.1",
			want:    has("possible", "HIVE-11502", "SET hive.map.aggr=false;"),
		},
		{
			name: "11604",
			plan: edit(plantest.Having,
				"Filter Operator", "PTF Operator\n            alias: rank_0",
				"Select Operator", "Join Operator",
			),
			version: "1.2.1",
			want:    has("HIVE-11604"),
		},
		{
			name:    "10971",
			sql:     "set hive.groupby.skewindata=true; select count(*), count(distinct a) from t",
			version: "1.2.0",
			want:    has("HIVE-10971"),
		},
		{
			name:    "11132",
			plan:    operators("Join Operator", "Group By Operator|mode: complete"),
			sql:     "set hive.auto.convert.join=false; set hive.auto.convert.join.noconditionaltask=false; select 1",
			version: "1.2.1",
			want:    has("HIVE-11132"),
		},
		{name: "12762", plan: twice("Parquet"), sql: index, version: "1.2.1", want: has("HIVE-12762")},
		{name: "15680", plan: twice("Orc"), sql: index, version: "2.3.7", want: has("HIVE-15680")},
		{
			name: "16869",
			plan: edit(plantest.Partitioned,
				"mapred.Text", "Parquet",
				"(days > 3)", "((week = '07') or (days > 3))",
			),
			sql:     index,
			version: "2.3.7",
			want:    has("HIVE-16869"),
		},
		{name: "12465", plan: merged, version: "1.2.1", want: has("HIVE-12465")},
		{
			name: "15327",
			plan: edit(plantest.ShuffleJoin,
				"Inner Join 0 to 1", "Left Outer Join0 to 1\n          filter predicates:\n            0 {(a = 1)}",
			),
			version: "2.1.1",
			want:    has("HIVE-15327"),
		},
		{
			name:    "14652",
			plan:    plantest.Partitioned,
			sql:     "select * from loans where week not in ('01')",
			version: "2.1.0",
			want:    has("HIVE-14652"),
		},
		{
			name:    "14652 before its code",
			plan:    plantest.Partitioned,
			sql:     "select * from loans where week not in ('01')",
			version: "1.2.1",
		},
		{
			name:    "12165",
			plan:    plantest.Having,
			sql:     "set hive.optimize.sampling.orderby=true; select a from t group by a order by a",
			version: "2.0.0",
			want:    has("HIVE-12165"),
		},
		{
			name: "11172",
			plan: operators("Filter Operator", "Group By Operator|aggregations: max(week)|mode: hash") +
				"      Execution mode: vectorized\n",
			version: "1.2.1",
			want:    has("HIVE-11172"),
		},
		{
			name:    "19690",
			plan:    operators("Forward|Group By Operator|  aggregations: sum(DISTINCT KEY._col1)|Group By Operator"),
			version: "3.0.0",
			want:    has("HIVE-19690"),
		},
		{name: "back-ported", plan: merged, version: "1.1.0-cdh5.16.2", want: has("ruled out")},
		{name: "no version", plan: merged, want: has("needs: the Hive version", "HIVE-12465")},
		{name: "no trigger", plan: plantest.MapJoin, version: "1.2.1", want: has("ruled out")},
	})
}

// With no Select under either small table, only the SQL says whose key is whose.
func TestSQLPlacesSmallTables(t *testing.T) {
	before, rest, _ := strings.Cut(plantest.MapJoin, "            Select Operator\n")
	_, rest, _ = strings.Cut(rest, "NONE\n")
	plan := edit(before+rest, "UDFToDouble(_col1)", "UDFToDouble(book_no)",
		"\n              HashTable Sink", "\n            HashTable Sink")
	run(t, "mapjoin-double-key", []ruleCase{
		{
			name:    "with SQL",
			plan:    plan,
			sql:     "select 1 from loans l join kiosks k on l.item = k.kiosk_no join books b on l.item = b.book_no",
			version: "1.2.1",
			want:    has("on l.item (string) = b.book_no has", "rows=52000"),
		},
		{
			name:    "without",
			plan:    plan,
			version: "1.2.1",
			want: has(
				"= book_no and loans.item (string) = kiosk_no has",
				"loans.item = CAST(book_no AS STRING)",
				"rows=52000",
			),
		},
	})
}

func TestLinesToPasteStandDirectlyBelowTheAdvice(t *testing.T) {
	for want, fix := range map[string]risk.Fix{
		"Do this:\nSET a=b;\n\nBeware.": {Advice: "Do this:", SQL: "SET a=b;", Caveat: "Beware."},
		"Do this:\nSET a=b;":            {Advice: "Do this:", SQL: "SET a=b;"},
		"Do this.\n\nBeware.":           {Advice: "Do this.", Caveat: "Beware."},
	} {
		if got := fix.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
