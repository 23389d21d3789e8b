// Package mapreduce fits MapReduce's tasks and counters to the job model, the same way for every source.
package mapreduce

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"diag/job"
)

// maxDiagnostics keeps a stack trace with its causes, and not a dump of data.
const maxDiagnostics = 16 << 10

// Stages sorts tasks into the map and the reduce stage. The type is taken from the id, because some servers garble the field.
func Stages(maps, reduces int, tasks []job.Task) []job.Stage {
	slices.SortFunc(tasks, func(a, b job.Task) int {
		return cmp.Or(strings.Compare(stageOf(a), stageOf(b)), byID(a.ID, b.ID))
	})
	firstReduce := len(tasks)
	for i := range tasks {
		slices.SortFunc(tasks[i].Attempts, func(a, b job.Attempt) int { return byID(a.ID, b.ID) })
		if stageOf(tasks[i]) == job.ReduceStage {
			firstReduce = min(firstReduce, i)
		}
	}
	return []job.Stage{
		{Name: job.MapStage, Planned: maps, Tasks: tasks[:firstReduce:firstReduce]},
		{Name: job.ReduceStage, Parents: []string{job.MapStage}, Planned: reduces, Tasks: tasks[firstReduce:]},
	}
}

func stageOf(t job.Task) string {
	if strings.Contains(t.ID, "_r_") {
		return job.ReduceStage
	}
	return job.MapStage
}

// byID orders ids by number: a longer one is larger.
func byID(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b)) }

// Host returns the worker's name, or nothing for an attempt that never got one.
func Host(name string) string {
	if name == "UNKNOWN" {
		return ""
	}
	return name
}

// State maps Hadoop's states to the final ones.
func State(name string) job.State {
	switch state := job.State(name); state {
	case job.Succeeded, job.Failed, job.Killed, job.Errored:
		return state
	case "KILL_WAIT", "KILL_ABORT":
		return job.Killed
	case "FAIL_WAIT", "FAIL_ABORT":
		return job.Failed
	}
	return job.Incomplete
}

// Diagnostics bounds a message. It keeps both ends, because the root cause comes last.
func Diagnostics(text string) string {
	text = strings.TrimSpace(text)
	if len(text) > maxDiagnostics {
		text = text[:maxDiagnostics/2] + "\n\t...\n" + text[len(text)-maxDiagnostics/2:]
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// Place splits a NodeManager's id, host:port, for a container on it.
func Place(nodeID, container string) job.Place {
	host, port, _ := strings.Cut(nodeID, ":")
	number, _ := strconv.Atoi(port) // absent is 0
	return job.Place{Host: Host(host), Port: max(number, 0), Container: container}
}
