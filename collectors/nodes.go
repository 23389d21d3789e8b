package collectors

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"diag/collectors/internal/yarn"
	"diag/job"
)

// nodeListLife lets the steps of one diagnosis share a list, or the wait for a ResourceManager that hangs.
const nodeListLife = time.Minute

type nodeList struct {
	sync.Mutex
	nodes []yarn.Node
	err   error
	read  time.Time
	// now is a fresher list, with the rest of what explains a stuck job.
	now schedulingCache
}

func (c *Client) nodes(ctx context.Context) ([]yarn.Node, error) {
	list := &c.nodeList
	list.Lock()
	defer list.Unlock()
	if time.Since(list.read) > nodeListLife {
		if list.nodes, list.err = c.rm.Nodes(ctx); ctx.Err() == nil {
			list.read = time.Now()
		}
	}
	return list.nodes, list.err
}

// nodeOf prefers a running node, as a restarted worker may be listed twice. It is empty for a host that is not listed.
func nodeOf(nodes []yarn.Node, host string) (found yarn.Node) {
	for _, node := range nodes {
		if sameHost(node.NodeHostName, host) && found.State != "RUNNING" {
			found = node
		}
	}
	return found
}

// addNodes records the cluster's size, and what YARN has against the job's workers.
func addNodes(j *job.Job, nodes []yarn.Node, blacklisted []string) {
	for _, node := range nodes {
		if node.State == "RUNNING" {
			j.ClusterMB += int64(node.UsedMemoryMB + node.AvailMemoryMB)
		}
	}
	if !slices.ContainsFunc(nodes, func(node yarn.Node) bool { return node.Report() != job.Node{} }) && len(blacklisted) == 0 {
		return
	}
	j.Nodes = map[string]job.Node{}
	for _, host := range hostsOf(j) {
		report := nodeOf(nodes, host).Report()
		report.Blacklisted = slices.ContainsFunc(blacklisted, func(name string) bool { return sameHost(name, host) })
		if report != (job.Node{}) {
			j.Nodes[host] = report
		}
	}
}

func hostsOf(j *job.Job) []string {
	seen := map[string]bool{}
	for a := range j.Attempts {
		seen[a.Host] = true
	}
	for _, master := range j.Masters {
		seen[master.Host] = true
	}
	delete(seen, "")
	return slices.Sorted(maps.Keys(seen))
}
