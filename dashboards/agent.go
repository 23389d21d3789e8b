package dashboards

import (
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/units"
)

// ofAgent keeps the series, which name no cluster, of the agent that reads the chosen one.
func ofAgent(expr string) string { return expr + " and on (job, instance) " + of("diag_backlog_jobs") }

func agent() board {
	const notScraped = "Not scraped"
	return board{
		name: "agent", title: "Agent health", about: "Whether the agent keeps up, and what it costs.",
		links: []dashboard.DashboardLink{link("The agent's state", agentPage+"/state")},
		rows: [][]panel{{
			{kind: figure, title: "Up for", unit: units.Seconds, empty: notScraped,
				queries: one("min(" + ofAgent("(time() - diag_start_timestamp_seconds)") + ")"),
				about:   "The time since the agent started."},
			{kind: figure, title: "Since it last listed jobs", unit: units.Seconds, alarm: 900, empty: "Never, or not scraped",
				queries: one("time() - max(" + of("diag_task_last_success_timestamp_seconds", `task="discover"`) + " > 0)"),
				about:   "This should stay near the polling interval. If it grows, the agent's state page has the error."},
			{kind: figure, title: "Unreadable jobs", unit: units.Short, alarm: 1, empty: notScraped,
				queries: one(total("", of("diag_unreadable_jobs_total"))),
				about:   "Jobs that the agent gave up on in the time range. Its list of jobs has each one's reason."},
			{kind: figure, title: "Time not covered", unit: units.Seconds, alarm: 1, empty: notScraped,
				queries: one("max(" + of("diag_unrecoverable_seconds") + ")"),
				about:   "The time whose jobs Hadoop forgot before the agent could list them."},
		}, {
			{kind: lines, title: "Backlog", unit: units.Short, empty: notScraped, queries: []query{{"jobs", "max(" + peak(of("diag_backlog_jobs")) + ")"}},
				about: "Finished jobs that are known and not yet diagnosed."},
			{kind: lines, title: "Lag", unit: units.Seconds, empty: notScraped, queries: []query{{"lag", "max(" + peak(of("diag_lag_seconds")) + ")"}},
				about: "How long the oldest job of the backlog has been known."},
			{kind: columns, title: "Errors by task", unit: units.Short, queries: by("task", added("task", of("diag_task_errors_total"))),
				about: "Failed runs of the agent's scheduled tasks in each step."},
		}, {
			{kind: columns, title: "Requests by source", unit: units.Short,
				queries: by("source", added("source", of("diag_source_request_duration_seconds_count"))),
				about:   "The load that the agent puts on each service, in each step. The setting rate limits it."},
			{kind: points, title: "Source latency, 95th percentile", unit: units.Seconds,
				queries: by("source", quantile(0.95, "source", "diag_source_request_duration_seconds")),
				about:   "How long each service takes to answer. It is estimated from a histogram."},
			{kind: columns, title: "Errors by source", unit: units.Short, queries: by("source", added("source", of("diag_source_errors_total"))),
				about: "Failed requests in each step. `diag check` names the fault and its remedy. Workers that run no diag node count here, unless node-port is 0."},
		}, {
			{kind: lines, title: "Store", unit: units.BytesSI, empty: notScraped,
				queries: []query{{"size", "max(" + ofAgent("diag_store_size_bytes") + ")"}, {"limit", "max(" + ofAgent("diag_store_max_size_bytes") + ")"}},
				about:   "The database, for all of the agent's clusters. At the limit, the oldest jobs go early."},
			{kind: lines, title: "CPU", unit: units.PercentUnit, empty: notScraped,
				queries: by("instance", ofAgent("rate(process_cpu_seconds_total[$__rate_interval])")),
				about:   "The agent's use, as a share of one core."},
			{kind: lines, title: "Memory", unit: units.BytesIEC, empty: notScraped,
				queries: []query{{"{{instance}} {{version}}", ofAgent("process_resident_memory_bytes * on (job, instance) group_left (version) diag_build_info")}},
				about:   "The agent's resident size, with its version."},
		}},
	}
}
