package analyzer

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"diag/analyzer/internal/stats"
	"diag/internal/human"
	"diag/job"
)

// lookBackMS is how long before a job a host is looked at, to compare it with itself.
const lookBackMS = 10 * 60_000

// machine is a worker with samples, and the job's attempts on it.
type machine struct {
	name     string
	host     *job.Host
	study    *study
	attempts []*job.Attempt
	// usualLinkBytes is the other workers' link speed.
	usualLinkBytes float64
}

func newMachines(s *study) map[string]*machine {
	machines := map[string]*machine{}
	for name, host := range s.job.Hosts {
		machines[name] = &machine{name: name, host: &host, study: s}
	}
	for a := range s.job.Attempts {
		if m := machines[a.Host]; m != nil && a.Ran() {
			m.attempts = append(m.attempts, a)
		}
	}
	maps.DeleteFunc(machines, func(_ string, m *machine) bool { return len(m.attempts) == 0 })
	speeds := map[*machine]float64{}
	for _, m := range machines {
		link, _ := m.duringJob().busiestLink()
		speeds[m] = m.duringJob().of(job.NetLinkBytes, link)
	}
	for m := range speeds {
		m.usualLinkBytes = stats.Median(slices.Collect(maps.Keys(speeds)), func(other *machine) float64 {
			if other == m {
				return math.NaN()
			}
			return speeds[other]
		})
	}
	return machines
}

func (s *study) machinesByName() []*machine {
	return slices.SortedFunc(maps.Values(s.machines), func(a, b *machine) int { return cmp.Compare(a.name, b.name) })
}

func (m *machine) between(fromMS, toMS int64) reading {
	return reading{m.host, fromMS, max(toMS, fromMS+1)}
}

func (m *machine) during(t *sample) reading { return m.between(int64(t.beginMS), t.attempt.FinishMS) }

// duringJob is from the job's first attempt on the host to its last.
func (m *machine) duringJob() reading {
	fromMS, toMS := m.attempts[0].StartMS, int64(0)
	for _, a := range m.attempts {
		fromMS, toMS = min(fromMS, a.StartMS), max(toMS, a.FinishMS)
	}
	return m.between(fromMS, toMS)
}

// beforeJob takes what there is of the minutes before.
func (m *machine) beforeJob() reading {
	toMS := cmp.Or(m.study.job.SubmitMS, m.study.firstMS)
	fromMS := toMS - lookBackMS
	if points := m.between(fromMS, toMS).points(job.CPUUser, ""); len(points) > 0 {
		fromMS = max(fromMS, points[0].FromMS)
	}
	return m.between(min(fromMS, toMS-floorMS), toMS)
}

// own is what the job's counters say that it used of the host.
func (m *machine) own(r reading) share {
	// Output is written as a spill, and again as a merge or as replicas.
	const writesOfOutput = 3
	own := share{job: cmp.Or(m.study.job.ID, "unknown")}
	for _, a := range m.attempts {
		overlapMS := min(a.FinishMS, r.toMS) - max(a.StartMS, r.fromMS)
		if overlapMS <= 0 {
			continue
		}
		measures := &cmp.Or(m.study.lenders[a], a).Measures
		perMS := func(which job.Measure) float64 {
			value, _ := measures.Get(which)
			return float64(value) / float64(a.FinishMS-a.StartMS) * float64(overlapMS) / float64(r.toMS-r.fromMS)
		}
		if _, measured := measures.Get(job.CPUMS); measured {
			own.cores += perMS(job.CPUMS)
		} else {
			own.cores += float64(overlapMS) / float64(r.toMS-r.fromMS)
		}
		own.diskBytes += 1000 * (perMS(job.InputBytes) + writesOfOutput*perMS(job.OutputBytes))
		own.netBytes += 1000 * (perMS(job.InputBytes) + perMS(job.OutputBytes))
	}
	return own
}

func (m *machine) strains(r reading) []strain { return r.strains(m.own(r), m.usualLinkBytes) }

func (m *machine) short(r reading, of Resource) bool {
	return slices.ContainsFunc(m.strains(r), func(s strain) bool { return s.resource == of })
}

// yarnSays words what YARN has against a host, or nothing.
func (s *study) yarnSays(host string) string {
	var parts []string
	if node := s.job.Nodes[host]; node != (job.Node{}) {
		parts = append(parts, describeNode(node))
	}
	if s.lostHosts[host] {
		parts = append(parts, "it was lost or unusable during the job")
	}
	return strings.Join(parts, "; ")
}

func describeNode(node job.Node) string {
	var parts []string
	if node.State != "" || node.Health != "" {
		parts = append(parts, "it is now "+cmp.Or(node.State, "RUNNING")+human.Labelled(": ", human.Clip(node.Health, maxDescription)))
	}
	if node.Blacklisted {
		parts = append(parts, "the job blacklisted it")
	}
	return strings.Join(parts, "; ")
}

// hostSummaries lists the hosts of which more is known than their tasks' timings.
func (s *study) hostSummaries() (hosts []HostSummary) {
	names := slices.Concat(slices.Collect(maps.Keys(s.machines)), slices.Collect(maps.Keys(s.job.Nodes)), slices.Collect(maps.Keys(s.lostHosts)))
	slices.Sort(names)
	for _, name := range distinct(names) {
		summary := HostSummary{Name: name, YARN: s.yarnSays(name), Strains: []Resource{}}
		if m := s.machines[name]; m != nil {
			r := m.duringJob()
			link, traffic := r.busiestLink()
			_, disk := r.busiestDisk()
			summary.Source, summary.CPUShare, summary.DiskShare = m.host.Source, number(r.cpu()), number(disk)
			summary.NetworkShare, summary.NetworkBytes = number(r.linkShare(link)), number(traffic)
			for _, strain := range m.strains(r) {
				summary.Strains = append(summary.Strains, strain.resource)
			}
		}
		hosts = append(hosts, summary)
	}
	return hosts
}

// number is nil for an absent figure.
func number(value float64) *float64 {
	if !known(value) || math.IsInf(value, 0) {
		return nil
	}
	return &value
}
