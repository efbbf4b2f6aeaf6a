package iris

import (
	"unicode/utf16"
	"unicode/utf8"

	"repprof/decode/internal/catalog"
	"repprof/decode/span"
	"repprof/internal/bitio"
)

// maxExported bounds the set of exported ids, which is then forgotten. That can only hide a repeat.
const maxExported = 1 << 16

// names is the object names that one end has sent.
type names struct {
	tokens     map[token]string
	tokenBytes int
	exported   map[uint64]struct{}
}

// learnNames takes up all the names of a reading, since an export follows what refers to it.
func (c *Conn) learnNames(r *reading) {
	const entryBytes = 48
	n, s := &c.sides[c.p.Dir].names, c.shared
	for _, d := range r.definitions {
		s.text = d.text.append(s.text[:0], c.p.Data)
		old, known := n.tokens[d.token]
		if known && old == string(s.text) {
			continue
		}
		if n.tokens == nil {
			n.tokens = map[token]string{}
		}
		n.tokens[d.token] = string(s.text)
		n.tokenBytes += entryBytes + len(s.text)
		s.TokenBytes += entryBytes + len(s.text)
	}
	for _, e := range r.exports {
		// The ids are the server's, and no client may rename them.
		if name := n.tokens[e.name]; name != "" && c.p.Dir == span.Down {
			s.text = append(s.text[:0], name...)
			c.guids.SetName(e.id, e.outer, s.text)
		}
	}
}

// nameOf returns the name of what a reference from the server points at, or "".
func (c *Conn) nameOf(ref reference) string {
	if ref.path.index != 0 {
		return catalog.WithoutPIE(c.sides[span.Down].tokens[ref.path])
	}
	return c.guids.Name(ref.id)
}

// markExported reports whether the id was exported before.
func (n *names) markExported(id uint64) (isRepeat bool) {
	if n.exported == nil || len(n.exported) >= maxExported {
		n.exported = map[uint64]struct{}{}
	}
	_, isRepeat = n.exported[id]
	n.exported[id] = struct{}{}
	return isRepeat
}

// append decodes the text to UTF-8, up to the limit on a name. A wide one holds each
// UTF-16 unit in groups of seven bits, the highest first; all but the last have bit 7 set.
func (t text) append(to, data []byte) []byte {
	var r bitio.Reader
	r.Reset(data, int(t.start), int(t.start)+int(min(t.count, catalog.MaxName))*int(t.width))
	var units []uint16
	for unit := uint16(0); r.Left() > 0; {
		b := uint16(r.Uint(int(t.width)))
		switch {
		case !t.wide:
			to = utf8.AppendRune(to, rune(b))
		case b&0x80 != 0:
			unit = unit<<7 | b&0x7F
		default:
			units, unit = append(units, unit<<7|b), 0
		}
	}
	return append(to, string(utf16.Decode(units))...)
}
