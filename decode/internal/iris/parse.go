package iris

import (
	"math"

	"repprof/internal/bitio"
)

// The debug flags, which the sender's console variables set.
const (
	debugSizes     = 1
	debugSentinels = 2
)

const (
	sentinel = 0xAD
	// maxBatches is the engine's bound on a stream's count of batches and destroys.
	maxBatches = 8192
	// The widths of a batch's size field.
	sizeBits     = 16
	hugeSizeBits = 32
)

// badWeight is the oddities that a run which does not parse counts for.
const badWeight = 8

// The default streams.
const (
	tokenStream       = 1 << 0
	replicationStream = 1 << 1
)

// A parser cuts bits into items under one layout. It keeps nothing from one
// reading to the next but storage, so a bunch can be read many times.
type parser struct {
	reading
	r bitio.Reader
}

func (p *parser) reset(data []byte, start, end int, l layout) {
	p.reading = reading{
		trial:   trial{layout: l},
		batches: p.batches[:0], items: p.items[:0], definitions: p.definitions[:0], exports: p.exports[:0],
	}
	p.r.Reset(data, start, end)
	p.told = start
	p.begin(0)
}

// has reports a switch, and notes that the reading depends on it.
func (p *parser) has(one layout) bool {
	p.used |= one
	return p.layout&one != 0
}

// odd notes something that parses, but that the engine would hardly write.
func (p *parser) odd(is bool) {
	if is {
		p.oddities++
	}
}

// going reports whether there is any point in reading on.
func (p *parser) going() bool { return p.r.OK() && p.end == endsExactly }

// begin starts the items of a root object.
func (p *parser) begin(root uint64) {
	n := int32(len(p.items))
	p.batches = append(p.batches, batch{root: root, from: n, to: n})
}

// add makes an item of the bits that were read since the last one.
func (p *parser) add(kind itemKind, id uint64) *item { return p.addUpTo(p.r.Pos(), kind, id) }

func (p *parser) addUpTo(end int, kind itemKind, id uint64) *item {
	p.items = append(p.items, item{kind: kind, id: id, start: int32(p.told), bits: int32(end - p.told)})
	p.told = end
	p.batches[len(p.batches)-1].to = int32(len(p.items))
	return &p.items[len(p.items)-1]
}

// frame makes framing of whatever was read since the last item.
func (p *parser) frame() {
	if p.r.Pos() > p.told {
		p.add(itemFraming, 0)
	}
}

// addRest makes an item of all that is left.
func (p *parser) addRest(kind itemKind, id uint64) *item {
	p.r.Skip(p.r.Left())
	return p.add(kind, id)
}

func (p *parser) finish() trial {
	if p.end == endsEarly && p.r.OK() {
		p.begin(0)
		p.addRest(itemOpaque, 0)
	}
	if !p.r.Done() {
		p.end = endsBadly
	}
	return p.trial
}

// bunch reads the payload of a bunch on the DataStream channel.
//
//	streams - 1           5
//	which have data       1 each
//	has stream changes    1       with streamChanges
//	which changed         1 each  if so
//	new state             4       for each that changed
//	their data, in order
func (p *parser) bunch(data []byte, start, end int, l layout) trial {
	p.reset(data, start, end, l)
	r := &p.r
	streams := int(r.Uint(5)) + 1
	withData := r.Uint(streams)
	if p.has(streamChanges) && r.Bool() {
		for changed := r.Uint(streams); changed != 0; changed &= changed - 1 {
			r.Advance(4)
		}
	}
	p.frame()
	if withData&tokenStream != 0 {
		p.tokens()
	}
	if withData&replicationStream != 0 && p.going() {
		p.replication()
	}
	if withData&^(tokenStream|replicationStream) != 0 {
		p.end = endsEarly
	}
	return p.finish()
}

// replication reads the replication stream.
//
//	debug flags              2   with debugFlags
//	batches and destroys     16  0 ends the stream
//	destroys                 16
//	the destroys, then the batches
func (p *parser) replication() {
	r := &p.r
	p.readDebugFlags()
	count, destroys := int(r.Uint(16)), 0
	if count > 0 {
		destroys = int(r.Uint(16))
	}
	if count >= maxBatches || destroys > count {
		r.Fail()
	}
	p.frame()
	for i := 0; i < count && p.going(); i++ {
		if i < destroys {
			p.destroy()
		} else {
			p.batch(sizeBits)
		}
	}
}

func (p *parser) readDebugFlags() {
	if p.has(debugFlags) {
		p.debug = uint8(p.r.Uint(2))
	}
}

func (p *parser) destroy() {
	const lastReason = 4
	id := p.id()
	if p.has(destroyRoot) {
		p.handle()
	}
	if p.has(destroyReason) {
		p.odd(p.r.Uint(3) > lastReason)
	} else {
		p.r.Advance(1)
	}
	p.odd(id == 0)
	p.begin(id)
	p.add(itemDestroy, id)
}

// huge reads the joined parts of a huge object: a count of 16 bits, the debug
// flags, and batches with a wider size.
func (p *parser) huge(data []byte, start, end int, l layout) trial {
	p.reset(data, start, end, l)
	count := int(p.r.Uint(16))
	p.readDebugFlags()
	for i := 0; i < count && p.going(); i++ {
		p.batch(hugeSizeBits)
	}
	// The sender keeps the whole in words of 32 bits.
	if left := p.r.Left(); p.going() && left > 0 && left < 32 {
		p.oddities++
		p.addRest(itemFraming, 0)
	}
	p.odd(count == 0)
	return p.finish()
}

// hugeStart reads the first parts of a huge object whose last never came, as far as
// its first batch goes. It notes in rootBits how much of the whole is that root's.
func (p *parser) hugeStart(data []byte, start, end int, l layout) trial {
	p.reset(data, start, end, l)
	count := p.r.Uint(16)
	p.readDebugFlags()
	if count == 0 || p.r.Bool() {
		p.r.Fail()
	}
	root := p.root()
	size := int(p.r.Uint(hugeSizeBits) & math.MaxInt32)
	p.rootBits = p.r.Pos() - start + size
	if count == 1 {
		p.rootBits = math.MaxInt
	}
	p.odd(root == 0 || size > 8*maxHeldBytes)
	p.objects(root, min(size, p.r.Left()), true)
	if p.r.OK() {
		p.r.Seek(p.r.Pos(), p.r.Pos())
	}
	return p.finish()
}

// batch reads one root object's batch. Its size leaves the exports out.
//
//	is a destruction notice  1
//	root                     id
//	size                     16, or 32 in a huge object
//	objects
//	exports                  if flagged
func (p *parser) batch(sizeBits int) {
	if p.r.Bool() {
		p.notice()
		return
	}
	root := p.root()
	hasExports := p.objects(root, int(p.r.Uint(sizeBits)), false)
	if hasExports {
		p.exportLists()
	}
}

// root reads a batch's root, and starts its items.
func (p *parser) root() uint64 {
	p.begin(0)
	p.sentinel()
	root := p.id()
	p.batches[len(p.batches)-1].root = root
	return root
}

// notice reads the destruction of a placed actor that the client was never sent.
func (p *parser) notice() {
	p.begin(0)
	p.frame()
	id := p.inlineReference()
	p.batches[len(p.batches)-1].root = id
	p.factory()
	p.add(itemDestroy, id)
	p.sentinel()
}

func (p *parser) sentinel() {
	if p.debug&debugSentinels == 0 {
		return
	}
	p.frame()
	if p.r.Uint(8) != sentinel {
		p.r.Fail()
	}
	p.add(itemDebug, 0)
}

// within reads the next n bits with f. They have a length, so that whatever f
// makes of them, reading goes on after them.
func (p *parser) within(n int, f func()) {
	start, outerEnd := p.r.Pos(), p.r.End()
	p.r.Skip(n)
	if !p.r.OK() {
		return
	}
	told, items, definitions := p.told, len(p.items), len(p.definitions)
	p.r.Seek(start, start+n)
	f()
	if !p.r.Done() {
		p.oddities += badWeight
		p.told, p.items, p.definitions = told, p.items[:items], p.definitions[:definitions]
		p.r.Seek(start, start+n)
		p.frame()
		p.addRest(itemBad, 0)
	}
	p.frame()
	p.r.Seek(start+n, outerEnd)
}
