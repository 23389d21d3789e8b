// Package protofile reads the files of Tez's proto history and of Hive's proto hook: SequenceFiles in which each value
// is one protobuf message, compressed by itself.
package protofile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/klauspost/compress/zlib"
	"google.golang.org/protobuf/encoding/protowire"
)

const (
	// maxMessageBytes is many times the plan and the settings of a large query.
	maxMessageBytes = 64 << 20
	// maxTotalBytes is the unpacked events of about a million tasks.
	maxTotalBytes = 8 << 30

	syncBytes = 16
	// syncEscape stands where a record's length would, before each sync marker.
	syncEscape = "\xff\xff\xff\xff"
)

// ErrDamaged ends a file that is cut off, or is not what its header says.
var ErrDamaged = errors.New("it is cut off or damaged")

var errTooLarge = fmt.Errorf("it unpacks to more than the limit of %d MB for a record, or %d GB in all",
	maxMessageBytes>>20, maxTotalBytes>>30)

// Looks reports whether a file that starts with head is of this format.
func Looks(head []byte) bool {
	return bytes.HasPrefix(head, []byte("SEQ\x06")) &&
		bytes.Contains(head[:min(len(head), 200)], []byte("ProtoMessageWritable"))
}

// Reader gives a file's messages in turn.
type Reader struct {
	// Sync is the marker between records that the file's header names.
	Sync []byte
	// Offset is that of the next record in the file.
	Offset int64

	in              *bufio.Reader
	inflater        io.ReadCloser
	packed, message bytes.Buffer
	totalBytes      int64
}

// At reads a file of which r starts at a record.
func At(r io.Reader, offset int64) *Reader {
	return &Reader{in: bufio.NewReaderSize(r, 64<<10), Offset: offset}
}

// Open reads a file from its header on. An empty one, as that of a running session can be, gives io.EOF.
func Open(r io.Reader) (*Reader, error) {
	f := At(r, 0)
	head, err := f.in.Peek(512)
	if len(head) == 0 {
		return nil, err
	}
	const recordsCompressed = "\x01\x00*org.apache.hadoop.io.compress.DefaultCodec\x00\x00\x00\x00"
	_, rest, found := bytes.Cut(head, []byte(recordsCompressed))
	if !Looks(head) || !found || len(rest) < syncBytes {
		return nil, errors.New("its header is cut off, or is not that of a file which Tez or Hive wrote")
	}
	f.Sync = bytes.Clone(rest[:syncBytes])
	f.skip(len(head) - len(rest) + syncBytes)
	return f, nil
}

func (f *Reader) skip(n int) {
	skipped, _ := f.in.Discard(n) // an error comes again at the next read
	f.Offset += int64(skipped)
}

// SkipToSync goes on to the next record that follows such a marker.
func (f *Reader) SkipToSync(sync []byte) error {
	marker := append([]byte(syncEscape), sync...)
	for {
		window, err := f.in.Peek(f.in.Size())
		if at := bytes.Index(window, marker); at >= 0 {
			f.skip(at)
			return nil
		}
		if err != nil {
			return err
		}
		f.skip(len(window) - len(marker))
	}
}

// Next returns a message that is valid until the next call, or io.EOF.
func (f *Reader) Next() ([]byte, error) {
	head, err := f.in.Peek(8)
	for bytes.HasPrefix(head, []byte(syncEscape)) {
		f.skip(len(syncEscape) + syncBytes)
		head, err = f.in.Peek(8)
	}
	if len(head) == 0 {
		return nil, err
	}
	if err != nil {
		return nil, damaged(err)
	}
	length, keyLength := int64(binary.BigEndian.Uint32(head)), binary.BigEndian.Uint32(head[4:])
	if keyLength != 0 || length > maxMessageBytes {
		return nil, ErrDamaged
	}
	f.skip(len(head))

	f.packed.Reset()
	if _, err := io.CopyN(&f.packed, f.in, length); err != nil {
		return nil, damaged(err)
	}
	f.Offset += length
	return f.unpack()
}

func (f *Reader) unpack() (message []byte, err error) {
	if f.inflater == nil {
		f.inflater, err = zlib.NewReader(&f.packed)
	} else {
		err = f.inflater.(zlib.Resetter).Reset(&f.packed, nil)
	}
	if err != nil {
		return nil, ErrDamaged
	}

	f.message.Reset()
	size, err := f.message.ReadFrom(io.LimitReader(f.inflater, maxMessageBytes+1))
	f.totalBytes += size
	if size > maxMessageBytes || f.totalBytes > maxTotalBytes {
		return nil, errTooLarge
	}
	message, n := protowire.ConsumeBytes(f.message.Bytes())
	if err != nil || n < 0 {
		return nil, ErrDamaged
	}
	return message, nil
}

// damaged keeps an error that is the source's, such as a broken connection.
func damaged(err error) error {
	if errors.Is(err, io.EOF) {
		return ErrDamaged
	}
	return err
}

// Each visits the messages until the file ends or visit returns false.
func (f *Reader) Each(visit func(message []byte) bool) error {
	for {
		message, err := f.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil || !visit(message) {
			return err
		}
	}
}

// Value is a field's number or its bytes.
type Value struct {
	Int   int64
	Bytes []byte
}

// Fields yields a message's fields by their numbers, as far as it is well formed.
func Fields(message []byte) iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		for len(message) > 0 {
			number, kind, length := protowire.ConsumeField(message)
			if length < 0 {
				return
			}
			_, _, tagLength := protowire.ConsumeTag(message)
			var value Value
			switch kind {
			case protowire.VarintType:
				n, _ := protowire.ConsumeVarint(message[tagLength:])
				value.Int = int64(n)
			case protowire.BytesType:
				value.Bytes, _ = protowire.ConsumeBytes(message[tagLength:])
			default:
			}
			if !yield(int(number), value) {
				return
			}
			message = message[length:]
		}
	}
}

// Pair reads the message of a key and a value that both programs use for their details.
func Pair(message []byte) (key, value []byte) {
	for number, field := range Fields(message) {
		if number == 1 {
			key = field.Bytes
		} else {
			value = field.Bytes
		}
	}
	return key, value
}
