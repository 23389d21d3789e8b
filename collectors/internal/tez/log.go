package tez

import (
	"bytes"
	"cmp"
	"regexp"

	"diag/job"
)

const (
	historyMark = "[HISTORY][DAG:"
	// sourceVertex is a detail that only the log gives: the id of a vertex that feeds this one.
	sourceVertex = "sourceVertex"
	// maxEventBytes is how much of an event's lines is kept, besides the last.
	maxEventBytes = 256 << 10
)

var (
	eventStart    = regexp.MustCompile(`^[^\]]*\]\[Event:(\w+)\]: `)
	sourceStarted = regexp.MustCompile(`Source vertex started: (vertex_\w+) for vertex: (vertex_\w+)`)
	dagNamed      = regexp.MustCompile(`(?s)^(.*?)(?:, callerContext=\{.*callerId=([^\s,}]+).*)?$`)
	// afterDiagnostics is what follows those of an attempt that did not succeed.
	afterDiagnostics = regexp.MustCompile(`(?:, (?:containerId|nodeId|nodeHttpAddress)=[\w.:-]*)+$`)
)

// LooksLikeLog reports whether a file that starts with head is the log of Tez's ApplicationMaster.
func LooksLikeLog(head []byte) bool {
	return bytes.Contains(head, []byte(historyMark)) || bytes.Contains(head, []byte("app.DAGAppMaster|: "))
}

// Log reads the ApplicationMaster's log, which has each event whatever history is configured. It has neither the plan
// nor the settings.
type Log struct {
	history *History
	name    string
	// Master is where it was written, if that is known.
	Master job.Place

	// open is the lines so far of an event or, if naming is set, of a DAG's name.
	open, lastLine []byte
	naming         bool
	// named waits for the next event of a DAG.
	named []detail
}

// Log returns a reader of lines. The name goes into the sources of the DAGs.
func (h *History) Log(name string) *Log { return &Log{history: h, name: name} }

// Line takes the next one.
func (l *Log) Line(line []byte) {
	if _, rest, isEvent := bytes.Cut(line, []byte(historyMark)); isEvent {
		l.End()
		l.open = append(l.open, rest...)
		return
	}
	if !startsRecord(line) {
		if len(l.open) > maxEventBytes {
			l.lastLine = append(append(l.lastLine[:0], '\n'), line...)
		} else if len(l.open) > 0 {
			l.open = append(append(l.open, '\n'), line...)
		}
		return
	}

	l.End()
	if _, rest, found := bytes.Cut(line, []byte(": Running DAG: ")); found {
		l.open, l.naming = append(l.open, rest...), true
	} else if bytes.Contains(line, []byte("Source vertex started: ")) {
		if match := sourceStarted.FindSubmatch(line); match != nil {
			l.add(&event{id: string(match[2]), details: []detail{{[]byte(sourceVertex), match[1]}}})
		}
	}
}

func startsRecord(line []byte) bool {
	return len(line) > 20 && line[4] == '-' && line[7] == '-' && line[13] == ':' && line[16] == ':'
}

// End says that the last event has no more lines.
func (l *Log) End() {
	text, naming := bytes.TrimSpace(append(l.open, l.lastLine...)), l.naming
	l.open, l.lastLine, l.naming = l.open[:0], l.lastLine[:0], false
	if len(text) == 0 {
		return
	}

	if naming {
		match := dagNamed.FindSubmatch(bytes.Clone(text))
		l.named = []detail{{[]byte("dagName"), match[1]}, {[]byte("callerId"), match[2]}}
	} else if start := eventStart.FindSubmatch(text[:min(len(text), 200)]); start != nil {
		e := logEvent(string(start[1]), text[len(start[0]):])
		if job.IsDAG(e.id) {
			e.details, l.named = append(e.details, l.named...), nil
		}
		l.add(&e)
	}
}

func (l *Log) add(e *event) {
	h := l.history
	if h.source != l.name {
		h.from(l.name)
	}
	h.add(e)
	if job.IsDAG(e.id) && l.Master != (job.Place{}) {
		h.session(job.ApplicationID(e.id)).master = l.Master
	}
}

// logEvent splits "key=value, key=value". The diagnostics may hold any text, and come last but for the counters.
func logEvent(kind string, text []byte) event {
	e := event{kind: kind}
	const countersKey = ", counters="
	if at := bytes.LastIndex(text, []byte(countersKey)); at >= 0 {
		e.details = append(e.details, detail{[]byte("counters"), text[at+len(countersKey):]})
		text = text[:at]
	}
	text, diagnostics, _ := bytes.Cut(text, []byte(", diagnostics="))
	if len(diagnostics) > 0 {
		diagnostics = afterDiagnostics.ReplaceAll(diagnostics, nil)
		e.details = append(e.details, detail{[]byte("diagnostics"), diagnostics})
	}

	var startMS, finishMS int64
	for item := range bytes.SplitSeq(text, []byte(", ")) {
		key, value, _ := bytes.Cut(item, []byte("="))
		switch string(key) {
		case "applicationId", "appAttemptId", "dagID", "dagId", "vertexId", "taskId", "taskAttemptId":
			e.id = string(value)
		case "submitTime", "launchTime", "startTime":
			startMS = number(value)
		case "finishTime":
			finishMS = number(value)
		}
		e.details = append(e.details, detail{key, value})
	}
	e.ms = cmp.Or(finishMS, startMS)
	return e
}
