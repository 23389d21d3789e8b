package dashboards

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/units"
)

const (
	// A sampler does not know its cluster, so it has that label only if the scrape gives it one.
	samplersOfCluster = `cluster=~"$cluster|"`
	noSampler         = "No diag node is scraped"
)

// named gives a sampler's series the label host: its instance without the port.
func named(expr string) string {
	return fmt.Sprintf(`label_replace(%s, "host", "$1", "instance", "(.*?)(:[0-9]+)?")`, expr)
}

// sampled is a sampler's figure on the chosen hosts, averaged over each step.
func sampled(figure string) string {
	return fmt.Sprintf(`avg_over_time(diag_node_%s{%s, instance=~"$host(:[0-9]+)?"}[$__interval])`, figure, samplersOfCluster)
}

// check is a panel with the worst device of each of the ten worst hosts.
func check(title, unit, expr, about string) panel {
	return panel{
		kind: lines, title: title, unit: unit, empty: noSampler, about: about + " The ten highest hosts at each moment are drawn.",
		queries: by("host", fmt.Sprintf("topk(10, max by (host) (%s))", named(expr))),
	}
}

func hostVariable() dashboard.VariableModel {
	known := fmt.Sprintf("last_over_time(%s[$__range]) or %s", of("diag_host_findings_total"), named("diag_node_cores{"+samplersOfCluster+"}"))
	host := queryVariable("host", "Host", "query_result(group by (host) ("+known+"))")
	host.Regex, host.Multi, host.IncludeAll, host.AllValue = new(`/host="([^"]+)"/`), new(true), new(true), new(".+")
	host.Current = &dashboard.VariableOption{
		Text: dashboard.StringOrArrayOfString{String: new("All")}, Value: dashboard.StringOrArrayOfString{String: new("$__all")},
	}
	return host
}

func hosts() board {
	const chosen = `host=~"$host"`
	lost := of("diag_host_lost_seconds_total", chosen)
	return board{
		name: "hosts", title: "Hosts", about: "The hosts on which tasks were slow, beside their CPU, disks and network.",
		variables: []dashboard.VariableModel{hostVariable()},
		links:     []dashboard.DashboardLink{link("Hosts in the agent", agentPage+"/hosts"+inCluster)},
		rows: [][]panel{{
			{kind: ranking, title: "Time lost by host", unit: units.Seconds, jobsBy: "host", queries: by("host", largest(total("host", lost))),
				about: "The time that jobs lost to findings that blame a host. Click for those jobs."},
			{kind: ranking, title: "Findings by host", unit: units.Short, jobsBy: "host",
				queries: []query{{"{{host}} {{rule}}", largest(total("host, rule", of("diag_host_findings_total", chosen)))}},
				about:   "How often each rule blamed a host."},
			{kind: ranking, title: "Unrelated jobs slowed", unit: units.Short, jobsBy: "host", alarm: 3,
				queries: by("host", largest("max by (host) ("+of("diag_host_slowed_jobs", chosen)+")")),
				about:   "Unrelated jobs whose tasks lagged on a host in the last 6 hours. One may be chance; several point to the host."},
		}, {
			{kind: columns, title: "Slow tasks: time lost", unit: units.Seconds, jobsBy: "host", queries: by("host", added("host", lost)),
				about: "A loss falls in the step in which its job was diagnosed, so look for its cause just before that."},
			check("CPU: busy", units.PercentUnit, sampled("cpu_user_ratio")+" + "+sampled("cpu_system_ratio"),
				"Programs and the kernel, as a share of all cores. From 85% a host is short of CPU."),
		}, {
			check("Disk: busy", units.PercentUnit, sampled("disk_busy_ratio"),
				"The busiest disk. From 85%, with slow requests or a queue, a host is short of disk."),
			check("Network: traffic", units.BytesPerSecondSI,
				sampled("network_receive_bytes_per_second")+" > "+sampled("network_send_bytes_per_second")+" or "+sampled("network_send_bytes_per_second"),
				"The busier direction of the busiest interface. A gigabit link carries 125 MB/s."),
		}, {
			check("CPU: load for each core", units.Short, sampled("load1")+" / "+sampled("cores"), "From 1.5, work is queued."),
			check("CPU: steal", units.PercentUnit, sampled("cpu_steal_ratio"), "What the hypervisor took. From 15% it slows tasks."),
			check("Memory: swapping", units.BytesPerSecondSI, sampled("swap_bytes_per_second"), "In and out. From 1 MB/s a host is short of memory."),
		}, {
			check("Disk: time for a request", units.Seconds, sampled("disk_await_seconds"),
				"The slowest disk, with queueing. 200 ms with little traffic suggests that it is failing."),
			check("Disk: space used", units.PercentUnit, sampled("disk_space_used_ratio"),
				"The fullest file system. By default YARN stops using a disk at 90%."),
			check("Network: packets lost", units.PercentUnit,
				"("+sampled("network_errors_per_second")+" + "+sampled("network_drops_per_second")+") / ("+sampled("network_packets_per_second")+" > 0)",
				"Errors and drops on the worst interface. From 1% the link is faulty."),
			check("Network: retransmits", units.PercentUnit, sampled("tcp_retransmit_ratio"), "TCP segments sent again. From 3% the network is at fault."),
		}},
	}
}
