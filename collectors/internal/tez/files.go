package tez

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"diag/collectors/internal/protofile"
	"diag/collectors/internal/timeline"
)

// maxRecordBytes is many times the plan and the settings of a large query.
const maxRecordBytes = 64 << 20

// ReadProto takes a file of the proto history. The name goes into the sources of its DAGs.
func (h *History) ReadProto(r io.Reader, name string) error {
	return h.readProto(r, name, func(*event) bool { return true })
}

func (h *History) readProto(r io.Reader, name string, more func(*event) bool) error {
	h.from(name)
	file, err := protofile.Open(r)
	if errors.Is(err, io.EOF) {
		return nil
	}
	if err != nil {
		return err
	}
	var e event
	err = file.Each(func(message []byte) bool {
		e.fromProto(message)
		h.add(&e)
		return more(&e)
	})
	if err != nil {
		h.noteDamage(err)
	}
	return err
}

// fromProto takes the most exact of the message's ids, which has the highest field number.
func (e *event) fromProto(message []byte) {
	const kindField, timeField, userField, firstIDField, lastIDField, detailField = 1, 2, 3, 4, 9, 10
	*e = event{details: e.details[:0]}
	var id []byte
	for number, field := range protofile.Fields(message) {
		switch {
		case number == kindField:
			e.kind = string(field.Bytes)
		case number == timeField:
			e.ms = max(field.Int, 0)
		case number == userField:
			e.details = append(e.details, detail{[]byte("user"), field.Bytes})
		case number >= firstIDField && number <= lastIDField:
			id = field.Bytes
		case number == detailField:
			key, value := protofile.Pair(field.Bytes)
			e.details = append(e.details, detail{key, value})
		}
	}
	e.id = string(id)
}

// AddEntity takes a record of the simple history, or an entity of the Timeline Server.
func (h *History) AddEntity(entity *timeline.Entity, name string) {
	if name != h.source {
		h.from(name)
	}
	e := event{id: entity.ID}
	addDetails := func(values map[string]jsontext.Value) {
		for key, value := range values {
			e.details = append(e.details, detail{[]byte(key), timeline.Text(value)})
		}
	}

	addDetails(entity.Filters)
	for _, related := range entity.Related {
		e.details = append(e.details, detail{[]byte(related.Type), []byte(related.ID)})
	}
	addDetails(entity.Info)
	h.add(&e)
	for _, happened := range entity.Events {
		e.kind, e.ms, e.details = happened.Type, max(happened.Timestamp, happened.TS, 0), e.details[:0]
		addDetails(happened.Info)
		h.add(&e)
	}
}

// ReadSimple takes the simple history, which has a record on each line.
func (h *History) ReadSimple(r io.Reader, name string) error {
	return h.readSimple(r, name, func(*timeline.Entity, int64) bool { return true })
}

// readSimple tells more of each record that it has added, and where that began.
func (h *History) readSimple(r io.Reader, name string, more func(*timeline.Entity, int64) bool) error {
	h.from(name)
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 0, 1<<20), maxRecordBytes)
	var offset, next int64
	lines.Split(func(data []byte, atEOF bool) (advance int, record []byte, err error) {
		end := bytes.IndexByte(data, '\n')
		if end < 0 {
			end = bytes.IndexByte(data, '\r')
		}
		if advance = end + 1; end < 0 && atEOF {
			advance = len(data)
		}
		if advance == 0 {
			return 0, nil, nil
		}
		offset, next = next, next+int64(advance)
		return advance, data[:advance], nil
	})

	var damage error
	for lines.Scan() {
		entity, err := h.SimpleRecord(lines.Bytes(), name)
		damage = cmp.Or(damage, err)
		if entity != nil && !more(entity, offset) {
			return nil
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		damage = fmt.Errorf("it has a record of more than the limit of %d MB", maxRecordBytes>>20)
	}
	if damage = cmp.Or(damage, lines.Err()); damage != nil {
		h.noteDamage(damage)
	}
	return damage
}

// SimpleRecord adds one line of the simple history. The entity is nil if the line has none that is wanted.
func (h *History) SimpleRecord(line []byte, name string) (*timeline.Entity, error) {
	line = bytes.Trim(line, "\x01\r\n\t ")
	if !bytes.HasPrefix(line, []byte("{")) || h.skips(line) {
		return nil, nil
	}
	var entity timeline.Entity
	if json.Unmarshal(line, &entity, timeline.Lenient) != nil {
		return nil, protofile.ErrDamaged
	}
	h.AddEntity(&entity, name)
	return &entity, nil
}

// skips spares decoding a record of a task that is not wanted, as most of a long session's are.
func (h *History) skips(record []byte) bool {
	id, _ := bytes.CutPrefix(record, []byte(`{"entity":"`))
	kind, numbers, _ := bytes.Cut(id[:min(len(id), 80)], []byte("_"))
	switch string(kind) {
	case "vertex", "task", "attempt":
		return h.outline || h.only != "" && !bytes.HasPrefix(numbers, []byte(h.only[len("dag_"):]+"_"))
	}
	return false
}
