package report

import (
	"fmt"
	"slices"
	"strings"

	"diag/analyzer"
	"diag/internal/human"
	"diag/job"
)

// The most that a brief report shows.
const (
	briefFindings = 3
	briefEvidence = 3
	briefRows     = 3
	briefSQL      = 140
)

// The causes that a reader suspects first, of a job that failed and of one that was slow.
var (
	failureRivals  = []string{"node-lost", "out-of-memory", "container-memory-limit"}
	slownessRivals = []string{"slow-host", "map-skew", "reduce-skew", "queue-wait"}
)

// layOutBrief writes what fits a terminal: the causes, their fixes, the usual rivals, and one line for the rest.
func layOutBrief(p page, d analyzer.Diagnosis) {
	if d.Job != nil {
		layOutJobTitle(p, d)
		paragraphIfAny(p, "", jobFacts(d))
		layOutEnding(p, withoutSchedulersWords(d))
	} else {
		layOutTimelineTitle(p, d)
	}
	if d.Query != nil {
		paragraphIfAny(p, "Query", human.Clip(d.Query.SQL, briefSQL))
	}

	var others []definition
	for i, f := range d.Findings {
		// A lesser finding is only named, unless there is no other.
		isLesser := f.Confidence == analyzer.Possible || f.Kind == analyzer.Waste
		if i >= briefFindings || i > 0 && isLesser {
			others = append(others, definition{f.Rule, join(append([]string{f.Summary}, findingTags(f)[:2]...)...)})
			continue
		}
		if f.Kind == analyzer.Slowness || f.Kind == analyzer.Waste { // the evidence of a failure is its trace
			f.Evidence = first(f.Evidence, briefEvidence)
		}
		layOutFinding(p, i+1, f)
	}
	layOutDefinitions(p, "Also found", others)

	layOutVerdict(p, d)
	layOutUnexplained(p, d)
	if d.Running != nil {
		layOutStragglers(p, first(d.Running.Stragglers, briefRows))
	}
	if d.Verdict == analyzer.Incomplete {
		layOutDefinitions(p, "Could not be read", first(missingSources(d), briefRows))
		layOutDefinitions(p, "Not checked", counted(first(notCheckedRows(d.NotChecked), briefRows)))
	}
	layOutDefinitions(p, ruledOutHeading(d), rivals(d))

	p.footnote(fmt.Sprintf("%s ruled out in all, %d not checked. -v gives everything.",
		human.Plural(len(d.RuledOut), "cause"), len(d.NotChecked)))
}

// withoutSchedulersWords drops YARN's long account of a wait that a finding explains.
func withoutSchedulersWords(d analyzer.Diagnosis) analyzer.Diagnosis {
	if d.Running != nil && len(d.Findings) > 0 {
		d.Job = new(*d.Job)
		d.Job.Diagnostics = ""
	}
	return d
}

func first[T any](all []T, n int) []T { return all[:min(len(all), n)] }

// counted gives the number of rules in place of a long list of them.
func counted(rows []definition) []definition {
	for i, row := range rows {
		if rules := strings.Count(row.Term, ",") + 1; rules > briefRows {
			rows[i].Term = human.Plural(rules, "cause")
		}
	}
	return rows
}

func missingSources(d analyzer.Diagnosis) (rows []definition) {
	for _, source := range d.Sources {
		if source.Status == job.SourceMissing && source.Name != job.SourceHosts {
			rows = append(rows, definition{source.Name, source.Detail})
		}
	}
	return rows
}

func rivals(d analyzer.Diagnosis) (rows []definition) {
	suspects := slownessRivals
	if len(d.Findings) > 0 && d.Findings[0].Kind == analyzer.Failure {
		suspects = failureRivals
	}

	for _, rule := range suspects {
		if i := slices.IndexFunc(d.RuledOut, func(r analyzer.RuledOut) bool { return r.Rule == rule }); i >= 0 {
			rows = append(rows, definition{rule, strings.TrimSpace(d.RuledOut[i].Why)})
		}
	}
	return first(mergeRepeats(rows), briefRows)
}
