package waste_test

import (
	"maps"
	"testing"

	"diag/analyzer"
	"diag/analyzer/internal/ruletest"
	"diag/job"
)

func TestOversizedContainers(t *testing.T) {
	large := func(more map[string]string, all ruletest.Measures) *job.Job {
		conf := map[string]string{"mapreduce.map.memory.mb": "8192", "mapreduce.map.java.opts": "-Xmx6g"}
		maps.Copy(conf, more)
		return ruletest.MapsWith(conf, all)
	}
	light := ruletest.Measures{job.MemoryBytes: 600 * ruletest.MB}
	ruletest.WantEach(t, map[string]ruletest.Expectation{
		"far too large": {
			Job:     large(nil, light),
			Finding: "oversized-containers likely",
			Parts:   []string{"memory.mb=1024", "-Xmx819m"},
		},
		"the default size": {
			Job: ruletest.MapsWith(
				map[string]string{"yarn.scheduler.minimum-allocation-mb": "128"},
				ruletest.Measures{job.MemoryBytes: 150 * ruletest.MB},
			),
		},
		"one task needs it": {Job: ruletest.EachMap(large(nil, light), func(i int, a *job.Attempt) {
			a.Measures.Set(job.MemoryBytes, int64(600+i/9*4000)*ruletest.MB)
		})},
		"no smaller is given": {Job: large(map[string]string{"yarn.scheduler.minimum-allocation-mb": "8192"}, light)},
		"a virtual limit": {
			Job: large(nil,
				ruletest.Measures{job.MemoryBytes: 600 * ruletest.MB, job.VirtualBytes: 8400 * ruletest.MB}),
			Finding: "oversized-containers likely",
			Parts:   []string{"memory.mb=2048"},
		},
		"memory unknown": {Job: large(nil, nil)},
	})
}

func TestIdleReducers(t *testing.T) {
	early := func(earlyMS, inputMB int64) *job.Job {
		r := ruletest.Reducers{
			Count:     10,
			Slots:     10,
			EarlyMS:   earlyMS,
			ShuffleMS: 2000,
			ReduceMS:  20_000,
			Measures:  ruletest.Measures{job.InputBytes: inputMB * ruletest.MB},
		}
		return r.After(ruletest.Cluster{Hosts: 10}.Run(ruletest.Tasks(100, nil)))
	}
	ruletest.WantEach(t, map[string]ruletest.Expectation{
		"nine waves early": {
			Job:     early(570_000, 50),
			Finding: "idle-reducers confirmed",
			Parts:   []string{"completedmaps=0.91"},
		},
		"one wave early":     {Job: early(60_000, 50)},
		"fetching all along": {Job: early(570_000, 5000)},
	})
}

func TestWastedSpeculation(t *testing.T) {
	copied := func(copies int, change func(original, duplicate *job.Attempt)) *job.Job {
		j := ruletest.Cluster{Hosts: 10}.Run(ruletest.Tasks(10, nil))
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
	ruletest.WantEach(t, map[string]ruletest.Expectation{
		"five lose": {
			Job:     copied(5, loses),
			Finding: "wasted-speculation confirmed",
			Parts:   []string{"map.speculative=false", "4m 25s"},
		},
		"one loses": {Job: copied(1, loses)},
		"five win":  {Job: copied(5, func(original, _ *job.Attempt) { original.State = job.Killed })},
	})
}

func TestLargeDistributedCache(t *testing.T) {
	cache := func(sizes, public string) *job.Job {
		const key = "mapreduce.job.cache.files"
		return ruletest.MapsWith(
			map[string]string{
				key:                   "hdfs:///a.jar,hdfs:///geo.db#geo",
				key + ".filesizes":    sizes,
				key + ".visibilities": public,
			},
			nil,
		)
	}
	ruletest.WantEach(t, map[string]ruletest.Expectation{
		"private": {
			Job:     cache("9000,2147483648", "false,false"),
			Finding: "large-distributed-cache likely",
			Parts:   []string{"geo.db, with 2.0 GB", "20 GB for 10 nodes"},
		},
		"public": {Job: cache("9000,2147483648", "false,true"), Finding: "large-distributed-cache possible"},
		"small":  {Job: cache("9000,90000000", "false,false")},
	})
	d := analyzer.Analyze(cache("2147483648", ""))
	if !ruletest.NotChecked(d, "large-distributed-cache") || d.Verdict != analyzer.Healthy {
		t.Errorf("with fewer sizes than files: %s, %+v", d.Verdict, d.NotChecked)
	}
}
