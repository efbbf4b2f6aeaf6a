// Package playback has the clients of a capture play again, against a running
// server. Their datagrams cannot be resent, for cookies, sequences and GUIDs differ
// on each run. So each client logs in afresh, and reissues its server RPCs.
package playback

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"repprof/capture"
	"repprof/decode"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// A Recording is held in memory, up to these limits.
const (
	maxClients = 4096
	maxBytes   = 1 << 30
	callBytes  = 96 // what a call takes besides its parameters
)

// A Recording is what the clients of a capture did.
type Recording struct {
	opts    decode.Options
	scripts []*script // in order of appearance
	// unreadable counts, by class, the blocks from clients that no schema explains.
	unreadable map[string]int
}

// A script is one client's part.
type script struct {
	id, name string
	schema   *schema.Schema
	// The client appeared at start, and had its controller at joined.
	start, joined, end time.Duration
	calls              []call
}

type call struct {
	at      time.Duration
	row     *span.Row
	target  role
	payload []byte
	bits    int
	refs    map[uint64]role // the objects that its parameters name
}

func (c *call) subject() string { return c.row.Class.Name + "." + c.row.Name }

// Load reads what each client called, and when. It does not close src.
func Load(ctx context.Context, src capture.Source, opts decode.Options) (*Recording, error) {
	r := &recorder{Recording: Recording{opts: opts, unreadable: map[string]int{}}, sessions: map[*span.Conn]*session{}}
	if _, err := decode.Run(ctx, src, opts, r); err != nil {
		return nil, err
	}
	switch {
	case r.err != nil:
		return nil, r.err
	case len(r.scripts) == 0:
		return nil, errors.New("no client joins in this capture, so there is nothing to play: it must have both directions, from the handshake on")
	}
	slices.SortStableFunc(r.scripts, func(a, b *script) int { return cmp.Compare(a.start, b.start) })
	return &r.Recording, nil
}

// A recorder is the sink that makes a Recording.
type recorder struct {
	Recording
	sessions map[*span.Conn]*session
	bytes    int
	err      error
}

// A session is a script being recorded.
type session struct {
	*script
	cast cast
}

func (r *recorder) Packet(p *span.Packet) {
	if r.err != nil {
		return
	}
	s := r.sessions[p.Conn]
	if s == nil {
		s = &session{script: &script{id: fmt.Sprint("c", p.Conn.Index+1), name: "Player", start: p.Time}, cast: newCast()}
		r.sessions[p.Conn] = s
	}
	if slices.ContainsFunc(p.Events, func(e span.Event) bool { return e.Kind == span.Ended }) {
		delete(r.sessions, p.Conn)
	}
	if p.Dir == span.Up && p.Bits > 0 {
		s.end = p.Time
	}
	s.cast.learnNames(p)
	for i := range p.Bunches {
		switch b := &p.Bunches[i]; {
		case !b.Flags.Has(span.Delivered):
		case p.Dir == span.Up && b.Channel == wire.ControlChannel:
			s.readName(p, b)
		case b.Actor == nil:
		case p.Dir == span.Up:
			r.readCalls(s, p, b)
		default:
			s.cast.follow(p, b)
			if b.Actor.Controller && s.schema == nil && !p.Conn.Late {
				r.admit(s.script, p)
			}
		}
	}
}

func (r *recorder) admit(s *script, p *span.Packet) {
	s.joined, s.schema, r.scripts = p.Time, p.Conn.Schema, append(r.scripts, s)
	if len(r.scripts) > maxClients {
		r.err = fmt.Errorf("the capture has more than %d clients, which is the limit for playing it; --connection picks some", maxClients)
	}
}

// readName takes the player's name from the URL in Login.
func (s *session) readName(p *span.Packet, b *span.Bunch) {
	var r bitio.Reader
	var m wire.Message
	for r.Reset(p.Data, int(b.Start), int(b.Start+b.Bits)); r.Left() > 0; {
		if m.Read(&r, &p.Conn.Server.Dialect); r.OK() && m.ID == wire.Login {
			_, options, _ := strings.Cut(m.Strings[1], "?Name=")
			s.name, _, _ = strings.Cut(options, "?")
		}
	}
}

func (r *recorder) readCalls(s *session, p *span.Packet, b *span.Bunch) {
	for _, block := range p.Blocks[b.Blocks.From:b.Blocks.To] {
		var c *call
		for _, sp := range p.Spans[block.Spans.From:block.Spans.To] {
			switch {
			case sp.Kind == span.Top && sp.Row.Kind == span.RPC && sp.Row.RPC != nil && s.schema != nil:
				c = r.addCall(s, p, block.Object, &sp)
			case sp.Kind == span.Top:
				c = nil
				r.unreadable[block.Object.Class.Name]++
			case c != nil && isReference(&sp):
				if guid := readReference(p, &sp); guid != wire.NullGUID {
					if c.refs == nil {
						c.refs = map[uint64]role{}
					}
					c.refs[guid] = s.cast.roleOf(guid)
					r.bytes += callBytes
				}
			}
		}
	}
}

func (r *recorder) addCall(s *session, p *span.Packet, target *span.Object, sp *span.Span) *call {
	var payload bitio.Writer
	payload.Copy(p.Data, int(sp.Start)+int(sp.Head), int(sp.Bits)-int(sp.Head))
	s.calls = append(s.calls, call{at: p.Time, row: sp.Row, target: s.cast.roleOf(target.GUID), payload: payload.Bytes(), bits: payload.Len()})
	if r.bytes += callBytes + payload.Len()/8; r.bytes > maxBytes {
		r.err = fmt.Errorf("the capture's calls take more than %d MiB, which is the limit for playing it; --connection picks some", maxBytes>>20)
	}
	return &s.calls[len(s.calls)-1]
}

// isReference reports whether the span is one object reference that was sent.
func isReference(sp *span.Span) bool {
	t := sp.Row.Type
	if sp.Kind == span.Element && t != nil {
		t = t.Elem
	}
	return t != nil && t.Kind == schema.Object && sp.Kind != span.Struct && sp.Bits > int32(sp.Head)
}

func readReference(p *span.Packet, sp *span.Span) uint64 {
	var r bitio.Reader
	r.Reset(p.Data, int(sp.Start)+int(sp.Head), int(sp.Start+sp.Bits))
	return r.Packed()
}
