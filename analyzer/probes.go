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
		comment := strings.NewReplacer(";", ",", "'", "", `"`, "", "$", "", "`", "").Replace(sentence(q.Purpose) + " " + q.Note)
		lines = append(lines, "-- "+human.Clip(comment, maxMessage), q.SQL)
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

// nameHotKey adds to a skewed reducer's finding what its join shows.
func (h *hiveStudy) nameHotKey(c *cause, t *sample, hotRows float64) {
	p := h.profiles[len(h.profiles)-1]
	joins, log := p.ofKind(string(hiveplan.CommonJoin)), t.log()
	c.blame(h, joins)
	// The count is logged in steps that double, so it may be half of the truth, and several keys may share the blame.
	if float64(log.HotKeyRows) < hotRows/10 {
		if len(joins) > 0 {
			c.Fix = h.withHotKeyQueries(c.Fix, c.marked)
		}
		return
	}
	key := log.HotKey
	if strings.Trim(strings.ReplaceAll(key, "null", ""), "[], ") == "" && strings.Contains(key, "null") {
		key = "NULL"
		c.Fix = "NULL matches nothing. Join only the rows whose key IS NOT NULL and, for an outer join, add the others with UNION ALL. " +
			"A string that is no number becomes NULL when it is joined to one. Do not spread the rows with rand(), which loses rows when a task runs again."
	}
	c.Summary = strings.Replace(c.Summary, "A hot key", "The join key "+key, 1)
	c.note("The join logged at least %s for the key %s.", human.Plural(log.HotKeyRows, "row"), key)
}
