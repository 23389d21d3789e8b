package analyzer_test

import (
	"slices"
	"strings"
	"testing"

	"diag/analyzer"
	"diag/job"
)

func TestSlownessIsToldApart(t *testing.T) {
	ten, bare := cluster{hosts: 10}, cluster{hosts: 10, noLogs: true, noSlices: true}
	for name, c := range map[string]struct {
		job  *job.Job
		want []string
	}{
		"healthy":                          {ten.run(tasks(40, nil)), nil},
		"skew":                             {ten.run(tasks(20, map[int]task{3: {input: 10}})), []string{"map-skew confirmed"}},
		"skew with no log":                 {bare.run(tasks(20, map[int]task{3: {input: 10}})), []string{"map-skew likely"}},
		"skew of two tasks":                {ten.run(tasks(2, map[int]task{1: {input: 10}})), []string{"map-skew confirmed"}},
		"skew hidden behind later waves":   {ten.run(tasks(400, map[int]task{3: {input: 5}})), nil},
		"gzip":                             {ten.run(tasks(20, map[int]task{3: {input: 10, file: ".gz"}})), []string{"non-splittable-input confirmed"}},
		"bzip2 splits":                     {ten.run(tasks(20, map[int]task{3: {input: 10, file: ".bz2"}})), []string{"map-skew confirmed"}},
		"snappy inside parquet splits":     {ten.run(tasks(20, map[int]task{3: {input: 10, file: ".snappy.parquet"}})), []string{"map-skew confirmed"}},
		"one large gzip file":              {ten.run([]task{{input: 10, file: ".gz"}}), []string{"non-splittable-input confirmed"}},
		"one small gzip file":              {ten.run([]task{{input: 0.2, file: ".gz"}}), nil},
		"gzip files that fill every slot":  {ten.run(slices.Repeat([]task{{file: ".gz"}}, 40)), nil},
		"costly rows":                      {ten.run(tasks(30, map[int]task{13: {cost: 12}})), []string{"costly-records confirmed"}},
		"stall":                            {ten.run(tasks(20, map[int]task{13: {stallMS: 600_000}})), []string{"task-stall confirmed"}},
		"stall known only by its host":     {bare.run(tasks(20, map[int]task{13: {stallMS: 600_000}})), []string{"task-stall possible"}},
		"one task on a slow host":          {cluster{hosts: 10, slow: map[int]float64{2: 8}}.run(tasks(20, nil)), []string{"slow-host likely"}},
		"the same, with only REST":         {cluster{hosts: 10, slow: map[int]float64{2: 8}, noLogs: true, noSlices: true}.run(tasks(20, nil)), nil},
		"many tasks on a slow host":        {cluster{hosts: 5, slow: map[int]float64{2: 3}, noLogs: true, noSlices: true}.run(tasks(40, nil)), []string{"slow-host likely"}},
		"tiny tasks":                       {ten.run(slices.Repeat([]task{{input: 0.005}}, 300)), []string{"small-tasks confirmed"}},
		"a large task that also stalled":   {ten.run(tasks(20, map[int]task{3: {input: 4, stallMS: 900_000}})), []string{"task-stall confirmed", "map-skew confirmed"}},
		"a large task that is also costly": {ten.run(tasks(30, map[int]task{13: {input: 4, cost: 8}})), []string{"costly-records confirmed", "map-skew confirmed"}},
	} {
		t.Run(name, func(t *testing.T) { wantFindings(t, analyzer.Analyze(c.job), c.want...) })
	}
}

// In the slow map join, the slowest maps sat on two hosts only because long tasks end up holding slots.
func TestCostlyTasksGatheringOnAHostDoNotConvictIt(t *testing.T) {
	j := cluster{hosts: 10}.run(tasks(40, map[int]task{10: {cost: 29}, 11: {cost: 29}, 12: {cost: 29}, 13: {cost: 29}}))
	for i := 10; i < 14; i++ {
		j.Stages[0].Tasks[i].Attempts[0].Host = "host7"
	}
	d := analyzer.Analyze(j)
	wantFindings(t, d, "costly-records confirmed")
	if !slices.ContainsFunc(d.RuledOut, func(r analyzer.RuledOut) bool { return r.Rule == "slow-host" && strings.Contains(r.Why, "host7") }) {
		t.Errorf("slow-host is not ruled out for host7: %+v", d.RuledOut)
	}
}

func TestUndecidedDelayIsNotCheckedAndUnexplained(t *testing.T) {
	d := analyzer.Analyze(cluster{hosts: 10, noLogs: true, noSlices: true}.run(tasks(10, map[int]task{3: {stallMS: 600_000}})))
	if d.Verdict != analyzer.Incomplete || !notChecked(d, "slow-host") || !notChecked(d, "task-stall") || *d.UnexplainedMS != 600_000 {
		t.Errorf("got %s, %+v, unexplained %d", d.Verdict, d.NotChecked, *d.UnexplainedMS)
	}
}

func TestSlowMedianRulesNothingOut(t *testing.T) {
	for rule, odd := range map[string]task{"costly-records": {cost: 6}, "map-skew": {input: 6}} {
		d := analyzer.Analyze(cluster{hosts: 3, slow: map[int]float64{1: 5}}.run(tasks(3, map[int]task{0: odd})))
		if d.Verdict == analyzer.Healthy || !notChecked(d, rule) || !notChecked(d, "slow-host") {
			t.Errorf("%s beside a slow host: %s, with %q and unchecked %+v", rule, d.Verdict, findings(d), d.NotChecked)
		}
	}
	for name, quick := range map[string]map[int]task{
		"one cheap task":  {0: {cost: 0.1}},
		"many small ones": {0: {input: 0.1}, 1: {input: 0.1}, 2: {input: 0.1}},
	} {
		if d := analyzer.Analyze(cluster{hosts: 10}.run(tasks(10, quick))); notChecked(d, "slow-host") {
			t.Errorf("%s: unchecked %+v", name, d.NotChecked)
		}
	}
}

func TestAbsentCPUIsNotZero(t *testing.T) {
	j := cluster{hosts: 10, noSlices: true}.run(tasks(30, map[int]task{13: {cost: 12}}))
	for a := range j.Attempts {
		rows, _ := a.Measures.Get(job.InputRows)
		a.Measures = job.Measures{}
		a.Measures.Set(job.InputRows, rows)
	}
	d := analyzer.Analyze(j)
	wantFindings(t, d, "task-stall possible")
	if !notChecked(d, "costly-records") {
		t.Errorf("costly-records should be not checked: %+v", d.NotChecked)
	}
}

func TestParallelStragglersShareTheirSaving(t *testing.T) {
	d := analyzer.Analyze(cluster{hosts: 10}.run(tasks(10, map[int]task{1: {cost: 11}, 2: {stallMS: 600_000}})))
	if len(d.Findings) != 2 {
		t.Fatalf("findings are %q", findings(d))
	}
	for _, f := range d.Findings {
		if *f.SavingMS != 300_000 || *f.SavingAloneMS != 0 {
			t.Errorf("%s saves %d, and %d alone; want 300000 and 0", f.Rule, *f.SavingMS, *f.SavingAloneMS)
		}
	}
}

func TestDeeperCauseTakesTheSeconds(t *testing.T) {
	d := analyzer.Analyze(cluster{hosts: 10}.run(tasks(10, map[int]task{3: {input: 10, file: ".gz"}})))
	wantFindings(t, d, "non-splittable-input confirmed")
	f := d.Findings[0]
	if !slices.Equal(f.Explains, []string{"map-skew"}) || !slices.Equal(f.Subject.Files, []string{"/data/part-3.gz"}) {
		t.Errorf("explains %v, files %v", f.Explains, f.Subject.Files)
	}
	if slices.ContainsFunc(d.RuledOut, func(r analyzer.RuledOut) bool { return r.Rule == "map-skew" }) {
		t.Error("map-skew is both explained and ruled out")
	}
}

func TestSavingIsUnknownWhenTimesMakeNoSense(t *testing.T) {
	j := cluster{hosts: 10}.run(tasks(10, map[int]task{3: {input: 10}}))
	j.FinishMS = j.SubmitMS + 10_000
	d := analyzer.Analyze(j)
	if wantFindings(t, d, "map-skew confirmed"); d.Findings[0].SavingMS != nil || d.UnexplainedMS != nil {
		t.Errorf("got a saving from a replay that cannot be trusted: %+v", d.Findings[0])
	}
}

func withReducers(j *job.Job, rowsAndKeys ...[2]int64) *job.Job {
	mapsEnd := j.FinishMS
	j.Conf["mapreduce.reduce.memory.mb"] = "64" // so that their wait wastes little
	for i, load := range rowsAndKeys {
		// Each starts early, and the first long before the others.
		a := job.Attempt{State: job.Succeeded, StartMS: mapsEnd - 50_000/int64(i+1), FetchedMS: mapsEnd + 1000, FinishMS: mapsEnd + 1000 + load[0]/10}
		a.Host = "host" + string(rune('0'+i))
		a.Measures.Set(job.InputRows, load[0])
		a.Measures.Set(job.InputKeys, load[1])
		a.Measures.Set(job.CPUMS, load[0]/10)
		j.Stages[1].Tasks = append(j.Stages[1].Tasks, job.Task{ID: "task_1_0001_r_00000" + a.Host[4:], State: job.Succeeded, Attempts: []job.Attempt{a}})
		j.FinishMS = max(j.FinishMS, a.FinishMS)
	}
	return j
}

func TestReduceSkew(t *testing.T) {
	even := [2]int64{100_000, 1000}
	for name, c := range map[string]struct {
		reducers [][2]int64
		summary  string
	}{
		"early but even":        {[][2]int64{even, even, even, even}, ""},
		"hot key":               {[][2]int64{even, even, {3_700_000, 1001}, even}, "A hot key sent about 90% of all rows to reducer 2"},
		"partitioning":          {[][2]int64{even, even, {3_700_000, 37_000}, even}, "The partitioning sent 92% of all rows to reducer 2"},
		"one key in all":        {[][2]int64{{}, {}, {3_700_000, 1}, {}}, "A hot key sent about 100% of all rows to reducer 2"},
		"all keys in one place": {[][2]int64{{}, {}, {3_700_000, 9000}, {}}, "The partitioning sent 100% of all rows to reducer 2"},
	} {
		t.Run(name, func(t *testing.T) {
			d := analyzer.Analyze(withReducers(cluster{hosts: 10}.run(tasks(10, nil)), c.reducers...))
			if c.summary == "" {
				wantFindings(t, d)
			} else if wantFindings(t, d, "reduce-skew confirmed"); d.Findings[0].Summary != c.summary {
				t.Errorf("summary is %q", d.Findings[0].Summary)
			}
		})
	}
}

func TestWantedLogsAreTheSlowTheFailedAndAPeer(t *testing.T) {
	j := cluster{hosts: 10, noLogs: true}.run(tasks(500, map[int]task{7: {input: 90}, 9: {failures: []string{"Error: Java heap space"}}}))
	var containers []string
	for _, place := range analyzer.Wanted(j).Logs {
		containers = append(containers, place.Container)
	}
	if want := []string{"container_9_0", "container_7_0", "container_0_0", "container_1_0"}; !slices.Equal(containers, want) {
		t.Errorf("wanted %v, not %v", containers, want)
	}
}

func TestAMastersSlowStartIsNoEstablishedQueueWait(t *testing.T) {
	j := cluster{hosts: 3}.run(tasks(3, nil))
	j.Masters, j.SubmitMS, j.LaunchMS = nil, submitMS-60_000, submitMS+2000
	wantFindings(t, analyzer.Analyze(j), "queue-wait possible")
}

func TestAHeartbeatOfAStallMayLieInEarlierSteps(t *testing.T) {
	all := slices.Repeat([]task{{input: 0.05}}, 3)
	all[1].stallMS = 22_000
	j := cluster{hosts: 3}.run(all)
	steps := j.Stages[0].Tasks[1].Attempts[0].SliceMS
	for i := range 5 {
		steps[i], steps[5] = steps[i]+600, steps[5]-600
	}
	wantFindings(t, analyzer.Analyze(j), "task-stall confirmed")
}
