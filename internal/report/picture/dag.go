package picture

import (
	"cmp"
	"fmt"
	"slices"

	"diag/internal/human"
	"diag/job"
)

// A DAG is laid out in pixels from left to right, and scrolls if it is wider than the window.
const (
	boxWidth, boxHeight = 132, 40
	columnStep, rowStep = boxWidth + 44, boxHeight + 16
	dagMargin           = 10
	// maxBoxes is several times the vertices of the largest TPC-DS query.
	maxBoxes   = 500
	maxBoxName = 18
)

// DAG is a job's stages, each to the right of those that feed it.
type DAG struct {
	Width, Height, BoxWidth, BoxHeight int
	Boxes                              []Box
	Edges                              []Edge
	// HasBroadcast says that the legend needs that kind of edge.
	HasBroadcast bool
}

// Box is one stage.
type Box struct {
	X, Y                int
	Name, Detail, Tip   string
	Critical, HasFailed bool
	Finding             int
}

// Edge leads from a stage to one that reads its output. Path is in SVG's notation.
type Edge struct {
	Path                string
	Critical, Broadcast bool
}

// dagOf is nil for MapReduce, whose two stages need no picture.
func dagOf(j *job.Job, m marks) *DAG {
	if cmp.Or(j.Engine, job.MapReduce) == job.MapReduce || len(j.Stages) < 2 || len(j.Stages) > maxBoxes {
		return nil
	}

	parents := parentIndexes(j.Stages)
	columns, rows := columnsOf(parents), rowsOf(parents)
	d := &DAG{BoxWidth: boxWidth, BoxHeight: boxHeight}
	for i := range j.Stages {
		box := boxOf(&j.Stages[i], m)
		box.X, box.Y = dagMargin+columns[i]*columnStep, dagMargin+rows[i]*rowStep
		d.Width, d.Height = max(d.Width, box.X+boxWidth+dagMargin), max(d.Height, box.Y+boxHeight+dagMargin)
		d.Boxes = append(d.Boxes, box)
	}

	for i, to := range d.Boxes {
		// Of several parents on the critical path, the latest leads here and the others lead to that.
		criticalParent := -1
		for _, parent := range parents[i] {
			if to.Critical && d.Boxes[parent].Critical {
				criticalParent = max(criticalParent, parent)
			}
		}

		for _, parent := range parents[i] {
			broadcast := slices.Contains(j.Stages[i].Broadcasts, j.Stages[parent].Name)
			d.Edges = append(d.Edges, Edge{edgePath(d.Boxes[parent], to), parent == criticalParent, broadcast})
			d.HasBroadcast = d.HasBroadcast || broadcast
		}
	}
	return d
}

// parentIndexes takes only earlier stages for parents, so that a damaged bundle cannot make a cycle.
func parentIndexes(stages []job.Stage) [][]int {
	parents, earlier := make([][]int, len(stages)), map[string]int{}
	for i, stage := range stages {
		for _, name := range stage.Parents {
			if parent, known := earlier[name]; known && !slices.Contains(parents[i], parent) {
				parents[i] = append(parents[i], parent)
			}
		}
		earlier[stage.Name] = i
	}
	return parents
}

// columnsOf puts each stage as near as it can be to those that it feeds, which keeps the edges short.
func columnsOf(parents [][]int) []int {
	toEnd := make([]int, len(parents))
	for i := range slices.Backward(parents) {
		for _, parent := range parents[i] {
			toEnd[parent] = max(toEnd[parent], toEnd[i]+1)
		}
	}

	columns, last := make([]int, len(parents)), slices.Max(toEnd)
	for i, steps := range toEnd {
		columns[i] = last - steps
	}
	return columns
}

// rowsOf keeps a stage level with its first parent, and gives each further branch a row of its own.
func rowsOf(parents [][]int) []int {
	rows, placed, free := make([]int, len(parents)), make([]bool, len(parents)), 0

	var place func(i int)
	place = func(i int) {
		rows[i], placed[i] = free, true
		for _, parent := range parents[i] {
			if !placed[parent] {
				place(parent)
			}
		}
		free = max(free, rows[i]+1)
	}
	for i := range slices.Backward(parents) {
		if !placed[i] {
			place(i)
		}
	}
	return rows
}

func boxOf(stage *job.Stage, m marks) Box {
	box := Box{Name: human.Clip(stage.Name, maxBoxName), Finding: m.stages[stage.Name]}
	var fromMS, toMS int64
	for _, task := range stage.Tasks {
		box.Critical = box.Critical || m.critical[task.ID]
		box.HasFailed = box.HasFailed || task.State == job.Failed
		for _, a := range task.Attempts {
			if a.Ran() {
				fromMS, toMS = min(cmp.Or(fromMS, a.StartMS), a.StartMS), max(toMS, a.FinishMS)
			}
		}
	}

	box.Detail = human.Plural(max(stage.Planned, len(stage.Tasks)), "task")
	if toMS > 0 {
		box.Detail += " · " + human.Duration(toMS-fromMS)
	} else {
		box.Detail += " · not run"
	}
	box.Tip = human.Clip(stage.Name, maxName) + ": " + box.Detail + human.Labelled(" · ", stage.CallSite)
	return box
}

// edgePath runs level until just before its end, and turns there.
func edgePath(from, to Box) string {
	const gap = columnStep - boxWidth
	fromY, toY := from.Y+boxHeight/2, to.Y+boxHeight/2
	return fmt.Sprintf("M%d %dH%dC%d %d %[4]d %[6]d %d %[6]d",
		from.X+boxWidth, fromY, to.X-gap, to.X-gap/2, fromY, toY, to.X)
}
