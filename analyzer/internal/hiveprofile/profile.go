package hiveprofile

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/hiveplan"
)

// assumedHiveStartMS stands in for reading the plan and starting the operators, where no log timed that.
const assumedHiveStartMS = 3000

// The kinds of operator that run a user's program, and make many rows of one.
const (
	Script        hiveplan.Kind = "SCR"
	TableFunction hiveplan.Kind = "UDTF"
)

// Profile is where the time of a stage's tasks went among Hive's operators. Hive keeps no timers, so it is pieced
// together from the tree in the logs, row counts, load times and thread dumps.
type Profile struct {
	Stage *taskstats.Stage
	// Operators lists parents before their children.
	Operators []*Operator
	// Sites has the most sampled first. Dumps counts all thread dumps, and InOperators those at a site.
	Sites              []*Site
	Dumps, InOperators int
	// LoadMS is what a typical task spent on loading hash tables, and setUpMS on starting before that.
	LoadMS, setUpMS float64
}

// Operator is one that the tasks logged.
type Operator struct {
	Name, Parent string
	Kind         hiveplan.Kind
	// Planned is nil without a plan that fits.
	Planned *hiveplan.Operator
	// path is the kinds from its root down to it, as a job.Stack spells them.
	path   string
	logged *hiveplan.Logged
}

func newProfile(st *taskstats.Stage) *Profile {
	p := &Profile{Stage: st}
	byName := map[string]*Operator{}
	for _, t := range st.Ran {
		for _, logged := range t.Log().Operators {
			if byName[logged.Name] == nil {
				byName[logged.Name] = newOperator(logged.Name, byName[logged.Parent])
				p.Operators = append(p.Operators, byName[logged.Name])
			}
		}
	}
	if len(p.Operators) == 0 && st.Conf.NamesStages && len(st.Peers) > 0 {
		for _, counted := range st.Peers[0].OperatorRows() { // these do not say which feeds which
			if op := newOperator(counted.Name, nil); op.Kind != "MAP" {
				p.Operators = append(p.Operators, op)
			}
		}
	}
	p.placeDumps()

	p.LoadMS = stats.Or(stats.Median(st.Ran, loggedLoadMS), 0)
	if st.ReadsFiles() {
		p.setUpMS = stats.Or(stats.Median(st.Ran, loggedSetUpMS), st.StartupMS+assumedHiveStartMS)
	}
	return p
}

func loggedLoadMS(t *taskstats.Task) float64 {
	if ms := t.Log().HashTableMS; ms > 0 {
		return float64(ms)
	}
	return math.NaN()
}

func loggedSetUpMS(t *taskstats.Task) float64 {
	log := t.Log()
	// A task that was killed logged no end, so the JVM's start before its first line is left out.
	unloggedMS := stats.Or(taskstats.LengthMS(t.Attempt)-taskstats.Between(log.FirstMS, log.DoneMS), 0)
	return max(max(unloggedMS, 0)+taskstats.Between(log.FirstMS, log.ReadyMS)-float64(log.HashTableMS), 0)
}

func newOperator(name string, parent *Operator) *Operator {
	kind, number, _ := strings.Cut(strings.TrimSuffix(name, "]"), "[")
	id, _ := strconv.Atoi(number) // 0 serves for a malformed name
	op := &Operator{Name: name, Kind: hiveplan.Kind(kind), path: kind, logged: &hiveplan.Logged{Kind: kind, ID: id}}
	if parent != nil {
		op.Parent = parent.Name
		op.path = parent.path + " " + kind
		parent.logged.Children = append(parent.logged.Children, op.logged)
	}
	return op
}

// OfKind returns the operators of those kinds.
func (p *Profile) OfKind(kinds ...hiveplan.Kind) []*Operator {
	return lists.Filter(p.Operators, func(op *Operator) bool { return slices.Contains(kinds, op.Kind) })
}

// Sinks returns the operators that write to a file or to the shuffle.
func (p *Profile) Sinks() []*Operator { return p.OfKind(hiveplan.FileSink, hiveplan.ReduceSink) }

// runs reports whether these tasks run a vertex of the plan. A LOGICAL plan has one, with no role.
func (p *Profile) runs(v *hiveplan.Vertex) bool {
	switch {
	case v.Role == "":
		return true
	case p.Stage.Conf.NamesStages:
		return v.Name == p.Stage.Name
	case p.Stage.ReadsShuffle():
		return v.Role == hiveplan.Reduce
	}
	return v.Role == hiveplan.Map
}

// PlannedIn returns the operators that these tasks run of a plan's stage.
func (p *Profile) PlannedIn(stage *hiveplan.Stage) []*hiveplan.Operator {
	return lists.Filter(stage.Operators(), func(op *hiveplan.Operator) bool { return p.runs(op.Vertex) })
}

// fits asks only that the stage has the operators that ran: a task runs those of its own input, and may log no
// branches.
func (p *Profile) fits(stage *hiveplan.Stage) bool {
	planned := p.PlannedIn(stage)
	logical := stage.Name == ""
	sameEngine := p.Stage.Conf.NamesStages || stage.Engine == hiveplan.MapReduce
	if len(planned) == 0 || !logical && !sameEngine {
		return false
	}

	unused := map[hiveplan.Kind]int{}
	for _, op := range planned {
		unused[op.Kind]++
	}
	if logical || stage.CutOff || unused[hiveplan.Unknown] > 0 {
		return true // it may have more than it shows
	}
	for _, op := range p.Operators {
		unused[op.Kind]--
		if unused[op.Kind] < 0 {
			return false
		}
	}
	return true
}

// pair finds each operator in the plan, by the tree's shape or else as the only one of its kind.
func (p *Profile) pair(stage *hiveplan.Stage) {
	byKind := map[hiveplan.Kind][]*hiveplan.Operator{}
	for _, op := range p.PlannedIn(stage) {
		byKind[op.Kind] = append(byKind[op.Kind], op)
	}
	var pairs map[*hiveplan.Logged]*hiveplan.Operator
	for _, op := range p.Operators {
		if op.Parent == "" {
			pairs, _ = stage.Match(op.logged) // what does not match is left to the kinds
		}
		op.Planned = pairs[op.logged]
		if i := slices.IndexFunc(byKind[op.Kind], op.hasID); i >= 0 {
			op.Planned = byKind[op.Kind][i]
		}
		if op.Planned == nil && len(byKind[op.Kind]) == 1 {
			op.Planned = byKind[op.Kind][0]
		}
	}
}

func (op *Operator) hasID(planned *hiveplan.Operator) bool {
	return planned.Vertex.Stage.Engine == hiveplan.Tez && planned.Label() == op.Name
}

// IsLeaf reports whether the operator feeds no other.
func (op *Operator) IsLeaf() bool { return len(op.logged.Children) == 0 }

// RowsIn is how many rows the operator passed on in one task, or NaN.
func (op *Operator) RowsIn(t *taskstats.Task) float64 {
	for _, counted := range slices.Concat(t.OperatorRows(), t.Log().OperatorRows) {
		if counted.Name == op.Name {
			return float64(counted.Rows)
		}
	}
	return math.NaN()
}

var kindWords = map[hiveplan.Kind]string{
	"TS": "scan", "FIL": "filter", "SEL": "select", "GBY": "group by", "RS": "shuffle", "FS": "write",
	"MAPJOIN": "map join", "JOIN": "join", hiveplan.MergeJoin: "join",
	Script: "script", "PTF": "window", TableFunction: "table function",
	"LIM": "limit",
}

// KindInWords is empty for a kind that has no common name.
func KindInWords(kind hiveplan.Kind) string { return kindWords[kind] }

// Describe says what the operator does, as far as is known.
func (op *Operator) Describe() string {
	if op.Planned != nil {
		return op.Planned.Describe()
	}
	return kindWords[op.Kind]
}

func anyOf(operators []*Operator) string {
	return strings.Join(lists.Map(operators, func(op *Operator) string { return op.Name }), " or ")
}
