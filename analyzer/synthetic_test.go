package analyzer_test

import (
	"fmt"
	"slices"
	"testing"

	"diag/analyzer"
	"diag/job"
)

const (
	submitMS  = 1_700_000_000_000
	startupMS = 3000
)

// task describes one map. By default it reads a million rows in a minute of CPU.
type task struct {
	// input and cost multiply its rows and its CPU per row, and slowdown all of its time.
	input, cost, slowdown float64
	stallMS               int64
	file                  string
	// failures are the messages of attempts that each fail after half a minute, before the last.
	failures []string
}

// cluster runs maps on hosts of one slot each, in order.
type cluster struct {
	hosts int
	// slow multiplies the time of everything on a host, and hardware the CPU time that its work takes.
	slow, hardware map[int]float64
	// noLogs and noSlices leave evidence out.
	noLogs, noSlices bool
}

func one(value float64) float64 {
	if value == 0 {
		return 1
	}
	return value
}

func (c cluster) run(tasks []task) *job.Job {
	j := &job.Job{
		ID: "job_1_0001", User: "etl", Queue: "default", Engine: job.MapReduce, State: job.Succeeded, SubmitMS: submitMS,
		Masters: []job.Master{{StartMS: submitMS + 1000}}, Logs: map[string]job.Log{}, Conf: map[string]string{},
	}
	maps := job.Stage{Name: job.MapStage, Planned: len(tasks)}
	free := slices.Repeat([]int64{submitMS + 4000}, c.hosts)
	for i, spec := range tasks {
		host := slices.Index(free, slices.Min(free))
		t := job.Task{ID: fmt.Sprintf("task_1_0001_m_%06d", i), State: job.Succeeded}
		next := func(ms int64, state job.State) *job.Attempt {
			id := fmt.Sprintf("%d_%d", i, len(t.Attempts))
			t.Attempts = append(t.Attempts, job.Attempt{
				ID: "attempt_" + id, State: state, StartMS: free[host], FinishMS: free[host] + ms,
				Place: job.Place{Host: fmt.Sprint("host", host), Port: 8041, Container: "container_" + id},
			})
			free[host] += ms + 500
			return &t.Attempts[len(t.Attempts)-1]
		}
		for _, message := range spec.failures {
			next(30_000, job.Failed).Diagnostics = message
		}
		slowdown, cpuMS := one(spec.slowdown)*one(c.slow[host]), 60_000*one(spec.input)*one(spec.cost)*one(c.hardware[host])
		bootMS, workMS := int64(startupMS*slowdown), int64(cpuMS*slowdown)
		a := next(bootMS+workMS+spec.stallMS, job.Succeeded)
		a.Measures.Set(job.InputRows, int64(1e6*one(spec.input)))
		a.Measures.Set(job.InputBytes, int64(1e8*one(spec.input)))
		a.Measures.Set(job.CPUMS, int64(cpuMS))
		a.Measures.Set(job.GCMS, int64(cpuMS/100))
		if !c.noSlices {
			a.SliceMS = slices.Repeat([]int64{workMS / 12}, 12)
			a.SliceMS[0] += bootMS
			a.SliceMS[5] += spec.stallMS
		}
		if !c.noLogs {
			j.Logs[a.Container] = job.Log{
				FirstMS: a.StartMS + bootMS/4, WorkMS: a.StartMS + bootMS, DoneMS: a.FinishMS,
				Inputs: []job.Input{{Path: fmt.Sprintf("/data/part-%d%s", i, spec.file), Length: int64(1e8 * one(spec.input))}},
			}
		}
		maps.Tasks, j.FinishMS = append(maps.Tasks, t), max(j.FinishMS, a.FinishMS+100)
	}
	j.Stages = []job.Stage{maps, {Name: job.ReduceStage, Parents: []string{job.MapStage}}}
	return j
}

// tasks is n default tasks, with those at some positions replaced.
func tasks(n int, odd map[int]task) []task {
	all := make([]task, n)
	for i, t := range odd {
		all[i] = t
	}
	return all
}

// findings words each as "rule confidence".
func findings(d analyzer.Diagnosis) []string {
	var all []string
	for _, f := range d.Findings {
		all = append(all, f.Rule+" "+string(f.Confidence))
	}
	return all
}

func wantFindings(t *testing.T, d analyzer.Diagnosis, want ...string) {
	t.Helper()
	if got := findings(d); !slices.Equal(got, want) {
		t.Fatalf("findings are %q, want %q", got, want)
	}
}

func notChecked(d analyzer.Diagnosis, rule string) bool {
	return slices.ContainsFunc(d.NotChecked, func(n analyzer.NotChecked) bool { return n.Rule == rule })
}
