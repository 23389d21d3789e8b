package analyzer_test

import (
	"fmt"
	"log"

	"diag/analyzer"
	"diag/job"
)

func ExampleAnalyze() {
	failed := job.Attempt{ID: "attempt_1_0001_m_000000_0", State: job.Failed, Diagnostics: "Error: Java heap space"}
	task := job.Task{ID: "task_1_0001_m_000000", State: job.Failed, Attempts: []job.Attempt{failed}}
	j := &job.Job{
		ID: "job_1_0001", Engine: job.MapReduce, State: job.Failed,
		Conf:   map[string]string{"mapreduce.map.memory.mb": "1024", "mapreduce.map.java.opts": "-Xmx800m"},
		Stages: []job.Stage{{Name: job.MapStage, Planned: 1, Tasks: []job.Task{task}}},
	}

	first := analyzer.Analyze(j).Findings[0]
	fmt.Println(first.Rule, first.Confidence)
	fmt.Println(first.Fix)
	// Output:
	// out-of-memory confirmed
	// Raise the heap from 800 MB, and the container with it:
	// -Dmapreduce.map.java.opts=-Xmx1600m
	// -Dmapreduce.map.memory.mb=2048
	//
	// The attempt's log has the trace:
	// yarn logs -applicationId application_1_0001
}

func ExampleAnalyzePlan() {
	const explained = `STAGE PLANS:
  Stage: Stage-1
    Map Reduce
      Map Operator Tree:
          TableScan
            alias: visits
            Map Join Operator
              condition map:
                   Inner Join 0 to 1
              keys:
                0 UDFToDouble(style) (type: double)
                1 UDFToDouble(id) (type: double)
`
	d, err := analyzer.AnalyzePlan(job.Query{Plan: explained, Version: "1.2.1"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(d.Findings[0].Rule)
	// Output: mapjoin-double-key
}

// A caller fetches what Wanted names, adds it to the job, and only then calls Analyze.
func ExampleWanted() {
	am := job.Place{Host: "node7", Container: "container_1_0001_01_000001"}
	j := &job.Job{ID: "job_1_0001", Engine: job.MapReduce, State: job.Failed, Masters: []job.Master{{Place: am}}}

	for _, place := range analyzer.Wanted(j).Logs {
		fmt.Println(place.Container, "on", place.Host)
	}
	// Output: container_1_0001_01_000001 on node7
}
