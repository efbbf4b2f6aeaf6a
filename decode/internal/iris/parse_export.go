package iris

// The default types of token whose value is a string.
const (
	objectNameToken = 0
	lastStringToken = 2
)

// maxOuters bounds the depth of an exported path.
const maxOuters = 16

// isStatic reports whether an id is of a placed or loaded object.
func isStatic(id uint64) bool { return id&1 != 0 }

// packed reads a count n of that many bits, and then n + 1 bytes.
func (p *parser) packed(countBits int) uint64 {
	bits := 8 * (int(p.r.Uint(countBits)) + 1)
	value := p.r.Wide(bits)
	p.odd(bits > 8 && value>>(bits-8) == 0)
	return value
}

func (p *parser) id() uint64 { return p.packed(3) }

// handle reads an id that may be absent, which gives 0.
func (p *parser) handle() uint64 {
	if !p.r.Bool() {
		return 0
	}
	return p.id()
}

func (p *parser) token() token {
	index := uint32(p.packed(2))
	return token{index, index != 0 && p.r.Bool()}
}

// text skips a string, and returns where it lies.
//
//	wide   1
//	count  16; p16 with packedStrings
//	bytes  8 each; 7 with packedStrings, unless wide
func (p *parser) text() text {
	r := &p.r
	t := text{wide: r.Bool(), width: 8}
	switch {
	case !p.has(packedStrings):
		t.count = int32(r.Uint(16))
	case t.wide:
		t.count = int32(p.packed(1))
	default:
		t.count, t.width = int32(p.packed(1)), 7
	}
	t.start = int32(r.Pos())
	r.Skip(int(t.count) * int(t.width))
	return t
}

// define reads the text of an object name's token, if a bit says that it follows.
func (p *parser) define(t token) {
	if p.r.Bool() {
		p.definitions = append(p.definitions, definition{t, p.text()})
	}
}

// tokens reads a list of typed tokens with their values. Only the names of objects
// are kept: other tokens can hold players' names.
func (p *parser) tokens() {
	r := &p.r
	for r.Bool() && r.OK() {
		t := p.token()
		if t.index == 0 {
			p.oddities++
			continue
		}
		kind := r.Uint(3)
		if kind > lastStringToken {
			p.end = endsEarly
			break
		}
		value := p.text()
		if kind == objectNameToken {
			p.definitions = append(p.definitions, definition{t, value})
		}
	}
	p.add(itemExport, 0)
}

// exportLists reads a batch's three lists: tokens, references, and the objects that
// must be loaded first. A set bit leads each entry.
func (p *parser) exportLists() {
	r := &p.r
	p.tokens()
	if !p.going() {
		return
	}
	for r.Bool() && r.OK() {
		p.inlineReference()
	}
	for first := true; r.Bool() && r.OK(); first = false {
		if first && p.has(loadPriority) {
			r.Advance(2)
		}
		p.odd(p.handle() == 0)
	}
	p.add(itemExport, 0)
}

// reference reads a reference in a creation header or an RPC.
//
//	by path  1; if set, a handle, a token, and perhaps its text
//	by path  1  again, if the first is clear
//	handle
//	token       with the second bit
func (p *parser) reference() reference {
	if p.r.Bool() {
		return p.pathReference()
	}
	hasPath := p.r.Bool()
	ref := reference{id: p.handle()}
	if hasPath {
		ref.path = p.token()
	}
	return ref
}

func (p *parser) pathReference() reference {
	ref := reference{id: p.handle(), path: p.token()}
	p.odd(ref.path.index == 0)
	p.define(ref.path)
	return ref
}

// inlineReference reads a reference that may export an object and its outers, and
// returns the object's id. Each name becomes an item of its own.
//
//	by path       1
//	object        handle; none ends the chain
//	is exported   1; 0 ends it
//	do not load   1
//	has a name    1; 0 ends it
//	name          token
//	text follows  1; if set, a string
//	outer         from object on
func (p *parser) inlineReference() uint64 {
	r := &p.r
	if r.Bool() {
		return p.pathReference().id
	}
	var object uint64
	for depth := 0; r.OK(); depth++ {
		start, id := r.Pos(), p.handle()
		if depth == 0 {
			object = id
		} else {
			p.exports[len(p.exports)-1].outer = id
		}
		if id == 0 && depth > 0 && r.OK() {
			p.items[len(p.items)-1].bits++ // the bit that ends a path counts with its package
			p.told++
		}
		if id == 0 || !r.Bool() {
			break
		}
		r.Advance(1)
		if !r.Bool() {
			break
		}
		if depth == maxOuters {
			r.Fail()
		}
		name := p.token()
		p.define(name)
		p.addUpTo(start, itemExport, 0)
		p.exports = append(p.exports, export{id: id, name: name})
		p.add(itemExport, id)
	}
	return object
}
