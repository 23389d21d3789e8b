package spark

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// maxBlockBytes is a thousand times the size of Spark's blocks.
const maxBlockBytes = 32 << 20

var errDamaged = errors.New("it is damaged")

// codec is how a file is compressed, named by the bytes with which it starts. Each is a run of blocks that unpack by
// themselves, so a file that grows can be read on from its last block.
type codec string

const (
	plainText   codec = ""
	lz4Codec    codec = "LZ4Block"
	snappyCodec codec = "\x82SNAPPY\x00"
	lzfCodec    codec = "ZV"
	zstdCodec   codec = "\x28\xb5\x2f\xfd"
)

func codecOf(head []byte) codec {
	for _, known := range []codec{lz4Codec, snappyCodec, lzfCodec, zstdCodec} {
		if bytes.HasPrefix(head, []byte(known)) {
			return known
		}
	}
	return plainText
}

// blocks reads a file a block at a time.
type blocks struct {
	in *bufio.Reader
	// offset is how much of the file has been read.
	offset        int64
	packed, plain []byte
	zstd          *zstd.Decoder
}

func (b *blocks) Read(p []byte) (int, error) {
	n, err := b.in.Read(p)
	b.offset += int64(n)
	return n, err
}

func (b *blocks) close() {
	if b.zstd != nil {
		b.zstd.Close()
	}
}

// take returns bytes that are valid until the next call.
func (b *blocks) take(n int) ([]byte, error) {
	if n < 0 || n > maxBlockBytes {
		return nil, errDamaged
	}

	b.packed = slices.Grow(b.packed[:0], n)[:n]
	if _, err := io.ReadFull(b, b.packed); errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	} else if err != nil {
		return nil, err
	}
	return b.packed, nil
}

// next returns the next block's text. The error is io.EOF after the last, and io.ErrUnexpectedEOF for one cut off.
func (b *blocks) next(c codec) (io.Reader, error) {
	if _, err := b.in.Peek(1); err != nil {
		return nil, err
	}

	var text []byte
	var err error
	switch c {
	case lz4Codec:
		text, err = b.nextLZ4()
	case snappyCodec:
		text, err = b.nextSnappy()
	case lzfCodec:
		text, err = b.nextLZF()
	case zstdCodec:
		return b.nextZstd()
	default:
		return io.LimitReader(b, 1<<20), nil
	}
	return bytes.NewReader(text), err
}

// nextLZ4 reads lz4-java's own framing, which is not LZ4's frame format.
func (b *blocks) nextLZ4() ([]byte, error) {
	const headerBytes, stored = 21, 0x10
	header, err := b.take(headerBytes)
	if err != nil {
		return nil, err
	}

	method, plainBytes := header[8]&0xf0, int(binary.LittleEndian.Uint32(header[13:]))
	if codecOf(header) != lz4Codec || plainBytes > maxBlockBytes {
		return nil, errDamaged
	}
	packed, err := b.take(int(binary.LittleEndian.Uint32(header[9:])))
	if err != nil || method == stored {
		return packed, err
	}

	b.plain = slices.Grow(b.plain[:0], plainBytes)[:plainBytes]
	if n, err := lz4.UncompressBlock(packed, b.plain); err != nil || n != plainBytes {
		return nil, errDamaged
	}
	return b.plain, nil
}

// nextSnappy reads snappy-java's own framing, whose header is a block without text.
func (b *blocks) nextSnappy() ([]byte, error) {
	const restOfHeader = 12
	length, err := b.take(4)
	if err != nil {
		return nil, err
	}
	if codec(length) == snappyCodec[:len(length)] {
		_, err = b.take(restOfHeader)
		return nil, err
	}

	packed, err := b.take(int(binary.BigEndian.Uint32(length)))
	if err != nil {
		return nil, err
	}
	if n, err := snappy.DecodedLen(packed); err != nil || n > maxBlockBytes {
		return nil, errDamaged
	}
	if b.plain, err = snappy.Decode(b.plain[:cap(b.plain)], packed); err != nil {
		return nil, errDamaged
	}
	return b.plain, nil
}

func (b *blocks) nextLZF() ([]byte, error) {
	header, err := b.take(5)
	if err != nil {
		return nil, err
	}
	if codecOf(header) != lzfCodec {
		return nil, errDamaged
	}

	length := int(binary.BigEndian.Uint16(header[3:]))
	if header[2] == 0 {
		return b.take(length)
	}
	packed, err := b.take(2 + length)
	if err != nil {
		return nil, err
	}
	if b.plain = unpackLZF(b.plain[:0], packed[2:]); len(b.plain) != int(binary.BigEndian.Uint16(packed)) {
		return nil, errDamaged
	}
	return b.plain, nil
}

// unpackLZF stops early at damage. A control byte below 32 counts literal bytes; any other starts a copy of earlier
// ones, with the length in its top three bits.
func unpackLZF(plain, packed []byte) []byte {
	for len(packed) > 1 {
		control, rest := int(packed[0]), packed[1:]
		if control < 32 {
			n := min(control+1, len(rest))
			plain, packed = append(plain, rest[:n]...), rest[n:]
			continue
		}

		length := control>>5 + 2
		if control>>5 == 7 && len(rest) > 1 {
			length, rest = length+int(rest[0]), rest[1:]
		}
		from := len(plain) - (control&31)<<8 - int(rest[0]) - 1
		if from < 0 {
			break
		}
		for i := range length { // the copy may overlap what it adds
			plain = append(plain, plain[from+i])
		}
		packed = rest[1:]
	}
	return plain
}

// nextZstd streams one frame, which can be of any size.
func (b *blocks) nextZstd() (io.Reader, error) {
	head, _ := b.in.Peek(zstd.HeaderMaxSize) // a short one fails below
	var header zstd.Header
	if err := header.Decode(head); errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, err
	} else if err != nil || header.Skippable {
		return nil, errDamaged
	}

	if b.zstd == nil {
		// It fails only on bad options.
		b.zstd, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
	}
	return b.zstd, b.zstd.Reset(&zstdFrame{blocks: b, left: header.HeaderSize, checksum: header.HasCheckSum})
}

// zstdFrame passes on the bytes of one frame, whose end only its blocks' headers show.
type zstdFrame struct {
	*blocks
	left           int
	last, checksum bool
}

func (f *zstdFrame) Read(p []byte) (int, error) {
	const headerBytes, checksumBytes, repeatsOneByte = 3, 4, 1
	if f.left == 0 && f.last {
		return 0, io.EOF
	}

	if f.left == 0 {
		header, err := f.in.Peek(headerBytes)
		if err != nil {
			return 0, cutOff(err)
		}

		bits := int(header[0]) | int(header[1])<<8 | int(header[2])<<16
		f.last, f.left = bits&1 == 1, headerBytes+bits>>3
		if bits>>1&3 == repeatsOneByte {
			f.left = headerBytes + 1
		}
		if f.last && f.checksum {
			f.left += checksumBytes
		}
	}

	n, err := f.blocks.Read(p[:min(len(p), f.left)])
	f.left -= n
	if n > 0 {
		return n, nil
	}
	return 0, cutOff(err)
}

func cutOff(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
