package main

import (
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/units"
)

const (
	// Grafana has no unit for memory held over time.
	memoryHours   = "suffix: GiB·h"
	toMemoryHours = " / 2^30 / 3600"
)

var (
	jobCount     = metric("diag_jobs_total")
	timeLost     = metric("diag_lost_seconds_total")
	memoryUsed   = metric("diag_memory_used_byte_seconds_total")
	memoryWasted = metric("diag_memory_wasted_byte_seconds_total")
)

func overview() board {
	return board{
		name:        "overview",
		title:       "Cluster overview",
		description: "Where the cluster's time and memory go, by cause, queue and user.",
		links: []dashboard.DashboardLink{
			link("Worst jobs", worstJobs),
			link("Failed jobs", recentJobs+"&state=FAILED"),
			link("Recurring jobs to fix", agentPage+"/recurring"+inCluster),
		},
		rows: [][]panel{
			totalsRow(), timeLostRow(), trendsRow(), memoryRow(), failuresAndWaitsRow(), unfinishedJobsRow(),
			enginesRow(),
		},
	}
}

func totalsRow() []panel {
	return []panel{
		{
			kind:        singleStat,
			title:       "Jobs",
			description: "Finished jobs that the agent diagnosed in the time range.",
			unit:        units.Short,
			queries:     oneSeries(total("", jobCount)),
		},
		{
			kind:        singleStat,
			title:       "Failed jobs",
			description: "Diagnosed jobs that failed. Killed jobs are not counted.",
			unit:        units.Short,
			queries:     oneSeries(total("", metric("diag_jobs_total", `state="FAILED"`))),
		},
		{
			kind:        singleStat,
			title:       "Job time",
			description: "The sum of the jobs' durations.",
			unit:        units.Seconds,
			queries:     oneSeries(total("", metric("diag_job_seconds_total"))),
		},
		{
			kind:        singleStat,
			title:       "Time lost",
			description: "How much sooner the jobs would have ended without the causes that were found.",
			unit:        units.Seconds,
			queries:     oneSeries(total("", timeLost)),
		},
		{
			kind:        singleStat,
			title:       "Memory used",
			description: "The size of the jobs' containers, multiplied by how long they ran.",
			unit:        memoryHours,
			queries:     oneSeries(total("", memoryUsed) + toMemoryHours),
		},
		{
			kind:        singleStat,
			title:       "Memory wasted",
			description: "The part of the memory used that the findings' fixes would free.",
			unit:        memoryHours,
			queries:     oneSeries(total("", memoryWasted) + toMemoryHours),
		},
	}
}

func timeLostRow() []panel {
	return []panel{
		{
			kind:  ranking,
			title: "Time lost by cause",
			description: "The ten causes that cost the most time. `diag rules ID` explains one. " +
				"Click for its worst jobs.",
			unit:    units.Seconds,
			queries: seriesBy("rule", topTen(total("rule", timeLost))),
			jobsBy:  "rule",
		},
		{
			kind:        ranking,
			title:       "Time lost by queue",
			description: "The ten queues whose jobs lost the most time. Click for a queue's worst jobs.",
			unit:        units.Seconds,
			queries:     seriesBy("queue", topTen(total("queue", timeLost))),
			jobsBy:      "queue",
		},
		{
			kind:  ranking,
			title: "Time lost by user",
			description: "The ten users whose jobs lost the most time, which need not be their fault. " +
				"Click for a user's worst jobs.",
			unit:    units.Seconds,
			queries: seriesBy("user", topTen(total("user", metric("diag_user_lost_seconds_total")))),
			jobsBy:  "user",
		},
	}
}

func trendsRow() []panel {
	return []panel{
		{
			kind:  columns,
			title: "Time lost, as jobs were diagnosed",
			description: "All of a job's lost time is counted when the job is diagnosed, " +
				"so an agent that is catching up shows a spike.",
			unit:    units.Seconds,
			queries: seriesBy("rule", perStep("rule", timeLost)),
			jobsBy:  "rule",
		},
		{
			kind:        columns,
			title:       "Jobs by outcome",
			description: "Jobs diagnosed in each step.",
			unit:        units.Short,
			queries:     seriesBy("state", perStep("state", jobCount)),
			jobsBy:      "state",
		},
	}
}

func memoryRow() []panel {
	return []panel{
		{
			kind:        ranking,
			title:       "Memory used by queue",
			description: "Container size multiplied by running time, for the ten queues that used the most.",
			unit:        memoryHours,
			queries:     seriesBy("queue", topTen(total("queue", memoryUsed)+toMemoryHours)),
			jobsBy:      "queue",
		},
		{
			kind:        ranking,
			title:       "Memory wasted by queue",
			description: "The ten queues in which the fixes would free the most memory.",
			unit:        memoryHours,
			queries:     seriesBy("queue", topTen(total("queue", memoryWasted)+toMemoryHours)),
			jobsBy:      "queue",
		},
		{
			kind:  ranking,
			title: "Memory wasted by cause",
			description: "The ten causes whose fixes would free the most memory. Waste uses the cluster's capacity, " +
				"and need not slow the job.",
			unit:    memoryHours,
			queries: seriesBy("rule", topTen(total("rule", memoryWasted)+toMemoryHours)),
			jobsBy:  "rule",
		},
	}
}

func failuresAndWaitsRow() []panel {
	failures := metric("diag_findings_total", `kind="failure"`, `confidence!="possible"`)
	return []panel{
		{
			kind:        ranking,
			title:       "Why jobs failed",
			description: "Likely and confirmed causes of failure. A job may have more than one.",
			unit:        units.Short,
			queries:     seriesBy("rule", topTen(total("rule", failures))),
			jobsBy:      "rule",
		},
		{
			kind:  points,
			title: "Queue wait, 90th percentile",
			description: "The time from submission to start of the jobs diagnosed in each step, " +
				"estimated from a histogram.",
			unit:    units.Seconds,
			queries: seriesBy("queue", quantile(0.9, "queue", "diag_queue_wait_seconds")),
			jobsBy:  "queue",
		},
	}
}

func unfinishedJobsRow() []panel {
	return []panel{
		{
			kind:        lines,
			title:       "Unfinished jobs",
			description: "Jobs that are running or waiting to start.",
			unit:        units.Short,
			queries:     seriesBy("state", "sum by (state) ("+peak(metric("diag_running_jobs"))+")"),
		},
		{
			kind:        lines,
			title:       "Longest wait",
			description: "How long the oldest pending job in each queue has waited to start.",
			unit:        units.Seconds,
			queries:     seriesBy("queue", "max by (queue) ("+peak(metric("diag_running_longest_wait_seconds"))+")"),
		},
		{
			kind:  lines,
			title: "Stragglers",
			description: "Running tasks that are far behind the other tasks of their stage. " +
				"`diag job ID --watch` follows their job.",
			unit:    units.Short,
			queries: seriesBy("queue", "sum by (queue) ("+peak(metric("diag_running_stragglers"))+")"),
		},
		{
			kind:        lines,
			title:       "Findings in unfinished jobs",
			description: "Causes that can still be acted on.",
			unit:        units.Short,
			queries:     seriesBy("rule", "sum by (rule) ("+peak(metric("diag_running_findings"))+")"),
			jobsBy:      "rule",
		},
	}
}

func enginesRow() []panel {
	byEngine := func(title, unit, name string) panel {
		return panel{
			kind:        ranking,
			title:       title + " by engine",
			description: "MapReduce, Tez, Spark, and all other types of application. Click for an engine's worst jobs.",
			unit:        unit,
			queries:     seriesBy("engine", topTen(total("engine", metric(name)))),
			jobsBy:      "engine",
		}
	}
	return []panel{
		byEngine("Jobs", units.Short, "diag_engine_jobs_total"),
		byEngine("Job time", units.Seconds, "diag_engine_job_seconds_total"),
		byEngine("Time lost", units.Seconds, "diag_engine_lost_seconds_total"),
	}
}
