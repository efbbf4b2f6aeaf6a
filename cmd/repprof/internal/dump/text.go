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
		notes = append([]string{fmt.Sprintf("sequence %d", *p.Sequence)}, notes...)
	}
	b = appendLine(b, 0, title, int32(p.Bits), strings.Join(notes, ", "))
	for category := range span.Property {
		if bits := p.Overhead[category.String()]; bits != 0 {
			b = appendLine(b, 1, "("+strings.ReplaceAll(category.String(), "_", " ")+")", bits, "")
		}
	}
	for _, e := range p.Events {
		b = fmt.Appendf(b, "  %s %s\n", e.Kind, safetext.Line(e.Text))
	}
	for _, bunch := range p.Bunches {
		depth := 1
		if !history {
			b = appendLine(b, depth, fmt.Sprintf("channel %d", bunch.Channel), bunch.Bits, bunch.details())
			depth++
		}
		for _, k := range bunch.Blocks {
			b = appendBlock(b, depth, &k, history)
		}
	}
	return append(appendFields(b, 1, p.Unattributed), '\n')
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
	return strings.Join(parts, ", ")
}

func appendBlock(b []byte, depth int, k *block, history bool) []byte {
	title := k.Class
	if k.GUID != 0 {
		title += fmt.Sprintf(" #%d", k.GUID)
	}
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
		if f.Value != nil {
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
