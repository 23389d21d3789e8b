package tez

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unique"

	"github.com/go-json-experiment/json"

	"diag/collectors/internal/timeline"
	"diag/collectors/internal/trace"
	"diag/collectors/internal/yarn"
	"diag/job"
)

// This file takes from each event what its session, DAG, vertex, task or attempt keeps.

func number(text []byte) int64 {
	n, _ := strconv.ParseInt(string(text), 10, 64) // what is no number is unknown
	return max(n, 0)
}

// shared is for the few names that thousands of attempts repeat.
func shared(text []byte) string { return unique.Make(validText(text)).Value() }

func validText(text []byte) string { return strings.ToValidUTF8(string(text), "\uFFFD") }

// endState is empty for a status that is not final.
func endState(status []byte) job.State {
	for _, state := range []job.State{job.Succeeded, job.Failed, job.Killed, job.Errored} {
		if string(status) == string(state) {
			return state
		}
	}
	return ""
}

func (s *session) add(e *event) {
	if e.kind == "AM_LAUNCHED" {
		s.launchMS = min(cmp.Or(s.launchMS, e.ms), e.ms)
	}
	for _, d := range e.details {
		switch string(d.key) {
		case "user":
			s.user = validText(d.value)
		case "appSubmitTime":
			s.submitMS = number(d.value)
		case "config":
			var conf map[string]string
			if json.Unmarshal(d.value, &conf, timeline.Lenient) == nil {
				s.conf = conf
			}
		}
	}
}

var logsURL = regexp.MustCompile(`^(?:https?://)?([\w.-]+):\d+/node/containerlogs/(container_\w+)`)

func placeOfLogs(address []byte) job.Place {
	match := logsURL.FindSubmatch(address)
	if match == nil {
		return job.Place{}
	}
	return job.Place{Host: shared(match[1]), Container: shared(match[2])}
}

func (h *History) addToDAG(d *dag, e *event) {
	switch e.kind {
	case "DAG_SUBMITTED":
		d.submitMS = e.ms
	case "DAG_STARTED":
		d.startMS = e.ms
	case "DAG_FINISHED":
		d.finishMS = e.ms
	}
	for _, detail := range e.details {
		switch key, value := string(detail.key), detail.value; key {
		case "dagName":
			d.name = validText(value)
		case "user":
			d.user = validText(value)
		case "queueName":
			d.queue = validText(value)
		case "callerId":
			d.queryID = validText(value)
		case "status":
			d.state = cmp.Or(endState(value), d.state)
		case "diagnostics":
			d.diagnostics = trace.Shorten(string(value))
		case "dagPlan":
			d.plan = cmp.Or(readPlan(value), d.plan)
		case "vertexNameIdMapping":
			h.nameVertices(d, value)
		case "inProgressLogsURL_1", "inProgressLogsURL_2":
			s := h.session(job.ApplicationID(d.id))
			s.master = cmp.Or(s.master, placeOfLogs(value))
		}
	}
}

func (h *History) nameVertices(d *dag, mapping []byte) {
	var ids map[string]string
	_ = json.Unmarshal(mapping, &ids, timeline.Lenient) // each vertex has its name in its own events too
	for name, id := range ids {
		if kind, parts, ok := idParts(id); ok && kind == "vertex" && "dag_"+parts[1] == d.id {
			if v := h.vertex(parts[1], parts[2]); v != nil {
				v.name = name
			}
		}
	}
}

func (v *vertex) add(e *event) {
	configures := e.kind == "VERTEX_CONFIGURE_DONE" || e.kind == "VERTEX_PARALLELISM_UPDATED"
	for _, d := range e.details {
		switch string(d.key) {
		case "vertexName":
			v.name = validText(d.value)
		case "numTasks":
			if planned := int(min(number(d.value), maxTasks)); configures || !v.configured {
				v.planned, v.configured = planned, configures
			}
		case "initRequestedTime":
			v.splits.FromMS = number(d.value)
		case "initTime", "initedTime":
			v.splits.ToMS = number(d.value)
		case "additionalInputsCount":
			v.readsFiles = number(d.value) > 0
		case sourceVertex:
			if source := string(d.value); len(v.sources) < maxTries && !slices.Contains(v.sources, source) {
				v.sources = append(v.sources, source)
			}
		case "counters":
			eachCounter(d.value, func(_, name []byte, value int64) {
				if bytes.HasPrefix(name, []byte("INPUT_FILES_")) {
					v.splits.Files = value
				}
			})
		}
	}
}

// add also takes the counters of the attempt that succeeded, which the ApplicationMaster's log has only here.
func (t *task) add(e *event) {
	var winner string
	var counters []byte
	for _, d := range e.details {
		switch string(d.key) {
		case "status":
			t.state = cmp.Or(endState(d.value), t.state)
		case "successfulAttemptId", "successfulAttemptID":
			winner = string(d.value)
		case "counters":
			counters = d.value
		}
	}
	if i := t.index(winner); i >= 0 && !t.attempts[i].counted {
		t.attempts[i].count(counters)
	}
}

func (t *task) index(id string) int {
	for i := range t.attempts {
		if t.attempts[i].ID == id {
			return i
		}
	}
	return -1
}

func (t *task) attempt(id string) *attempt {
	if i := t.index(id); i >= 0 {
		return &t.attempts[i]
	}
	if len(t.attempts) == maxTries {
		return &attempt{}
	}
	t.attempts = append(t.attempts, attempt{Attempt: job.Attempt{ID: strings.Clone(id)}})
	return &t.attempts[len(t.attempts)-1]
}

func (a *attempt) add(e *event) {
	switch e.kind {
	case "TASK_ATTEMPT_STARTED":
		a.StartMS = e.ms
	case "TASK_ATTEMPT_FINISHED":
		// An attempt whose output is lost later ends a second time.
		a.FinishMS = min(cmp.Or(a.FinishMS, e.ms), e.ms)
	}
	for _, d := range e.details {
		switch string(d.key) {
		case "status":
			if a.State == "" || a.State == job.Succeeded {
				a.State = cmp.Or(endState(d.value), a.State)
			}
		case "startTime":
			a.StartMS = cmp.Or(a.StartMS, number(d.value))
		case "allocationTime":
			a.allocatedMS = cmp.Or(a.allocatedMS, number(d.value))
		case "nodeId":
			node := yarn.Place(shared(d.value), "")
			a.Host, a.Port = node.Host, node.Port
		case "containerId":
			a.Container = shared(d.value)
		case "inProgressLogsURL": // older versions give the Timeline Server no more
			if a.Host == "" || a.Container == "" {
				place := placeOfLogs(d.value)
				a.Host, a.Container = cmp.Or(a.Host, place.Host), cmp.Or(a.Container, place.Container)
			}
		case "diagnostics":
			if len(d.value) > 0 {
				a.Diagnostics = trace.Shorten(string(d.value))
			}
		case "counters":
			a.count(d.value)
		}
	}
}
