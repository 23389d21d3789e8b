package analyzer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"diag/internal/human"
	"diag/job"
)

func (m *jam) noWorker() *limit {
	w := m.Workers
	if w.Healthy > 0 {
		return nil
	}
	l := &limit{
		reason: "no worker is healthy", figures: "The ResourceManager has no worker to give a container on.", anywhere: true,
		fix: "Have the administrator start or mend the NodeManagers; `yarn node -list -all` shows them. The job then starts by itself.",
	}
	if label := human.Clip(m.app.Label, maxAppName); label != "" {
		l.reason = fmt.Sprintf("no healthy worker has the label %q", label)
		l.fix = "Submit it without that label, or have the administrator give the label to a healthy worker."
	}
	full := filter(slices.Sorted(maps.Keys(w.Reports)), func(host string) bool {
		report := w.Reports[host].Health
		return strings.Contains(report, "usable space is below") || strings.Contains(report, "dirs are bad")
	})
	if len(full) == 0 {
		return l
	}
	const key = "yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage"
	l.reason += ", as their disks are over the threshold"
	if !strings.Contains(w.Reports[full[0]].Health, "usable space") { // Hadoop 2.7 has one word for both
		l.reason += " or have failed"
	}
	l.fix = fixText(fmt.Sprintf("Free space in the folders that the report names, on %s, until their disks are below the threshold, "+
		"which is 90%% unless yarn-site.xml sets:", human.List(full)), key,
		"A worker comes back at its next check, within 2 minutes by default, and the job then starts by itself.")
	return l
}

func (m *jam) noWorkerLargeEnough() *limit {
	largest, cores := m.Workers.Largest, m.Scheduler == job.FairScheduler
	if len(largest) == 0 || slices.ContainsFunc(largest, func(size job.Size) bool { return m.fits(size, cores) }) {
		return nil
	}
	l := &limit{
		reason: fmt.Sprintf("no worker can hold its %s", m.noun), anywhere: true,
		figures: sentence(fmt.Sprintf("%s, and the largest healthy worker has %s in all", m.asks(), amount(largest[0], m.app.Asks.Cores > 1))),
		fix:     m.askLess(largest[0].MB, fmt.Sprintf("a worker needs yarn.nodemanager.resource.memory-mb=%d", m.app.Asks.MB)),
	}
	if largest[0].MB >= m.app.Asks.MB {
		l.fix = fmt.Sprintf("Waiting will not help. Submit it again, asking for at most %s for each %s.", human.Plural(largest[0].Cores, "core"), m.noun)
	}
	return l
}

func (m *jam) clusterFull(cores bool) *limit {
	w := m.Workers
	if len(w.Freest) == 0 || slices.ContainsFunc(w.Freest, func(size job.Size) bool { return m.fits(size, cores) }) {
		return nil
	}
	byCores := w.Freest[0].MB >= m.needs().MB
	l := &limit{
		reason: "no worker has room for its " + m.noun, scope: &job.Queue{Name: "root"}, anywhere: true,
		figures: sentence(fmt.Sprintf("%s, and the most that a worker has free is %s. The cluster has %s free of %s",
			m.asks(), amount(w.Freest[0], byCores), megabytes(w.Free.MB), megabytes(w.Total.MB))),
		fix: fmt.Sprintf("Wait for the largest applications to end, or ask their owners. To start at once, the queue needs preemption "+
			"and a guarantee of %s or more.", megabytes(m.app.Held.MB+m.needs().MB+m.queueUsedByOthersMB())),
	}
	if len(m.path) > 0 {
		l.scope = m.path[len(m.path)-1]
	}
	if m.app.Containers == 1 && w.Total.MB-w.Free.MB <= m.app.Held.MB && !byCores {
		l.reason, l.scope = fmt.Sprintf("no worker can hold its %s beside its master", m.noun), nil
		l.fix = m.askLess(w.Freest[0].MB, "the cluster needs another worker")
	} else if w.Down > 0 {
		l.fix += fmt.Sprintf(" Bring back the %s.", human.Plural(w.Down, "unhealthy or lost worker"))
	}
	return l
}

func (m *jam) queueUsedByOthersMB() int64 {
	if len(m.path) == 0 {
		return 0
	}
	return max(m.path[0].Used.MB-m.app.Held.MB, 0)
}
