package replay

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// What the files start with.
const (
	FileMagic     = 0x1CA2E27F // a .replay
	HeaderMagic   = 0x2CF5A13D // the demo header, which a directory-style replay has as a file
	ValorantMagic = 0x43F4EFDD
)

// The file versions at which the container changes.
const (
	fileCompression = 2
	fileTimestamp   = 3
	fileChunkTimes  = 4
	fileEncryption  = 6
	fileVersionList = 7
)

// The chunks that are read. Checkpoints repeat state, and would count it twice.
const (
	chunkHeader = 0
	chunkStream = 1
)

// A File is a replay's demo header, and where its frames lie.
type File struct {
	header
	data     io.ReaderAt
	streams  []extent // each is a whole number of frames
	warnings []string
}

type extent struct {
	offset, size int64
	cut          bool // the file ends before it does
}

// OpenDirectory takes the two files of a directory-style replay.
func OpenDirectory(demoHeader, frames *io.SectionReader) (*File, error) {
	f := &File{data: frames, streams: []extent{{size: frames.Size()}}}
	return f, f.readHeaderAt(demoHeader, extent{size: demoHeader.Size()})
}

// Open lists the chunks of a .replay.
func Open(in *io.SectionReader) (*File, error) {
	r, err := load(in, extent{size: in.Size()})
	if err != nil {
		return nil, err
	}
	version, err := readFileHeader(r)
	if err != nil {
		return nil, err
	}
	f := &File{data: in}
	demoHeader, err := f.listChunks(in, int64(r.Pos()/8), version)
	if err != nil {
		return nil, err
	}
	if demoHeader == nil {
		return nil, errors.New("the replay has no demo header: the recording stopped before it began, or the file is cut short")
	}
	return f, f.readHeaderAt(in, *demoHeader)
}

// load reads the start of an extent, as much as any header needs.
func load(in io.ReaderAt, e extent) (*bitio.Reader, error) {
	n := int(min(e.size, maxHeaderBytes))
	buf := make([]byte, n+bitio.Slack)
	_, err := io.ReadFull(io.NewSectionReader(in, e.offset, e.size), buf[:n])
	return bitio.NewReader(buf, 8*n), err
}

func readFileHeader(r *bitio.Reader) (version uint64, err error) {
	switch r.Uint(32) {
	case FileMagic:
	case ValorantMagic:
		return 0, errors.New("this is a Valorant replay, whose bunches are not in the engine's own format")
	case HeaderMagic:
		return 0, errors.New("this is only the header of a directory-style replay; name its folder instead")
	default:
		return 0, errors.New("this is not an Unreal replay")
	}
	if version = r.Uint(32); version >= fileVersionList {
		skipList(r, versionEntryBits)
	}
	r.Advance(3 * 32) // duration, network version, changelist
	wire.SkipString(r)
	r.Advance(32) // still recording
	if version >= fileTimestamp {
		r.Advance(64)
	}
	compressed := version >= fileCompression && r.Uint(32) != 0
	encrypted := version >= fileEncryption && r.Uint(32) != 0
	if version >= fileEncryption {
		skipList(r, 8)
	}
	const cure = "; the stock engine's recorder writes plain replays, so record one with the game's own %s turned off"
	switch {
	case !r.OK():
		return 0, fmt.Errorf("the replay's file header (version %d) is cut short or damaged", version)
	case compressed && encrypted:
		return 0, fmt.Errorf("the replay is encrypted and compressed"+cure, "encryption and compression")
	case encrypted:
		return 0, fmt.Errorf("the replay is encrypted"+cure, "encryption")
	case compressed:
		return 0, fmt.Errorf("the replay is compressed, most likely with Oodle, which has no open decoder"+cure, "compression")
	}
	return version, nil
}

func (f *File) listChunks(in *io.SectionReader, at int64, version uint64) (demoHeader *extent, err error) {
	const headBytes = 8
	var streamHeadBytes int64
	if version >= fileChunkTimes {
		streamHeadBytes += 3 * 4 // start, end, stored size
	}
	if version >= fileEncryption {
		streamHeadBytes += 4 // unpacked size
	}
	for chunks := 0; at < in.Size(); chunks++ {
		if chunks == maxChunks {
			return nil, pastLimit("chunks", maxChunks)
		}
		var head [headBytes + 3*4]byte
		if _, err := in.ReadAt(head[:], at); err != nil && err != io.EOF {
			return nil, err
		}
		kind, size := binary.LittleEndian.Uint32(head[:]), int64(int32(binary.LittleEndian.Uint32(head[4:])))
		body := extent{offset: at + headBytes, size: size}
		if size < 0 || kind == chunkStream && size < streamHeadBytes && body.offset <= in.Size() {
			f.warn("the chunk at byte %d has a size of %d, so the file is not read from there on", at, size)
			break
		}
		if body.cut = body.offset+size > in.Size(); body.cut {
			body.size = max(in.Size()-body.offset, 0)
			// A checkpoint or an event that is cut may still have had frames behind it.
			f.warn("the file ends inside the chunk at byte %d: it is cut short, or still being recorded", at)
		}
		switch {
		case kind == chunkHeader && demoHeader == nil && !body.cut:
			demoHeader = &body
		case kind == chunkStream && body.size > streamHeadBytes:
			frames := extent{body.offset + streamHeadBytes, body.size - streamHeadBytes, body.cut}
			if stored := int64(binary.LittleEndian.Uint32(head[headBytes+8:])); version >= fileChunkTimes && stored != frames.size && !body.cut {
				f.warn("the chunk at byte %d holds %d bytes of frames but claims %d", at, frames.size, stored)
			}
			f.streams = append(f.streams, frames)
		}
		at = body.offset + size
	}
	return demoHeader, nil
}

func (f *File) warn(format string, args ...any) {
	if len(f.warnings) < maxWarnings {
		f.warnings = append(f.warnings, fmt.Sprintf(format, args...))
	}
}

// versionEntryBits is a GUID and a number.
const versionEntryBits = 128 + 32

// skipList passes a count, and that many entries of one size.
func skipList(r *bitio.Reader, entryBits int) { r.Skip(int(r.Int32()) * entryBits) }
