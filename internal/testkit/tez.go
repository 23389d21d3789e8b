package testkit

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

// TezRecord is a line of Tez's simple history. Tests write the other forms of history from these.
type TezRecord struct {
	Entity  string `json:"entity"`
	Type    string `json:"entitytype"`
	Related []struct {
		Entity string `json:"entity"`
		Type   string `json:"entitytype"`
	} `json:"relatedEntities,omitempty"`
	Events []struct {
		TS   int64  `json:"ts"`
		Type string `json:"eventtype"`
	} `json:"events,omitempty"`
	Info map[string]json.RawMessage `json:"otherinfo,omitempty"`
}

// OwnTez returns one of the project's recordings of Hive on Tez.
func OwnTez(t testing.TB, name string) Recording {
	t.Helper()
	return recordingIn(t, Path("testdata", "tez"), name)
}

// SimpleHistory is the text of a Tez recording's history.
func (r Recording) SimpleHistory() []byte {
	return Gunzip(Must(os.ReadFile(Must(filepath.Glob(filepath.Join(r.Folder, "history.txt.*")))[0])))
}

// TezRecords parses a simple history.
func TezRecords(history []byte) (records []TezRecord) {
	for line := range bytes.Lines(history) {
		var record TezRecord
		if json.Unmarshal(bytes.Trim(line, "\x01\n"), &record) == nil {
			records = append(records, record)
		}
	}
	return records
}

// Line is the record in the simple history.
func (r TezRecord) Line() []byte { return append(Must(json.Marshal(r)), "\x01\n"...) }

// Is reports whether the record is of that event.
func (r TezRecord) Is(event string) bool { return len(r.Events) > 0 && r.Events[0].Type == event }

// Message is the record in the proto history.
func (r TezRecord) Message() []byte {
	idFields := map[string]protowire.Number{
		"TEZ_APPLICATION": 4, "TEZ_APPLICATION_ATTEMPT": 5, "TEZ_CONTAINER_ID": 5,
		"TEZ_DAG_ID": 6, "TEZ_VERTEX_ID": 7, "TEZ_TASK_ID": 8, "TEZ_TASK_ATTEMPT_ID": 9,
	}
	var message []byte
	for _, event := range r.Events {
		message = AppendNumber(AppendText(message, 1, event.Type), 2, event.TS)
	}
	message = AppendText(message, idFields[r.Type], strings.TrimPrefix(r.Entity, "tez_"))

	add := func(key, value string) {
		message = AppendText(message, 10, string(AppendText(AppendText(nil, 1, key), 2, value)))
	}
	for _, related := range r.Related {
		add(related.Type, related.Entity)
	}
	for key, value := range r.Info {
		text := string(value)
		if value[0] == '"' {
			_ = json.Unmarshal(value, &text)
		}
		add(key, text)
	}
	return message
}

// AppendText adds a field to a protobuf message.
func AppendText(message []byte, field protowire.Number, text string) []byte {
	return protowire.AppendString(protowire.AppendTag(message, field, protowire.BytesType), text)
}

// AppendNumber adds a field to a protobuf message.
func AppendNumber(message []byte, field protowire.Number, n int64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(message, field, protowire.VarintType), uint64(n))
}

// ProtoFile writes messages as Tez and Hive's hook do.
type ProtoFile struct {
	bytes.Buffer
	packer *zlib.Writer
	synced int
}

// Add returns the message's offset.
func (f *ProtoFile) Add(message []byte) int64 {
	const sync, syncEvery = "0123456789abcdef", 100 << 10
	if f.packer == nil {
		f.packer = zlib.NewWriter(nil)
		f.WriteString("SEQ\x06!org.apache.hadoop.io.NullWritable=org.apache.tez.dag.history.logging.proto." +
			"ProtoMessageWritable\x01\x00*org.apache.hadoop.io.compress.DefaultCodec\x00\x00\x00\x00" + sync)
	}

	offset := f.Len()
	if offset-f.synced > syncEvery {
		f.WriteString("\xff\xff\xff\xff" + sync)
		f.synced = offset
	}

	var packed bytes.Buffer
	f.packer.Reset(&packed)
	Must(f.packer.Write(protowire.AppendBytes(nil, message)))
	_ = f.packer.Close()
	f.Write(binary.BigEndian.AppendUint64(nil, uint64(packed.Len())<<32))
	f.Write(packed.Bytes())
	return int64(offset)
}

// ProtoHistory lays a session's records out as the proto history is, below the folder "history".
func ProtoHistory(records []TezRecord) fstest.MapFS {
	var session, index ProtoFile
	var dag *ProtoFile
	var day, attempt string
	var submitted int64
	files := fstest.MapFS{}

	for _, r := range records {
		if r.Is("DAG_SUBMITTED") {
			dag, day = &ProtoFile{}, "date="+time.UnixMilli(r.Events[0].TS).UTC().Format(time.DateOnly)
			attempt = "appattempt" + r.Entity[len("dag"):strings.LastIndexByte(r.Entity, '_')] + "_000001"
		}
		if dag == nil {
			session.Add(r.Message())
			continue
		}

		switch offset := dag.Add(r.Message()); {
		case r.Is("DAG_SUBMITTED"):
			submitted = offset
		case r.Is("DAG_FINISHED"):
			name := path.Join("history/dag_data", day, r.Entity+"_1")
			entry := AppendNumber(AppendNumber(AppendText(nil, 1, r.Entity), 3, submitted), 4, offset)
			index.Add(AppendText(entry, 5, "hdfs://nn/"+name))
			files[name], dag = &fstest.MapFile{Data: dag.Bytes()}, nil
		}
	}

	files[path.Join("history/app_data", day, attempt)] = &fstest.MapFile{Data: session.Bytes()}
	files[path.Join("history/dag_meta", day, attempt)] = &fstest.MapFile{Data: index.Bytes()}
	return files
}

// TimelineServer answers from entities by their type, a page at a time.
type TimelineServer map[string][]map[string]any

// TimelineOf merges the records of each entity, as the server does.
func TimelineOf(records []TezRecord) TimelineServer {
	server, byID := TimelineServer{}, map[string]map[string]any{}
	for _, r := range records {
		if byID[r.Entity] == nil {
			byID[r.Entity] = map[string]any{
				"entity": r.Entity, "entitytype": r.Type, "otherinfo": map[string]any{}, "events": []any{},
			}
			server[r.Type] = append(server[r.Type], byID[r.Entity])
		}

		entity := byID[r.Entity]
		info := entity["otherinfo"].(map[string]any)
		for key, value := range r.Info {
			info[key] = value
		}
		for _, related := range r.Related {
			info[related.Type] = related.Entity
		}
		for _, e := range r.Events {
			entity["events"] = append(entity["events"].([]any), map[string]any{"eventtype": e.Type, "timestamp": e.TS})
		}
	}
	return server
}

func (s TimelineServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	kind, id, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/ws/v1/timeline/"), "/")
	indexOf := func(id string) int {
		return slices.IndexFunc(s[kind], func(entity map[string]any) bool { return entity["entity"] == id })
	}

	switch {
	case id == "":
		page := s[kind][max(indexOf(r.FormValue("fromId")), 0):]
		page = page[:min(len(page), Must(strconv.Atoi(r.FormValue("limit"))))]
		_ = json.NewEncoder(w).Encode(map[string]any{"entities": append([]map[string]any{}, page...)})
	case indexOf(id) >= 0:
		_ = json.NewEncoder(w).Encode(s[kind][indexOf(id)])
	default:
		http.NotFound(w, r)
	}
}

// InflateTez yields the records of a DAG in which the first task to end stands for that many. They run in waves of 100
// containers, and the rest of the DAG follows.
func InflateTez(records []TezRecord, tasks int) iter.Seq[TezRecord] {
	const containers = 100
	first := records[slices.IndexFunc(records, func(r TezRecord) bool { return r.Is("TASK_FINISHED") })]
	numbers := strings.TrimPrefix(first.Entity, "task")
	vertex := numbers[:strings.LastIndexByte(numbers, '_')]
	waveMS := Must(strconv.ParseInt(string(first.Info["timeTaken"]), 10, 64))
	own := slices.DeleteFunc(slices.Clone(records),
		func(r TezRecord) bool { return !strings.Contains(r.Entity, numbers) })

	return func(yield func(TezRecord) bool) {
		var laterMS int64
		for _, r := range records {
			if strings.Contains(r.Entity, vertex+"_") && laterMS == 0 {
				for n := range tasks {
					for _, r := range own {
						r = r.later(int64(n/containers)*waveMS, fmt.Sprintf("container_1_0001_01_%06d", n%containers+2))
						r.Entity = strings.Replace(r.Entity, numbers, fmt.Sprintf("%s_%06d", vertex, n), 1)
						if !yield(r) {
							return
						}
					}
				}
				laterMS = max(int64((tasks-1)/containers)*waveMS, 1)
			}

			r = r.later(laterMS, "")
			if r.Entity == "vertex"+vertex && r.Info["numTasks"] != nil {
				r.Info["numTasks"] = strconv.AppendInt(nil, int64(tasks), 10)
			}
			if !strings.Contains(r.Entity, vertex+"_") && !yield(r) {
				return
			}
		}
	}
}

// later returns a copy that happened so much later and, if one is named, in another container.
func (r TezRecord) later(ms int64, container string) TezRecord {
	r.Events, r.Related, r.Info = slices.Clone(r.Events), slices.Clone(r.Related), maps.Clone(r.Info)
	for i := range r.Events {
		r.Events[i].TS += ms
	}
	for i, related := range r.Related {
		if related.Type == "containerId" && container != "" {
			r.Related[i].Entity = container
		}
	}
	for key, value := range r.Info {
		if at, err := strconv.ParseInt(string(value[:min(len(value), 20)]), 10, 64); err == nil &&
			strings.HasSuffix(key, "Time") {
			r.Info[key] = strconv.AppendInt(nil, at+ms, 10)
		}
	}
	return r
}
