package cluster

import (
	"fmt"
	"slices"
	"strings"

	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/hosts"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
)

// ruleOutHosts says why no host is to blame, or what it would take to know.
func ruleOutHosts(p *rule.Pass) cause.Outcome {
	slow := p.Where(func(t *taskstats.Task) bool {
		return t.Slow(t.Stage.Typical.MS, taskstats.StragglerRatio) || t.OffCPU()
	})
	suspects := slow
	if len(slow) == 0 {
		suspects = p.BySlowness
	}
	suspects = lists.FirstOfEach(suspects, cause.MaxSubjects, (*taskstats.Task).Host)
	figures := hostFigures(p, suspects)
	if len(suspects) > 0 && lists.Count(suspects, p.Hosts.Healthy) == len(suspects) {
		return cause.RuledOut("while the slowest tasks ran, nothing on their hosts was saturated, except by the "+
			"job's own work: %s", figures)
	}
	if missing := p.Hosts.Undecided(); missing != "" {
		overtaken := slices.ContainsFunc(p.Hosts.Stragglers, func(t *hosts.Straggler) bool {
			return t.Overtaken && t.ExtraMS() >= p.NoticeableMS
		})
		return cause.Outcome{Needs: missing, Suspect: overtaken} // the task that won shows no unexplained time
	}

	figures = human.Labelled("; ", figures)
	stragglers, waiting := p.Hosts.Stragglers, p.Where((*taskstats.Task).OffCPU)
	mostWaited := 2*len(waiting) > len(p.BySlowness)
	switch {
	case len(stragglers) > 0 && stragglers[0].MayWaitForRemote():
		return cause.RuledOut("%s waited, as such tasks do for %s, and nothing points at its host",
			stragglers[0].Name(), stragglers[0].Stage.Remote())
	case mostWaited && waiting[0].Stage.WaitsForRemote():
		return cause.Suspects("a task that does not wait for %s, to judge its host by", waiting[0].Stage.Remote())
	case len(stragglers) > 0:
		return cause.RuledOut("%s waited, but the signs point away from its host, %s%s",
			stragglers[0].Name(), stragglers[0].Host(), figures)
	case mostWaited && !p.Hosts.Healthy(waiting[0]):
		return cause.Suspects("samples of the hosts: most tasks were off the CPU for over half their time, as on " +
			"busy hosts or when they wait for a service")
	case len(slow) > 0:
		return cause.RuledOut("%s%s", slowByTheirWork(p, slow), figures)
	}
	return cause.RuledOut("no host's tasks took noticeably longer than their work needs%s", figures)
}

// hostFigures words the samples of a few of the tasks' hosts, the healthy ones first.
func hostFigures(p *rule.Pass, tasks []*taskstats.Task) string {
	const shown = 3
	healthy := lists.Filter(tasks, p.Hosts.Healthy)
	others := lists.Filter(tasks, func(t *taskstats.Task) bool { return !p.Hosts.Healthy(t) && p.Hosts.HasFigures(t) })
	if len(tasks) > 0 && len(healthy)+len(others) == 0 {
		return "that is by timings alone, with no host samples"
	}
	return strings.Join(lists.Map(lists.First(slices.Concat(healthy, others), shown), p.Hosts.Figures), "; ")
}

func slowByTheirWork(p *rule.Pass, slow []*taskstats.Task) string {
	hosts, worst := taskstats.HostsOf(slow), slow[0]
	theirs := lists.Set(hosts)
	normal := lists.Count(p.BySlowness, func(t *taskstats.Task) bool {
		return theirs[t.Host()] && t.MS <= taskstats.OnPaceRatio*t.Stage.Typical.MS
	})

	text := "the slow tasks ran on " + human.List(hosts)
	if normal > 0 {
		text += ", as did " + human.Plural(normal, "normal one")
	}
	if !stats.Known(worst.CPUMS) {
		return text + ", and their input accounts for their time"
	}
	return text + fmt.Sprintf(", and their work accounts for their time: %s used %s of CPU against a typical %s",
		worst.Name(), human.Duration(worst.CPUMS), human.Duration(worst.Stage.Typical.CPUMS))
}
