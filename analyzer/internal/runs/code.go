package runs

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"diag/job"
)

// scriptKeys name the code that a job runs. The sizes of its files show an edit of a script.
var scriptKeys = []string{
	"stream.map.streamprocessor", "stream.reduce.streamprocessor", "mapreduce.job.cache.files.filesizes",
}

// NamesScript reports whether a setting is one by which the scripts of two runs are compared.
func NamesScript(key string) bool { return slices.Contains(scriptKeys, key) }

// CodeChanges are the differences between two runs that their figures do not show.
func CodeChanges(a, b *job.Job, sqlDiffers bool) (changes []Change) {
	if a.State != b.State {
		changes = append(changes, Change{State, fmt.Sprintf("It went from %s to %s.", a.State, b.State), false})
	}
	if sqlDiffers {
		changes = append(changes, Change{Query, "The SQL differs, as shown below.", false})
	}

	for _, key := range scriptKeys {
		if a.Conf[scriptKeys[0]] != "" && b.Conf[scriptKeys[0]] != "" && a.Conf[key] != b.Conf[key] {
			changes = append(changes, Change{Script, settingChange(key, a.Conf[key], b.Conf[key]), false})
		}
	}
	return changes
}

// clause is where a query of one line is broken, so that its diff is not all of it.
var clause = regexp.MustCompile(
	`(?i) +((?:SELECT|FROM|WHERE|HAVING|UNION|(?:GROUP|ORDER) BY|(?:(?:LEFT|RIGHT|FULL|INNER|CROSS) (?:\w+ )?)?JOIN) )`)

// SQLDiff is empty unless both queries are known, and differ in more than spacing.
func SQLDiff(a, b *job.Job) []string {
	if a.Query == nil || b.Query == nil || a.Query.SQL == "" || b.Query.SQL == "" {
		return nil
	}
	spaced := func(sql string) string { return strings.Join(strings.Fields(sql), " ") }
	if spaced(a.Query.SQL) == spaced(b.Query.SQL) {
		return nil
	}

	tidy := func(sql string) (text []byte) {
		if sql = strings.TrimSpace(sql); !strings.Contains(sql, "\n") {
			sql = clause.ReplaceAllString(sql, "\n$1")
		}
		for line := range strings.Lines(sql) {
			text = append(text, strings.TrimRight(line, " \t\r\n")+"\n"...)
		}
		return text
	}
	const headerLines = 4
	unified := diff.Diff("a", tidy(a.Query.SQL), "b", tidy(b.Query.SQL))
	return strings.Split(strings.TrimSuffix(string(unified), "\n"), "\n")[headerLines:]
}
