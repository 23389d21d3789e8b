package analyzer

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"diag/analyzer/internal/stats"
	"diag/internal/hiveplan"
	"diag/job"
)

// profile is where the time of a stage's tasks went among Hive's operators. Hive keeps no timers, so it is pieced together
// from the tree in the logs, row counts, load times and thread dumps.
type profile struct {
	stage *stage
	// operators lists parents before their children.
	operators []*operator
	// sites has the most sampled first. samples counts all thread dumps, and inOperators those at a site.
	sites                []*site
	samples, inOperators int
	// setUpMS and loadMS are what a typical task spent before its first row: on starting, and on loading hash tables.
	setUpMS, loadMS float64
}

type operator struct {
	name, kind, parent string
	// path is the kinds from its root down to it, as a job.Stack spells them.
	path string
	// planned is nil without a plan that fits.
	planned *hiveplan.Operator
	logged  *hiveplan.Logged
}

// site is a place where thread dumps found the tasks. Stacks show kinds, not numbers, so it may be one of several operators.
type site struct {
	kind                 string
	operators            []*operator
	samples, inHashTable int
	functions            map[string]int
	// ms is the share of the dumped tasks' time that its samples stand for.
	ms float64
}

func newProfile(st *stage) *profile {
	p := &profile{stage: st}
	byName := map[string]*operator{}
	for _, t := range st.samples {
		for _, logged := range t.log().Operators {
			if byName[logged.Name] == nil {
				byName[logged.Name] = newOperator(logged.Name, byName[logged.Parent])
				p.operators = append(p.operators, byName[logged.Name])
			}
		}
	}
	for _, t := range st.samples {
		p.charge(t)
	}
	slices.SortStableFunc(p.sites, func(a, b *site) int { return cmp.Compare(b.samples, a.samples) })
	p.loadMS = or(stats.Median(st.samples, (*sample).loggedLoadMS), 0)
	if st.readsFiles() {
		p.setUpMS = or(stats.Median(st.samples, (*sample).loggedSetUpMS), st.startupMS+assumedHiveStartMS)
	}
	return p
}

func newOperator(name string, parent *operator) *operator {
	kind, number, _ := strings.Cut(strings.TrimSuffix(name, "]"), "[")
	id, _ := strconv.Atoi(number) // 0 serves for a malformed name
	op := &operator{name: name, kind: kind, path: kind, logged: &hiveplan.Logged{Kind: kind, ID: id}}
	if parent != nil {
		op.parent, op.path = parent.name, parent.path+" "+kind
		parent.logged.Children = append(parent.logged.Children, op.logged)
	}
	return op
}

func (p *profile) charge(t *sample) {
	dumps := stats.Sum(t.log().Stacks, func(stack job.Stack) float64 { return float64(stack.Samples) })
	for _, stack := range t.log().Stacks {
		if p.samples += stack.Samples; stack.Operators == "" || stack.Samples <= 0 {
			continue
		}
		s := p.siteOf(stack.Operators)
		s.samples, p.inOperators = s.samples+stack.Samples, p.inOperators+stack.Samples
		s.inHashTable += btoi(stack.InHashTable) * stack.Samples
		s.functions[stack.Function] += stack.Samples
		s.ms += float64(t.attempt.FinishMS-t.attempt.StartMS) * float64(stack.Samples) / dumps
	}
}

// siteOf matches the end of a path, as a stack starts below the root while an operator opens or closes.
func (p *profile) siteOf(path string) *site {
	kind := path[strings.LastIndexByte(path, ' ')+1:]
	operators := p.where(func(op *operator) bool { return strings.HasSuffix(" "+op.path, " "+path) })
	if len(operators) == 0 {
		operators = p.ofKind(kind)
	}
	i := slices.IndexFunc(p.sites, func(s *site) bool { return s.kind == kind && slices.Equal(s.operators, operators) })
	if i < 0 {
		i, p.sites = len(p.sites), append(p.sites, &site{kind: kind, operators: operators, functions: map[string]int{}})
	}
	return p.sites[i]
}

func (p *profile) where(match func(*operator) bool) []*operator {
	return filter(p.operators, match)
}

func (p *profile) ofKind(kinds ...string) []*operator {
	return p.where(func(op *operator) bool { return slices.Contains(kinds, op.kind) })
}

// runs reports whether these tasks run a vertex of the plan. A LOGICAL plan has one, with no role.
func (p *profile) runs(v *hiveplan.Vertex) bool {
	return v.Role == "" || v.Role == hiveplan.Role(p.stage.Name)
}

func (p *profile) plannedIn(stage *hiveplan.Stage) []*hiveplan.Operator {
	return slices.DeleteFunc(stage.Operators(), func(op *hiveplan.Operator) bool { return !p.runs(op.Vertex) })
}

// fits asks only that the stage has the operators that ran: a task runs those of its own input, and may log no branches.
func (p *profile) fits(stage *hiveplan.Stage) bool {
	planned := p.plannedIn(stage)
	spare := map[hiveplan.Kind]int{}
	for _, op := range planned {
		spare[op.Kind]++
	}
	for _, op := range p.operators {
		if spare[hiveplan.Kind(op.kind)]--; spare[hiveplan.Kind(op.kind)] < 0 && spare[hiveplan.Unknown] == 0 && stage.Name != "" && !stage.CutOff {
			return false
		}
	}
	return len(planned) > 0 && (stage.Engine == hiveplan.MapReduce || stage.Name == "")
}

// pair finds each operator in the plan, by the tree's shape or else as the only one of its kind.
func (p *profile) pair(stage *hiveplan.Stage) {
	pairs := map[*hiveplan.Logged]*hiveplan.Operator{}
	byKind := map[string][]*hiveplan.Operator{}
	for _, op := range p.plannedIn(stage) {
		byKind[string(op.Kind)] = append(byKind[string(op.Kind)], op)
	}
	for _, op := range p.operators {
		if op.path == op.kind {
			pairs, _ = stage.Match(op.logged) // what does not match is left to the kinds
		}
		if op.planned = pairs[op.logged]; op.planned == nil && len(byKind[op.kind]) == 1 {
			op.planned = byKind[op.kind][0]
		}
	}
}

// operatorRows is how many rows an operator passed on in one task.
func (t *sample) operatorRows(op *operator) float64 {
	for _, counted := range slices.Concat(t.counted.OperatorRows, t.log().OperatorRows) {
		if counted.Name == op.name {
			return float64(counted.Rows)
		}
	}
	return math.NaN()
}

// function is the UDF that has most of the site's samples, if one has.
func (s *site) function() (name string, samples int) {
	for name, samples := range s.functions {
		if name != "" && 2*samples > s.samples {
			return name, samples
		}
	}
	return "", 0
}

func (s *site) String() string {
	var names []string
	for _, op := range s.operators {
		names = append(names, op.name)
	}
	return cmp.Or(strings.Join(names, " or "), s.kind)
}

var kindWords = map[string]string{
	"TS": "scan", "FIL": "filter", "SEL": "select", "GBY": "group by", "RS": "shuffle", "FS": "write", "MAPJOIN": "map join",
	"JOIN": "join", "SCR": "script", "PTF": "window", "UDTF": "table function", "LIM": "limit",
}

// describe says what the operator does, as far as is known.
func (op *operator) describe() string {
	if op.planned != nil {
		return op.planned.Describe()
	}
	return kindWords[op.kind]
}
