// Package capture moves UDP datagrams in and out of capture files, network
// interfaces and a relay. It knows nothing of what the datagrams hold.
package capture

import (
	"maps"
	"net/netip"
	"slices"
	"time"

	"repprof/capture/internal/dissect"
)

// A Datagram is one UDP datagram, reassembled and out of any tunnel.
type Datagram struct {
	Time     time.Time
	Src, Dst netip.AddrPort
	// Payload belongs to the Source, and lasts until its next Read.
	Payload []byte
	// Missing is the number of payload bytes that a short snap length cut off.
	Missing int
	// Transport is the size of the IP and UDP headers, in bytes.
	Transport int
	// Frame is Wireshark's frame number within File, from 1.
	Frame int64
	// File is the base name of the capture file, or the name of a live source.
	File string
}

func (d *Datagram) inner() *dissect.Datagram { return (*dissect.Datagram)(d) }

// A Source yields datagrams in the order in which they were captured.
type Source interface {
	// Read overwrites d with the next datagram. It returns io.EOF at the end.
	Read(d *Datagram) error
	// Stats describes everything read so far.
	Stats() Stats
	Close() error
}

// Stats tells what a Source saw besides the datagrams that it yielded.
type Stats struct {
	// Files holds the base names of the files, in the order of their first packets.
	Files []string
	// Frames counts all frames, and Datagrams those that were yielded.
	Frames, Datagrams int64
	// Other counts the frames that were left aside, by what they are: "TCP", "ARP".
	Other map[string]int64
	// Duplicates counts datagrams that were seen again on a second interface.
	Duplicates int64
	// Dropped counts packets that the capture itself lost.
	Dropped int64
	// Oversized counts unfragmented datagrams above the MTU, a sign of UDP offload.
	Oversized int64
	// Cut names each file that ends inside a record.
	Cut []string
	// BytesRead and BytesTotal give progress. BytesTotal is 0 for a stream.
	BytesRead, BytesTotal int64
}

// with returns a copy of s that has a dissector's counts.
func (s Stats) with(c dissect.Counts) Stats {
	s.Files, s.Cut, s.Other = slices.Clone(s.Files), slices.Clone(s.Cut), maps.Clone(c.Other)
	s.Frames, s.Datagrams, s.Duplicates, s.Oversized = c.Frames, c.Datagrams, c.Duplicates, c.Oversized
	return s
}
