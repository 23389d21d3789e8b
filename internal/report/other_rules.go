package report

import (
	"slices"

	"diag/analyzer"
)

// notCheckedRows lists the rules that could not run, with what each needs.
func notCheckedRows(notChecked []analyzer.NotChecked) []definition {
	var rows []definition
	for _, n := range notChecked {
		rows = append(rows, definition{n.Rule, "needs " + n.Needs})
	}
	return mergeRepeats(rows)
}

// layOutRuledOut lists the causes that the evidence excludes, and why.
func layOutRuledOut(p page, d analyzer.Diagnosis) {
	var reasons []definition
	for _, r := range d.RuledOut {
		reasons = append(reasons, definition{r.Rule, r.Why})
	}
	layOutFolded(p, ruledOutHeading(d), mergeRepeats(reasons))
}

func ruledOutHeading(d analyzer.Diagnosis) string {
	if d.Running != nil {
		return "Ruled out so far"
	}
	return "Ruled out"
}

// mergeRepeats lists the terms that have the same text in one row.
func mergeRepeats(rows []definition) []definition {
	var merged []definition
	for _, row := range rows {
		i := slices.IndexFunc(merged, func(earlier definition) bool { return earlier.Text == row.Text })
		if i >= 0 {
			merged[i].Term += ", " + row.Term
		} else {
			merged = append(merged, row)
		}
	}
	return merged
}
