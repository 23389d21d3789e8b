// Package jhist streams a MapReduce history file, in either Avro encoding, into the job model.
package jhist

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/twmb/avro"

	"diag/job"
)

const (
	// HeadBytes is how far into a file the header may lie.
	HeadBytes = 8 << 10
	// maxEventBytes is a thousand times a usual event.
	maxEventBytes = 8 << 20
	maxFileBytes  = 16 << 30
)

var header = regexp.MustCompile(`(?m)^[ \t]*(Avro-Json|Avro-Binary|Meta VERSION="1" \.)[ \t\r]*(\n|\z)`)

// buffers are shared, as one is much larger than most files.
var buffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, maxEventBytes) }}

// Looks reports whether a file that starts with head is a history file.
func Looks(head []byte) bool { return header.Match(head[:min(len(head), HeadBytes)]) }

// Read returns the job in a history file. What is sound in a damaged file is kept, and the damage is noted as a source.
func Read(r io.Reader, name string) (*job.Job, error) {
	limited := &io.LimitedReader{R: r, N: maxFileBytes}
	in := buffers.Get().(*bufio.Reader)
	defer buffers.Put(in)
	in.Reset(limited)
	defer in.Reset(nil)
	binary, schema, err := readHeader(in)
	if err != nil {
		return nil, err
	}
	b := newBuilder()
	if binary {
		err = readBinary(in, schema, b)
	} else {
		err = readJSON(in, schema, b)
	}
	switch {
	case limited.N == 0:
		return nil, fmt.Errorf("the history file is larger than the limit of %d GB", maxFileBytes>>30)
	case err != nil:
		return nil, err
	case b.job.ID == "":
		return nil, errors.New("the history file is cut off before the job's first event; copy it again")
	}
	j := b.finish()
	if j.State == job.Incomplete {
		b.damage = append(b.damage, "it has no end event: it is cut off, or the master died")
	}
	if len(b.damage) > 0 {
		j.Note(job.SourceHistoryFile, job.SourcePartial, name+": "+strings.Join(b.damage, "; "))
	} else {
		j.Note(job.SourceHistoryFile, job.SourceRead, name)
	}
	return j, nil
}

func readHeader(in *bufio.Reader) (binary bool, schema *avro.Schema, err error) {
	head, err := in.Peek(HeadBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return false, nil, err
	}
	at := header.FindSubmatchIndex(head)
	if at == nil {
		return false, nil, errors.New("not a history file: it has no Avro-Json or Avro-Binary line")
	}
	encoding := string(head[at[2]:at[3]])
	if !strings.HasPrefix(encoding, "Avro") {
		return false, nil, errors.New("this is a Hadoop 1 history file; only those of MapReduce on YARN (Hadoop 0.23 and later) are read")
	}
	_, _ = in.Discard(at[1]) // these bytes are buffered
	var line []byte
	for err = nil; err == nil && len(bytes.TrimSpace(line)) == 0; {
		line, err = in.ReadSlice('\n')
	}
	if schema, err = avro.Parse(string(line)); err != nil {
		return false, nil, errors.New("the history file's schema, on its second line, is cut off or damaged; copy it again")
	}
	return encoding == "Avro-Binary", schema, nil
}

func readBinary(in *bufio.Reader, schema *avro.Schema, b *builder) error {
	for {
		window, err := in.Peek(maxEventBytes)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		rest := window
		for len(rest) > 0 {
			var e event
			after, err := schema.Decode(rest, &e, avro.SkipUnknown())
			if err != nil || len(after) == len(rest) {
				break // most likely the event runs past the window
			}
			if err := b.add(&e); err != nil {
				return err
			}
			rest = after
		}
		if len(rest) == len(window) {
			// Binary events have no separators, so nothing after a bad one can be found.
			if len(rest) > 0 {
				b.damage = append(b.damage, "read up to an event that is cut off or damaged")
			}
			return nil
		}
		_, _ = in.Discard(len(window) - len(rest)) // these bytes are buffered
	}
}
