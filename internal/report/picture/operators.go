package picture

import (
	"slices"
	"strings"

	"diag/analyzer"
	"diag/internal/human"
)

// maxDepth is where indenting stops, so that a long chain leaves room for its bars.
const maxDepth = 8

// OperatorTree is the Hive operators of the maps or of the reducers, each under the one that feeds it.
type OperatorTree struct {
	Stage string
	// Sampled says that thread dumps timed the operators.
	Sampled   bool
	Operators []Operator
}

// Operator is one row of an OperatorTree. What is unknown is empty.
type Operator struct {
	Branch, Name, Does, Rows, Time, Samples string
	// Share is of the stage's sampled time.
	Share   Percent
	Finding int
}

func operatorTrees(operators []analyzer.OperatorSummary, m marks) (trees []OperatorTree) {
	byStage := map[string][]analyzer.OperatorSummary{}
	// Hive can use one name in both the maps and the reducers. A finding then means the costlier.
	mostMS := map[string]int64{}
	for _, o := range operators {
		mostMS[o.Name] = max(mostMS[o.Name], timeMS(o))
		if byStage[o.Stage] == nil {
			trees = append(trees, OperatorTree{Stage: o.Stage})
		}
		byStage[o.Stage] = append(byStage[o.Stage], o)
	}
	finding := func(o analyzer.OperatorSummary) int {
		if timeMS(o) < mostMS[o.Name] {
			return 0
		}
		return m.operators[o.Name]
	}
	for i := range trees {
		trees[i].grow(byStage[trees[i].Stage], finding)
	}
	return trees
}

func timeMS(o analyzer.OperatorSummary) int64 {
	if o.TimeMS == nil {
		return 0
	}
	return max(*o.TimeMS, 0)
}

func (t *OperatorTree) grow(operators []analyzer.OperatorSummary, finding func(analyzer.OperatorSummary) int) {
	var totalMS float64
	children, named := map[string][]int{}, map[string]bool{}
	for i, o := range operators {
		children[o.Parent], named[o.Name] = append(children[o.Parent], i), o.Name != ""
		t.Sampled, totalMS = t.Sampled || o.TimeMS != nil, totalMS+float64(timeMS(o))
	}
	placed := make([]bool, len(operators))
	var place func(i, depth int, branch, trunk string)
	place = func(i, depth int, branch, trunk string) {
		if placed[i] {
			return
		}
		placed[i] = true
		o := operators[i]
		t.Operators = append(t.Operators, operatorRow(o, branch, totalMS, finding(o)))
		for n, child := range children[o.Name] {
			fork, below := "├ ", "│ "
			if n == len(children[o.Name])-1 {
				fork, below = "└ ", "  "
			}
			if depth >= maxDepth {
				below = ""
			}
			place(child, depth+1, trunk+fork, trunk+below)
		}
	}
	for i, o := range operators {
		if !named[o.Parent] {
			place(i, 0, "", "")
		}
	}
	for i := range operators { // a log can claim that they form a ring
		place(i, 0, "", "")
	}
}

func operatorRow(o analyzer.OperatorSummary, branch string, totalMS float64, finding int) Operator {
	row, does := Operator{Branch: branch, Name: human.Clip(o.Name, maxName), Finding: finding}, []string{o.Does}
	if o.Rows != nil {
		row.Rows = human.Plural(*o.Rows, "row") + " out"
	}
	if timeMS(o) > 0 {
		row.Share = Percent(100 * float64(*o.TimeMS) / totalMS)
		row.Time = human.Duration(*o.TimeMS) + " · " + human.Percent(float64(row.Share)/100)
	}
	if o.Samples != nil && *o.Samples > 0 {
		row.Samples = human.Plural(*o.Samples, "sample")
	}
	if o.Function != "" {
		does = append(does, "mostly in "+o.Function)
	}
	if o.LoadMS != nil {
		does = append(does, "hash tables load in "+human.Duration(*o.LoadMS))
	}
	row.Does = strings.Join(slices.DeleteFunc(does, func(part string) bool { return part == "" }), " · ")
	return row
}
