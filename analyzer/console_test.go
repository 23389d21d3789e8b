package analyzer_test

import (
	"testing"

	"diag/analyzer/internal/ruletest"
	"diag/job"
)

// minute is one of Hive's progress lines: the minute, the percentages, and the CPU minutes so far.
type minute struct{ at, maps, reducers, cpu int }

func hiveConsole(state job.State, reducers int, lines ...minute) *job.Job {
	console := &job.Console{Client: job.ClientHive, Submission: job.Started}
	for _, line := range lines {
		console.LastMS = ruletest.SubmitMS + int64(line.at)*60_000
		console.Progress = append(console.Progress, job.Progress{
			AtMS: console.LastMS, Map: line.maps, Reduce: line.reducers, CPUMS: int64(line.cpu) * 60_000,
		})
	}
	return &job.Job{
		ID: "job_1_0001", Engine: job.MapReduce, State: state, Console: console, Query: &job.Query{}, Excerpt: true,
		Stages: []job.Stage{
			{Name: job.MapStage, Planned: 40},
			{Name: job.ReduceStage, Parents: []string{job.MapStage}, Planned: reducers},
		},
	}
}

func warned(sql string, j *job.Job) *job.Job {
	j.Query.SQL = sql
	j.Console.CrossProducts = []string{"Warning: Shuffle Join JOIN[6] in Stage 'Stage-1:MAPRED' is a cross product"}
	return j
}

func TestWhatAConsoleShowsOfSlowness(t *testing.T) {
	start, tail := minute{0, 0, 0, 0}, minute{3, 100, 99, 30}
	busyEnd := minute{33, 100, 99, 60}
	waiting := hiveConsole(job.Incomplete, 0)
	waiting.Console.Submission = job.Submitted

	ruletest.WantEach(t, map[string]ruletest.Expectation{
		"reducers at 99%, working": {
			Job: hiveConsole(job.Incomplete, 60, start, tail, busyEnd), Finding: "reduce-skew likely",
			Parts: []string{"30m", "1.0 cores"},
		},
		"reducers at 99%, waiting": {
			Job: hiveConsole(job.Incomplete, 60, start, tail, minute{33, 100, 99, 31}), Finding: "task-stall likely",
		},
		"maps at 99%": {
			Job: hiveConsole(job.Succeeded, 60, start, minute{2, 98, 0, 30}, minute{22, 100, 33, 50},
				minute{23, 100, 100, 55}),
			Finding: "map-skew likely",
		},
		"one reducer cannot be skewed": {Job: hiveConsole(job.Incomplete, 1, start, tail, busyEnd)},
		"the ordinary end of ten hours": {
			Job: hiveConsole(job.Succeeded, 60, start, minute{300, 97, 30, 8000}, minute{320, 100, 33, 8500},
				minute{570, 100, 97, 9000}, minute{600, 100, 100, 9100}),
		},
		"a cross product": {
			Job: warned("", hiveConsole(job.Incomplete, 1, start, tail, busyEnd)), Finding: "cross-join likely",
		},
		"the warning of NOT IN": {
			Job: warned("select 1 from a where k not in (select k from b)",
				hiveConsole(job.Incomplete, 1, start, tail)),
			Finding: "cross-join possible",
		},
		"no ApplicationMaster yet": {Job: waiting, Finding: "queue-wait likely", Parts: []string{"yarn node -list"}},
		"no task yet": {
			Job: hiveConsole(job.Incomplete, 60, start, minute{20, 0, 0, 0}), Finding: "container-wait likely",
		},
	})
}
