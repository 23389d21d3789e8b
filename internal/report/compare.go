package report

import (
	"cmp"
	"fmt"
	"strings"

	"diag/analyzer"
	"diag/internal/human"
	"diag/job"
)

// unitFormats is keyed by analyzer.Figure.Unit.
var unitFormats = map[string]func(int64) string{
	"ms":    human.Duration[int64],
	"bytes": human.Bytes[int64],
	"count": human.Count[int64],
}

// Comparison writes two runs side by side.
func (w Writer) Comparison(c analyzer.Comparison) error {
	return w.write(c, func(p page) {
		layOutOutcome(p, c)
		layOutChanges(p, c.Changes)
		if len(c.SQLDiff) > 0 {
			p.heading("The SQL")
			p.source([]drawnLine{{Text: strings.Join(c.SQLDiff, "\n")}})
		}
		layOutSideBySide(p, c)
		layOutFindingsInBrief(p, c.A)
		layOutFindingsInBrief(p, c.B)
	})
}

// layOutOutcome says whether the later run was faster, and what the causes that it no longer has were to save.
func layOutOutcome(p page, c analyzer.Comparison) {
	const noise = 0.1
	a, b := c.A.Job, c.B.Job
	names := a.ID + " compared with " + b.ID
	switch {
	case a.State != job.Succeeded || b.State != job.Succeeded:
		p.title(fmt.Sprintf("The first run is %s, and the second %s", a.State, b.State), neutral)
		p.paragraph("", names)
		return
	case a.SubmitMS == nil || a.FinishMS == nil || b.SubmitMS == nil || b.FinishMS == nil:
		p.title(names, neutral)
		return
	}

	before, after := *a.FinishMS-*a.SubmitMS, *b.FinishMS-*b.SubmitMS
	times := ": " + human.Duration(after) + " against " + human.Duration(before)
	switch margin := int64(noise * float64(before)); {
	case after < before-margin:
		p.title("The second run was "+human.Duration(before-after)+" faster"+times, good)
	case after > before+margin:
		p.title("The second run was "+human.Duration(after-before)+" slower"+times, bad)
	default:
		p.title("The runs took about as long"+times, neutral)
	}
	p.paragraph("", names)

	var rules []string
	var predictedMS int64
	for _, f := range c.Gone {
		if f.SavingMS != nil {
			rules, predictedMS = append(rules, f.Rule), predictedMS+*f.SavingMS
		}
	}
	if len(rules) > 0 {
		p.paragraph("Gone", fmt.Sprintf("%s. The predicted saving was ~%s, and the real one is %s.",
			human.List(rules), human.Duration(predictedMS), cmp.Or(positiveDuration(before-after), "nothing")))
	}
}

func positiveDuration(ms int64) string {
	if ms <= 0 {
		return ""
	}
	return human.Duration(ms)
}

func layOutChanges(p page, changes []analyzer.Change) {
	p.heading("What changed")
	if len(changes) == 0 {
		p.paragraph("", "No change was found in the query, script, input, work, settings, hosts or queue, as far "+
			"as both runs record them.")
		return
	}

	var rows []definition
	for _, change := range changes {
		rows = append(rows, definition{change.What, change.Summary})
	}
	p.definitions(rows)
}

func layOutSideBySide(p page, c analyzer.Comparison) {
	const maxCell = 24
	textRow := func(name, a, b string) []string {
		return []string{name, human.Clip(a, maxCell), human.Clip(b, maxCell), ""}
	}

	a, b := c.A.Job, c.B.Job
	rows := [][]string{
		textRow("state", string(a.State), string(b.State)),
		textRow("name", a.Name, b.Name),
		textRow("user", a.User, b.User),
		textRow("queue", a.Queue, b.Queue),
	}
	for _, f := range c.Figures {
		cell := func(value *int64) string { return cmp.Or(OrBlank(value, unitFormats[f.Unit]), "–") }
		var ratio string
		if f.A != nil && f.B != nil && *f.A != *f.B {
			ratio = human.Times(float64(*f.B) / float64(*f.A))
		}
		rows = append(rows, []string{f.Name, cell(f.A), cell(f.B), ratio})
	}

	p.heading("Side by side")
	p.table([]string{"", a.ID, b.ID, "RATIO"}, rows)
}

func layOutFindingsInBrief(p page, d analyzer.Diagnosis) {
	p.heading("Findings of " + d.Job.ID)
	if len(d.Findings) == 0 {
		p.paragraph("", "None; the verdict is "+string(d.Verdict)+".")
		return
	}

	var rows []definition
	for _, f := range d.Findings {
		text := join(f.Summary, namedDuration("saves", f.SavingMS), string(f.Confidence))
		rows = append(rows, definition{f.Rule, text})
	}
	p.definitions(rows)
}
