package report

import (
	"diag/analyzer"
	"diag/internal/human"
)

var unitWords = map[string]func(int64) string{"ms": human.Duration[int64], "bytes": human.Bytes[int64], "count": human.Count[int64]}

// Comparison writes two runs side by side.
func (w Writer) Comparison(c analyzer.Comparison) error {
	return w.write(c, func(p page) {
		a, b := c.A.Job, c.B.Job
		p.title(a.ID+" against "+b.ID, neutral)
		p.heading("What changed")
		var changes [][2]string
		for _, change := range c.Changes {
			changes = append(changes, [2]string{change.What, change.Summary})
		}
		if len(changes) > 0 {
			p.definitions(changes)
		} else {
			p.paragraph("", "Nothing that both runs show, in input, work, settings, hosts or queue.")
		}
		const maxCell = 24
		rows := [][]string{{"state", string(a.State), string(b.State), ""}}
		for _, texts := range [][3]string{{"name", a.Name, b.Name}, {"user", a.User, b.User}, {"queue", a.Queue, b.Queue}} {
			rows = append(rows, []string{texts[0], human.Clip(texts[1], maxCell), human.Clip(texts[2], maxCell), ""})
		}
		for _, f := range c.Figures {
			row := []string{f.Name, "–", "–", ""}
			for i, value := range []*int64{f.A, f.B} {
				if value != nil {
					row[1+i] = unitWords[f.Unit](*value)
				}
			}
			if f.A != nil && f.B != nil && row[1] != row[2] {
				row[3] = human.Times(float64(*f.B) / float64(*f.A))
			}
			rows = append(rows, row)
		}
		p.heading("Side by side")
		p.table([]string{"", a.ID, b.ID, "RATIO"}, rows)
		for _, d := range []analyzer.Diagnosis{c.A, c.B} {
			p.heading("Findings of " + d.Job.ID)
			var found [][2]string
			for _, f := range d.Findings {
				found = append(found, [2]string{f.Rule, join([]string{f.Summary, phase("saves", f.SavingMS), string(f.Confidence)})})
			}
			if len(found) > 0 {
				p.definitions(found)
			} else {
				p.paragraph("", "None; the verdict is "+string(d.Verdict)+".")
			}
		}
	})
}
