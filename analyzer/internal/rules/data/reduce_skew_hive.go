package data

import (
	"slices"
	"strings"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/hiveprofile"
	"diag/analyzer/internal/taskstats"
	"diag/internal/hiveplan"
	"diag/internal/human"
)

var nullKeyFix = advice.Say("NULL matches nothing, so join only the rows whose key IS NOT NULL, and add the others " +
	"with UNION ALL. A string that is no number becomes NULL when it is joined to one. Do not spread the rows with " +
	"rand(), which loses rows when a task runs again.")

// explainHiveSkew adds to a skewed task's cause what its join shows of the key.
func explainHiveSkew(c *cause.Cause, q *hiveprofile.Query, t *taskstats.Task, hotKeyFix advice.Fix) {
	joins, log := q.ProfileOfStage(t.Stage).OfKind(hiveplan.CommonJoin, hiveplan.MergeJoin), t.Log()
	q.Blame(c, joins)

	// The count is logged in steps that double, and several keys may share the blame.
	keyIsLogged := float64(log.HotKeyRows) >= (t.Rows-t.Stage.Typical.Rows)/10
	// NULL hashes to 0, and an outer join passes its rows on at once, without counting them.
	mayBeOuter := q.Ran == nil || slices.ContainsFunc(c.Operators, isOuterJoin)
	mayBeNull := len(joins) > 0 && len(log.Operators) > 0 && mayBeOuter && taskstats.Number(t.Task) == "0"
	switch {
	case keyIsLogged:
		key := log.HotKey
		c.Fix = hotKeyFix
		if allNull(key) {
			key, c.Fix = "NULL", nullKeyFix
		}
		c.Summarize("The join key %s is hot: %s", key, t.Name()+strings.TrimPrefix(c.Summary, t.Title()))
		c.Note("The join logged at least %s for that key.", human.Plural(log.HotKeyRows, "row"))
	case mayBeNull:
		c.Summary += "; the hot join key may be NULL"
		c.Note("NULL keys go to %s, and the join logs no count for them. Nor does it for the keys of its last table.",
			t.Name())
		c.Fix = nullKeyFix.Then(q.ListHotKeys(c.Operators))
	case len(joins) > 0 || q.Plan == nil:
		c.Fix = advice.Say("Most likely one key is hot.").Then(hotKeyFix).Then(q.ListHotKeys(c.Operators))
	default:
		c.Fix = advice.Say("Look for a common value in the columns that the rows are grouped or distributed by.").
			Then(hotKeyFix)
	}
}

func isOuterJoin(op *hiveplan.Operator) bool {
	return op.Join != nil && slices.ContainsFunc(op.Join.Conditions, func(c hiveplan.Condition) bool {
		return strings.HasSuffix(c.Type, "Outer")
	})
}

// allNull reports whether a logged key, such as [null, null], has no other value.
func allNull(key string) bool {
	return strings.Contains(key, "null") && strings.Trim(strings.ReplaceAll(key, "null", ""), "[], ") == ""
}
