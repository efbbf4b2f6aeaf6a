// Package comments says what each packet holds, in a comment that Wireshark shows and filters by.
package comments

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"repprof/decode/profile"
	"repprof/decode/span"
	"repprof/internal/safetext"
)

// maxNamesBytes leaves room, within the 65,535 bytes of a comment, for its other words.
const maxNamesBytes = 60_000

// A part is a row, or a category of overhead, in one packet.
type part struct {
	name        string
	bits, sends int64
}

// A describer words the comments of one capture.
type describer struct {
	names    map[*span.Row]string
	parts    []part
	position map[string]int // in parts, by name
}

// describe appends a packet's comment, such as
//
//	repprof c3 down, 624 bits: Bag.Items 412, Hero.Health 80 (2x), packet_header 88; actors: Hero
func (d *describer) describe(b []byte, p *span.Packet) []byte {
	b = fmt.Appendf(b, "repprof c%d %v, %d bits:", p.Conn.Index+1, p.Dir, p.Bits)
	d.gather(p)
	for i, part := range d.parts {
		if i > 0 {
			b = append(b, ',')
		}
		if len(b) > maxNamesBytes {
			return fmt.Appendf(b, " and %d more", len(d.parts)-i)
		}
		b = fmt.Appendf(b, " %s %d", part.name, part.bits)
		if part.sends > 1 {
			b = fmt.Appendf(b, " (%dx)", part.sends)
		}
	}
	var actors []string
	var joined, piece bool
	for i := range p.Bunches {
		u := &p.Bunches[i]
		delivered := u.Flags.Has(span.Delivered)
		inBunch := u.Flags.Has(span.Iris) && int(u.Start) < p.Bits // a batch that is not joined from parts
		joined = joined || delivered && (u.Pieces > 1 || !u.Flags.Has(span.OnWire) && !inBunch)
		piece = piece || !delivered && !u.Flags.Has(span.Repeated)
		if delivered && u.Actor != nil && !slices.Contains(actors, u.Actor.Class.Name) {
			actors = append(actors, u.Actor.Class.Name)
		}
	}
	if joined {
		b = append(b, "; completes a bunch of earlier packets"...)
	} else if piece {
		b = append(b, "; holds part of a bunch that a later packet completes"...)
	}
	if list := safetext.Line(strings.Join(actors, ", ")); list != "" && len(b)+len(list) < maxNamesBytes {
		b = append(append(b, "; actors: "...), list...)
	}
	return b
}

// gather lists the rows, most bits first, and then the overhead.
func (d *describer) gather(p *span.Packet) {
	d.parts = d.parts[:0]
	clear(d.position)
	for i := range p.Spans {
		s := &p.Spans[i]
		if s.Kind != span.Top {
			continue
		}
		name := d.name(s.Row)
		at, known := d.position[name]
		if !known {
			at = len(d.parts)
			d.position[name], d.parts = at, append(d.parts, part{name: name})
		}
		d.parts[at].bits += int64(s.Bits)
		d.parts[at].sends++
	}
	slices.SortStableFunc(d.parts, func(a, b part) int { return cmp.Compare(b.bits, a.bits) })
	for category, bits := range p.Overhead {
		if bits > 0 {
			d.parts = append(d.parts, part{name: span.Category(category).String(), bits: int64(bits)})
		}
	}
}

func (d *describer) name(row *span.Row) string {
	name, known := d.names[row]
	if known {
		return name
	}
	name = profile.Key{Class: row.Class.Name, Name: row.Name}.Subject()
	switch {
	case row.Kind == span.Unattributed:
		name = fmt.Sprintf("%s unattributed (%s)", row.Class.Name, row.Name)
	case row.Inferred || row.Estimated:
		name += "~"
	}
	d.names[row] = safetext.Line(name)
	return d.names[row]
}
