package analyzer

import (
	"cmp"
	"math"
	"slices"

	"diag/internal/human"
	"diag/job"
)

const (
	// A long record is also judged in up to maxParts parts of at least minPartMS, since its mean would hide a bad hour.
	maxParts  = 48
	minPartMS = 60_000
	// fullShare is where YARN stops using a disk by default.
	fullShare    = 0.9
	maxProcesses = 10
)

// HostDiagnosis is what the three checks made of a machine.
type HostDiagnosis struct {
	Schema  int     `json:"schema"`
	Verdict Verdict `json:"verdict"`
	Host    string  `json:"host"`
	Source  string  `json:"source"`
	FromMS  *int64  `json:"from_ms"`
	ToMS    *int64  `json:"to_ms"`
	Cores   *int64  `json:"cores"`
	// Summary is the main figures in words, and YARN what the ResourceManager has against the host.
	Summary   string        `json:"summary"`
	YARN      string        `json:"yarn"`
	HugePages string        `json:"huge_pages"`
	Findings  []HostFinding `json:"findings"`
	// NotChecked is the resources of which there are no samples.
	NotChecked []Resource    `json:"not_checked"`
	Figures    []HostFigure  `json:"figures"`
	Processes  []HostProcess `json:"processes"`
}

// HostFinding is a resource that was short. It has times if that was so for only a part of the record.
type HostFinding struct {
	Resource Resource `json:"resource"`
	Summary  string   `json:"summary"`
	Fix      string   `json:"fix"`
	FromMS   *int64   `json:"from_ms"`
	ToMS     *int64   `json:"to_ms"`
}

// HostFigure is one metric over the whole record.
type HostFigure struct {
	Metric job.HostMetric `json:"metric"`
	Device string         `json:"device"`
	Mean   float64        `json:"mean"`
	Peak   float64        `json:"peak"`
}

// HostProcess is a program, or a YARN container and its job.
type HostProcess struct {
	Name        string  `json:"name"`
	User        string  `json:"user"`
	Container   string  `json:"container"`
	Job         string  `json:"job"`
	Cores       float64 `json:"cores"`
	DiskBytes   float64 `json:"disk_bytes_rate"`
	MemoryBytes int64   `json:"memory_bytes"`
}

// AnalyzeHost judges a machine by itself. With no job to set it against, whatever is short is a finding.
func AnalyzeHost(name string, host job.Host, node job.Node) HostDiagnosis {
	all := reading{Host: &host}
	fromMS, toMS := host.Extent()
	d := HostDiagnosis{
		Schema: Schema, Verdict: Healthy, Host: name, Source: host.Source, FromMS: moment(fromMS), ToMS: moment(toMS), Cores: moment(int64(host.Cores)),
		Summary: all.figures(), YARN: describeNode(node), HugePages: host.HugePages,
		Findings: all.findings(fromMS, toMS), NotChecked: []Resource{}, Figures: []HostFigure{}, Processes: all.processes(),
	}
	for _, series := range host.Series {
		if mean := number(all.of(series.Metric, series.Device)); mean != nil {
			peak := slices.MaxFunc(series.Points, func(a, b job.Point) int { return cmp.Compare(a.Value, b.Value) })
			d.Figures = append(d.Figures, HostFigure{series.Metric, series.Device, *mean, peak.Value})
		}
	}
	for _, check := range []struct {
		resource Resource
		metrics  []job.HostMetric
	}{
		{CPU, []job.HostMetric{job.CPUUser}}, {Memory, []job.HostMetric{job.SwapBytes, job.MemoryPressure}},
		{Disk, []job.HostMetric{job.DiskBusy}}, {Network, []job.HostMetric{job.NetReceiveBytes}},
	} {
		if !slices.ContainsFunc(d.Figures, func(f HostFigure) bool { return slices.Contains(check.metrics, f.Metric) }) {
			d.Verdict, d.NotChecked = Incomplete, append(d.NotChecked, check.resource)
		}
	}
	if len(d.Findings) > 0 || node.State != "" {
		d.Verdict = HasFindings
	}
	return d
}

func (r reading) findings(fromMS, toMS int64) []HostFinding {
	findings := []HostFinding{}
	has := func(resource Resource) bool {
		return slices.ContainsFunc(findings, func(f HostFinding) bool { return f.Resource == resource })
	}
	for _, s := range r.strains(share{}, math.NaN()) {
		findings = append(findings, HostFinding{Resource: s.resource, Summary: capitalized(s.what), Fix: s.fix})
	}
	type spell struct {
		strain
		reading
	}
	var spells []spell
	step := max((toMS-fromMS)/maxParts, minPartMS)
	for start := fromMS; start < toMS; start += step {
		part := reading{r.Host, start, start + step}
		for _, s := range part.strains(share{}, math.NaN()) {
			spells = append(spells, spell{s, part})
		}
	}
	slices.SortStableFunc(spells, func(a, b spell) int { return cmp.Compare(b.degree, a.degree) })
	for _, s := range spells {
		if !has(s.resource) {
			findings = append(findings, HostFinding{s.resource, capitalized(s.what), s.fix, &s.fromMS, new(min(s.toMS, toMS))})
		}
	}
	if mount, used := highest(r.devices(job.DiskSpaceUsed), func(mount string) float64 { return r.of(job.DiskSpaceUsed, mount) }); used >= fullShare {
		findings = append(findings, HostFinding{
			Resource: Disk, Summary: "A full disk: " + mount + " is " + human.Percent(used) + " used", Fix: "Free space there. By default YARN stops using a disk at 90%.",
		})
	}
	return findings
}

// processes keeps the busiest by CPU, and the busiest by disk too.
func (r reading) processes() []HostProcess {
	processes, users := []HostProcess{}, r.users()
	var mostBytes float64
	for _, u := range users {
		mostBytes = max(mostBytes, u.DiskBytes)
	}
	for i, u := range users {
		if i < maxProcesses || u.DiskBytes > mostBytes/2 && len(processes) < 2*maxProcesses {
			processes = append(processes, HostProcess{u.Name, u.User, u.Container, jobOf(u), u.Cores, u.DiskBytes, u.MemoryBytes})
		}
	}
	return processes
}
