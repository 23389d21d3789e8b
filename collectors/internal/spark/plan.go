package spark

import (
	"regexp"
	"strings"
	"time"

	"diag/job"
)

// maxFragmentNodes is the most operators that are kept of one stage.
const maxFragmentNodes = 100

type planInfo struct {
	Name     string                    `json:"nodeName"`
	Detail   string                    `json:"simpleString"`
	Children []*planInfo               `json:"children"`
	Metadata struct{ Location string } `json:"metadata"`
	Metrics  []planMetric              `json:"metrics"`
}

type planMetric struct {
	Name string `json:"name"`
	ID   int64  `json:"accumulatorId"`
	Type string `json:"metricType"`
}

// plan is every version of an execution's plan. Adaptive execution gives the operators new metrics each time that it
// plans again, and a stage reports those of the version that it ran.
type plan struct {
	fragments  map[int64]*fragment
	values     map[int64]int64
	broadcasts bool
}

// fragment is the operators between exchanges, which one stage runs.
type fragment struct{ nodes []node }

type node struct {
	job.PlanNode
	metrics []planMetric
}

func (p *plan) add(root *planInfo) {
	if p.fragments == nil {
		p.fragments, p.values = map[int64]*fragment{}, map[int64]int64{}
	}
	p.walk(root, &fragment{})
}

var (
	// wrappers run nothing of their own.
	wrappers = regexp.MustCompile(`^(?:WholeStageCodegen|InputAdapter|AdaptiveSparkPlan|\w+QueryStage$|ColumnarToRow)`)
	// columnNumber tells columns of one name apart, and differs between two uses of the same code.
	columnNumber = regexp.MustCompile(`#\d+L?|, \[(?:plan_)?id=#?\d+\]`)
)

func (p *plan) walk(info *planInfo, f *fragment) {
	if info == nil {
		return
	}

	isExchange := strings.HasSuffix(info.Name, "Exchange")
	if !wrappers.MatchString(info.Name) && len(f.nodes) < maxFragmentNodes {
		f.nodes = append(f.nodes, nodeOf(info, isExchange))
	}

	owner := f
	switch {
	case isExchange:
		// Both of its sides report its metrics, so they tell no stage from another.
		p.broadcasts = p.broadcasts || info.Name == "BroadcastExchange"
		owner, f = nil, &fragment{nodes: []node{nodeOf(info, false)}}
	case strings.HasPrefix(info.Name, "Subquery"):
		f = &fragment{}
	}

	for _, metric := range info.Metrics {
		p.fragments[metric.ID] = owner
	}
	for _, child := range info.Children {
		p.walk(child, f)
	}
}

func nodeOf(info *planInfo, input bool) node {
	_, location, _ := strings.Cut(strings.TrimSuffix(info.Metadata.Location, "]"), "[")
	location, _, _ = strings.Cut(location, ", ")
	detail := columnNumber.ReplaceAllString(info.Detail[:min(len(info.Detail), 1000)], "")
	return node{
		job.PlanNode{
			Name:     clip(strings.TrimSpace(info.Name)),
			Detail:   clip(detail),
			Input:    input,
			Location: clip(location),
		},
		info.Metrics,
	}
}

// set reports whether the metric is one of the plan's.
func (p *plan) set(id, value int64) bool {
	_, known := p.fragments[id]
	if known {
		p.values[id] = max(p.values[id], value)
	}
	return known
}

// nodesOf returns the operators, last first, of the fragment that has most of the stage's metrics.
func (p *plan) nodesOf(st *stage) []job.PlanNode {
	var best *fragment
	votes := map[*fragment]int{}
	for _, id := range st.metricIDs {
		if f := p.fragments[id]; f != nil {
			if votes[f]++; votes[f] > votes[best] {
				best = f
			}
		}
	}
	if best == nil {
		return nil
	}

	nodes := make([]job.PlanNode, len(best.nodes))
	for i, n := range best.nodes {
		nodes[i] = n.PlanNode
		for _, metric := range n.metrics {
			addMetric(&nodes[i], metric, p.values[metric.ID])
		}
	}
	return nodes
}

func addMetric(n *job.PlanNode, metric planMetric, value int64) {
	name, _, _ := strings.Cut(metric.Name, " total (") // Spark 2 names the statistics too
	name, _, _ = strings.Cut(name, " (")
	switch name {
	case "number of output rows", "shuffle records written":
		n.Rows = value
	case "data size", "size of files read", "written output":
		n.Bytes = value
	case "number of files read", "number of files", "number of written files":
		n.Files = value
	case "sort time", "shuffle write time", "time to build", "time to broadcast", "time to build hash map":
		if metric.Type == "nsTiming" {
			value /= int64(time.Millisecond)
		}
		n.MS += value
	}
}
