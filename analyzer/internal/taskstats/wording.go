package taskstats

import (
	"cmp"
	"fmt"
	"strings"

	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/stats"
	"diag/internal/human"
	"diag/job"
)

// Number is the task's number in its stage, as its id ends.
func Number(task *job.Task) string {
	return cmp.Or(strings.TrimLeft(task.ID[strings.LastIndexByte(task.ID, '_')+1:], "0"), "0")
}

// NameOf is a task as people say it: map 7.
func (st *Stage) NameOf(task *job.Task) string {
	if task.ID == "" {
		return "a " + st.Noun
	}
	return st.Noun + " " + Number(task)
}

// Name is the task as people say it: map 7.
func (t *Task) Name() string { return t.Stage.NameOf(t.Task) }

// Title is Name at the start of a sentence.
func (t *Task) Title() string { return human.Capitalized(t.Name()) }

// ProducerNoun is what to call a task whose output the stage fetches.
func (st *Stage) ProducerNoun() string { return nounOf(st.Producers, "upstream task") }

// ConsumerNoun is what to call a task that fetches the stage's output.
func (st *Stage) ConsumerNoun() string { return nounOf(st.Consumers, "downstream task") }

func nounOf(stages []*Stage, ofSeveral string) string {
	if len(stages) == 1 {
		return stages[0].Noun
	}
	return ofSeveral
}

// SomeOf words some of a stage's tasks at the start of a sentence: "Map 7", or "2 of 9 maps".
func SomeOf(tasks []*Task) string {
	if len(tasks) == 1 {
		return tasks[0].Title()
	}
	st := tasks[0].Stage
	return human.Count(len(tasks)) + " of " + human.Plural(len(st.Ran), st.Noun)
}

// Input words the rows and bytes that are known.
func (f Figures) Input() string {
	var parts []string
	if stats.Known(f.Rows) {
		parts = append(parts, human.Plural(f.Rows, "row"))
	}
	if stats.Known(f.Bytes) && (f.Bytes > 0 || parts == nil) { // generated rows have no bytes
		parts = append(parts, human.Bytes(f.Bytes))
	}
	return strings.Join(parts, ", ")
}

// AgainstTypical sets a task's input and time beside its peers'.
func (t *Task) AgainstTypical() string {
	typical := t.Stage.Typical
	return fmt.Sprintf("%s read %s in %s; a typical %s read %s in %s.",
		t.Title(), t.Input(), human.Duration(t.MS), t.Stage.Noun, typical.Input(), human.Duration(typical.MS))
}

// InputRange words the least and the most that a task of the stage read.
func (st *Stage) InputRange() string {
	var parts []string
	if least := stats.Min(st.Ran, Rows); stats.Known(least) {
		parts = append(parts, human.Range(least, stats.Max(st.Ran, Rows), human.Count)+" rows")
	}
	if most := stats.Max(st.Ran, Bytes); most > 0 || most == 0 && parts == nil { // generated rows have no bytes
		parts = append(parts, human.Range(stats.Min(st.Ran, Bytes), most, human.Bytes))
	}
	return fmt.Sprintf("each %s read %s", st.Noun, strings.Join(parts, " and "))
}

// HostsOf lists where the tasks ran.
func HostsOf(tasks []*Task) []string { return lists.Distinct(lists.Map(tasks, (*Task).Host)) }
