// Package sum adds up the packets of one shard: rows, classes, actors, structs,
// exports and connections. What a Sum holds does not depend on the order in which
// it met its connections, and the Sums of all shards merge by name.
package sum

import (
	"time"

	"repprof/decode/internal/shape"
	"repprof/decode/profile/internal/tally"
	"repprof/decode/span"
)

// Other names whatever was summed together because a table was full.
const Other = "other"

// The limits on one shard's tables. Entries past them are summed under Other, but
// for members, which go unlisted. After a merge, only the largest rows and exports are kept.
const (
	MaxRows    = 4096
	maxWholes  = MaxRows         // each has a row
	maxFields  = 16384 + MaxRows // rows, members and parameters
	maxClasses = 2048
	maxStructs = 2048
	maxExports = 4096
	// MaxConnections is how many of the first connections stay listed once they have ended.
	MaxConnections = 1024
)

// Options say what to count.
type Options struct {
	// Packets before From are followed, but not counted.
	From, Warmup time.Duration
	Files        *Files
	// FirstConn is the index of the first connection that begins after the Sum does.
	FirstConn int
	// Resumed is how many earlier ones are still open then.
	Resumed int
	// Watch gives the bits for Binding.Watch and ElementWatch. It may be nil.
	Watch func(row *span.Row, game bool) (own, elements uint32)
}

// A Sum is all that has been counted of some connections.
type Sum struct {
	Now
	Clock   tally.Clock
	Traffic [2]Traffic // by direction
	Rows    table[Key, Row]
	Wholes  table[Key, Row] // flattened properties
	Classes table[string, Class]
	Structs table[string, Struct]
	Exports table[string, Export]
	Ledger
	History History

	Bunches, BlockBits int64
	// ExportBunches counts those that had any export bits.
	ExportBunches int64
	// Last is the time of the latest packet, counted or not. End is that of the
	// latest that was counted, be it only the end of a connection.
	Last, End time.Duration

	opts        Options
	scale       int // how many shards' worth its tables may hold
	bindings    [2][]*Binding
	classByID   []*Class
	fields      int      // how many have an id
	meters      [2]int32 // the same
	conns       map[*span.Conn]*Conn
	freeSlots   []int
	highestConn int // of their indices, past ones included
	file        string
	stretch     stretch
	// bound has the bindings of the direction in hand.
	bound    []*Binding
	touched  *Meter // the first of a list
	weighing int64  // the number of the bunch that is being counted
	weighed  []*Row
	rowBits  [span.Categories]int64 // of the packet in hand
	shapes   shapeSums
	expanded *span.Packet // the packet in hand, once it has no briefs
	sending  int64        // the number of the send whose inside is being counted
}

// Now describes the packet in hand, for the evidence that looks at it after Add.
type Now struct {
	Packet *span.Packet
	// Briefs are the bunches that Packet lacks.
	Briefs []shape.Brief
	Conn   *Conn
	Flow   *Flow
	Position
	Dir span.Direction
	// Counted is set from Options.From on, and Joining during the connection's warm-up.
	Counted, Joining bool
	// Begins is set for the connection's first packet.
	Begins bool
	// Replicated is set if it holds more than RPCs, and HasReliable if any bunch is reliable.
	Replicated, HasReliable bool
	// Watched has its spans whose binding asks for that, in order. Of a member or an array's elements, it has each send's first.
	Watched []Send
	// Notable has its delivered bunches that are reliable, were in pieces, or are a record.
	Notable []Notable
	// Records has the rows whose largest send it holds.
	Records []*Row
}

// A Send is a span that is being watched.
type Send struct {
	*Binding
	Bunch *span.Bunch
	Block *span.Block
	Index int32 // in the packet's Spans
}

// A Notable is a bunch, and its largest row if it has any.
type Notable struct {
	*span.Bunch
	Row *Row
	// Record is set if the bunch has become that row's LargestBunch.
	Record bool
}

// Traffic is one direction of all connections. One count is one packet.
type Traffic struct {
	Meter
	Overhead              Overhead
	OverheadSeries, Depth tally.Series
	// Categories count each packet that has any of them.
	Categories [span.Categories]Meter
}

// Overhead is bits by category: those sent after warm-ups, and those during them.
type Overhead struct {
	Steady, Join [span.Property]int64
	logged       *loggedOverhead
}

func (o *Overhead) during(joining bool) *[span.Property]int64 {
	if joining {
		return &o.Join
	}
	return &o.Steady
}

func (o *Overhead) merge(other *Overhead) {
	for category := range span.Property {
		o.Steady[category] += other.Steady[category]
		o.Join[category] += other.Join[category]
	}
}

// New returns an empty Sum.
func New(opts Options) *Sum {
	s := &Sum{opts: opts, scale: 1, conns: map[*span.Conn]*Conn{}}
	s.File = -1
	s.Traffic[span.Down].ofRows, s.Traffic[span.Up].ofRows = true, true
	return s
}

// Add counts a packet. Each connection's must come in order. briefs is nil for one that is in full.
func (s *Sum) Add(p *span.Packet, briefs *shape.Briefs) {
	s.begin(p)
	if s.Briefs, s.expanded = nil, p; briefs != nil {
		s.Briefs, s.expanded = briefs.List, nil
	}
	if len(s.Briefs) > 0 && !s.countBriefs() {
		s.Packet, s.Briefs = s.Expanded(), nil
	}
	p = s.Packet
	if s.Counted {
		s.countPacket()
	}
	s.countObjects(p.Created, 1)
	for _, r := range p.Renamed {
		s.countObject(r.From, -1)
		s.countObject(r.To, 1)
	}
	if s.Counted {
		s.bunches()
	} else {
		s.watchOnly()
	}
	s.countObjects(p.Destroyed, -1)
	if !s.Counted {
		return
	}
	for i := p.Loose.From; i < p.Loose.To; i++ {
		sp := &p.Spans[i]
		row := s.Bound(sp.Row).Row
		s.loose(row, int64(sp.Bits))
		if sp.Row.Name == span.ReasonUnfinished {
			row.MaxWholeBits = max(row.MaxWholeBits, int64(sp.Value), int64(sp.Bits))
		}
	}
	for i := range p.Exports {
		s.export(&p.Exports[i])
	}
	s.flush()
}

func (s *Sum) begin(p *span.Packet) {
	if p.File != s.file || s.File < 0 {
		s.file, s.File = p.File, s.opts.Files.number(p.File)
	}
	s.Packet, s.Dir, s.At, s.Frame, s.Position.Conn = p, p.Dir, p.Time, p.Frame, int32(p.Conn.Index)
	s.Begins, s.HasReliable, s.bound = false, false, s.bindings[p.Dir]
	if s.Conn == nil || s.Conn.Src != p.Conn {
		s.Conn = s.connOf(p.Conn)
	}
	s.Flow, s.Counted, s.Joining = &s.Conn.Flows[p.Dir], p.Time >= s.opts.From, p.Time < s.Conn.steadyFrom
	s.Replicated, s.Watched, s.Notable, s.Records = false, s.Watched[:0], s.Notable[:0], s.Records[:0]
	if p.Bits > 0 {
		s.Last, s.Conn.heard[p.Dir] = max(s.Last, p.Time), true
	}
}

func (s *Sum) countPacket() {
	p, t := s.Packet, &s.Traffic[s.Dir]
	s.End = max(s.End, p.Time)
	s.continueStretch()
	if len(s.Flow.cells.list) == 0 {
		s.addCell(&s.Flow.cells, &t.Meter)
	}
	if p.Conn.Iris != "" {
		s.Conn.iris.count(p)
	}
	if p.Bits > 0 {
		s.add(&t.Meter, int64(p.Bits))
		s.countOnConnection()
	}
	var overhead int64
	sums := t.Overhead.during(s.Joining)
	for category, bits := range &p.Overhead {
		if bits > 0 {
			overhead += int64(bits)
			sums[category] += int64(bits)
			s.add(&t.Categories[category], int64(bits))
		}
	}
	t.OverheadSeries.Add(&s.Clock, overhead)
	s.Flow.reportedBits += overhead
}

// countRowCategories adds the rows of the packet in hand to their categories.
func (s *Sum) countRowCategories() {
	for category := span.Property; category < span.Categories; category++ {
		if bits := s.rowBits[category]; bits > 0 {
			s.add(&s.Traffic[s.Dir&1].Categories[category], bits)
			s.rowBits[category] = 0
		}
	}
}
