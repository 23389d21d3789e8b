package spark

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"

	"diag/collectors/internal/timeline"
)

// event adds what a line says to the log. It keeps none of the line's bytes, which the next lines overwrite.
type event func(*Log)

// readOn adds what a file has after the position.
func (l *Log) readOn(at *position, r io.Reader) error {
	var decoded []event
	err := at.readLines(r, func(lines [][]byte) { decoded = decodeLines(lines, func() { l.add(decoded...) }) })
	l.add(decoded...)
	return err
}

func (l *Log) add(events ...event) {
	for _, add := range events {
		if add != nil {
			add(l)
		}
	}
}

// decodeLines works on several cores, as this is most of the reading. One of them first does the other work.
func decodeLines(lines [][]byte, otherWork func()) []event {
	const mostCores = 4
	events := make([]event, len(lines))
	var taken atomic.Int64
	decodeRest := func() {
		for i := taken.Add(1) - 1; i < int64(len(lines)); i = taken.Add(1) - 1 {
			events[i] = decodeLine(lines[i])
		}
	}

	var others sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), mostCores) - 1 {
		others.Go(decodeRest)
	}
	otherWork()
	decodeRest()
	others.Wait()
	return events
}

// decodeLine returns nil for a line that is not needed.
func decodeLine(line []byte) event {
	_, rest, isEvent := bytes.Cut(line[:min(len(line), 200)], []byte(`"Event"`))
	if !isEvent && len(bytes.TrimSpace(line)) > 0 {
		return (*Log).otherLine
	}

	name, _, _ := bytes.Cut(bytes.TrimLeft(rest, ` :"`), []byte(`"`))
	_, kind, _ := bytes.Cut(name, []byte("SparkListener"))
	if decode := decoders[string(kind)]; decode != nil {
		return decode(line)
	}
	if bytes.Contains(name, []byte("StreamingQueryListener")) {
		return func(l *Log) { l.driver.OnDemand = true }
	}
	return nil
}

// decoders are by the end of the event's name.
var decoders = map[string]func(line []byte) event{
	"LogStart":                   decoding((*Log).logStart),
	"ApplicationStart":           decoding((*Log).applicationStart),
	"ApplicationEnd":             decoding((*Log).applicationEnd),
	"EnvironmentUpdate":          decoding((*Log).environment),
	"MiscellaneousProcessAdded":  decoding((*Log).masterAdded),
	"ExecutorAdded":              decoding((*Log).executorAdded),
	"ExecutorRemoved":            decoding((*Log).executorRemoved),
	"StageExecutorMetrics":       decoding((*Log).executorMetrics),
	"SQLExecutionStart":          decoding((*Log).executionStart),
	"SQLAdaptiveExecutionUpdate": decoding((*Log).planUpdate),
	"DriverAccumUpdates":         decoding((*Log).driverMetrics),
	"SQLExecutionEnd":            decoding((*Log).executionEnd),
	"JobStart":                   decoding((*Log).jobStart),
	"JobEnd":                     decoding((*Log).jobEnd),
	"StageSubmitted":             decoding((*Log).stageSubmitted),
	"StageCompleted":             decoding((*Log).stageCompleted),
	"TaskStart":                  decodeTaskStart,
	"TaskEnd":                    decodeTaskEnd,
}

func decoding[E any](add func(*Log, *E)) func(line []byte) event {
	return func(line []byte) event {
		var e E
		if !decodes(line, &e) {
			return (*Log).damagedEvent
		}
		return func(l *Log) { add(l, &e) }
	}
}

func decodes(text []byte, into any) bool { return json.Unmarshal(text, into, timeline.Lenient) == nil }

func (l *Log) damagedEvent() { l.noteDamage(errors.New("one of its events is damaged")) }

// otherLine allows for a title above the log, or a prompt below it.
func (l *Log) otherLine() {
	if l.startMS > 0 && l.endMS == 0 {
		l.noteDamage(errors.New("one of its lines is no event"))
	}
}
