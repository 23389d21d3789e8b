package report

import (
	"fmt"
	"strings"
	"time"

	"diag/analyzer"
	"diag/internal/human"
)

// Host writes a machine's verdict and then its figures, with times in the given zone.
func (w Writer) Host(d analyzer.HostDiagnosis, zone *time.Location) error {
	return w.write(d, func(p page) {
		layOutHostTitle(p, d)
		cores := OrBlank(d.Cores, func(n int64) string { return human.Plural(n, "core") })
		p.paragraph("", join(d.Source, period(d.FromMS, d.ToMS, zone), cores))
		if d.YARN != "" {
			p.paragraph("YARN", d.YARN)
		}
		if len(d.NotChecked) > 0 {
			p.paragraph("Not checked", "there are no samples of "+resourceNames(d.NotChecked))
		}

		for i, f := range d.Findings {
			tags := []string{string(f.Resource)}
			if worst := period(f.FromMS, f.ToMS, zone); worst != "" {
				tags = append(tags, "worst from "+worst)
			}
			p.entry(i+1, f.Summary, tags, bad)
			layOutFix(p, f.Fix)
		}

		layOutHostFigures(p, d)
		layOutProcesses(p, d.Processes)
	})
}

func layOutHostTitle(p page, d analyzer.HostDiagnosis) {
	summary := human.Labelled(": ", d.Summary)
	switch d.Verdict {
	case analyzer.Healthy:
		p.title(d.Host+" is healthy"+summary, good)
	case analyzer.Incomplete:
		p.title(d.Host+" shows no bottleneck in what was checked"+summary, doubtful)
	default:
		p.title(d.Host+" has a bottleneck"+summary, bad)
	}
}

// period gives a start and a length, or an empty text if either end is unknown.
func period(fromMS, toMS *int64, zone *time.Location) string {
	if fromMS == nil || toMS == nil {
		return ""
	}
	start := time.UnixMilli(*fromMS).In(zone).Format("2006-01-02 15:04:05 MST")
	return start + " for " + human.Duration(*toMS-*fromMS)
}

func resourceNames(resources []analyzer.Resource) string {
	var names []string
	for _, resource := range resources {
		names = append(names, string(resource))
	}
	return strings.Join(names, ", ")
}

func layOutProcesses(p page, processes []analyzer.HostProcess) {
	var rows [][]string
	for _, process := range processes {
		var disk string
		if process.DiskBytes > 0 {
			disk = bytesPerSecond(process.DiskBytes)
		}
		name := process.Name
		if process.Job != "" {
			name = process.Job + " (" + process.Name + ")"
		}
		cores := fmt.Sprintf("%.2f", process.Cores)
		rows = append(rows, []string{cores, disk, human.Bytes(process.MemoryBytes), process.User, name})
	}
	layOutTable(p, "Processes", []string{"CORES", "DISK", "MEMORY", "USER", "PROGRAM"}, rows)
}
