package analyzer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"diag/analyzer"
	"diag/internal/hiveplan/plantest"
	"diag/job"
)

// joinPlan is a map-only stage with a filter and a map join on each of the keys.
func joinPlan(predicate string, keys ...string) string {
	text := "STAGE PLANS:\n  Stage: Stage-4\n    Map Reduce\n      Map Operator Tree:\n"
	indent := "          "
	add := func(lines ...string) {
		for _, line := range lines {
			text += indent + line + "\n"
		}
		indent += "  "
	}
	add("TableScan", "  alias: e")
	add("Filter Operator", "  predicate: "+predicate+" (type: boolean)")
	for i, key := range keys {
		add("Map Join Operator", "  condition map:", "       Inner Join 0 to 1", "  keys:",
			"    0 "+fmt.Sprintf(key, fmt.Sprint("a", i)), "    1 "+fmt.Sprintf(key, fmt.Sprint("b", i)), "  outputColumnNames: _col0")
	}
	add("File Output Operator", "  compressed: false")
	return text
}

const doubleKey = "UDFToDouble(%s) (type: double)"

// hiveRun is six maps of a million rows. At a cost of 1 they keep an ordinary pace.
type hiveRun struct {
	version, plan string
	cost          float64
	loadMS        int64
	stacks        []job.Stack
	joins         int
}

func (r hiveRun) job() *job.Job {
	j := cluster{hosts: 3}.run(slices.Repeat([]task{{cost: one(r.cost) / 3}}, 6))
	j.Query = &job.Query{Stage: "Stage-4", Version: r.version, Plan: r.plan}
	j.Note(job.SourcePlan, job.SourceRead, "plan.txt")
	kinds := slices.Concat([]string{"TS", "FIL"}, slices.Repeat([]string{"MAPJOIN"}, max(r.joins, 1)), []string{"FS"})
	for container, log := range j.Logs {
		parent := ""
		for i, kind := range kinds {
			name := fmt.Sprintf("%s[%d]", kind, i)
			log.Operators, parent = append(log.Operators, job.Operator{Name: name, Parent: parent}), name
		}
		log.ReadyMS, log.HashTableMS, log.Stacks = log.WorkMS+r.loadMS, r.loadMS, r.stacks
		j.Logs[container] = log
	}
	return j
}

func TestOnlyARunConfirmsDoubleKeys(t *testing.T) {
	plain, regex := joinPlan("(a > 1)", doubleKey), joinPlan("(a rlike '(x+)+y')", doubleKey)
	inTable := []job.Stack{{Operators: "TS FIL MAPJOIN", InHashTable: true, Samples: 3}}
	inFilter := []job.Stack{{Operators: "TS FIL", Function: "UDFRegExp", Samples: 3}}
	for name, c := range map[string]struct {
		run  hiveRun
		want []string
	}{
		"keys that do not collide":     {hiveRun{version: "1.2.1", plan: plain, loadMS: 300}, nil},
		"slow rows":                    {hiveRun{version: "1.2.1", plan: plain, cost: 40}, []string{"mapjoin-double-key likely"}},
		"slow rows and a slow load":    {hiveRun{version: "1.2.1", plan: plain, cost: 40, loadMS: 20_000}, []string{"mapjoin-double-key confirmed"}},
		"both, on an unknown version":  {hiveRun{plan: plain, cost: 40, loadMS: 20_000}, []string{"mapjoin-double-key likely"}},
		"dumps inside the hash table":  {hiveRun{plan: plain, cost: 40, stacks: inTable}, []string{"mapjoin-double-key confirmed"}},
		"dumps somewhere else":         {hiveRun{version: "1.2.1", plan: regex, cost: 40, stacks: inFilter}, []string{"slow-operator confirmed"}},
		"a rival and no dumps":         {hiveRun{version: "1.2.1", plan: regex, cost: 40}, []string{"slow-operator likely"}},
		"a version with the fix":       {hiveRun{version: "1.1.0-cdh5.7.0", plan: plain, cost: 40}, []string{"slow-operator likely"}},
		"no plan and a slow load":      {hiveRun{version: "1.2.1", cost: 3, loadMS: 20_000}, []string{"slow-operator confirmed"}},
		"dumps at an ordinary pace":    {hiveRun{version: "1.2.1", plan: regex, stacks: inFilter}, nil},
		"the plan of some other query": {hiveRun{version: "1.2.1", plan: plain, cost: 40, joins: 2}, []string{"slow-operator likely"}},
	} {
		t.Run(name, func(t *testing.T) { wantFindings(t, analyzer.Analyze(c.run.job()), c.want...) })
	}
}

func TestDumpsSeparateSeveralJoins(t *testing.T) {
	run := hiveRun{version: "1.2.1", plan: joinPlan("(a > 1)", doubleKey, doubleKey), cost: 40, joins: 2}
	if f := analyzer.Analyze(run.job()).Findings[0]; !strings.Contains(strings.Join(f.Evidence, " "), "does not separate") {
		t.Errorf("without dumps: %+v", f)
	}
	run.stacks = []job.Stack{{Operators: "TS FIL MAPJOIN MAPJOIN", InHashTable: true, Samples: 3}}
	if f := analyzer.Analyze(run.job()).Findings[0]; f.Subject.Operator != "MAPJOIN[3]" || !strings.Contains(f.Summary, "a1") {
		t.Errorf("with dumps: %+v", f)
	}
}

func TestAPlanIsMatchedByShapeWhenItsNamesDiffer(t *testing.T) {
	run := hiveRun{version: "1.2.1", plan: strings.Replace(joinPlan("(a > 1)", doubleKey), "Stage-4", "Stage-2", 1), cost: 40}
	d := analyzer.Analyze(run.job())
	wantFindings(t, d, "mapjoin-double-key likely")
	if source := d.Sources[0]; source.Status != job.SourcePartial || !strings.Contains(source.Detail, "matched to Stage-2") {
		t.Errorf("no warning: %+v", source)
	}
}

func TestACrossJoinCountsOnlyWhenItCosts(t *testing.T) {
	plan := strings.NewReplacer("0 x a0", "0 ", "1 x b0", "1 ").Replace(joinPlan("(a > 1)", "x %s"))
	wantFindings(t, analyzer.Analyze(hiveRun{plan: plan}.job()))
	wantFindings(t, analyzer.Analyze(hiveRun{plan: plan, cost: 40}.job()), "cross-join likely")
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
		j := withReducers(cluster{hosts: 3, noLogs: true}.run(tasks(3, nil)), [2]int64{rows, rows})
		j.Query = &job.Query{Stage: "Stage-4", SQL: "SELECT id FROM t ORDER BY id", Plan: plan}
		wantFindings(t, analyzer.Analyze(j), want...)
	}
}

func TestAMissedMapJoinCostsItsShuffle(t *testing.T) {
	even := [2]int64{1e4, 1e4}
	for shuffleMS, want := range map[int64][]string{0: nil, 60_000: {"missed-mapjoin likely"}} {
		j := withReducers(cluster{hosts: 3, noLogs: true}.run(tasks(3, nil)), even, even, even)
		for _, reducer := range j.Stages[1].Tasks {
			reducer.Attempts[0].FetchedMS += shuffleMS
			reducer.Attempts[0].FinishMS += shuffleMS
		}
		j.FinishMS += shuffleMS
		j.Conf["hive.auto.convert.join"] = "false"
		j.Query = &job.Query{Stage: "Stage-1", Plan: strings.ReplaceAll(plantest.ShuffleJoin, "bigint", "int")}
		wantFindings(t, analyzer.Analyze(j), want...)
	}
}

func TestAFullScanIsOnlyPossibleAndOnlyWhenItIsLong(t *testing.T) {
	for input, want := range map[float64][]string{0.05: nil, 1: {"full-partition-scan possible"}} {
		j := cluster{hosts: 3, noLogs: true}.run(slices.Repeat([]task{{input: input}}, 3))
		j.Query = &job.Query{Stage: "Stage-1", SQL: "select * from loans l where days > 3", Plan: plantest.Partitioned}
		wantFindings(t, analyzer.Analyze(j), want...)
	}
}

func TestAHotKeyIsNamed(t *testing.T) {
	for logged, want := range map[string]string{"[null]": "The join key NULL", "[guest]": "The join key [guest]", "": "Reducer 2 got 98%"} {
		j := withReducers(hiveRun{}.job(), [2]int64{1e5, 1000}, [2]int64{1e5, 1000}, [2]int64{1e7, 1000})
		hot := &j.Stages[1].Tasks[2].Attempts[0]
		hot.Container = "hot"
		j.Logs["hot"] = job.Log{Operators: []job.Operator{{Name: "JOIN[0]"}}, HotKey: logged, HotKeyRows: int64(len(logged)) * 1e6}
		if f := analyzer.Analyze(j).Findings[0]; f.Rule != "reduce-skew" || !strings.HasPrefix(f.Summary, want) {
			t.Errorf("%q gives %+v", logged, f)
		}
	}
}

// later moves a job in time.
func later(j *job.Job, id string, ms int64) *job.Job {
	j.ID, j.SubmitMS, j.FinishMS, j.Masters[0].StartMS = id, j.SubmitMS+ms, j.FinishMS+ms, j.Masters[0].StartMS+ms
	for a := range j.Attempts {
		a.StartMS, a.FinishMS = a.StartMS+ms, a.FinishMS+ms
	}
	return j
}

func TestATimelineRanksCausesByWhatTheyCostTheWhole(t *testing.T) {
	long := cluster{hosts: 3}.run(tasks(90, nil))
	beside := later(cluster{hosts: 9}.run(tasks(9, map[int]task{4: {stallMS: 1_500_000}})), "beside", 1000)
	join := hiveRun{version: "1.2.1", plan: joinPlan("(a > 1)", doubleKey), cost: 15, loadMS: 20_000}.job()
	join.Query.Local = job.LocalTask{MS: 100_000, Rows: 44_000}
	alone := *analyzer.Analyze(join).Findings[0].SavingMS
	const gapMS = 105_000
	d := analyzer.AnalyzeTimeline([]*job.Job{later(join, "join", long.FinishMS-long.SubmitMS+gapMS), long, beside})

	wantFindings(t, d, "mapjoin-double-key confirmed", "task-stall confirmed")
	if saved := *d.Findings[0].SavingMS - alone; saved < 90_000 || saved > gapMS || *d.Findings[1].SavingMS != 0 {
		t.Errorf("the local task adds %d, and the stall off the critical path saves %d", saved, *d.Findings[1].SavingMS)
	}
	var got []string
	for _, j := range d.Timeline {
		got = append(got, fmt.Sprint(j.ID, " ", *j.GapMS, " ", j.Critical))
	}
	if want := []string{"job_1_0001 0 true", "beside 1000 false", "join 105000 true"}; !slices.Equal(got, want) {
		t.Errorf("the time line is %q, want %q", got, want)
	}
}
