package tez

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"diag/collectors/internal/timeline"
	"diag/job"
)

// plan is a DAG's vertices and edges as it was submitted. It has no operators.
type plan struct {
	Name    string `json:"dagName"`
	Context struct {
		CallerID    string `json:"callerId"`
		Description string `json:"description"`
	} `json:"dagContext"`
	// Info is JSON in a string, and is where Tez before 0.8 has the SQL.
	Info     string `json:"dagInfo"`
	Vertices []struct {
		Name      string     `json:"vertexName"`
		Processor string     `json:"processorClass"`
		Inputs    []struct{} `json:"additionalInputs"`
	} `json:"vertices"`
	Edges []struct {
		From     string `json:"inputVertexName"`
		To       string `json:"outputVertexName"`
		Movement string `json:"dataMovementType"`
	} `json:"edges"`
}

// readPlan is nil for one that cannot be read.
func readPlan(text []byte) *plan {
	var p plan
	if json.Unmarshal(text, &p, timeline.Lenient) != nil {
		return nil
	}
	if p.Context.Description == "" {
		_ = json.Unmarshal([]byte(p.Info), &p.Context, timeline.Lenient) // other programs put plain text there
	}
	p.Info = ""
	return &p
}

func (p *plan) isHive() bool {
	return len(p.Vertices) > 0 && strings.Contains(p.Vertices[0].Processor, ".hive.")
}

func (v *vertex) stageName() string { return cmp.Or(v.name, v.id) }

// shape returns the DAG's stages without their tasks, parents first, and the vertex of each.
func (d *dag) shape() ([]job.Stage, map[string]*vertex) {
	stages, vertices := map[string]*job.Stage{}, map[string]*vertex{}
	for _, id := range slices.SortedFunc(maps.Keys(d.vertices), byNumbers) {
		v := d.vertices[id]
		stage := &job.Stage{Name: v.stageName(), Planned: v.planned}
		if v.readsFiles {
			stage.Reads = job.ReadsFiles
		}
		stages[stage.Name], vertices[stage.Name] = stage, v
	}
	if d.plan != nil {
		d.plan.link(stages)
	} else {
		d.linkBySources(stages)
	}

	ordered := parentsFirst(stages)
	for i := range ordered {
		stage := &ordered[i]
		if stage.Reads == "" && len(stage.Parents) > 0 && len(stage.Parents) == len(stage.Broadcasts) {
			stage.Reads = job.ReadsBroadcast
		}
		stage.Reads = stage.Input()
	}
	return ordered, vertices
}

func (p *plan) link(stages map[string]*job.Stage) {
	for _, v := range p.Vertices {
		if stage := stages[v.Name]; stage != nil && len(v.Inputs) > 0 {
			stage.Reads = job.ReadsFiles
		}
	}
	linked := map[[2]string]bool{}
	for _, edge := range p.Edges {
		stage, pair := stages[edge.To], [2]string{edge.From, edge.To}
		if stage == nil || stages[edge.From] == nil || linked[pair] {
			continue
		}
		linked[pair] = true
		stage.Parents = append(stage.Parents, edge.From)
		if edge.Movement == "BROADCAST" {
			stage.Broadcasts = append(stage.Broadcasts, edge.From)
		}
	}
}

// linkBySources does not know the kinds of the edges, but what feeds a vertex that reads files is a map join's table.
func (d *dag) linkBySources(stages map[string]*job.Stage) {
	for _, v := range d.vertices {
		stage := stages[v.stageName()]
		for _, id := range v.sources {
			if source := d.vertices[id]; source != nil {
				stage.Parents = append(stage.Parents, source.stageName())
			}
		}
		slices.Sort(stage.Parents)
		if v.readsFiles {
			stage.Broadcasts = slices.Clone(stage.Parents)
		}
		// Without any edge, as in a history that has lost its start, Hive's names still tell.
		if len(stage.Parents) == 0 && strings.HasPrefix(stage.Name, "Reducer ") {
			stage.Reads = job.ReadsShuffle
		}
	}
}

// parentsFirst otherwise keeps the order of the names. The stages of a cycle, which only damage can make, come last.
func parentsFirst(stages map[string]*job.Stage) []job.Stage {
	names := slices.SortedFunc(maps.Keys(stages), byNumbers)
	waitsFor, children := map[string]int{}, map[string][]string{}
	var ready []string
	for _, name := range names {
		waitsFor[name] = len(stages[name].Parents)
		for _, parent := range stages[name].Parents {
			children[parent] = append(children[parent], name)
		}
		if waitsFor[name] == 0 {
			ready = append(ready, name)
		}
	}
	for i := 0; i < len(ready); i++ {
		for _, child := range children[ready[i]] {
			if waitsFor[child]--; waitsFor[child] == 0 {
				ready = append(ready, child)
			}
		}
	}

	ordered := make([]job.Stage, 0, len(names))
	for _, name := range append(ready, slices.DeleteFunc(names,
		func(name string) bool { return waitsFor[name] == 0 })...) {
		ordered = append(ordered, *stages[name])
	}
	return ordered
}
