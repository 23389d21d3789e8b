package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"diag/analyzer"
	"diag/internal/human"
	"diag/job"
)

const maxHostsShown = 12

// column is a metric in a table of devices, or in a line about the machine.
type column struct {
	label  string
	metric job.HostMetric
	word   func(float64) string
}

func rate(bytes float64) string { return human.Bytes(bytes) + "/s" }

var (
	machineLines = []struct {
		name    string
		columns []column
	}{
		{"CPU", []column{{"user", job.CPUUser, human.Percent}, {"system", job.CPUSystem, human.Percent}, {"iowait", job.CPUIOWait, human.Percent}, {"steal", job.CPUSteal, human.Percent}, {"load", job.Load, human.Decimal}}},
		{"Memory", []column{{"used", job.MemoryUsed, human.Percent}, {"swapping", job.SwapBytes, rate}}},
		{"Stalls", []column{{"CPU", job.CPUPressure, human.Percent}, {"memory", job.MemoryPressure, human.Percent}, {"I/O", job.IOPressure, human.Percent}}},
		{"TCP", []column{{"retransmits", job.TCPRetransmits, func(share float64) string { return human.Decimal(100*share) + "%" }}}},
	}
	deviceTables = []struct {
		heading, device string
		columns         []column
	}{
		{"Disks", "DISK", []column{{"BUSY", job.DiskBusy, human.Percent}, {"AWAIT MS", job.DiskAwaitMS, human.Decimal}, {"QUEUE", job.DiskQueue, human.Decimal}, {"READ", job.DiskReadBytes, rate}, {"WRITE", job.DiskWriteBytes, rate}}},
		{"Space", "MOUNT", []column{{"USED", job.DiskSpaceUsed, human.Percent}}},
		{"Network", "LINK", []column{{"IN", job.NetReceiveBytes, rate}, {"OUT", job.NetSendBytes, rate}, {"SPEED", job.NetLinkBytes, rate}, {"ERRORS/S", job.NetErrors, human.Decimal}, {"DROPS/S", job.NetDrops, human.Decimal}}},
	}
)

// Host writes a machine's verdict and then its figures, with times in the given zone.
func (w Writer) Host(d analyzer.HostDiagnosis, zone *time.Location) error {
	when := func(fromMS, toMS *int64) string {
		if fromMS == nil || toMS == nil {
			return ""
		}
		return time.UnixMilli(*fromMS).In(zone).Format("2006-01-02 15:04:05 MST") + " for " + human.Duration(*toMS-*fromMS)
	}
	return w.write(d, func(p page) {
		switch summary := human.Labelled(": ", d.Summary); d.Verdict {
		case analyzer.Healthy:
			p.title(d.Host+" is healthy"+summary, good)
		case analyzer.Incomplete:
			p.title(d.Host+" shows no shortage in what was checked"+summary, doubtful)
		default:
			p.title(d.Host+" is under strain"+summary, bad)
		}
		p.paragraph("", join([]string{d.Source, when(d.FromMS, d.ToMS), known(d.Cores, func(n int64) string { return human.Plural(n, "core") })}))
		if d.YARN != "" {
			p.paragraph("YARN", d.YARN)
		}
		if len(d.NotChecked) > 0 {
			p.paragraph("Not checked", resources(d.NotChecked)+", of which there are no samples")
		}
		for i, f := range d.Findings {
			p.entry(i+1, f.Summary, join([]string{string(f.Resource), human.Labelled("worst from ", when(f.FromMS, f.ToMS))}), bad)
			p.paragraph("Fix", f.Fix)
		}
		layOutFigures(p, d)
		layOutProcesses(p, d.Processes)
	})
}

func resources(list []analyzer.Resource) string {
	var names []string
	for _, resource := range list {
		names = append(names, string(resource))
	}
	return strings.Join(names, ", ")
}

func layOutFigures(p page, d analyzer.HostDiagnosis) {
	means := map[[2]string]float64{}
	for _, f := range d.Figures {
		means[[2]string{string(f.Metric), f.Device}] = f.Mean
	}
	cell := func(c column, device string) string {
		if mean, ok := means[[2]string{string(c.metric), device}]; ok {
			return c.word(mean)
		}
		return ""
	}
	var lines [][2]string
	for _, line := range machineLines {
		var parts []string
		for _, c := range line.columns {
			parts = append(parts, human.Labelled(c.label+" ", cell(c, "")))
		}
		if load, ok := means[[2]string{string(job.Load), ""}]; ok && line.name == "CPU" && d.Cores != nil {
			parts = append(parts, human.Decimal(load/float64(*d.Cores))+" a core")
		}
		lines = append(lines, [2]string{line.name, join(parts)})
	}
	if lines = slices.DeleteFunc(append(lines, [2]string{"Huge pages", d.HugePages}), func(line [2]string) bool { return line[1] == "" }); len(lines) > 0 {
		p.heading("Machine")
		p.definitions(lines)
	}
	for _, table := range deviceTables {
		header, seen := []string{table.device}, map[string]bool{}
		for _, c := range table.columns {
			header = append(header, c.label)
		}
		var rows [][]string
		for _, f := range d.Figures {
			if seen[f.Device] || !slices.ContainsFunc(table.columns, func(c column) bool { return c.metric == f.Metric }) {
				continue
			}
			row := []string{f.Device}
			for _, c := range table.columns {
				row = append(row, cell(c, f.Device))
			}
			rows, seen[f.Device] = append(rows, row), true
		}
		layOutTable(p, table.heading, header, rows)
	}
}

func layOutProcesses(p page, processes []analyzer.HostProcess) {
	var rows [][]string
	for _, process := range processes {
		disk, name := "", process.Name
		if process.DiskBytes > 0 {
			disk = rate(process.DiskBytes)
		}
		if process.Job != "" {
			name = process.Job + " (" + process.Name + ")"
		}
		rows = append(rows, []string{fmt.Sprintf("%.2f", process.Cores), disk, human.Bytes(process.MemoryBytes), process.User, name})
	}
	layOutTable(p, "Processes", []string{"CORES", "DISK", "MEMORY", "USER", "PROGRAM"}, rows)
}

// layOutHosts puts the hosts with something against them first.
func layOutHosts(p page, hosts []analyzer.HostSummary) {
	remarks := func(h analyzer.HostSummary) string {
		return join([]string{human.Labelled("short of ", resources(h.Strains)), h.YARN})
	}
	hosts = slices.SortedStableFunc(slices.Values(hosts), func(a, b analyzer.HostSummary) int { return cmp.Compare(len(remarks(b)), len(remarks(a))) })
	var rows [][]string
	for _, h := range hosts[:min(len(hosts), maxHostsShown)] {
		network := cmp.Or(known(h.NetworkShare, human.Percent), known(h.NetworkBytes, rate))
		rows = append(rows, []string{h.Name, known(h.CPUShare, human.Percent), known(h.DiskShare, human.Percent), network, remarks(h)})
	}
	if len(hosts) > maxHostsShown {
		rows = append(rows, []string{fmt.Sprintf("%d more", len(hosts)-maxHostsShown), "", "", "", ""})
	}
	layOutTable(p, "Hosts, while the job's tasks ran", []string{"HOST", "CPU", "DISK", "NETWORK", "REMARKS"}, rows)
}

// layOutTable leaves out the columns that are empty, and the whole table if it is.
func layOutTable(p page, heading string, header []string, rows [][]string) {
	for column := len(header) - 1; column >= 0; column-- {
		if !slices.ContainsFunc(rows, func(row []string) bool { return row[column] != "" }) {
			header = slices.Delete(header, column, column+1)
			for i := range rows {
				rows[i] = slices.Delete(rows[i], column, column+1)
			}
		}
	}
	if len(rows) > 0 {
		p.heading(heading)
		p.table(header, rows)
	}
}
