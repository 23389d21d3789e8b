package scheduling

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/lists"
	"diag/internal/human"
	"diag/job"
)

func (a *pendingApp) noHealthyNode() *limit {
	nodes := a.Workers
	if nodes.Healthy > 0 {
		return nil
	}
	l := &limit{
		reason:  "no node is healthy",
		figures: "The ResourceManager has no node to give a container on.",
		fix: advice.Say("Have the administrator start or repair the NodeManagers. The job then starts by itself. " +
			"This shows them:").Paste("yarn node -list -all"),
		inEveryQueue: true,
	}
	if label := human.Clip(a.app.Label, human.MaxName); label != "" {
		l.reason = fmt.Sprintf("no healthy node has the label %q", label)
		l.fix = advice.Say("Submit it without that label, or have the administrator give the label to a healthy node.")
	} else if nodes.OutOfReach > 0 {
		l.reason = fmt.Sprintf("every healthy node has a label, and its %s asks for none", a.noun)
		l.figures = "An ApplicationMaster runs only on nodes with the label that it asks for. A task may borrow " +
			"others, unless their label is exclusive."
		l.fix = advice.Say("Submit it again with a label that its queue may use:").
			Set(a.pass.Conf.Assign(engine.NodeLabel, "LABEL")).
			Say("This shows the labels:").Paste("yarn cluster --list-node-labels")
	}

	full := lists.Filter(slices.Sorted(maps.Keys(nodes.Reports)), func(host string) bool {
		report := nodes.Reports[host].Health
		return strings.Contains(report, "usable space is below") || strings.Contains(report, "dirs are bad")
	})
	if len(full) == 0 {
		return l
	}
	l.reason += ", as their disks are over the threshold"
	if !strings.Contains(nodes.Reports[full[0]].Health, "usable space") { // Hadoop 2.7 has one word for both
		l.reason += " or have failed"
	}
	l.fix = advice.Say("Free space in the folders that the report names, on %s, until their disks are below the "+
		"threshold, which is 90%% unless yarn-site.xml sets:", human.List(full)).
		Paste(engine.CommonKey(engine.NodeDiskThreshold)).
		Say("A node comes back at its next check, within 2 minutes by default, and the job then starts by itself.")
	return l
}

func (a *pendingApp) noNodeLargeEnough() *limit {
	if len(a.Workers.Largest) == 0 || a.fitsInAny(a.Workers.Largest, a.surelyCounted()) {
		return nil
	}
	largest, asks := a.Workers.Largest[0], a.app.Asks
	l := &limit{
		reason: "no node can hold its " + a.noun,
		figures: fmt.Sprintf("%s, and the largest healthy node has %s in all.",
			human.Capitalized(a.request()), amount(largest, asks.Cores > 1)),
		fix: a.askForLess(largest.MB,
			fmt.Sprintf("a node needs %s=%d", engine.CommonKey(engine.NodeMB), asks.MB)),
		inEveryQueue: true,
	}
	if largest.MB >= asks.MB {
		l.fix = advice.Say("Waiting will not help. Submit it again, asking for at most %s for each %s.",
			human.Plural(largest.Cores, "core"), a.noun)
	}
	return l
}

func (a *pendingApp) clusterFull(resources counted) *limit {
	nodes := a.Workers
	if len(nodes.Freest) == 0 || a.fitsInAny(nodes.Freest, resources) {
		return nil
	}
	freest := nodes.Freest[0]
	byCores := freest.MB >= a.needs().MB
	l := &limit{
		reason: "no node has capacity for its " + a.noun,
		figures: fmt.Sprintf("%s, and the most that a node has free is %s. The cluster has %s free of %s.",
			human.Capitalized(a.request()), amount(freest, byCores),
			human.Megabytes(nodes.Free.MB), human.Megabytes(nodes.Total.MB)),
		inEveryQueue: true,
	}

	onlyOwnAMRuns := a.app.Containers == 1 && nodes.Total.MB-nodes.Free.MB <= a.app.Held.MB
	if onlyOwnAMRuns && !byCores {
		l.reason = fmt.Sprintf("no node can hold its %s beside its ApplicationMaster", a.noun)
		l.fix = a.askForLess(freest.MB, "the cluster needs another node")
		return l
	}

	l.queue = &job.Queue{Name: "root"}
	guaranteeMB := a.app.Held.MB + a.needs().MB
	if len(a.path) > 0 {
		l.queue = a.path[len(a.path)-1]
		guaranteeMB += max(a.path[0].Used.MB-a.app.Held.MB, 0)
	}
	l.fix = advice.Say("Wait for the largest applications to end, or ask their owners. To start at once, the queue "+
		"needs preemption and a guarantee of %s or more.", human.Megabytes(guaranteeMB))
	if nodes.Down > 0 {
		l.fix = l.fix.Say("Bring back the %s.", human.Plural(nodes.Down, "unhealthy or lost node"))
	}
	return l
}
