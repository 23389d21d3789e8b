package analyzer_test

import (
	"maps"
	"math"
	"testing"

	"diag/analyzer"
	"diag/job"
)

func TestOversizedContainers(t *testing.T) {
	large := func(more map[string]string, all measures) *job.Job {
		conf := map[string]string{"mapreduce.map.memory.mb": "8192", "mapreduce.map.java.opts": "-Xmx6g"}
		maps.Copy(conf, more)
		return mapsWith(conf, all)
	}
	light := measures{job.MemoryBytes: 600 * mb}
	wantVerdicts(t, map[string]verdict{
		"far too large":    {large(nil, light), "oversized-containers likely", []string{"memory.mb=1024", "-Xmx819m"}},
		"the default size": {mapsWith(map[string]string{"yarn.scheduler.minimum-allocation-mb": "128"}, measures{job.MemoryBytes: 150 * mb}), "", nil},
		"one task needs it": {eachMap(large(nil, light), func(i int, a *job.Attempt) {
			a.Measures.Set(job.MemoryBytes, int64(600+i/9*4000)*mb)
		}), "", nil},
		"no smaller is given": {large(map[string]string{"yarn.scheduler.minimum-allocation-mb": "8192"}, light), "", nil},
		"a virtual limit": {
			large(nil, measures{job.MemoryBytes: 600 * mb, job.VirtualBytes: 8400 * mb}), "oversized-containers likely", []string{"memory.mb=2048"},
		},
		"memory unknown": {large(nil, nil), "", nil},
	})
}

func TestIdleReducers(t *testing.T) {
	early := func(earlyMS, inputMB int64) *job.Job {
		r := reducers{count: 10, slots: 10, earlyMS: earlyMS, shuffleMS: 2000, reduceMS: 20_000, measures: measures{job.InputBytes: inputMB * mb}}
		return r.after(cluster{hosts: 10}.run(tasks(100, nil)))
	}
	wantVerdicts(t, map[string]verdict{
		"nine waves early":   {early(570_000, 50), "idle-reducers confirmed", []string{"completedmaps=0.91"}},
		"one wave early":     {early(60_000, 50), "", nil},
		"fetching all along": {early(570_000, 5000), "", nil},
	})
}

func TestWastedSpeculation(t *testing.T) {
	copied := func(copies int, change func(original, duplicate *job.Attempt)) *job.Job {
		j := cluster{hosts: 10}.run(tasks(10, nil))
		for i := range copies {
			task := &j.Stages[0].Tasks[i]
			duplicate := task.Attempts[0]
			duplicate.StartMS, duplicate.Host = duplicate.StartMS+10_000, "spare"
			change(&task.Attempts[0], &duplicate)
			task.Attempts = append(task.Attempts, duplicate)
		}
		return j
	}
	loses := func(_, duplicate *job.Attempt) { duplicate.State = job.Killed }
	wantVerdicts(t, map[string]verdict{
		"five lose": {copied(5, loses), "wasted-speculation confirmed", []string{"map.speculative=false", "4m 25s"}},
		"one loses": {copied(1, loses), "", nil},
		"five win":  {copied(5, func(original, _ *job.Attempt) { original.State = job.Killed }), "", nil},
	})
}

func TestLargeDistributedCache(t *testing.T) {
	cache := func(sizes, public string) *job.Job {
		const key = "mapreduce.job.cache.files"
		return mapsWith(map[string]string{key: "hdfs:///a.jar,hdfs:///geo.db#geo", key + ".filesizes": sizes, key + ".visibilities": public}, nil)
	}
	wantVerdicts(t, map[string]verdict{
		"private": {cache("9000,2147483648", "false,false"), "large-distributed-cache likely", []string{"geo.db, with 2.0 GB", "20 GB for 10 workers"}},
		"public":  {cache("9000,2147483648", "false,true"), "large-distributed-cache possible", nil},
		"small":   {cache("9000,90000000", "false,false"), "", nil},
	})
	if d := analyzer.Analyze(cache("2147483648", "")); !notChecked(d, "large-distributed-cache") || d.Verdict != analyzer.Healthy {
		t.Errorf("with fewer sizes than files: %s, %+v", d.Verdict, d.NotChecked)
	}
}

func TestWasteIsTalliedOnceAndRanksBelowSlowness(t *testing.T) {
	j := eachMap(cluster{hosts: 10}.run(tasks(10, map[int]task{3: {input: 10}})), func(_ int, a *job.Attempt) { a.Measures.Set(job.MemoryBytes, 600*mb) })
	j.Conf = map[string]string{"mapreduce.map.memory.mb": "8192", "mapreduce.reduce.memory.mb": "4096", "yarn.app.mapreduce.am.resource.mb": "2048"}
	d := analyzer.Analyze(reducers{count: 10, slots: 10, earlyMS: 500_000, shuffleMS: 2000, reduceMS: 3000}.after(j))
	wantFindings(t, d, "map-skew confirmed", "idle-reducers confirmed", "oversized-containers likely")
	const mapSeconds = 9*63 + 603
	held := (8*mapSeconds + 4*10*505 + 2*float64(j.FinishMS-j.Masters[0].StartMS)/1000) / 3600
	near := func(a, b float64) bool { return math.Abs(a-b) < 0.001 }
	idle, oversized := *d.Findings[1].WastedGBHours, *d.Findings[2].WastedGBHours
	if !near(*d.Job.MemoryGBHours, held) || !near(oversized, 7.0*mapSeconds/3600) || !near(*d.Job.WastedGBHours, idle+oversized) {
		t.Errorf("held %v, want %v; wasted %v, of findings %v and %v", *d.Job.MemoryGBHours, held, *d.Job.WastedGBHours, idle, oversized)
	}
	if j.Conf = nil; analyzer.Analyze(j).Job.MemoryGBHours != nil {
		t.Error("memory is tallied without the containers' sizes")
	}
}
