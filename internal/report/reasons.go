package report

import (
	"slices"
	"strings"

	"diag/analyzer"
	"diag/job"
)

// maxReasons is how many lines of reasons a terminal's reader takes in before the rest had better be named only.
const maxReasons = 10

type reason struct{ rule, text string }

// layOutOtherRules accounts for the rules that are no findings. Brief gives only the reasons that tell the reader something.
func layOutOtherRules(p page, d analyzer.Diagnosis, brief bool) {
	var needs, reasons []reason
	for _, n := range d.NotChecked {
		needs = append(needs, reason{n.Rule, n.Needs})
	}
	layOutReasons(p, "Not checked; each needs", needs)

	var named []string
	brief = brief && len(d.RuledOut) > maxReasons && (d.Job != nil || d.Timeline != nil)
	for _, r := range d.RuledOut {
		if brief && !telling(d, r) {
			named = append(named, r.Rule)
		} else {
			reasons = append(reasons, reason{r.Rule, r.Why})
		}
	}
	heading := "Ruled out"
	if d.Running != nil {
		heading += " so far"
	}
	if layOutReasons(p, heading, reasons); len(named) == 0 {
		return
	}
	if len(reasons) == 0 {
		p.heading(heading)
	}
	p.paragraph("Also", strings.Join(named, ", ")+". --format markdown gives every reason.")
}

// telling reports whether a reason bears on how the job ended, and says more than that there was no such thing: it has a
// figure or a reservation.
func telling(d analyzer.Diagnosis, r analyzer.RuledOut) bool {
	rules := analyzer.Rules()
	var kind analyzer.Kind
	if i := slices.IndexFunc(rules, func(rule analyzer.Rule) bool { return rule.ID == r.Rule }); i >= 0 {
		kind = rules[i].Kind
	}
	switch failed := d.Job != nil && (d.Job.State == job.Failed || d.Job.State == job.Errored); {
	case strings.HasPrefix(r.Why, "seen, but"):
		return true
	case failed:
		return kind == analyzer.Failure
	}
	return kind != analyzer.Waste && strings.ContainsAny(r.Why, "0123456789;")
}

// layOutReasons puts rules with the same reason together.
func layOutReasons(p page, heading string, reasons []reason) {
	var rows [][2]string
	for _, r := range reasons {
		if i := slices.IndexFunc(rows, func(row [2]string) bool { return row[1] == r.text }); i >= 0 {
			rows[i][0] += ", " + r.rule
		} else {
			rows = append(rows, [2]string{r.rule, r.text})
		}
	}
	if len(rows) > 0 {
		p.heading(heading)
		p.definitions(rows)
	}
}
