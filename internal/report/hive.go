package report

import (
	"regexp"
	"slices"
	"strings"

	"diag/analyzer"
	"diag/internal/human"
)

// suspectMark starts the lines of suspect operators in analyzer.PlanSummary.Tree.
const suspectMark = ">>"

// layOutSQL writes the whole query, and marks the columns that findings name or, if they name none, the tables.
func layOutSQL(p page, d analyzer.Diagnosis) {
	if d.Query.SQL == "" {
		return
	}

	var columns, tables []string
	for _, f := range d.Findings {
		columns, tables = append(columns, f.Subject.Columns...), append(tables, f.Subject.Tables...)
	}
	if len(columns) == 0 {
		columns = tables
	}

	var blamed []string
	for _, name := range columns {
		name, _, _ = strings.Cut(name, " ") // its type follows
		if name = name[strings.LastIndex(name, ".")+1:]; name != "" {
			blamed = append(blamed, strings.ToLower(name))
		}
	}

	var parts []drawnLine
	for _, text := range sqlPart.FindAllString(strings.ReplaceAll(d.Query.SQL, "\r", ""), -1) {
		isBlamed := slices.Contains(blamed, strings.ToLower(text[strings.LastIndex(text, ".")+1:]))
		parts = append(parts, drawnLine{text, isBlamed})
	}
	p.heading("Query")
	p.source(parts)
}

// sqlPart is a name with its qualifiers, or the text between two names.
var sqlPart = regexp.MustCompile(`[\w.]+|[^\w.]+`)

func layOutPlanTitle(p page, plan *analyzer.PlanSummary) {
	counts := join(
		human.Plural(plan.Stages, "stage"),
		human.Plural(plan.MapJoins, "map join"),
		human.Plural(plan.ShuffleJoins, "shuffle join"),
	)
	p.title("Hive plan: "+counts, neutral)
}

func layOutPlan(p page, plan *analyzer.PlanSummary) {
	if len(plan.Tree) == 0 {
		return
	}

	var lines []drawnLine
	for _, line := range plan.Tree {
		lines = append(lines, drawnLine{Text: oneLine(line), Highlighted: strings.HasPrefix(line, suspectMark)})
	}
	p.heading("Plan")
	p.drawing(lines)
}

func layOutOperators(p page, operators []analyzer.OperatorSummary) {
	var rows [][]string
	for _, o := range operators {
		rows = append(rows, []string{
			o.Stage,
			o.Name,
			OrBlank(o.Rows, human.Count),
			OrBlank(o.Samples, human.Count),
			OrBlank(o.TimeMS, human.Duration),
			join(namedDuration("loads in", o.LoadMS), human.Labelled("in ", o.Function), o.Does),
		})
	}
	layOutTable(p, "Operators", []string{"STAGE", "OPERATOR", "ROWS OUT", "SAMPLES", "TIME", "DOES"}, rows)
}
