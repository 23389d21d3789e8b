package analyzer_test

import (
	"fmt"
	"slices"
	"testing"

	"diag/analyzer"
	"diag/job"
)

const mb = 1 << 20

type measures = map[job.Measure]int64

// eachMap changes the attempts of a job's maps.
func eachMap(j *job.Job, change func(i int, a *job.Attempt)) *job.Job {
	for i, t := range j.Stages[0].Tasks {
		change(i, &t.Attempts[len(t.Attempts)-1])
	}
	return j
}

func set(a *job.Attempt, all measures) {
	for which, value := range all {
		a.Measures.Set(which, value)
	}
}

// mapsWith is ten equal maps at once.
func mapsWith(conf map[string]string, all measures) *job.Job {
	j := cluster{hosts: 10}.run(tasks(10, nil))
	j.Conf = conf
	return eachMap(j, func(_ int, a *job.Attempt) { set(a, all) })
}

// reducers describes a stage of equal reducers. Each has a million rows of 10,000 keys in 50 MB, unless measures differ.
type reducers struct {
	count, slots                 int
	earlyMS, shuffleMS, reduceMS int64
	measures                     measures
}

func (r reducers) after(j *job.Job) *job.Job {
	free := slices.Repeat([]int64{j.FinishMS}, max(r.slots, 1))
	for i := range r.count {
		slot := i % len(free)
		a := job.Attempt{State: job.Succeeded, StartMS: free[slot] - r.earlyMS, FetchedMS: free[slot] + r.shuffleMS}
		a.Host, a.FinishMS = fmt.Sprint("host", slot), a.FetchedMS+r.reduceMS
		set(&a, measures{job.InputRows: 1e6, job.InputBytes: 50 * mb, job.InputKeys: 1e4, job.CPUMS: r.reduceMS, job.GCMS: 0})
		set(&a, r.measures)
		j.Stages[1].Tasks = append(j.Stages[1].Tasks, job.Task{ID: fmt.Sprintf("task_1_0001_r_%06d", i), State: job.Succeeded, Attempts: []job.Attempt{a}})
		free[slot], j.FinishMS = a.FinishMS, max(j.FinishMS, a.FinishMS)
	}
	j.Stages[1].Planned = r.count
	return j
}

// verdict is a job with its one finding and parts of that finding's text, or with none.
type verdict struct {
	job     *job.Job
	finding string
	parts   []string
}

func wantVerdicts(t *testing.T, cases map[string]verdict) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			d := analyzer.Analyze(c.job)
			if c.finding == "" {
				wantFindings(t, d)
				return
			}
			wantFindings(t, d, c.finding)
			wantText(t, d.Findings[0], c.parts...)
		})
	}
}

func TestGCPressure(t *testing.T) {
	heap := map[string]string{"mapreduce.map.java.opts": "-Xmx1600m", "mapreduce.map.memory.mb": "2048"}
	oneCollects := func(spec task, gcMS int64) *job.Job {
		return eachMap(cluster{hosts: 10}.run(tasks(10, map[int]task{3: spec})), func(i int, a *job.Attempt) {
			if i == 3 {
				a.Measures.Set(job.GCMS, gcMS)
			}
		})
	}
	wantVerdicts(t, map[string]verdict{
		"a full heap":            {mapsWith(heap, measures{job.GCMS: 30_000, job.HeapBytes: 1500 * mb}), "gc-pressure confirmed", []string{"-Xmx3200m", "memory.mb=4096"}},
		"a heap that never grew": {mapsWith(heap, measures{job.GCMS: 30_000, job.HeapBytes: 300 * mb}), "gc-pressure likely", []string{"-Xms1600m"}},
		"a tenth is ordinary":    {mapsWith(heap, measures{job.GCMS: 6000, job.HeapBytes: 1500 * mb}), "", nil},
		"deeper than costly":     {oneCollects(task{cost: 5}, 240_000), "gc-pressure likely", []string{"Map 3 spent"}},
		"a swapping host":        {oneCollects(task{slowdown: 5}, 200_000), "slow-host likely", nil},
		"skew is deeper":         {oneCollects(task{input: 8}, 200_000), "map-skew confirmed", nil},
	})
}

func TestALargerHeapSavesHalfOfWhatCollectingCost(t *testing.T) {
	const lostMS = 30_000 - 0.05*63_000
	if f := analyzer.Analyze(mapsWith(nil, measures{job.GCMS: 30_000})).Findings[0]; !near(*f.SavingAloneMS, lostMS/2) {
		t.Errorf("%s saves %d ms", f.Rule, *f.SavingAloneMS)
	}
}

func TestExcessSpill(t *testing.T) {
	spilling := func(outputMB, mergeMS int64, all measures) *job.Job {
		j := mapsWith(map[string]string{"mapreduce.map.java.opts": "-Xmx800m"}, measures{job.SortedRows: 5e6, job.OutputBytes: outputMB * mb, job.HeapBytes: 700 * mb})
		eachMap(j, func(_ int, a *job.Attempt) {
			set(a, all)
			if a.SliceMS = nil; mergeMS > 0 {
				a.SliceMS = slices.Concat(slices.Repeat([]int64{(63_000 - mergeMS) / 8}, 8), slices.Repeat([]int64{mergeMS / 4}, 4))
			}
		})
		return reducers{count: 10, slots: 10, shuffleMS: 4000, reduceMS: 10_000}.after(j)
	}
	compressedWith := func(codec string) *job.Job {
		j := spilling(40, 0, measures{job.SortedRows: 1e5, job.SpilledRows: 4e5})
		j.Conf["mapreduce.map.output.compress"], j.Conf["mapreduce.map.output.compress.codec"] = "true", "org.apache.hadoop.io.compress."+codec
		return j
	}
	twice := measures{job.SpilledRows: 10e6}
	wantVerdicts(t, map[string]verdict{
		"zlib makes a small merge slow": {compressedWith("DefaultCodec"), "excess-spill likely", nil},
		"Snappy does not":               {compressedWith("SnappyCodec"), "", nil},
		"one slow merge":                {spilling(200, 30_000, twice), "excess-spill confirmed", []string{"sort.mb=384", "-Xmx1084m", "memory.mb=1536"}},
		"one quick merge":               {spilling(200, 6000, twice), "", nil},
		"one pass":                      {spilling(50, 30_000, measures{job.SpilledRows: 5e6}), "", nil},
		"too large for any buffer": {
			spilling(3000, 40_000, measures{job.SpilledRows: 15e6}), "excess-spill confirmed", []string{"sort.factor=50"},
		},
		"no progress steps": {spilling(500, 0, measures{job.SpilledRows: 20e6}), "excess-spill likely", []string{"estimated"}},
		"a combiner": {
			spilling(400, 40_000, measures{job.SpilledRows: 4e6, job.CombinedRows: 3e6, job.ShuffleBytes: 60 * mb, job.LocalWrittenBytes: 240 * mb}),
			"excess-spill confirmed", []string{"4.0 times"},
		},
		"a combiner that leaves little": {
			spilling(400, 40_000, measures{job.SpilledRows: 90, job.CombinedRows: 90, job.ShuffleBytes: 200, job.LocalWrittenBytes: mb / 4}), "", nil,
		},
	})
}

func TestSlowShuffle(t *testing.T) {
	shuffling := func(r reducers) *job.Job {
		r.count, r.slots, r.reduceMS = 10, 10, 20_000
		return r.after(mapsWith(map[string]string{"mapreduce.reduce.memory.mb": "64"}, measures{job.OutputBytes: 100 * mb, job.ShuffleBytes: 101 * mb}))
	}
	skewedClock := shuffling(reducers{shuffleMS: 4000})
	for _, task := range skewedClock.Stages[1].Tasks {
		a := &task.Attempts[0]
		a.FetchedMS, a.SliceMS = a.FetchedMS+600_000, slices.Concat(slices.Repeat([]int64{500}, 8), slices.Repeat([]int64{5000}, 4))
		a.Measures.Set(job.InputBytes, mb)
	}
	wantVerdicts(t, map[string]verdict{
		"slow fetching": {
			shuffling(reducers{shuffleMS: 55_000, measures: measures{job.InputBytes: 100 * mb}}),
			"slow-shuffle likely", []string{"output.compress=true", "parallelcopies=10"},
		},
		"merged in rounds": {
			shuffling(reducers{shuffleMS: 55_000, measures: measures{job.SpilledRows: 2e6}}), "slow-shuffle likely", []string{"sort.factor=100"},
		},
		"much to fetch":        {shuffling(reducers{shuffleMS: 55_000, measures: measures{job.InputBytes: 2000 * mb}}), "", nil},
		"waiting for the maps": {shuffling(reducers{earlyMS: 55_000, shuffleMS: 2000}), "", nil},
		"a worker's clock":     {skewedClock, "", nil},
	})
}

func TestTheNumberOfReducers(t *testing.T) {
	after := func(r reducers) *job.Job {
		r.shuffleMS = 4000
		return r.after(cluster{hosts: 10}.run(tasks(20, nil)))
	}
	query := func(sql string) *job.Job {
		j := after(reducers{count: 1, reduceMS: 100_000, measures: measures{job.InputRows: 2e7}})
		j.Query = &job.Query{SQL: sql}
		return j
	}
	tiny := measures{job.InputRows: 100, job.InputBytes: 4096}
	quickMaps := slices.Repeat([]task{{cost: 0.1}}, 3)
	wantVerdicts(t, map[string]verdict{
		"one":                 {after(reducers{count: 1, reduceMS: 600_000}), "too-few-reducers likely", []string{"reduces=10"}},
		"three of ten slots":  {after(reducers{count: 3, slots: 3, reduceMS: 600_000}), "too-few-reducers confirmed", []string{"reduces=9"}},
		"six of ten slots":    {after(reducers{count: 6, slots: 6, reduceMS: 600_000}), "", nil},
		"one that is quick":   {after(reducers{count: 1, reduceMS: 20_000}), "", nil},
		"most of a short job": {reducers{count: 1, shuffleMS: 2000, reduceMS: 26_000}.after(cluster{hosts: 3}.run(quickMaps)), "too-few-reducers likely", nil},
		"one with three keys": {after(reducers{count: 1, reduceMS: 600_000, measures: measures{job.InputKeys: 3}}), "", nil},
		"one that waits":      {after(reducers{count: 1, reduceMS: 600_000, measures: measures{job.CPUMS: 20_000}}), "task-stall possible", nil},
		"GROUP BY":            {query("SELECT a, count(*) FROM t GROUP BY a"), "too-few-reducers likely", nil},
		"ORDER BY":            {query("SELECT a FROM t GROUP BY a ORDER BY a"), "too-few-reducers possible", []string{"Hive keeps one reducer"}},
		"waves of tiny ones":  {after(reducers{count: 200, slots: 10, reduceMS: 100, measures: tiny}), "too-many-reducers confirmed", []string{"reduces=4"}},
		"waves of busy ones":  {after(reducers{count: 200, slots: 10, reduceMS: 20_000}), "", nil},
		"a few tiny ones":     {after(reducers{count: 12, slots: 12, reduceMS: 100, measures: tiny}), "", nil},
	})
	d := analyzer.Analyze(after(reducers{count: 1000, slots: 1000, reduceMS: 10, measures: tiny}))
	if wantFindings(t, d, "too-many-reducers confirmed"); d.Findings[0].Kind != analyzer.Waste || *d.Findings[0].WastedGBHours < 1 {
		t.Errorf("a thousand at once cost no time, and are waste: %+v", d.Findings[0])
	}
}

func TestPoorLocality(t *testing.T) {
	// Every third map runs away from its input.
	far := func(spec task, all measures) *job.Job {
		specs := tasks(60, nil)
		for i := 0; i < len(specs); i += 3 {
			specs[i] = spec
		}
		return eachMap(cluster{hosts: 10, noSlices: true}.run(specs), func(i int, a *job.Attempt) {
			if set(a, all); i%3 == 0 {
				a.Locality = "OFF_SWITCH"
			} else {
				a.Locality = "NODE_LOCAL"
			}
		})
	}
	wantVerdicts(t, map[string]verdict{
		"remote maps wait":      {far(task{stallMS: 50_000}, nil), "poor-locality confirmed", []string{"20 of 60 maps", "-setrep 3"}},
		"remote maps keep pace": {far(task{}, nil), "", nil},
		"remote maps do more":   {far(task{cost: 6}, nil), "costly-records confirmed", nil},
		"on an object store":    {far(task{stallMS: 50_000}, measures{job.ReadBytes: 1e8, job.ObjectReadBytes: 1e8}), "", nil},
	})
	if got := findings(analyzer.Analyze(far(task{stallMS: 900_000}, nil))); got[0] != "task-stall likely" {
		t.Errorf("a wait that no network accounts for gives %q", got)
	}
}
