package hive

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/flate"
	"io"
	"maps"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"diag/collectors/internal/protofile"
	"diag/collectors/internal/timeline"
	"diag/job"
)

// Record is what one of Hive's hooks wrote when a query was submitted. All but its id may be missing.
type Record struct {
	ID string
	// Plan is as EXPLAIN FORMATTED prints it.
	SQL, Plan string
	Conf      map[string]string
	// Source says where it was found.
	Source string
}

// hookEvent is a message of the proto hook. Its details are valid as long as the message is.
type hookEvent struct {
	id          string
	ms          int64
	query, conf []byte
}

func readHookEvent(message []byte) (e hookEvent) {
	const idField, timeField, detailField = 2, 3, 50
	for number, field := range protofile.Fields(message) {
		switch number {
		case idField:
			e.id = string(field.Bytes)
		case timeField:
			e.ms = field.Int
		case detailField:
			if key, value := protofile.Pair(field.Bytes); string(key) == "QUERY" {
				e.query = value
			} else if string(key) == "CONF" {
				e.conf = value
			}
		}
	}
	return e
}

// LooksLikeHook reports whether a proto file that starts with head is the hook's, and not Tez's. Its first record may
// be longer than that, but starts with its kind.
func LooksLikeHook(head []byte) bool {
	_, rest, _ := bytes.Cut(head, []byte("\x00\x00\x00\x00\x78\x9c"))
	start, _ := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(rest)), 32)) // a short one shows enough
	return bytes.Contains(start, []byte("QUERY_"))
}

// ReadRecords visits the wanted ones in a file of the proto hook, or in a saved reply of the Timeline Server. Any other
// file has none.
func ReadRecords(r io.Reader, source string, wanted func(id string) bool, visit func(*Record)) error {
	in := bufio.NewReaderSize(r, 64<<10)
	head, _ := in.Peek(in.Size()) // an error comes again
	if protofile.Looks(head) && LooksLikeHook(head) {
		file, err := protofile.Open(in)
		if err != nil {
			return err
		}
		return file.Each(func(message []byte) bool {
			if record := recordInMessage(message, source, wanted); record != nil {
				visit(record)
			}
			return true
		})
	}
	if !bytes.Contains(head, []byte(`\"queryText\"`)) {
		return nil
	}
	return timeline.Read(in, head, func(e *timeline.Entity) {
		if record := recordInEntity(e, source); record != nil && wanted(record.ID) {
			visit(record)
		}
	})
}

// recordInMessage is nil unless a message of the proto hook is the submission of a query that is wanted.
func recordInMessage(message []byte, source string, wanted func(id string) bool) *Record {
	e := readHookEvent(message)
	if e.query == nil || !wanted(e.id) {
		return nil
	}
	return newRecord(e.id, e.query, e.conf, source)
}

// recordInEntity is nil unless ATSHook wrote the entity. Its first version spells the keys in lower case.
func recordInEntity(e *timeline.Entity, source string) *Record {
	query := e.Info["QUERY"]
	if query == nil {
		query = e.Info["query"]
	}
	if e.Type != "HIVE_QUERY_ID" || query == nil {
		return nil
	}
	return newRecord(e.ID, timeline.Text(query), timeline.Text(e.Info["CONF"]), source)
}

func newRecord(id string, query, conf []byte, source string) *Record {
	var parts struct {
		Text string         `json:"queryText"`
		Plan jsontext.Value `json:"queryPlan"`
	}
	r := &Record{ID: id, Source: source}
	// What cannot be read of either stays missing.
	_ = json.Unmarshal(query, &parts, timeline.Lenient)
	_ = json.Unmarshal(conf, &r.Conf, timeline.Lenient)
	r.SQL = strings.TrimSpace(parts.Text)
	if len(parts.Plan) > len("null") {
		r.Plan = strings.ToValidUTF8(string(timeline.Text(parts.Plan)), "\uFFFD")
	}
	return r
}

// AddTo completes a job of the record's query. A MapReduce job keeps its own conf, which has the same settings.
func (r *Record) AddTo(j *job.Job) {
	q := j.Query
	q.SQL = cmp.Or(q.SQL, r.SQL)
	q.Database = cmp.Or(q.Database, r.Conf["hive.current.database"])
	q.Version = cmp.Or(q.Version, VersionInConf(r.Conf))
	if r.Plan != "" {
		q.Plan = r.Plan
		j.Note(job.SourcePlan, job.SourceRead, r.Source)
	}
	if len(r.Conf) == 0 || j.Engine != job.Tez {
		return
	}

	conf := map[string]string{}
	maps.Copy(conf, j.Conf)
	for key, value := range r.Conf {
		// The ApplicationMaster keeps the settings with which it began.
		if _, atStart := j.Conf[key]; !atStart || !strings.HasPrefix(key, "tez.am.") {
			conf[key] = value
		}
	}
	j.Conf = conf
	j.Note(job.SourceConf, job.SourceRead, r.Source)
}
