package replay

import (
	"errors"
	"fmt"
	"io"

	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// The demo versions at which the header or the frames change.
const (
	demoOldest          = 7
	demoFlags           = 9
	demoFrameExports    = 10
	demoEngineVersion   = 11
	demoReplayID        = 12
	demoPackageVersions = 17 // or 18; no file has settled it
	demoVersionList     = 19
)

// The header's flags that change a frame.
const (
	flagLevelStreaming = 0x02
	flagGameData       = 0x08
)

type header struct {
	demoVersion int
	netVersion  int
	engine      string // "5.2"; the oldest headers do not say
	flags       uint64
}

func (f *File) readHeaderAt(in io.ReaderAt, e extent) error {
	r, err := load(in, e)
	if err != nil {
		return err
	}
	if r.Uint(32) != HeaderMagic {
		return errors.New("the replay's demo header is damaged: it lacks its magic number")
	}
	if f.demoVersion = int(r.Int32()); r.OK() && f.demoVersion < demoOldest {
		return fmt.Errorf("the replay has demo version %d; the oldest that can be read is %d, from before Unreal 4.15", f.demoVersion, demoOldest)
	}
	// What follows the parts that are needed may be anything, but an exact end tells two layouts apart.
	layouts := []bool{f.demoVersion >= demoPackageVersions}
	if f.demoVersion == demoPackageVersions {
		layouts = []bool{true, false}
	}
	var found *header
	for _, packageVersions := range layouts {
		h, rest := f.header, *r
		if h.read(&rest, packageVersions); !rest.OK() {
			continue
		}
		if found == nil {
			found = &h
		}
		if skipRecordingFacts(&rest); rest.Done() {
			found = &h
			break
		}
	}
	if found == nil || found.netVersion < 0 {
		return fmt.Errorf("the replay's demo header (version %d) is cut short, damaged, or changed by the game", f.demoVersion)
	}
	f.header = *found
	return nil
}

func (h *header) read(r *bitio.Reader, packageVersions bool) {
	if h.demoVersion >= demoVersionList {
		skipList(r, versionEntryBits)
	}
	r.Advance(32) // network checksum
	h.netVersion = int(r.Int32())
	r.Advance(32) // the game's network version
	if h.demoVersion >= demoReplayID {
		r.Advance(128)
	}
	if h.demoVersion >= demoEngineVersion {
		h.engine = fmt.Sprintf("%d.%d", r.Uint(16), r.Uint(16))
		r.Advance(16 + 32) // patch, changelist
		wire.SkipString(r) // branch
	} else {
		r.Advance(32)
	}
	if packageVersions {
		r.Advance(3 * 32)
	}
	for levels := readCount(r); levels > 0 && r.OK(); levels-- {
		wire.SkipString(r)
		r.Advance(32)
	}
	if h.demoVersion >= demoFlags {
		h.flags = r.Uint(32)
	}
	for gameStrings := readCount(r); gameStrings > 0 && r.OK(); gameStrings-- {
		wire.SkipString(r)
	}
}

func skipRecordingFacts(r *bitio.Reader) {
	if r.Left() > 0 {
		r.Advance(4 * 32)  // rates and budgets
		wire.SkipString(r) // platform
		r.Advance(2 * 8)   // configuration and target
	}
}

func readCount(r *bitio.Reader) int {
	n := r.Int32()
	if n < 0 {
		r.Fail()
	}
	return int(n)
}
