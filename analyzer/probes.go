package analyzer

import (
	"regexp"
	"slices"
	"strings"

	"diag/internal/hiveplan"
	"diag/internal/hiveplan/probe"
	"diag/internal/human"
)

// cheapFunctions cost about as much as moving a row. Any other, a user's own included, is a suspect.
var cheapFunctions = strings.Fields(`abs and avg between case cast ceil coalesce concat concat_ws count day floor hash if in instr
	isnotnull isnull length like lower ltrim max min month not nvl or round rtrim struct substr substring sum then else when
	to_date trim upper year decimal varchar char`)

var (
	functionCall = regexp.MustCompile(`(?i)\b(rlike|regexp)\b|([a-z_]\w*)\(`)
	constant     = regexp.MustCompile(`'[^']*'`)
)

// suspects returns the stage's operators that can cost far more than others for each row.
func (p *profile) suspects(stage *hiveplan.Stage) []*hiveplan.Operator {
	if stage == nil {
		return nil
	}
	return slices.DeleteFunc(p.plannedIn(stage), func(op *hiveplan.Operator) bool {
		if op.Join != nil || slices.Contains([]hiveplan.Kind{"SCR", "UDTF", hiveplan.Window}, op.Kind) {
			return false
		}
		expressions := op.Predicate() + " " + op.Attr("expressions") + " " + op.Attr("aggregations") + " " + op.Attr("keys")
		return !slices.ContainsFunc(functionCall.FindAllStringSubmatch(constant.ReplaceAllString(expressions, ""), -1), func(call []string) bool {
			name := strings.ToLower(call[1] + call[2])
			return !strings.HasPrefix(name, "udfto") && !slices.Contains(cheapFunctions, name)
		})
	})
}

// bisection is the queries that time the job's scan and each of its joins alone, if it has several.
func (h *hiveStudy) bisection() string {
	const scanAndTwoJoins = 3
	if queries := probe.Bisect(h.ran, h.SQL); len(queries) >= scanAndTwoJoins {
		return script(queries)
	}
	return ""
}

func (h *hiveStudy) withHotKeyQueries(advice string, joins []*hiveplan.Operator) string {
	var queries []probe.Query
	for _, join := range joins {
		queries = append(queries, probe.HotKeys(join, h.SQL)...)
	}
	switch {
	case len(queries) > 0:
		return fixText(advice+" To list the keys:", script(queries), "")
	case h.input.Plan == nil:
		return advice + " With --explain, the query that lists the keys is printed."
	}
	return advice
}

func script(queries []probe.Query) string {
	var lines []string
	for _, q := range queries {
		// Hive's clients end a statement at a semicolon, and open a string at a quote, even in a comment.
		comment := strings.NewReplacer(";", ",", "'", "’", `"`, "", "$", "", "`", "").Replace(sentence(q.Purpose) + " " + q.Note)
		lines = append(lines, "-- "+human.Clip(comment, maxMessage), q.SQL)
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

const nullKeyFix = "NULL matches nothing, so join only the rows whose key IS NOT NULL, and add the others with UNION ALL. " +
	"A string that is no number becomes NULL when it is joined to one. Do not spread the rows with rand(), which loses rows when a task runs again."

// explainSkew adds to a skewed reducer's finding what its join shows of the key.
func (h *hiveStudy) explainSkew(c *cause, t *sample, hotKeyFix string) {
	joins, log := h.profiles[len(h.profiles)-1].ofKind(string(hiveplan.CommonJoin)), t.log()
	c.blame(h, joins)
	// The count is logged in steps that double, and several keys may share the blame.
	logged := float64(log.HotKeyRows) >= (t.rows-t.stage.typical.rows)/10
	// NULL hashes to 0, and a join passes its rows on at once, without counting them.
	outer := slices.ContainsFunc(c.marked, func(op *hiveplan.Operator) bool { return strings.Contains(op.Describe(), "outer") })
	switch key := log.HotKey; {
	case logged:
		if c.Fix = hotKeyFix; strings.Contains(key, "null") && strings.Trim(strings.ReplaceAll(key, "null", ""), "[], ") == "" {
			key, c.Fix = "NULL", nullKeyFix
		}
		c.Summary = "The join key " + key + " is hot: " + strings.ToLower(c.Summary)
		c.note("The join logged at least %s for that key.", human.Plural(log.HotKeyRows, "row"))
	case len(joins) > 0 && len(log.Operators) > 0 && (outer || h.ran == nil) && t.name() == "reducer 0":
		c.Summary += "; the hot join key may be NULL"
		c.note("NULL keys go to reducer 0, and the join logs no count for them. Nor does it for the keys of its last table.")
		c.Fix = h.withHotKeyQueries(nullKeyFix, c.marked)
	case len(joins) > 0 || h.input.Plan == nil:
		c.Fix = h.withHotKeyQueries("Most likely one key is hot. "+hotKeyFix, c.marked)
	default:
		c.Fix = "Look for a common value in the columns that the rows are grouped or distributed by. " + hotKeyFix
	}
}
