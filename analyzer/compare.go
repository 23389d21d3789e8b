package analyzer

import (
	"slices"

	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/runs"
	"diag/job"
)

// Comparison sets two runs side by side.
type Comparison struct {
	Schema int       `json:"schema"`
	A      Diagnosis `json:"a"`
	B      Diagnosis `json:"b"`
	// Figures are the same in number and order for any two runs.
	Figures []Figure `json:"figures"`
	// Changes are how B differs from A.
	Changes []Change `json:"changes"`
	// SQLDiff has the lines in which the queries differ, after - or +, among a few that they share.
	SQLDiff []string `json:"sql_diff,omitempty"`
	// Gone are A's causes of slowness that B does not have.
	Gone []Finding `json:"gone,omitempty"`
}

// Figure is one quantity of both runs.
type Figure struct {
	Name string `json:"name"`
	// Unit is ms, bytes or count.
	Unit string `json:"unit"`
	A    *int64 `json:"a"`
	B    *int64 `json:"b"`
}

// Change is a way in which a run differs from earlier ones.
type Change struct {
	// What is state, query, script, input, work, settings, hosts or queue.
	What    string `json:"what"`
	Summary string `json:"summary"`
}

var runFigures = []struct {
	name, unit string
	of         func(job.Run) int64
}{
	{"elapsed", "ms", func(r job.Run) int64 { return r.ElapsedMS }},
	{"queue wait", "ms", func(r job.Run) int64 { return r.QueueMS }},
	{"input rows", "count", func(r job.Run) int64 { return r.InputRows }},
	{"input", "bytes", func(r job.Run) int64 { return r.InputBytes }},
	{"shuffle", "bytes", func(r job.Run) int64 { return r.ShuffleBytes }},
	{"tasks", "count", func(r job.Run) int64 { return r.Tasks }},
	{"tasks at once", "count", func(r job.Run) int64 { return r.Slots }},
	{"hosts", "count", func(r job.Run) int64 { return r.Hosts }},
	{"task time", "ms", func(r job.Run) int64 { return r.TaskMS }},
	{"CPU time", "ms", func(r job.Run) int64 { return r.CPUMS }},
}

// Compare diagnoses two runs, and says what changed from the first to the second.
func Compare(a, b *job.Job, off ...string) Comparison {
	return Options{RulesOff: off}.Compare(a, b)
}

// Compare is the function of that name, with these options.
func (o Options) Compare(a, b *job.Job) Comparison {
	c := Comparison{Schema: Schema, A: o.Analyze(a), B: o.Analyze(b), Changes: []Change{}}
	before, after := runOf(a, func(*rule.Pass) {}), runOf(b, func(*rule.Pass) {})
	for _, f := range runFigures {
		c.Figures = append(c.Figures, Figure{f.name, f.unit, positive(f.of(before)), positive(f.of(after))})
	}
	c.SQLDiff = runs.SQLDiff(a, b)
	for _, f := range c.A.Findings {
		remains := slices.ContainsFunc(c.B.Findings, func(other Finding) bool { return other.Rule == f.Rule })
		ruledOut := slices.ContainsFunc(c.B.RuledOut, func(r RuledOut) bool { return r.Rule == f.Rule })
		if f.Kind == Slowness && f.Confidence != Possible && !remains && ruledOut && b.State == job.Succeeded {
			c.Gone = append(c.Gone, f)
		}
	}

	changes := runs.CodeChanges(a, b, len(c.SQLDiff) > 0)
	sameCode := len(changes) == 0
	for _, change := range runs.Changes([]job.Run{before}, after) {
		// Other code, or a run that broke off, uses a core differently.
		if change.Factor != runs.Hosts || len(after.SlowHosts) > 0 || sameCode {
			changes = append(changes, change)
		}
	}
	for _, change := range changes {
		c.Changes = append(c.Changes, Change{What: string(change.Factor), Summary: change.Summary})
	}
	return c
}
