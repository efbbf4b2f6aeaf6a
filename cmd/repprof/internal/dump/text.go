package dump

import (
	"fmt"
	"strings"

	"repprof/decode/span"
	"repprof/internal/safetext"
	"repprof/internal/units"
)

// nameWidth is the column at which sizes end, so that they line up at any depth.
const nameWidth = 52

// appendText appends a packet as an indented tree. A history leaves out bunches.
func appendText(b []byte, p *packet, history bool) []byte {
	title := fmt.Sprintf("packet %d", p.Packet)
	if p.File != "" {
		title += " of " + p.File
	}
	title = strings.Join(strings.Fields(fmt.Sprintf("%s at %.3f s, %s %s %s", title, p.Seconds, p.Connection, p.Address, p.Direction)), " ")
	notes := p.Notes
	if p.Sequence != nil {
		notes = append([]string{fmt.Sprintf("sequence %d, ack %d", *p.Sequence, *p.Ack)}, notes...)
	}
	b = appendLine(b, 0, title, int32(p.Bits), strings.Join(notes, ", "))
	for category := range span.Property {
		if bits := p.Overhead[category.String()]; bits != 0 {
			b = appendLine(b, 1, "("+strings.ReplaceAll(category.String(), "_", " ")+")", bits, "")
		}
	}
	b = appendEvents(b, p)
	for _, bunch := range p.Bunches {
		depth := 1
		if !history {
			b = appendLine(b, depth, fmt.Sprintf("channel %d", bunch.Channel), bunch.Bits, bunch.details())
			depth++
			b = appendOpening(b, depth, &bunch)
		}
		for _, k := range bunch.Blocks {
			b = appendBlock(b, depth, &k, history)
		}
	}
	return append(appendFields(b, 1, p.Unattributed), '\n')
}

// appendEvents leaves out the exports that are listed under a bunch.
func appendEvents(b []byte, p *packet) []byte {
	listed := map[uint64]int{}
	for _, bunch := range p.Bunches {
		for _, e := range bunch.Exports {
			if e.Packet == 0 {
				listed[e.GUID]++
			}
		}
	}
	for _, e := range p.Events {
		switch {
		case e.Bits == 0:
			b = fmt.Appendf(b, "  %s %s\n", e.Kind, safetext.Line(e.Text))
		case listed[e.guid] > 0:
			listed[e.guid]--
		default:
			_, name, _ := strings.Cut(e.Text, " ")
			b = appendLine(b, 1, fmt.Sprintf("export #%d", e.guid), e.Bits, name)
		}
	}
	return b
}

// appendOpening appends what a bunch has before its blocks.
func appendOpening(b []byte, depth int, u *bunch) []byte {
	for _, e := range u.Exports {
		details := setWords([]word{{true, e.Path}, {e.Repeat, "sent before"}, {e.Packet != 0, fmt.Sprintf("in packet %d", e.Packet)}})
		b = appendLine(b, depth, fmt.Sprintf("export #%d", e.GUID), e.Bits, strings.Join(details, ", "))
	}
	if a := u.Actor; a != nil && a.SpawnBits > 0 {
		details := a.Name
		if at := a.Location; at != nil {
			details = fmt.Sprintf("at (%g, %g, %g)", at[0], at[1], at[2])
		}
		b = appendLine(b, depth, "spawn "+numbered(a.Class, a.GUID), a.SpawnBits, details)
	}
	return b
}

func numbered(class string, guid uint64) string {
	if guid == 0 {
		return class
	}
	return fmt.Sprintf("%s #%d", class, guid)
}

func (b *bunch) details() string {
	parts := b.Flags
	if b.Pieces > 0 {
		parts = append(parts, units.Plural(int(b.Pieces), "piece"))
	}
	if b.Sequence != nil {
		parts = append(parts, fmt.Sprintf("sequence %d", *b.Sequence))
	}
	if b.Depth > 0 {
		parts = append(parts, fmt.Sprintf("%d unacknowledged", b.Depth))
	}
	switch a := b.Actor; {
	case b.CloseReason != "":
		parts = append(parts, numbered(a.Class, a.GUID)+" is "+b.CloseReason)
	case a != nil && len(b.Blocks) == 0 && a.SpawnBits == 0:
		parts = append(parts, "of "+numbered(a.Class, a.GUID))
	}
	return strings.Join(parts, ", ")
}

func appendBlock(b []byte, depth int, k *block, history bool) []byte {
	title := numbered(k.Class, k.GUID)
	details := strings.Join(setWords([]word{{k.Object != "" && k.Object != k.Class, k.Object}, {k.Deleted, "deleted"}}), ", ")
	if history {
		b = fmt.Appendf(b, "  %s\n", safetext.Line(strings.TrimSpace(title+"  "+details)))
	} else {
		b = appendLine(b, depth, title, k.Bits, details)
	}
	return appendFields(b, depth+1, k.Fields)
}

func appendFields(b []byte, depth int, fields []*field) []byte {
	for _, f := range fields {
		value := ""
		// Where there are members, they say more than raw bits.
		if _, untyped := f.Value.(raw); f.Value != nil && (!untyped || len(f.Members) == 0) {
			value = fmt.Sprint(f.Value)
		}
		b = appendFields(appendLine(b, depth, f.title(), f.Bits, value), depth+1, f.Members)
	}
	return b
}

func (f *field) title() string {
	title := f.Name
	switch {
	case f.Index != nil:
		title = fmt.Sprintf("[%d]", *f.Index)
	case f.ID != nil:
		title = fmt.Sprintf("%s id %d", f.Kind, *f.ID)
	case f.Kind == span.RPC.String():
		title += "()"
	case f.Kind == span.Unattributed.String():
		title = "unattributed: " + title
	case title == "":
		title = f.Kind
	}
	if f.Inferred {
		title += " (inferred)"
	}
	if f.Estimated {
		title += " (estimated)"
	}
	return title
}

func appendLine(b []byte, depth int, title string, bits int32, details string) []byte {
	count, unit, _ := strings.Cut(units.Bits(bits), " ")
	line := fmt.Sprintf("%-*s %6s %-4s  %s", nameWidth, strings.Repeat("  ", depth)+safetext.Line(title), count, unit, safetext.Line(details))
	return append(append(b, strings.TrimRight(line, " ")...), '\n')
}
