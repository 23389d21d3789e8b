package hive_test

import (
	"slices"
	"strings"
	"testing"

	"diag/analyzer"
	"diag/analyzer/internal/ruletest"
	"diag/internal/hiveplan/plantest"
	"diag/job"
)

func TestOnlyARunConfirmsDoubleKeys(t *testing.T) {
	plain := ruletest.JoinPlan("(a > 1)", ruletest.DoubleKey)
	regex := ruletest.JoinPlan("(a rlike '(x+)+y')", ruletest.DoubleKey)
	inTable := []job.Stack{{Operators: "TS FIL MAPJOIN", InHashTable: true, Samples: 3}}
	inFilter := []job.Stack{{Operators: "TS FIL", Function: "UDFRegExp", Samples: 3}}
	for name, c := range map[string]struct {
		run  ruletest.HiveRun
		want []string
	}{
		"keys that do not collide": {ruletest.HiveRun{Version: "1.2.1", Plan: plain, LoadMS: 300}, nil},
		"slow rows": {
			ruletest.HiveRun{Version: "1.2.1", Plan: plain, Cost: 40}, []string{"mapjoin-double-key likely"},
		},
		"slow rows and a slow load": {
			ruletest.HiveRun{Version: "1.2.1", Plan: plain, Cost: 40, LoadMS: 20_000},
			[]string{"mapjoin-double-key confirmed"},
		},
		"both, on an unknown version": {
			ruletest.HiveRun{Plan: plain, Cost: 40, LoadMS: 20_000}, []string{"mapjoin-double-key likely"},
		},
		"dumps inside the hash table": {
			ruletest.HiveRun{Plan: plain, Cost: 40, Stacks: inTable}, []string{"mapjoin-double-key confirmed"},
		},
		"dumps somewhere else": {
			ruletest.HiveRun{Version: "1.2.1", Plan: regex, Cost: 40, Stacks: inFilter},
			[]string{"slow-operator confirmed"},
		},
		"a rival and no dumps": {
			ruletest.HiveRun{Version: "1.2.1", Plan: regex, Cost: 40}, []string{"slow-operator likely"},
		},
		"a version with the fix": {
			ruletest.HiveRun{Version: "1.1.0-cdh5.7.0", Plan: plain, Cost: 40}, []string{"slow-operator likely"},
		},
		"no plan and a slow load": {
			ruletest.HiveRun{Version: "1.2.1", Cost: 3, LoadMS: 20_000}, []string{"slow-operator confirmed"},
		},
		"dumps at an ordinary pace": {ruletest.HiveRun{Version: "1.2.1", Plan: regex, Stacks: inFilter}, nil},
		"the plan of some other query": {
			ruletest.HiveRun{Version: "1.2.1", Plan: plain, Cost: 40, Joins: 2}, []string{"slow-operator likely"},
		},
	} {
		t.Run(name, func(t *testing.T) { ruletest.WantFindings(t, analyzer.Analyze(c.run.Job()), c.want...) })
	}
}

func TestDumpsSeparateSeveralJoins(t *testing.T) {
	run := ruletest.HiveRun{
		Version: "1.2.1",
		Plan:    ruletest.JoinPlan("(a > 1)", ruletest.DoubleKey, ruletest.DoubleKey),
		Cost:    40,
		Joins:   2,
	}
	f := analyzer.Analyze(run.Job()).Findings[0]
	if !strings.Contains(strings.Join(f.Evidence, " "), "does not separate") {
		t.Errorf("without dumps: %+v", f)
	}
	run.Stacks = []job.Stack{{Operators: "TS FIL MAPJOIN MAPJOIN", InHashTable: true, Samples: 3}}
	f = analyzer.Analyze(run.Job()).Findings[0]
	if f.Subject.Operator != "MAPJOIN[3]" || !strings.Contains(f.Summary, "a1") {
		t.Errorf("with dumps: %+v", f)
	}
}

func TestAPlanIsMatchedByShapeWhenItsNamesDiffer(t *testing.T) {
	run := ruletest.HiveRun{
		Version: "1.2.1",
		Plan:    strings.Replace(ruletest.JoinPlan("(a > 1)", ruletest.DoubleKey), "Stage-4", "Stage-2", 1),
		Cost:    40,
	}
	d := analyzer.Analyze(run.Job())
	ruletest.WantFindings(t, d, "mapjoin-double-key likely")
	source := d.Sources[0]
	if source.Status != job.SourcePartial || !strings.Contains(source.Detail, "matched to Stage-2") {
		t.Errorf("no warning: %+v", source)
	}
}

func TestACrossJoinCountsOnlyWhenItCosts(t *testing.T) {
	plan := strings.NewReplacer("0 x a0", "0 ", "1 x b0", "1 ").Replace(ruletest.JoinPlan("(a > 1)", "x %s"))
	ruletest.WantFindings(t, analyzer.Analyze(ruletest.HiveRun{Plan: plan}.Job()))
	ruletest.WantFindings(t, analyzer.Analyze(ruletest.HiveRun{Plan: plan, Cost: 40}.Job()), "cross-join likely")
}

func TestOneReducerCountsOnlyWhenItsRowsMakeItLong(t *testing.T) {
	const plan = `STAGE PLANS:
  Stage: Stage-4
    Map Reduce
      Map Operator Tree:
          TableScan
            alias: t
            Reduce Output Operator
              key expressions: id (type: int)
              sort order: +
      Reduce Operator Tree:
        Select Operator
          expressions: KEY.reducesinkkey0 (type: int)
          File Output Operator
            compressed: false
`
	for rows, want := range map[int64][]string{1e3: nil, 1e7: {"global-order-by likely"}} {
		j := ruletest.WithReducers(ruletest.Cluster{Hosts: 3, NoLogs: true}.Run(ruletest.Tasks(3, nil)),
			[2]int64{rows, rows})
		j.Query = &job.Query{Stage: "Stage-4", SQL: "SELECT id FROM t ORDER BY id", Plan: plan}
		ruletest.WantFindings(t, analyzer.Analyze(j), want...)
	}
}

func TestAMissedMapJoinCostsItsShuffle(t *testing.T) {
	even := [2]int64{1e4, 1e4}
	for shuffleMS, want := range map[int64][]string{0: nil, 60_000: {"missed-mapjoin likely"}} {
		j := ruletest.WithReducers(ruletest.Cluster{Hosts: 3, NoLogs: true}.Run(ruletest.Tasks(3, nil)), even, even,
			even)
		for _, reducer := range j.Stages[1].Tasks {
			reducer.Attempts[0].FetchedMS += shuffleMS
			reducer.Attempts[0].FinishMS += shuffleMS
		}
		j.FinishMS += shuffleMS
		j.Conf["hive.auto.convert.join"] = "false"
		j.Query = &job.Query{Stage: "Stage-1", Plan: strings.ReplaceAll(plantest.ShuffleJoin, "bigint", "int")}
		ruletest.WantFindings(t, analyzer.Analyze(j), want...)
	}
}

func TestAFullScanIsOnlyPossibleAndOnlyWhenItIsLong(t *testing.T) {
	for input, want := range map[float64][]string{0.05: nil, 1: {"full-partition-scan possible"}} {
		j := ruletest.Cluster{Hosts: 3, NoLogs: true}.Run(slices.Repeat([]ruletest.Task{{Input: input}}, 3))
		j.Query = &job.Query{Stage: "Stage-1", SQL: "select * from loans l where days > 3", Plan: plantest.Partitioned}
		ruletest.WantFindings(t, analyzer.Analyze(j), want...)
	}
}

func TestAHotKeyIsNamed(t *testing.T) {
	for logged, want := range map[string]string{
		"[null]": "The join key NULL", "[guest]": "The join key [guest]", "": "Reducer 2 got 98%",
	} {
		j := ruletest.WithReducers(ruletest.HiveRun{}.Job(), [2]int64{1e5, 1000}, [2]int64{1e5, 1000},
			[2]int64{1e7, 1000})
		hot := &j.Stages[1].Tasks[2].Attempts[0]
		hot.Container = "hot"
		j.Logs["hot"] = job.Log{
			Operators:  []job.Operator{{Name: "JOIN[0]"}},
			HotKey:     logged,
			HotKeyRows: int64(len(logged)) * 1e6,
		}
		if f := analyzer.Analyze(j).Findings[0]; f.Rule != "reduce-skew" || !strings.HasPrefix(f.Summary, want) {
			t.Errorf("%q gives %+v", logged, f)
		}
	}
}

func TestTwoDumpsApportionNothing(t *testing.T) {
	j := ruletest.HiveRun{Version: "1.2.1", Plan: ruletest.JoinPlan("(a rlike '(x+)+y')", "%s"), Cost: 40}.Job()
	log := j.Logs["container_0_0"]
	log.Stacks = []job.Stack{{Operators: "TS FIL", Function: "UDFRegExp", Samples: 2}}
	j.Logs["container_0_0"] = log

	f := analyzer.Analyze(j).Findings[0]
	if f.Confidence == analyzer.Confirmed || strings.Contains(ruletest.FullText(f), "100%") {
		t.Errorf("got %+v", f)
	}
}
