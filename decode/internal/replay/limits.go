package replay

import "fmt"

// The limits on a replay. A frame or a bunch past its limit does not parse;
// passing one of the others refuses the file.
const (
	maxHeaderBytes  = 1 << 20
	maxChunks       = 1 << 20
	maxFrameBytes   = 32 << 20
	maxFrameEntries = 1 << 18 // exports, levels or packets
	maxPacketBytes  = 2048    // the engine's own
	maxSeconds      = 1 << 24
	maxHandle       = 1 << 24
	maxRegrowths    = 64 // of one group's slot count; later ones are ignored
	maxArrayDepth   = 8  // deeper arrays are measured whole
	maxWarnings     = 16

	// maxTableBytes is shared by all that grows with the file: names, groups,
	// objects, channels, unfinished bunches, evidence and rows.
	maxTableBytes = 256 << 20
	// maxGuesses bounds the groups that are tried on objects of unknown class. Later ones stay unnamed.
	maxGuesses = 1 << 27
)

// entryBytes is about what one entry of a table takes, besides its text.
const entryBytes = 96

// room counts what the tables hold.
type room struct{ used int }

func (r *room) take(bytes int) { r.used += bytes }

func (r *room) check() error {
	if r.used > maxTableBytes {
		return pastLimit("MiB of names and objects", maxTableBytes>>20)
	}
	return nil
}

func pastLimit(what string, limit int) error {
	return fmt.Errorf("the replay has more than the limit of %d %s", limit, what)
}
