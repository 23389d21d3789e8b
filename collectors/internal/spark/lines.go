package spark

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
)

const (
	// maxLineBytes is several times the plan of a query with thousands of columns.
	maxLineBytes = 128 << 20
	// An event log unpacks to 10 or 50 times its size. Past freeBytes, one that passes maxRatio is no event log.
	freeBytes, maxRatio = 64 << 20, 1000
	maxPlainBytes       = 100 << 30
	// A batch is large enough to be worth sharing among cores.
	batchBytes, batchLines = 1 << 20, 4096
)

var errTooLarge = fmt.Errorf("it passes a limit: %d MB for an event, and %d GB or %d times its size unpacked",
	maxLineBytes>>20, maxPlainBytes>>30, maxRatio)

// position is how far a file has been read.
type position struct {
	codec codec
	// offset is where the block begins of which the first bytes have been read.
	offset, read int64
	// rest has not been visited. Between readings it is the start of a line whose end has not come yet.
	rest       []byte
	plainBytes int64
}

// readLines reads on, from a reader that starts at the position's offset, and visits the lines in batches. A block that
// is cut off is no error, as more of it may come.
func (at *position) readLines(r io.Reader, visit func(lines [][]byte)) error {
	b := &blocks{in: bufio.NewReaderSize(r, 64<<10), offset: at.offset}
	defer b.close()
	if at.offset == 0 {
		head, _ := b.in.Peek(len(lz4Codec)) // an error comes again
		at.codec = codecOf(head)
	}

	defer func() {
		at.flush(visit)
		at.rest = bytes.Clone(at.rest) // the position of a running application is kept for long
	}()
	for {
		block, err := b.next(at.codec)
		if err == nil {
			_, err = io.CopyN(io.Discard, block, at.read)
		}
		if err == nil {
			err = at.readBlock(b, block, visit)
		}

		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil
		} else if err != nil {
			return err
		}
		at.offset, at.read = b.offset, 0
	}
}

func (at *position) readBlock(b *blocks, block io.Reader, visit func([][]byte)) error {
	for {
		if len(at.rest) == cap(at.rest) {
			at.flush(visit)
			at.rest = slices.Grow(at.rest, int(min(max(at.plainBytes, 16<<10), batchBytes)))
		}

		n, err := block.Read(at.rest[len(at.rest):cap(at.rest)])
		at.rest = at.rest[:len(at.rest)+n]
		at.read, at.plainBytes = at.read+int64(n), at.plainBytes+int64(n)
		if len(at.rest) > maxLineBytes || at.plainBytes > min(freeBytes+maxRatio*b.offset, maxPlainBytes) {
			at.rest = nil
			return errTooLarge
		}

		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// flush visits the whole lines that have been read.
func (at *position) flush(visit func([][]byte)) {
	lineEnd := []byte("\n")
	if !bytes.Contains(at.rest, lineEnd) {
		lineEnd = []byte("\r")
	}

	end := bytes.LastIndex(at.rest, lineEnd)
	if end < 0 {
		return
	}
	var lines [][]byte
	for line := range bytes.SplitSeq(at.rest[:end], lineEnd) {
		if len(line) > 0 {
			lines = append(lines, line)
		}
		if len(lines) == batchLines {
			visit(lines)
			lines = lines[:0]
		}
	}
	visit(lines)
	at.rest = at.rest[:copy(at.rest, at.rest[end+1:])]
}

var eventStart = regexp.MustCompile(`(?m)^\s*\{\s*"Event"\s*:\s*"[\w.]*SparkListener`)

// Looks reports whether a file that starts with head is an event log, or a part of a rolling one.
func Looks(head []byte) bool {
	const enough = 4 << 10
	if c := codecOf(head); c != plainText {
		b := &blocks{in: bufio.NewReader(bytes.NewReader(head))}
		defer b.close()

		head = nil
		for len(head) == 0 {
			block, err := b.next(c)
			if err != nil {
				return c != lzfCodec && errors.Is(err, io.ErrUnexpectedEOF) // its first block is larger than the head
			}
			if head, err = io.ReadAll(io.LimitReader(block, enough)); len(head) == 0 && err != nil {
				return errors.Is(err, io.ErrUnexpectedEOF)
			}
		}
	}
	return eventStart.Match(head[:min(len(head), enough)])
}
