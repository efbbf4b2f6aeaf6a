package frames

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// The first bytes of each compressed format, read as little-endian.
const (
	magicGzip      = 0x088b1f // three bytes
	magicZstd      = 0xfd2fb528
	magicSkippable = 0x184d2a5 // and any four bits; pzstd starts with one
	magicLZ4       = 0x184d2204
	magicLZ4Legacy = 0x184c2102
)

// An inflater copies a compressed stream's content to w, each part as soon as
// it can be decoded.
type inflater func(w io.Writer, r io.Reader) error

// decompress puts a decompressor in front of the source if its first bytes ask
// for one, and returns the first four bytes of the content.
func (w *window) decompress() ([]byte, error) {
	head, err := w.peek(4)
	if err != nil {
		return nil, err
	}
	var inflate inflater
	var format string
	switch magic := binary.LittleEndian.Uint32(head); {
	case magic&0xffffff == magicGzip:
		inflate, format = inflateGzip, "gzip"
	case magic == magicZstd, magic>>4 == magicSkippable:
		inflate, format = inflateZstd, "zstd"
	case magic == magicLZ4, magic == magicLZ4Legacy:
		inflate, format = inflateLZ4, "lz4"
	default:
		return head, nil
	}
	src := &watched{Reader: io.MultiReader(bytes.NewReader(w.unread), w.src)}
	ahead := newReadAhead(func(out io.Writer) error {
		err := inflate(out, bufio.NewReaderSize(src, windowSize))
		switch {
		case src.err != nil:
			return src.err
		case err == io.EOF:
			return io.ErrUnexpectedEOF
		case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
			return fmt.Errorf("the zstd window is above the limit of %d MiB; decompress the file first", MaxWindow>>20)
		case err != nil:
			return fmt.Errorf("the %s data is damaged: %w", format, err)
		}
		return nil
	})
	*w = newWindow(ahead)
	w.stop = ahead.stop
	return w.peek(4)
}

// watched remembers a failure to read, which must not be taken for damage.
type watched struct {
	io.Reader
	err error
}

func (w *watched) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	if err != io.EOF {
		w.err = err
	}
	return n, err
}

func inflateGzip(w io.Writer, r io.Reader) error {
	z, err := gzip.NewReader(r)
	if err != nil {
		return err
	}
	// Read, unlike WriteTo, hands over what precedes a flush or a cut. And one
	// member at a time, since looking for the next would hold back the last bytes.
	buf := make([]byte, windowSize)
	for {
		z.Multistream(false)
		if _, err := io.CopyBuffer(w, struct{ io.Reader }{z}, buf); err != nil {
			return err
		}
		if err := z.Reset(r); err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func inflateZstd(w io.Writer, r io.Reader) error {
	z, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(MaxWindow),
		zstd.WithDecoderMaxMemory(MaxWindow))
	if err != nil {
		return err
	}
	defer z.Close()
	_, err = z.WriteTo(w)
	return err
}

func inflateLZ4(w io.Writer, r io.Reader) error {
	_, err := lz4.NewReader(r).WriteTo(w)
	return err
}
