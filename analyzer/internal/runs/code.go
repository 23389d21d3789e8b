package runs

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"diag/analyzer/internal/lists"
	"diag/internal/human"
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
	if change := planChange(a, b); change != "" {
		changes = append(changes, Change{Query, change, false})
	}

	for _, key := range scriptKeys {
		if a.Conf[scriptKeys[0]] != "" && b.Conf[scriptKeys[0]] != "" && a.Conf[key] != b.Conf[key] {
			changes = append(changes, Change{Script, settingChange(key, a.Conf[key], b.Conf[key]), false})
		}
	}
	return changes
}

// planChange stands in for the text of a Spark program, which its event log does not have.
func planChange(a, b *job.Job) string {
	before, after := operatorsOf(a), operatorsOf(b)
	if len(before) == 0 || len(after) == 0 || a.State != job.Succeeded || b.State != job.Succeeded {
		return ""
	}

	only := func(in, notIn []string) string {
		return human.List(lists.Filter(in, func(name string) bool { return !slices.Contains(notIn, name) }))
	}
	gained, lost := human.Labelled("The plan now has ", only(after, before)), only(before, after)
	switch {
	case gained != "" && lost != "":
		return gained + " in place of " + lost + "."
	case lost != "":
		return "The plan no longer has " + lost + "."
	case gained != "":
		return gained + "."
	}
	return ""
}

// operatorsOf leaves out the reader of a shuffle that adaptive execution adds or not by the data's size.
func operatorsOf(app *job.Job) []string {
	names := map[string]bool{}
	for _, j := range app.Jobs {
		for _, st := range j.Stages {
			for _, n := range st.Plan {
				if !strings.Contains(n.Name, "ShuffleRead") {
					names[n.Name] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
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
