package dashboards

import (
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/units"
)

const (
	// Grafana has no unit for memory held over time.
	memoryHours   = "suffix: GiB·h"
	toMemoryHours = " / 2^30 / 3600"
)

func overview() board {
	jobs, lost := of("diag_jobs_total"), of("diag_lost_seconds_total")
	used, wasted := of("diag_memory_used_byte_seconds_total"), of("diag_memory_wasted_byte_seconds_total")
	return board{
		name: "overview", title: "Cluster overview", about: "Where the cluster's time and memory go, by cause, queue and user.",
		links: []dashboard.DashboardLink{
			link("Worst jobs", worstJobs),
			link("Failed jobs", recentJobs+"&state=FAILED"),
			link("Recurring jobs to fix", agentPage+"/recurring"+inCluster),
		},
		rows: [][]panel{{
			{kind: figure, title: "Jobs", unit: units.Short, queries: one(total("", jobs)),
				about: "Finished jobs that the agent diagnosed in the time range."},
			{kind: figure, title: "Failed jobs", unit: units.Short, queries: one(total("", of("diag_jobs_total", `state="FAILED"`))),
				about: "Those of them that failed. Killed jobs are not counted."},
			{kind: figure, title: "Job time", unit: units.Seconds, queries: one(total("", of("diag_job_seconds_total"))),
				about: "The sum of the jobs' durations."},
			{kind: figure, title: "Time lost", unit: units.Seconds, queries: one(total("", lost)),
				about: "How much sooner the jobs would have ended without the causes that were found."},
			{kind: figure, title: "Memory used", unit: memoryHours, queries: one(total("", used) + toMemoryHours),
				about: "The size of the jobs' containers, times how long they were held."},
			{kind: figure, title: "Memory wasted", unit: memoryHours, queries: one(total("", wasted) + toMemoryHours),
				about: "The part of the memory used that the findings' remedies would free."},
		}, {
			{kind: ranking, title: "Time lost by cause", unit: units.Seconds, jobsBy: "rule", queries: by("rule", largest(total("rule", lost))),
				about: "The ten costliest rules. `diag rules ID` explains one. Click for its worst jobs."},
			{kind: ranking, title: "Time lost by queue", unit: units.Seconds, jobsBy: "queue", queries: by("queue", largest(total("queue", lost))),
				about: "The ten queues whose jobs lost most. Click for a queue's worst jobs."},
			{kind: ranking, title: "Time lost by user", unit: units.Seconds, jobsBy: "user",
				queries: by("user", largest(total("user", of("diag_user_lost_seconds_total")))),
				about:   "The ten users whose jobs lost most, which need not be their fault. Click for a user's worst jobs."},
		}, {
			{kind: columns, title: "Time lost, as jobs were diagnosed", unit: units.Seconds, jobsBy: "rule", queries: by("rule", added("rule", lost)),
				about: "A job's whole loss falls in the step in which it was diagnosed, so catching up shows as a spike."},
			{kind: columns, title: "Jobs by outcome", unit: units.Short, jobsBy: "state", queries: by("state", added("state", jobs)),
				about: "Jobs diagnosed in each step."},
		}, {
			{kind: ranking, title: "Memory used by queue", unit: memoryHours, jobsBy: "queue",
				queries: by("queue", largest(total("queue", used)+toMemoryHours)),
				about:   "Container size times time held, for the ten largest queues."},
			{kind: ranking, title: "Memory wasted by queue", unit: memoryHours, jobsBy: "queue",
				queries: by("queue", largest(total("queue", wasted)+toMemoryHours)),
				about:   "The ten queues in which the remedies would free most."},
			{kind: ranking, title: "Memory wasted by cause", unit: memoryHours, jobsBy: "rule",
				queries: by("rule", largest(total("rule", wasted)+toMemoryHours)),
				about:   "The ten rules whose remedies would free most. Waste costs the cluster, and need not slow the job."},
		}, {
			{kind: ranking, title: "Why jobs failed", unit: units.Short, jobsBy: "rule",
				queries: by("rule", largest(total("rule", of("diag_findings_total", `kind="failure"`, `confidence!="possible"`)))),
				about:   "Likely and confirmed causes of failure. A job may have more than one."},
			{kind: points, title: "Queue wait, 90th percentile", unit: units.Seconds, jobsBy: "queue",
				queries: by("queue", quantile(0.9, "queue", "diag_queue_wait_seconds")),
				about:   "From submission to start, of the jobs diagnosed in each step. It is estimated from a histogram."},
		}, {
			{kind: lines, title: "Unfinished jobs", unit: units.Short, queries: by("state", "sum by (state) ("+peak(of("diag_running_jobs"))+")"),
				about: "Jobs that are running or waiting to start."},
			{kind: lines, title: "Longest wait", unit: units.Seconds, queries: by("queue", "max by (queue) ("+peak(of("diag_running_longest_wait_seconds"))+")"),
				about: "How long the oldest job that has not started has waited, in each queue."},
			{kind: lines, title: "Stragglers", unit: units.Short, queries: by("queue", "sum by (queue) ("+peak(of("diag_running_stragglers"))+")"),
				about: "Running tasks that are far behind their peers. `diag job ID --watch` follows their job."},
			{kind: lines, title: "Findings in unfinished jobs", unit: units.Short, jobsBy: "rule",
				queries: by("rule", "sum by (rule) ("+peak(of("diag_running_findings"))+")"),
				about:   "Causes that can still be acted on."},
		}},
	}
}
