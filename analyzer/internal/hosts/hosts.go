// Package hosts tells a slow host from slow work: by how each host's tasks kept pace, by its samples, by its record
// with other jobs, and by what YARN says of it.
package hosts

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

// Hosts is what is known of the hosts of one job.
type Hosts struct {
	stats *taskstats.Stats
	// Lagging is every task that took longer than its work accounts for, the worst first.
	Lagging Stragglers
	// Stragglers are those of them that waited, or that ran on a host which is blamed.
	Stragglers Stragglers
	// Paces has the hosts with a task to judge, and Machines those with samples.
	Paces    map[string]*Pace
	Machines map[string]*Machine

	slowCores map[string]bool
}

// New judges the job's hosts.
func New(s *taskstats.Stats) *Hosts {
	h := &Hosts{stats: s, Paces: map[string]*Pace{}, slowCores: map[string]bool{}}
	h.findSlowCores()
	h.findLagging()
	h.judgePaces()
	h.Stragglers = lists.Filter(h.Lagging, func(t *Straggler) bool { return t.Pace.Blamed() || t.StandsOut() })
	h.findMachines()
	return h
}

// MachinesByName sorts Machines.
func (h *Hosts) MachinesByName() []*Machine {
	return slices.SortedFunc(maps.Values(h.Machines), func(a, b *Machine) int { return cmp.Compare(a.Name, b.Name) })
}

// Healthy reports whether a task's host has samples of its CPU and disks, with no saturation while the task ran.
func (h *Hosts) Healthy(t *taskstats.Task) bool {
	m := h.Machines[t.Host()]
	if m == nil {
		return false
	}
	during := m.During(t)
	return stats.Known(during.CPU()) && stats.Known(during.Disk()) && len(m.Saturations(during)) == 0
}

// HasFigures reports whether anything is known of a task's host while the task ran.
func (h *Hosts) HasFigures(t *taskstats.Task) bool {
	m := h.Machines[t.Host()]
	return m != nil && m.During(t).HasFigures()
}

// Figures words what HasFigures finds.
func (h *Hosts) Figures(t *taskstats.Task) string {
	return t.Host() + " had " + h.Machines[t.Host()].During(t).Figures()
}

// Widespread reports whether a resource was saturated on most of the hosts with samples.
func (h *Hosts) Widespread(resource Resource) bool {
	saturated := 0
	for _, m := range h.Machines {
		if m.Saturated(m.DuringJob(), resource) {
			saturated++
		}
	}
	return 2*saturated > len(h.Machines)
}

// Undecided says what it would take to tell a slow host from a stall, or from neither. It is empty if nothing.
func (h *Hosts) Undecided() string {
	for _, t := range h.Stragglers {
		_, stalled := h.StallConfidence(t)
		if !t.Pace.Blamed() && !stalled && t.ExtraMS() >= h.stats.NoticeableMS {
			needs := h.stats.Conf.HistoryFile + " or the task's log"
			if h.stats.Conf.HasExecutors {
				needs = "samples of the host"
			}
			return fmt.Sprintf("%s, to tell a slow host from a stall. %s", needs, t)
		}
	}
	return h.stats.MissingPeers()
}

// StallConfidence says how surely a task waited for something other than its host, if anything speaks for that.
func (h *Hosts) StallConfidence(t *Straggler) (confidence cause.Confidence, stalled bool) {
	hostIsWell := t.Pace.OnPace > 0 || h.Healthy(t.Task)
	oneStretch, normalStart := t.OneStretch == Yes, t.SlowJVMStart == No
	// The first step includes start-up, which a slow host also stretches.
	stretchIsNotHosts := oneStretch && (t.Stretch > 0 || hostIsWell)
	switch {
	case oneStretch && normalStart:
		confidence = cause.Confirmed
	case stretchIsNotHosts, normalStart && hostIsWell && t.OneStretch != No, t.MayWaitForRemote():
		confidence = cause.Likely
	case hostIsWell, normalStart, oneStretch:
		confidence = cause.Possible
	default:
		return "", false
	}
	if !stats.Known(t.CPUMS) && !t.Overtaken {
		return cause.Possible, true // it may have been computing
	}
	return confidence, true
}

// YARNSays words the problems that YARN reports of a host, or is empty.
func (h *Hosts) YARNSays(host string) string {
	parts := []string{DescribeNode(h.stats.Job.Nodes[host])}
	if h.stats.LostHosts[host] {
		parts = append(parts, "it was lost or unusable during the job")
	}
	return strings.Join(lists.Distinct(parts), "; ")
}

// DescribeNode words a node's state, or is empty for a healthy one.
func DescribeNode(node job.Node) string {
	var parts []string
	if node.State != "" || node.Health != "" {
		report := human.Labelled(": ", human.Clip(node.Health, human.MaxDescription))
		parts = append(parts, "it is now "+cmp.Or(node.State, "RUNNING")+report)
	}
	if node.Blacklisted {
		parts = append(parts, "the job blacklisted it")
	}
	return strings.Join(parts, "; ")
}

// NoteYARN adds to a cause's evidence what YARN says of the first few hosts.
func (h *Hosts) NoteYARN(c *cause.Cause, hosts ...string) {
	const shown = 3
	for _, host := range lists.First(hosts, shown) {
		if says := h.YARNSays(host); says != "" {
			c.Note("YARN says of %s: %s.", host, says)
		}
	}
}
