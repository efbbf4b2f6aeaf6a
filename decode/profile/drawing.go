package profile

import (
	"fmt"
	"slices"

	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
)

const (
	maxSampleItems = 24  // parts of one row; the rest are summed
	maxSampleParts = 600 // below the rows of one packet
)

// A drawing turns one packet into Parts.
type drawing struct {
	p    *span.Packet
	room int
	// sample takes the place of p once it has been drawn.
	sample *Sample
}

// newDrawing keeps nothing of p. Few drawings are ever shown, so it only
// copies a packet, unless that would take more room than drawing it.
func newDrawing(p *span.Packet) *drawing {
	const maxCopied = 1 << 10
	d := &drawing{p: p, room: maxSampleParts}
	if len(p.Spans)+len(p.Blocks)+len(p.Bunches) > maxCopied {
		d.drawn()
	} else {
		d.p = &span.Packet{
			Dir: p.Dir, Bits: p.Bits, Overhead: p.Overhead,
			Bunches: slices.Clone(p.Bunches), Blocks: slices.Clone(p.Blocks), Spans: slices.Clone(p.Spans),
		}
	}
	return d
}

func (d *drawing) drawn() *Sample {
	if d.sample == nil {
		d.sample, d.p = d.packet(), nil
	}
	return d.sample
}

func overheadPart(c span.Category, name string, bits int32) Part {
	return Part{Kind: c.String(), Name: name, Bits: int64(bits)}
}

func (d *drawing) packet() *Sample {
	p := d.p
	whole := Part{Bits: int64(p.Bits)}
	whole.add(overheadPart(span.Handshake, "handshake", p.Overhead[span.Handshake]))
	whole.add(overheadPart(span.PacketHeader, "packet header", p.Overhead[span.PacketHeader]))
	s := &Sample{Direction: directions[p.Dir], Bits: whole.Bits}
	for i := range p.Bunches {
		if u := &p.Bunches[i]; u.Flags.Has(span.OnWire) {
			whole.add(d.bunch(u))
		} else if len(s.Joined) < maxSampleItems && !d.isInside(u) {
			s.Joined = append(s.Joined, d.bunch(u))
		}
	}
	whole.fill(Part{Kind: span.Unattributed.String(), Name: "not read"})
	s.Parts = orEmpty(whole.Parts)
	return s
}

func (p *Part) add(child Part) {
	if child.Bits > 0 {
		p.Parts = append(p.Parts, child)
	}
}

// fill makes the children add up, with rest for what they leave.
func (p *Part) fill(rest Part) {
	rest.Bits = p.Bits
	for _, child := range p.Parts {
		rest.Bits -= child.Bits
	}
	if rest.Bits < 0 {
		p.Parts, rest.Bits = nil, p.Bits
	}
	p.add(rest)
}

func (d *drawing) bunch(u *span.Bunch) Part {
	switch {
	case u.Flags.Has(span.Iris | span.OnWire):
		return d.dataStream(u)
	case u.Flags.Has(span.Iris):
		return d.batch(u)
	}
	part := Part{Kind: "bunch", Name: fmt.Sprintf("channel %d", u.Channel), Bits: int64(u.Bits)}
	if u.Class != nil && u.Flags.Has(span.Delivered) {
		part.Name += ": " + sum.Tidy(u.Class.Name)
	}
	if u.Flags.Has(span.Reliable) {
		part.Name += ", reliable"
	}
	if u.Flags.Has(span.OnWire) {
		part.Bits += int64(u.HeaderBits)
		if u.Flags.Has(span.Repeated) {
			part.Kind, part.Name = span.Resent.String(), part.Name+", resent"
			return part
		}
		part.add(overheadPart(span.BunchHeader, "bunch header", u.HeaderBits))
	}
	rest := overheadPart(span.Unattributed, "not read", 0)
	lead := overheadPart(span.Export, "must-be-mapped list", 0)
	switch {
	case u.Flags.Has(span.Exports | span.OnWire):
		rest = overheadPart(span.Export, "GUID exports", 0)
	case !u.Flags.Has(span.Delivered):
		rest = Part{Kind: "piece", Name: "read with a later packet"}
	case u.Flags.Has(span.NoActor):
		rest = overheadPart(span.Control, "control messages", 0)
	case u.Flags.Has(span.Open):
		lead = overheadPart(span.Spawn, "spawn header", 0)
		if u.Blocks.From == u.Blocks.To {
			rest = lead
		}
	}
	if u.Flags.Has(span.Delivered) {
		for i, k := range d.p.Blocks[u.Blocks.From:u.Blocks.To] {
			if i == 0 {
				lead.Bits = int64(k.Start - k.HeaderBits - u.Start)
				part.add(lead)
			}
			if d.room <= 0 {
				rest = Part{Kind: "block", Name: "more blocks"}
				break
			}
			part.add(d.block(&k))
		}
	}
	part.fill(rest)
	return part
}

func (d *drawing) block(k *span.Block) Part {
	part := Part{Kind: "block", Name: sum.Tidy(k.Class.Name), Bits: int64(k.HeaderBits + k.Bits)}
	frame := overheadPart(span.BlockHeader, "block header", 0)
	d.room--
	d.children(&part, d.p.Spans[k.Spans.From:k.Spans.To], 0, k.Start-k.HeaderBits, frame)
	return part
}

// children gives part those of spans that lie at depth, with gap for what lies
// between them. The part begins at start.
func (d *drawing) children(part *Part, spans []span.Span, depth uint8, start int32, gap Part) {
	for i := range spans {
		s := &spans[i]
		if s.Kind == span.Struct || s.Depth > depth {
			continue
		}
		if s.Depth < depth {
			break
		}
		kind := s.Row.Kind.String()
		d.room--
		if d.room < 0 || depth > 0 && len(part.Parts) >= maxSampleItems {
			gap = Part{Kind: kind, Name: "more"}
			break
		}
		gap.Bits = int64(s.Start - start)
		part.add(gap)
		child := Part{Kind: kind, Name: d.name(s), Bits: int64(s.Bits)}
		d.children(&child, spans[i+1:], depth+1, s.Start, Part{Kind: kind, Name: "framing"})
		part.add(child)
		start = s.Start + s.Bits
	}
	if depth == 0 || len(part.Parts) > 0 {
		part.fill(gap)
	}
}

func (d *drawing) name(s *span.Span) string {
	switch s.Kind {
	case span.Top:
		return sum.Tidy(s.Row.Class.Name) + "." + sum.Tidy(s.Row.Name)
	case span.Element:
		return fmt.Sprintf("[%d]", s.Value)
	case span.Header:
		return "keys and counts"
	case span.Delete:
		return "delete"
	case span.Item:
		return "item"
	}
	return sum.Tidy(s.Row.Name)
}
