package profile_test

import (
	"bytes"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"repprof/budget"
	"repprof/decode/profile"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

const ms = time.Millisecond

var gameSchema = sync.OnceValues(func() (*schema.Schema, error) {
	set, err := schema.Parse("game.yaml", []byte(`version: 1
engine: "5.7"
structs:
  Item:
    members:
      - {name: Kind, type: name, source: "Item.h:7"}
      - {name: Count, type: int32, source: "Item.h:8"}
      - {name: Actor, type: object}
classes:
  Hero:
    parent: Pawn
    properties:
      - {name: Gold, type: int32, source: "Hero.h:20"}
      - {name: Health, type: float}
      - {name: Target, type: object}
      - {name: Blob, type: string}
      - {name: Bag, type: fastarray<Item>, source: "Hero.h:24"}
      - {name: List, type: array<uint32>}
    rpcs:
      - {name: Hit, to: multicast, reliable: true, source: "Hero.h:88"}
      - {name: Spark, to: multicast, reliable: false}
      - {name: Redraw, to: client, reliable: true}
      - {name: Use, to: server, reliable: true}
`))
	if err != nil {
		return nil, err
	}
	return set.Compile(wire.Latest().NetVersion)
})

// A stream writes packets for a builder by hand. Every actor in it is a Hero.
type stream struct {
	t       testing.TB
	builder *profile.Builder
	schema  *schema.Schema
	server  span.Server
	class   span.Class
	rows    map[string]*span.Row
	now     time.Duration
	frame   int64
	clients int
}

func newStream(t testing.TB, opts profile.Options) *stream {
	t.Helper()
	compiled, err := gameSchema()
	if err != nil {
		t.Fatal(err)
	}
	return &stream{
		t: t, builder: profile.NewBuilder(opts), schema: compiled, rows: map[string]*span.Row{},
		server: span.Server{Addr: netip.MustParseAddrPort("192.0.2.1:7777"), Dialect: wire.Latest()},
		class:  span.Class{Name: "Hero", Schema: compiled.Class("Hero"), Actor: true},
	}
}

// row makes the row "Field" or "Field.Member". A name that Hero lacks is a property of no known type.
func (s *stream) row(name string) *span.Row {
	if s.rows[name] != nil {
		return s.rows[name]
	}
	row := &span.Row{ID: int32(len(s.rows)), Kind: span.Property, Class: &s.class, Name: name}
	s.rows[name] = row
	if array, member, ok := strings.Cut(name, "."); ok {
		row.Parent, row.Kind, row.Name = s.row(array), span.FastArray, member
		members := row.Parent.Type.Elem.Struct.Members
		row.Member = members[slices.IndexFunc(members, func(m *schema.Member) bool { return m.Name == member })]
		row.Type = row.Member.Type
	}
	for _, f := range s.class.Schema.Fields {
		if f.RPC != nil && f.RPC.Name == name {
			row.Kind, row.RPC = span.RPC, f.RPC
		} else if p := f.Property; p != nil && p.Name == name {
			if row.Type, row.Member, row.Property = p.Type, p, p; p.Type.Kind == schema.FastArray {
				row.Kind = span.FastArray
			}
		}
	}
	return row
}

// A node is a span with its value, or with the spans that it holds.
type node struct {
	kind        span.Kind
	row         string
	head, width int
	value       uint64
	number      int32
	inner       []node
}

func value(row string, v uint64) node { return node{row: row, head: 8, width: 32, value: v} }
func blob(row string, bits int) node  { return node{row: row, head: 8, width: bits - 8} }
func call(row string) node            { return blob(row, 40) }

// reference takes a GUID below 128.
func reference(row string, guid uint64) node {
	return node{row: row, head: 8, width: 8, value: guid << 1}
}

func item(id int, members ...node) node {
	for i := range members {
		members[i].kind = span.Member
	}
	return node{kind: span.Item, row: "Bag", head: 33, number: int32(id), inner: members}
}

func deleted(id int) node { return node{kind: span.Delete, row: "Bag", width: 32, number: int32(id)} }

func bag(key, base int, entries ...node) node {
	deletes := 0
	for _, e := range entries {
		if e.kind == span.Delete {
			deletes++
		}
	}
	word := func(v int) node { return node{width: 32, value: uint64(v)} }
	header := node{kind: span.Header, row: "Bag", head: 1, inner: []node{word(key), word(base), word(deletes), word(len(entries) - deletes)}}
	return node{row: "Bag", head: 16, inner: append([]node{header}, entries...)}
}

// list is the update of a plain array from one state to another.
func list(before, after []uint64) node {
	n := node{row: "List", head: 8, width: 16, number: int32(len(after))}
	for i, v := range after {
		if i >= len(before) || before[i] != v {
			n.inner = append(n.inner, node{kind: span.Element, row: "List", head: 8, width: 32, value: v, number: int32(i)})
		}
	}
	return n
}

func (s *stream) write(p *span.Packet, w *bitio.Writer, n node, depth uint8) {
	start, at := w.Len(), len(p.Spans)
	if n.row != "" {
		p.Spans = append(p.Spans, span.Span{Row: s.row(n.row), Start: int32(start), Head: uint16(n.head), Kind: n.kind, Value: n.number, Depth: depth})
	}
	w.Uint(0, n.head)
	for left, v := n.width, n.value; left > 0; left, v = left-32, 0 {
		w.Uint(v, min(left, 32))
	}
	for _, inner := range n.inner {
		s.write(p, w, inner, depth+1)
	}
	if n.row != "" {
		p.Spans[at].Bits = int32(w.Len() - start)
	}
}

// A client is one connection, with the one actor that most tests need.
type client struct {
	*stream
	conn span.Conn
	hero *span.Object
	seqs [2]int32
}

func (s *stream) join() *client {
	c := &client{stream: s, conn: span.Conn{Index: s.clients, Client: netip.MustParseAddrPort("198.51.100.7:50123"), Server: &s.server, Schema: s.schema}}
	s.clients++
	c.hero = &span.Object{GUID: 2, Class: &s.class, Channel: 3}
	c.hero.Actor = c.hero
	c.emit(span.Packet{Dir: span.Up})
	c.send(span.Down, span.Bunch{Flags: span.Open | span.Reliable, Depth: 1})
	return c
}

const packetHeaderBits, bunchHeaderBits = 64, 27

func (c *client) emit(p span.Packet) {
	c.frame++
	p.Conn, p.Time, p.Frame, p.File = &c.conn, c.now, c.frame, "test.pcap"
	p.Overhead[span.PacketHeader] += packetHeaderBits
	p.Bits += packetHeaderBits
	c.builder.Packet(&p)
}

// send sends one whole bunch on the hero's channel.
func (c *client) send(dir span.Direction, u span.Bunch, nodes ...node) {
	var w bitio.Writer
	p := span.Packet{Dir: dir}
	for _, n := range nodes {
		c.write(&p, &w, n, 0)
	}
	if u.Flags.Has(span.Reliable) {
		c.seqs[dir]++
	}
	u.Flags, u.Seq, u.Channel, u.Actor, u.Class = u.Flags|span.OnWire|span.Delivered, c.seqs[dir], c.hero.Channel, c.hero, c.hero.Class
	if u.Flags.Has(span.Open) {
		p.Created = []*span.Object{c.hero}
	}
	if u.Flags.Has(span.Close) {
		p.Destroyed = []*span.Object{c.hero}
	}
	u.Pieces, u.Slices = max(u.Pieces, 1), max(u.Slices, 1)
	u.HeaderBits, u.Bits, u.Blocks = bunchHeaderBits, int32(w.Len()), span.Range{To: 1}
	p.Bunches, p.Blocks = []span.Bunch{u}, []span.Block{{Object: c.hero, Class: c.hero.Class, Bits: u.Bits, Spans: span.Range{To: int32(len(p.Spans))}}}
	p.Bits, p.Data, p.Overhead[span.BunchHeader] = w.Len()+bunchHeaderBits, w.Padded(), bunchHeaderBits
	c.emit(p)
}

func (c *client) update(nodes ...node) { c.send(span.Down, span.Bunch{}, nodes...) }

func (c *client) reliable(depth int, nodes ...node) {
	c.send(span.Down, span.Bunch{Flags: span.Reliable, Depth: uint16(depth)}, nodes...)
}

// own shows that the hero is this client's.
func (c *client) own() { c.send(span.Up, span.Bunch{Flags: span.Reliable, Depth: 1}, call("Use")) }

func (c *client) tell(dir span.Direction, events ...span.Event) {
	c.emit(span.Packet{Dir: dir, Events: events})
}

func (c *client) leave() {
	c.tell(span.Up, span.Event{Kind: span.Closed}, span.Event{Kind: span.Ended})
}

// every does something n times, each after a wait.
func (s *stream) every(wait time.Duration, n int, do func(i int)) {
	for i := range n {
		s.now += wait
		do(i)
	}
}

// profile has its findings, which must be those of its saved copy too.
func (s *stream) profile() *profile.Profile {
	s.t.Helper()
	p := checked(s.t, s.builder.Profile())
	p.Findings = budget.Findings(p)
	saved, err := profile.Read("saved.json", bytes.NewReader(jsonOf(s.t, p)))
	if err != nil {
		s.t.Fatal(err)
	}
	if saved.Findings = budget.Findings(saved); !bytes.Equal(jsonOf(s.t, saved), jsonOf(s.t, p)) {
		s.t.Errorf("the saved profile has the findings %+v, and the first %+v", saved.Findings, p.Findings)
	}
	return p
}
