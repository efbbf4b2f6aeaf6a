package dump

import (
	"fmt"
	"slices"
	"strings"

	"repprof/decode/span"
	"repprof/internal/units"
	"repprof/internal/wire"
)

func (d *Dumper) packet(p *span.Packet) *packet {
	out := &packet{
		Packet: p.Frame, Seconds: p.Time.Seconds(), Connection: fmt.Sprintf("c%d", p.Conn.Index+1), Direction: p.Dir.String(), Bits: p.Bits,
		fate: d.acks.follow(p),
	}
	if !d.opts.life() {
		out.Unattributed = d.fields(p, p.Loose)
	}
	if d.opts.ManyFiles {
		out.File = p.File
	}
	if d.opts.Identify && p.Conn.Client.IsValid() {
		out.Address = p.Conn.Client.String()
	}
	exports := p.Exports
	for i := range p.Bunches {
		u := &p.Bunches[i]
		if !d.wantsBunch(p, u) {
			continue
		}
		b := d.bunch(p, u)
		if u.Flags.Has(span.Delivered) && !d.opts.history() {
			b.Exports, exports = takeExports(exports, u.Channel, p.Frame)
		}
		if len(b.Blocks) > 0 || !d.opts.history() {
			out.Bunches = append(out.Bunches, b)
		}
	}
	if !d.opts.history() && !d.opts.life() {
		describe(out, p)
	} else if p.Stale {
		out.Notes = []string{"stale"}
	}
	return out
}

// takeExports returns those of a channel, and the others.
func takeExports(all []span.ExportedName, channel uint32, frame int64) (taken []export, rest []span.ExportedName) {
	if !slices.ContainsFunc(all, func(e span.ExportedName) bool { return e.Channel == channel }) {
		return nil, all
	}
	for _, e := range all {
		switch {
		case e.Channel != channel:
			rest = append(rest, e)
		case e.Frame == frame:
			taken = append(taken, export{e.GUID, e.Path, e.Bits, e.Repeat, 0})
		default:
			taken = append(taken, export{e.GUID, e.Path, e.Bits, e.Repeat, e.Frame})
		}
	}
	return taken, rest
}

func isDuplicate(p *span.Packet) bool { return len(p.Events) > 0 && p.Events[0].Kind == span.Duplicate }

// naksNote lists the sequences that p reports as lost.
func naksNote(p *span.Packet) string {
	const maxListed = 8
	var listed []string
	for _, e := range p.Events {
		if e.Kind == span.Lost && len(listed) < maxListed {
			listed = append(listed, fmt.Sprint(e.Value))
		}
	}
	if p.Lost > len(listed) {
		listed = append(listed, "…")
	}
	return fmt.Sprintf("NAKs %s (%s)", units.Plural(p.Lost, "packet"), strings.Join(listed, " "))
}

// describe adds what a packet holds besides its fields.
func describe(out *packet, p *span.Packet) {
	if isNumbered(p) {
		out.Sequence, out.Ack = new(p.Seq), new(p.Ack)
	}
	out.Notes = setWords([]word{
		{p.Handshake, "handshake"}, {p.Stale, "stale"}, {p.Cut, "cut short"}, {p.Broken && p.Handled == nil, "does not parse"},
		{p.Handled != nil, handledNote(p)},
		{p.Bits == 0 && !isDuplicate(p), "left over when the connection ended"},
		{isDuplicate(p), "a copy of an earlier packet, and not counted"},
		{p.Lost > 0, naksNote(p)},
		{p.Missed > 0, "acks " + units.Plural(p.Missed, "packet") + " that the capture lacks"},
	})
	out.Overhead = map[string]int32{}
	for category, bits := range p.Overhead {
		if bits != 0 {
			out.Overhead[span.Category(category).String()] = bits
		}
	}
	for _, e := range p.Events {
		switch e.Kind {
		case span.Message:
			out.Events = append(out.Events, event{Kind: "message", Text: messageText(e)})
		case span.Mapped:
			out.Events = append(out.Events, event{Kind: "guid", Text: strings.TrimSpace(fmt.Sprintf("#%d %s", e.Value, e.Text)), Bits: e.Bits, guid: uint64(e.Value)})
		case span.Token:
			out.Events = append(out.Events, event{Kind: "token", Text: fmt.Sprintf("%d is %q", e.Value, e.Text)})
		case span.Resyncing:
			out.Events = append(out.Events, event{Kind: "resync", Text: "the sender is resynchronising, and discards what it receives"})
		case span.Stall:
			out.Events = append(out.Events, event{Kind: "stall", Text: fmt.Sprintf("channel %d, %s, waited %v for reliable bunch %d", e.Channel, e.Dir, e.Wait, e.Value)})
		case span.Mismatch:
			out.Events = append(out.Events, event{Kind: "mismatch", Text: fmt.Sprintf("%s, at %d: %s", e.Object.Class.Name, e.Value, e.Text)})
		}
	}
}

func messageText(e span.Event) string {
	switch {
	case e.Text != "":
		return fmt.Sprintf("%s %q", e.ID, e.Text)
	case e.ID == wire.Netspeed:
		return fmt.Sprintf("%s %d", e.ID, e.Value)
	}
	return e.ID.String()
}

type word struct {
	set  bool
	text string
}

func setWords(all []word) (texts []string) {
	for _, w := range all {
		if w.set {
			texts = append(texts, w.text)
		}
	}
	return texts
}

func (d *Dumper) bunch(p *span.Packet, b *span.Bunch) bunch {
	has := b.Flags.Has
	out := bunch{Channel: b.Channel, HeaderBits: b.HeaderBits, Bits: b.Bits, Depth: b.Depth, Flags: setWords([]word{
		{has(span.Open), "open"}, {has(span.Close), "close"}, {has(span.Reliable), "reliable"}, {has(span.Repeated), "resent"},
		{has(span.Exports), "exports"}, {has(span.Partial | span.OnWire), "partial"},
		{has(span.Partial) && !has(span.OnWire), "joined"}, {b.Flags&(span.Partial|span.OnWire|span.Iris) == 0, "held"},
		{has(span.Iris | span.OnWire), "Iris"}, {has(span.Iris) && !has(span.OnWire), "batch"},
	})}
	if has(span.Reliable) && !p.Conn.Server.Replay {
		out.Sequence = new(b.Seq & wire.ChannelSeqMask)
	}
	if b.Actor != nil {
		out.Actor = &actor{Class: b.Actor.Class.Name, Name: b.Actor.Name, GUID: b.Actor.GUID, SpawnBits: b.SpawnBits}
	}
	if b.Actor != nil && has(span.Open) && wire.IsDynamic(b.Actor.GUID) && !has(span.Iris) {
		out.Actor.Location = new(d.spawns.location(p, b.Actor))
	}
	if b.Actor != nil && has(span.Close) && p.Dir == span.Down {
		out.CloseReason = closeReason(b.Flags)
	}
	if b.Pieces > 1 {
		out.Pieces = b.Pieces
	}
	for _, k := range p.Blocks[b.Blocks.From:b.Blocks.To] {
		if fields := d.fields(p, k.Spans); len(fields) > 0 || !d.opts.history() {
			o := k.Object
			out.Blocks = append(out.Blocks, block{o.Class.Name, o.Name, o.GUID, k.HeaderBits, k.Bits, k.Deleted, fields})
		}
	}
	return out
}

func closeReason(flags span.BunchFlags) string {
	switch {
	case flags.Has(span.Dormant):
		return "dormant"
	case flags.Has(span.LevelUnloaded):
		return "unloaded with its level"
	case flags.Has(span.Irrelevant):
		return "no longer relevant"
	case flags.Has(span.TornOff):
		return "torn off"
	case flags.Has(span.Iris):
		return ""
	}
	return "destroyed"
}

// fields nests the spans of a range by their depth.
func (d *Dumper) fields(p *span.Packet, in span.Range) []*field {
	var root field
	path, skipping := []*field{&root}, false
	for _, s := range p.Spans[in.From:in.To] {
		if s.Kind == span.Top {
			skipping = d.opts.history() && !d.wants(s)
		}
		if skipping || s.Kind == span.Struct {
			continue
		}
		path = path[:min(int(s.Depth)+1, len(path))]
		parent := path[len(path)-1]
		f := &field{Bits: s.Bits, typ: s.Row.Type}
		if s.Kind == span.Element && parent.typ != nil {
			f.typ = parent.typ.Elem
		}
		f.Value = d.values.read(p, s, f.typ)
		switch s.Kind {
		case span.Top:
			f.Kind, f.Name, f.Inferred, f.Estimated = s.Row.Kind.String(), s.Row.Name, s.Row.Inferred, s.Row.Estimated
		case span.Member:
			f.Kind, f.Name = "member", s.Row.Name
		case span.Element:
			f.Kind, f.Index = "element", new(s.Value)
		case span.Header:
			f.Kind = "header"
		case span.Delete:
			f.Kind, f.ID = "delete", new(s.Value)
		case span.Item:
			f.Kind, f.ID = "item", new(s.Value)
		}
		parent.Members, path = append(parent.Members, f), append(path, f)
	}
	return root.Members
}
