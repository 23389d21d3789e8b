package analyzer

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"diag/internal/human"
	"diag/job"
)

const (
	nodeLostID     = "node-lost"
	nodeConnectKey = "yarn.client.nodemanager-connect.max-wait-ms"
	// briefConnectMS is a sixth of Hadoop's default.
	briefConnectMS = 30_000
)

var nodeLost = rule{
	Rule: Rule{
		ID: nodeLostID, Kind: Slowness, Title: "A worker was lost during the job",
		Detects: "Work done again because a worker vanished, as a spot instance does, became unhealthy or was decommissioned.",
		Method: "The master names the attempts that it gave up for that reason. The fetch failures, timeouts and failed launches " +
			"on that worker, and the reducers' waits, follow from it. A worker that the master never gave up, but whose output " +
			"could not be fetched and that YARN now has out of service, is only likely.",
		Remedy: "Mend or replace the worker. Drain workers before removing them, and keep long jobs off spot instances.",
	},
	readsTasks: true,
	settings:   []string{nodeConnectKey},
	check:      checkNodeLost,
}

// lostWithHost reports whether a failure is one that a worker's going explains. YARN takes ten minutes to notice, which is
// also how long a task may be silent.
func (s *study) lostWithHost(f failure, lastWorkMS map[string]int64) bool {
	a := f.attempt
	switch {
	case masterSays(nodeLostMessage, a):
		return true
	case !s.gone(a.Host) || !outputLost(a) && lastWorkMS[a.Host] > a.StartMS:
		return false
	case outputLost(a):
		return s.lostHosts[a.Host] || lastWorkMS[a.Host] < f.task.Attempts[len(f.task.Attempts)-1].StartMS
	}
	silent := f.rule == taskTimeoutID && f.task.State == job.Succeeded
	return s.lostHosts[a.Host] && (silent || strings.HasPrefix(a.Diagnostics, "Container launch failed"))
}

func checkNodeLost(s *study) outcome {
	followed := map[*job.Attempt]bool{}
	for _, f := range s.failures {
		followed[f.attempt] = f.rule == nodeLostID
	}
	lost := s.setbacks(func(a *job.Attempt) bool { return followed[a] || masterSays(nodeLostMessage, a) })
	if len(lost) == 0 {
		return ruledOut("no attempt was lost with its worker")
	}
	finished := filter(lost, func(b setback) bool { return outputLost(b.ended) })
	var reducers []setback
	if len(finished) > 0 {
		reducers = s.reducerSetbacks(finished)
	}
	c := s.lossCause(slices.Concat(lost, reducers))
	hosts := hostsLosing(lost)
	c.Subject.Hosts = hosts
	c.Summary = fmt.Sprintf("The job lost %s, and %s with it", hosts[0], human.Plural(len(lost), "attempt"))
	if len(hosts) > 1 {
		c.Summary = fmt.Sprintf("The job lost %d workers, and %s with them", len(hosts), human.Plural(len(lost), "attempt"))
		c.note("They were %s.", human.List(hosts))
	}
	if !slices.ContainsFunc(hosts, func(host string) bool { return s.lostHosts[host] }) {
		c.Confidence = Likely
		c.note("The master was not told so, and YARN does not say since when the worker is out of service.")
	}
	if len(finished) > 0 {
		c.note("%s had finished, but a map's output stays on its worker.", human.Plural(len(finished), "map"))
		s.claimFetching(c)
	}
	if len(reducers) > 0 {
		c.note("%s started again for want of that output.", human.Plural(len(reducers), "reducer"))
	}
	for _, host := range hosts[:min(len(hosts), 3)] {
		if says := describeNode(s.job.Nodes[host]); says != "" {
			c.note("YARN says of %s: %s.", host, says)
		}
	}
	c.Fix = nodeLostFix(hosts[0], s.job.Nodes[hosts[0]].State)
	// The attempt is not run again until the master has given up stopping its container.
	if slices.ContainsFunc(lost, func(b setback) bool { return strings.Contains(b.ended.Diagnostics, "\ncleanup failed for container") }) &&
		s.conf.number(nodeConnectKey, math.MaxInt64) > briefConnectMS {
		c.note("Before it ran an attempt again, the master kept trying to reach that worker's NodeManager.")
		c.Fix = fixText(c.Fix+" To recover sooner next time:", s.conf.set(nodeConnectKey, briefConnectMS),
			"Not where NodeManagers are restarted under running jobs, and take longer than that.")
	}
	return found(c)
}

func nodeLostFix(host, state string) string {
	const innocent = "Nothing in the job is at fault. "
	switch state {
	case "UNHEALTHY":
		return innocent + "Ask the administrator to mend what the health report of " + host + " names."
	case "DECOMMISSIONED", "DECOMMISSIONING", "SHUTDOWN":
		return innocent + "Ask the administrator to let jobs finish before a worker is removed: yarn rmadmin -refreshNodes -g SECONDS -client " +
			"(Hadoop 2.9 and later)."
	}
	return innocent + "Ask the administrator why " + host + " went; the ResourceManager's log has its \"Node Transitioned\" line. " +
		"If it was a spot instance, run long jobs with reducers on workers that stay."
}
