package iris

// The default factories.
const (
	actorFactory     = 0
	subObjectFactory = 1
)

// The default kinds of blob.
const (
	blobRPC  = 0
	blobPart = 1
	blobHuge = 2
)

// objects reads what a batch's size covers, and reports whether exports follow.
// If the batch is cut, an object may end early.
//
//	root has data  1
//	has exports    1
//	parents        a list of handles, with parents
//	the root's object if flagged, then sub-objects
func (p *parser) objects(root uint64, size int, cut bool) (hasExports bool) {
	r := &p.r
	if size < 2 {
		r.Fail()
	}
	isRoot, hasExports := r.Bool(), r.Bool()
	p.within(size-2, func() {
		for p.has(parents) && r.Bool() && r.OK() {
			p.odd(p.handle() == 0)
		}
		for p.frame(); r.OK() && (isRoot || r.Left() > 0); isRoot = false {
			if p.debug&debugSizes == 0 {
				p.object(root, isRoot, root)
				continue
			}
			bits := int(r.Uint(32))
			if p.has(sizeCountsItself) {
				bits -= 32
			}
			if cut {
				bits = min(bits, r.Left())
			}
			p.add(itemDebug, 0)
			p.within(bits, func() { p.object(root, isRoot, 0) })
		}
	})
	return hasExports
}

// object reads one object. A state has no length, so it takes all that is left,
// on behalf of hider, or with 0 of the object itself.
//
//	id               sub-objects only
//	end flags        3  unless the id is 0
//	has state        1
//	is a creation    1  with state
//	creation header     if so
//	state
//	has attachments  1
//	is huge          1, or 2 with wideAttachmentsKind; if it has attachments and its id is 0
//	attachments
func (p *parser) object(root uint64, isRoot bool, hider uint64) {
	const tornOff, subObjectEnds, destroyIt = 1 << 0, 1 << 1, 1 << 2
	r, id := &p.r, root
	if !isRoot {
		id = p.id()
		p.odd(id == 0 || id == root)
	}
	var endFlags uint64
	if id != 0 {
		endFlags = r.Uint(3)
		p.odd(endFlags == destroyIt)
	}
	if r.Bool() {
		p.odd(id == 0)
		p.state(id, isRoot, hider)
	} else if r.Bool() {
		if id == 0 {
			p.attachmentsKind()
		}
		p.attachments(root, id)
	} else {
		p.odd(endFlags == 0)
	}
	p.frame()
	if endFlags&tornOff != 0 || !isRoot && endFlags&subObjectEnds != 0 {
		p.add(itemEnd, id)
	}
}

func (p *parser) state(id uint64, isRoot bool, hider uint64) {
	p.sentinel()
	isCreation := p.r.Bool()
	head := p.r.Pos() - p.told
	if isCreation {
		// The object's flags count with its state, although the creation header parts them.
		p.told += head
		c := p.creation(id, isRoot)
		p.add(itemCreation, id).creation = c
		p.told -= head
	}
	if hider != 0 {
		id = hider
	}
	p.addRest(itemState, id).head = int32(head)
}

// creation reads a creation header, as far as it names the object.
//
//	delta compression  1; if set, 2 of baseline
//	factory            3 or more
//	protocol           32
//	is spawned         1  for actors and sub-objects
//	pre-registered     1  for a spawned actor, with preRegistered
//	reference             unless pre-registered
func (p *parser) creation(id uint64, isRoot bool) (c creation) {
	r := &p.r
	if r.Bool() {
		r.Advance(2)
	}
	factory := p.factory()
	c.protocol, c.present = uint32(r.Uint(32)), true
	if factory > subObjectFactory {
		p.oddities++
		return c
	}
	p.odd(isRoot != (factory == actorFactory))
	c.spawned = r.Bool()
	p.odd(c.spawned == isStatic(id) && isRoot)
	if c.spawned && factory == actorFactory && p.has(preRegistered) && r.Bool() {
		p.oddities++
		return c
	}
	c.source = p.reference()
	if c.spawned {
		p.odd(!isStatic(c.source.id) || c.source.path.index != 0)
	} else {
		p.odd(c.source.id != id)
	}
	return c
}

func (p *parser) factory() uint64 {
	bits := 3
	if p.has(factoryPlusOne) {
		bits++
	}
	if p.has(factoryPlusTwo) {
		bits += 2
	}
	return p.r.Uint(bits)
}

// attachmentsKind skips the field. Each part says what it is a part of.
func (p *parser) attachmentsKind() {
	if p.has(wideAttachmentsKind) {
		p.odd(p.r.Uint(2) == 0)
	} else {
		p.r.Advance(1)
	}
}

// attachments reads an object's two lists of blobs. In each, a bit after an entry
// says whether another follows.
//
//	has ordered, has unordered  1, 1
//	an ordered entry            1, and if set an index of 10; 1, and if set a blob
//	an unordered entry          a blob
func (p *parser) attachments(root, id uint64) {
	r := &p.r
	ordered, unordered := r.Bool(), r.Bool()
	p.odd(!ordered && !unordered)
	for more := ordered; more && r.OK(); more = r.Bool() {
		if r.Bool() {
			r.Advance(10)
		}
		if r.Bool() && !p.blob(root, id) {
			return
		}
	}
	for more := unordered; more && r.OK(); more = r.Bool() {
		if !p.blob(root, id) {
			return
		}
	}
}

func (p *parser) blobHeader() (kind uint8, reliable bool) {
	if p.r.Bool() {
		kind = uint8(p.r.Uint(7))
	}
	return kind, p.r.Bool()
}

// blob reads one attachment, and reports whether its end was found.
func (p *parser) blob(root, id uint64) bool {
	p.frame()
	switch kind, reliable := p.blobHeader(); kind {
	case blobRPC:
		p.frame() // so that a call's bits are the size that it gives
		p.rpc(root, id, reliable)
	case blobPart:
		p.part(id)
	default:
		p.oddities += 2
		p.addRest(itemOpaque, id)
		return false
	}
	return true
}

// rpc reads a call that is attached to object id.
//
//	size                  24, from the start of this field
//	object, sub-object    references, if the id is 0
//	width                 2
//	descriptor, function  4 (width + 1) each
//	sub-object            a reference, unless the id is 0
//	parameters
func (p *parser) rpc(root, id uint64, reliable bool) {
	r := &p.r
	end := r.Pos()
	end += int(r.Uint(24))
	var subObject uint64
	ownQueue := id == 0
	if ownQueue {
		root = p.reference().id
		id, subObject = root, p.reference().id
	}
	width := 4 * (int(r.Uint(2)) + 1)
	c := call{root: root, descriptor: uint16(r.Uint(width)), function: uint16(r.Uint(width)), reliable: reliable}
	if !ownQueue {
		subObject = p.reference().id
	}
	if subObject != 0 {
		id = subObject
	}
	head := r.Pos() - p.told
	r.Skip(end - r.Pos())
	it := p.add(itemRPC, id)
	it.head, it.call = int32(head), c
}

// largeRPC reads the joined parts of a call that was attached to object id.
func (p *parser) largeRPC(data []byte, start, end int, l layout, root, id uint64, reliable bool) trial {
	p.reset(data, start, end, l)
	p.batches[0].root = root
	p.rpc(root, id, reliable)
	if p.r.OK() && p.r.Left() < 32 {
		p.r.Skip(p.r.Left())
		p.frame()
	}
	return p.finish()
}

// part reads one slice of something large.
//
//	sequence        p32
//	is the first    1
//	parts - 1       p16          in the first
//	kind, reliable  as a blob's  in the first
//	bits            p16
//	data
func (p *parser) part(id uint64) {
	r := &p.r
	header := part{sequence: uint32(p.packed(2))}
	if r.Bool() {
		header.count = int32(p.packed(1)) + 1
		header.kind, header.reliable = p.blobHeader()
	}
	bits := int(p.packed(1))
	head := r.Pos() - p.told
	r.Skip(bits)
	it := p.add(itemPart, id)
	it.head, it.part = int32(head), header
}
