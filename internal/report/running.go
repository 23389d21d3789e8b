package report

import (
	"fmt"

	"diag/analyzer"
	"diag/internal/human"
)

// Progress words in one line how far a running job has got.
func Progress(d analyzer.Diagnosis) string {
	parts := []string{string(d.Job.State), stagesDone(d.Running)}
	if n := len(d.Running.Stragglers); n > 0 {
		parts = append(parts, human.Plural(n, "straggler"))
	}
	for _, f := range d.Findings {
		parts = append(parts, f.Rule)
	}
	return join(parts)
}

func stagesDone(r *analyzer.Running) string {
	var parts []string
	for _, st := range r.Stages {
		parts = append(parts, fmt.Sprintf("%s: %s done, %s running, %s waiting", st.Name, human.Count(st.Done), human.Count(st.Running), human.Count(st.Pending)))
	}
	return join(parts)
}

func layOutStragglers(p page, stragglers []analyzer.Straggler) {
	var rows [][2]string
	for _, s := range stragglers {
		text := fmt.Sprintf("%s done after %s%s", human.Percent(s.Progress), human.Duration(s.ElapsedMS), human.Labelled(" on ", s.Host))
		if s.TypicalMS != nil {
			text += "; its peers take " + human.Duration(*s.TypicalMS)
		}
		if s.StalledMS != nil {
			text += "; stalled for " + human.Duration(*s.StalledMS)
		}
		rows = append(rows, [2]string{s.Name, text})
	}
	if len(rows) > 0 {
		p.heading("Stragglers")
		p.definitions(rows)
	}
}
