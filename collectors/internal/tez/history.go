// Package tez collects Tez's DAGs. Each source is turned into the same events, from which a History builds the jobs.
package tez

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"diag/job"
)

// The most that one History holds. Tez's own ApplicationMaster runs out of memory long before.
const (
	maxDAGs     = 20_000
	maxVertices = 200_000
	maxTasks    = 2_000_000
	// maxTries is of one task.
	maxTries = 200
)

// event is something that happened to a session, DAG, vertex, task or attempt. A source may give any of its details
// with any event, and the same event twice.
type event struct {
	id, kind string
	ms       int64
	details  []detail
}

// detail is valid only while its event is added.
type detail struct{ key, value []byte }

// History gathers events. The zero value takes all of them.
type History struct {
	// only is the DAG whose events are kept, if just one is wanted. With outline set, no vertex is kept.
	only    string
	outline bool

	sessions map[string]*session
	dags     map[string]*dag
	// closed says that no more DAGs are wanted than it has.
	closed bool
	// source names where the events now come from.
	source string

	vertices, tasks int
	// last saves looking a vertex up for each of its events.
	last *vertex
}

// session is an application.
type session struct {
	user string
	conf map[string]string
	// launchMS is when its first ApplicationMaster's process began.
	submitMS, launchMS int64
	master             job.Place
}

type dag struct {
	id, name, user, queue, queryID, diagnostics string
	state                                       job.State
	submitMS, startMS, finishMS                 int64
	plan                                        *plan
	vertices                                    map[string]*vertex
	// sources gave its events, and damage says what was wrong with one of them.
	sources []string
	damage  string
}

type vertex struct {
	id, name string
	dag      *dag
	// sources are the ids of the vertices that feed it. They and readsFiles stand in for a missing plan.
	sources    []string
	readsFiles bool
	planned    int
	// configured says that planned is the final number, which Tez may lower while the DAG runs.
	configured bool
	splits     job.SplitGeneration
	tasks      map[string]*task
}

type task struct {
	state    job.State
	attempts []attempt
}

type attempt struct {
	job.Attempt
	counted bool
	// shuffleMS is the time until its inputs were fetched and merged, summed over those inputs.
	allocatedMS, shuffleMS int64
}

// idParts splits an id into its kind and the ids of its application, DAG, vertex and task, without their prefixes.
func idParts(id string) (kind string, parts [4]string, ok bool) {
	kind, numbers, _ := strings.Cut(id, "_")
	seen, digits := 0, 0
	for i := 0; i <= len(numbers); i++ {
		switch {
		case i < len(numbers) && numbers[i] >= '0' && numbers[i] <= '9' && digits < 18:
			digits++
		case digits == 0, i < len(numbers) && numbers[i] != '_':
			return "", parts, false
		default:
			seen, digits = seen+1, 0
			if seen >= 2 && seen-2 < len(parts) {
				parts[seen-2] = numbers[:i]
			}
		}
	}
	return kind, parts, seen == numbersInID[kind]
}

var numbersInID = map[string]int{"application": 2, "appattempt": 3, "dag": 3, "vertex": 4, "task": 5, "attempt": 6}

func (h *History) add(e *event) {
	kind, parts, ok := idParts(strings.TrimPrefix(e.id, "tez_"))
	if !ok {
		return
	}
	if strings.HasPrefix(kind, "app") {
		h.session("application_" + parts[0]).add(e)
		return
	}
	if kind == "dag" {
		if d := h.dag(e.id); d != nil {
			h.addToDAG(d, e)
		}
		return
	}

	v := h.vertex(parts[1], parts[2])
	switch {
	case v == nil:
	case kind == "vertex":
		v.add(e)
	default:
		if t := h.task(v, parts[3]); t != nil && kind == "task" {
			t.add(e)
		} else if t != nil {
			t.attempt(e.id).add(e)
		}
	}
}

func (h *History) session(id string) *session {
	if h.sessions[id] != nil {
		return h.sessions[id]
	}
	s := &session{}
	if h.sessions == nil {
		h.sessions = map[string]*session{}
	}
	if len(h.sessions) < maxDAGs {
		h.sessions[id] = s
	}
	return s
}

// dag is nil for one that is not wanted.
func (h *History) dag(id string) *dag {
	d := h.dags[id]
	if d == nil {
		if h.only != "" && id != h.only || h.closed || len(h.dags) == maxDAGs {
			return nil
		}
		if h.dags == nil {
			h.dags = map[string]*dag{}
		}
		d = &dag{id: strings.Clone(id), vertices: map[string]*vertex{}}
		h.dags[d.id] = d
	}
	if !slices.Contains(d.sources, h.source) && len(d.sources) < 10 {
		d.sources = append(d.sources, h.source)
	}
	return d
}

func (h *History) vertex(dagPart, vertexPart string) *vertex {
	if h.outline {
		return nil
	}
	if h.last != nil && h.last.id[len("vertex_"):] == vertexPart {
		return h.last
	}
	d, id := h.dag("dag_"+dagPart), "vertex_"+vertexPart
	if d == nil {
		return nil
	}
	if d.vertices[id] == nil {
		if h.vertices == maxVertices {
			d.damage = fmt.Sprintf("it has more than the limit of %d vertices", maxVertices)
			return nil
		}
		h.vertices++
		d.vertices[id] = &vertex{id: id, dag: d, tasks: map[string]*task{}}
	}
	h.last = d.vertices[id]
	return h.last
}

func (h *History) task(v *vertex, taskPart string) *task {
	number := taskPart[strings.LastIndexByte(taskPart, '_')+1:]
	if v.tasks[number] == nil {
		if h.tasks == maxTasks {
			v.dag.damage = fmt.Sprintf("it has more than the limit of %d tasks", maxTasks)
			return nil
		}
		h.tasks++
		v.tasks[strings.Clone(number)] = &task{}
	}
	return v.tasks[number]
}

// Close has later sources add only to the DAGs that it has now, if there are any.
func (h *History) Close() { h.closed = len(h.dags) > 0 }

// from says where the next events come from.
func (h *History) from(source string) { h.source, h.last = source, nil }

// noteDamage marks the DAGs that the present source had not brought to their end.
func (h *History) noteDamage(err error) {
	for _, d := range h.dags {
		if d.state == "" && slices.Contains(d.sources, h.source) {
			d.damage = err.Error()
		}
	}
}

// ids are in the order of the sessions, and of the DAGs in each.
func (h *History) ids() []string { return slices.SortedFunc(maps.Keys(h.dags), byNumbers) }

func byNumbers(a, b string) int {
	return slices.CompareFunc(strings.Split(a, "_"), strings.Split(b, "_"), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	})
}
