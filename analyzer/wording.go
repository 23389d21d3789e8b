package analyzer

import (
	"fmt"
	"slices"
	"strings"

	"diag/internal/human"
	"diag/job"
)

func capitalized(text string) string {
	if text == "" {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// sentence ends a clause with a full stop, and starts it with a capital unless its first word is a name from the query.
func sentence(clause string) string {
	first, _, _ := strings.Cut(clause, " ")
	if slices.Contains(strings.Fields("a an the if it its each every no only with whole as both this there one all"), first) {
		clause = capitalized(clause)
	}
	return strings.TrimSuffix(clause, ".") + "."
}

// optional is empty for an absent figure.
func optional(value float64, format string, word func(float64) string) string {
	if !known(value) {
		return ""
	}
	return fmt.Sprintf(format, word(value))
}

func milliseconds(value float64) string { return human.Decimal(value) + " ms" }
func bits(bytes float64) string         { return human.Count(bytes*8/1e6) + " Mb/s" }

// fixText lays out a fix: a paragraph, lines to paste and, after a blank line, a caveat.
func fixText(advice, pasted, caveat string) string {
	if pasted == "" {
		return strings.TrimSpace(advice + " " + caveat)
	}
	return strings.TrimSpace(advice + "\n" + strings.TrimSpace(pasted) + "\n\n" + caveat)
}

// someOf words some of a stage's tasks: "Map 7", or "2 of 9 maps".
func someOf(tasks []*sample) string {
	if len(tasks) == 1 {
		return capitalized(tasks[0].name())
	}
	st := tasks[0].stage
	return human.Count(len(tasks)) + " of " + human.Plural(len(st.samples), st.noun())
}

func (f figures) input() string {
	var parts []string
	if known(f.rows) {
		parts = append(parts, human.Plural(f.rows, "row"))
	}
	if known(f.bytes) {
		parts = append(parts, human.Bytes(f.bytes))
	}
	return strings.Join(parts, ", ")
}

// againstTypical sets a task's input and time beside its peers'.
func (t *sample) againstTypical() string {
	typical := t.stage.typical
	return fmt.Sprintf("%s read %s in %s; a typical %s read %s in %s.", capitalized(t.name()), t.input(), human.Duration(t.ms),
		t.stage.noun(), typical.input(), human.Duration(typical.ms))
}

// inputRange words the least and the most that a task of the stage read.
func (st *stage) inputRange() string {
	var parts []string
	if low, high := extent(st.samples, func(t *sample) float64 { return t.rows }); known(low) {
		parts = append(parts, human.Range(low, high, human.Count)+" rows")
	}
	if low, high := extent(st.samples, func(t *sample) float64 { return t.bytes }); known(low) {
		parts = append(parts, human.Range(low, high, human.Bytes))
	}
	return fmt.Sprintf("each %s read %s", st.noun(), strings.Join(parts, " and "))
}

func hostsOf(tasks []*sample) []string {
	var hosts []string
	for _, t := range tasks {
		hosts = append(hosts, t.attempt.Host)
	}
	return distinct(hosts)
}

func filesOf(tasks []*sample) []string {
	var files []string
	for _, t := range tasks {
		for _, input := range t.log().Inputs {
			files = append(files, input.Path)
		}
	}
	return distinct(files)
}

// logCommand prints a container's logs on every version of Hadoop.
func (s *study) logCommand(place job.Place) string {
	command := "yarn logs -applicationId " + human.ShellWord(job.ApplicationID(s.job.ID))
	if place.Container == "" || place.Port == 0 { // Hadoop 2 needs the node to find a container
		return command
	}
	return fmt.Sprintf("%s -containerId %s -nodeAddress %s", command, human.ShellWord(place.Container),
		human.ShellWord(fmt.Sprintf("%s:%d", place.Host, place.Port)))
}
