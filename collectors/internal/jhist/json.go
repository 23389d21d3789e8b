package jhist

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"

	"github.com/twmb/avro"
)

const (
	// maxBadEvents stops a file that is mostly something else.
	maxBadEvents = 100
	batchBytes   = 128 << 10
	batchLines   = 256
	// More decoders than this would wait for the one builder.
	maxDecoders = 8
)

// taskFinished repeats the winning attempt's counters and is half of a file, so it is not decoded.
var taskFinished = []byte(`{"type":"TASK_FINISHED"`)

// batch is some lines, which one goroutine decodes.
type batch struct {
	text    []byte
	events  []event
	bad     int
	decoded chan struct{}
}

// fill takes the next lines, and reports whether the file has ended.
func (b *batch) fill(in *bufio.Reader) (ended bool, err error) {
	b.text = b.text[:0]
	for lines := 0; !ended && len(b.text) < batchBytes && lines < batchLines; lines++ {
		line, err := in.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			return false, fmt.Errorf("the history file has an event larger than the limit of %d MB", maxEventBytes>>20)
		}
		if ended = errors.Is(err, io.EOF); err != nil && !ended {
			return false, err
		}
		if line = bytes.TrimSpace(line); len(line) > 0 && !bytes.HasPrefix(line, taskFinished) {
			b.text = append(append(b.text, line...), '\n')
		}
	}
	return ended, nil
}

func (b *batch) decode(schema *avro.Schema) {
	defer close(b.decoded)
	b.events, b.bad = b.events[:0], 0
	for line := range bytes.Lines(b.text) {
		b.events = append(b.events, event{})
		if last := len(b.events) - 1; schema.DecodeJSON(line[:len(line)-1], &b.events[last], avro.SkipUnknown()) != nil {
			b.events, b.bad = b.events[:last], b.bad+1
		}
	}
}

// readJSON decodes on all cores, which is most of the work, and builds in the file's order.
func readJSON(in *bufio.Reader, schema *avro.Schema, into *builder) (err error) {
	var queue []*batch
	next, bad := &batch{}, 0
	for ended := false; !ended || len(queue) > 0; {
		if !ended {
			if ended, err = next.fill(in); err != nil {
				return err
			}
			next.decoded = make(chan struct{})
			go next.decode(schema)
			if queue = append(queue, next); len(queue) < 2*min(runtime.GOMAXPROCS(0), maxDecoders) {
				next = &batch{}
				continue
			}
		}
		next, queue = queue[0], queue[1:]
		if <-next.decoded; bad+next.bad > maxBadEvents {
			return fmt.Errorf("the history file has more than %d lines that are not events; copy it again, unedited", maxBadEvents)
		}
		bad += next.bad
		for i := range next.events {
			if err := into.add(&next.events[i]); err != nil {
				return err
			}
		}
	}
	if bad > 0 {
		into.damage = append(into.damage, fmt.Sprintf("skipped %d damaged line(s)", bad))
	}
	return nil
}
