// Package spark collects Spark applications from their event logs.
package spark

import (
	"bytes"
	"cmp"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"diag/collectors/internal/trace"
	"diag/job"
)

// Log gathers the events of one attempt of an application, in bounded memory.
type Log struct {
	id, name, user string
	conf           map[string]string
	// masterMS is when the ApplicationMaster of a driver in the client registered, and lastMS the latest event.
	startMS, masterMS, endMS, lastMS int64
	exitCode                         int

	driver    job.Driver
	executors map[string]*job.Executor
	slots     map[string]*slots
	pauses    pauses
	work

	// damage says what was wrong with the first part of the log that could not be read.
	damage string
}

// NewLog starts an empty one.
func NewLog() *Log {
	return &Log{executors: map[string]*job.Executor{}, slots: map[string]*slots{}, work: newWork(maxKeptTasks)}
}

// Read adds a whole file, or one of a rolling log's. What is wrong with it is noted in the application.
func (l *Log) Read(r io.Reader) {
	var at position
	l.noteDamage(l.readOn(&at, r))
	if bytes.HasSuffix(bytes.TrimSpace(at.rest), []byte("}")) && jsontext.Value(at.rest).IsValid() {
		l.add(decodeLine(at.rest))
	}
}

func (l *Log) noteDamage(err error) {
	if err != nil && l.damage == "" {
		l.damage = err.Error()
	}
}

// at notes an event's time, and returns it.
func (l *Log) at(ms int64) int64 {
	const year3000 = 32_503_680_000_000
	if ms < 0 || ms > year3000 {
		return 0
	}
	l.lastMS = max(l.lastMS, ms)
	return ms
}

type logStartEvent struct {
	Version string `json:"Spark Version"`
}

func (l *Log) logStart(e *logStartEvent) {
	l.driver.Version = clip(e.Version)
}

// onDemandNames are what shells, notebooks and servers call their applications.
var onDemandNames = regexp.MustCompile(
	`^(?:Spark shell|Spark Connect|PySparkShell|SparkR|SparkSQL::$|livy-session|Zeppelin|` +
		`Thrift JDBC|kyuubi_|Hive on Spark)|HiveThriftServer2`,
)

type applicationEvent struct {
	ID        string `json:"App ID"`
	Name      string `json:"App Name"`
	User      string
	Timestamp int64
	ExitCode  int // from Spark 4
}

func (l *Log) applicationStart(e *applicationEvent) {
	l.id, l.name, l.user, l.startMS = clip(e.ID), clip(e.Name), clip(e.User), l.at(e.Timestamp)
	l.driver.OnDemand = l.driver.OnDemand || onDemandNames.MatchString(e.Name)
}

func (l *Log) applicationEnd(e *applicationEvent) {
	l.endMS, l.exitCode = l.at(e.Timestamp), e.ExitCode
	l.pause(job.PauseBefore, "", l.endMS)
}

type environmentEvent struct {
	Spark map[string]string `json:"Spark Properties"`
}

func (l *Log) environment(e *environmentEvent) {
	l.conf = e.Spark
}

type processEvent struct {
	MS int64 `json:"time"`
}

func (l *Log) masterAdded(e *processEvent) {
	l.masterMS = cmp.Or(l.masterMS, l.at(e.MS))
}

// maxExecutors is more than run at once on any cluster. Past it, those that were removed first are forgotten.
const maxExecutors = 20_000

type executorEvent struct {
	ID        string `json:"Executor ID"`
	Timestamp int64
	Reason    string `json:"Removed Reason"`
	Info      struct {
		Host       string
		Cores      int               `json:"Total Cores"`
		Logs       map[string]string `json:"Log Urls"`
		Attributes map[string]string
	} `json:"Executor Info"`
	Metrics struct{ JVMHeapMemory int64 } `json:"Executor Metrics"`
}

var containerName = regexp.MustCompile(`container_(?:e\d+_)?\d+_\d+_\d+_\d+`)

func (l *Log) executorAdded(e *executorEvent) {
	if len(l.executors) >= maxExecutors {
		l.forgetExecutors()
	}
	if l.executors[e.ID] != nil || len(l.executors) >= maxExecutors {
		return
	}

	port, _ := strconv.Atoi(e.Info.Attributes["NM_PORT"]) // known from Spark 3
	l.executors[e.ID] = &job.Executor{
		ID: clip(e.ID), Host: clip(e.Info.Host), Port: port, Cores: min(max(e.Info.Cores, 0), 1024),
		Container: containerName.FindString(e.Info.Attributes["CONTAINER_ID"] + " " + e.Info.Logs["stderr"]),
		AddedMS:   l.at(e.Timestamp),
	}
	l.slots[e.ID] = &slots{free: l.executors[e.ID].Cores}
	l.pauses.sinceMS = cmp.Or(l.pauses.sinceMS, l.lastMS)
}

func (l *Log) forgetExecutors() {
	var removed []*job.Executor
	for _, e := range l.executors {
		if e.RemovedMS > 0 {
			removed = append(removed, e)
		}
	}

	slices.SortFunc(removed, func(a, b *job.Executor) int {
		return cmp.Or(cmp.Compare(a.RemovedMS, b.RemovedMS), cmp.Compare(a.ID, b.ID))
	})
	for _, e := range removed[:(len(removed)+1)/2] {
		l.driver.ExecutorMS += e.RemovedMS - e.AddedMS
		delete(l.executors, e.ID)
		delete(l.slots, e.ID)
	}
}

// executorRemoved can come twice, and the longer reason has YARN's message.
func (l *Log) executorRemoved(e *executorEvent) {
	if known := l.executors[e.ID]; known != nil {
		known.RemovedMS = cmp.Or(known.RemovedMS, max(l.at(e.Timestamp), known.AddedMS))
		if len(e.Reason) > len(known.Reason) {
			known.Reason = l.message(trace.Shorten(e.Reason))
		}
	}
}

func (l *Log) executorMetrics(e *executorEvent) {
	if known := l.executors[e.ID]; known != nil {
		known.PeakHeapBytes = max(known.PeakHeapBytes, e.Metrics.JVMHeapMemory)
	}
}

// clip keeps a name or a line of a plan short.
func clip(text string) string {
	const limit = 400
	return strings.Clone(strings.ToValidUTF8(text[:min(len(text), limit)], ""))
}
