// Package content cuts the payload of content blocks into spans: properties,
// fast-array items and RPC parameters. It infers the parent of a class that the
// schema lacks.
package content

import (
	"cmp"

	"repprof/decode/internal/catalog"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// An outcome says how the reading of something ended.
type outcome uint8

const (
	complete     outcome = iota
	stopped              // at a value of unknown size
	contradicted         // the bits cannot be what the schema says
)

// MaxSpans bounds the spans of one packet, since an empty struct costs no bits.
const MaxSpans = 1 << 20

// streamOverhead is the checksum bit and the final handle 0 of a block's properties.
const streamOverhead = 1 + 8

// Handles and field totals above these are taken for noise in a class that may have more than it declares.
const (
	maxUnknownHandle = 4096
	maxUnknownFields = 160
)

// A reader reads one block at a time.
type reader struct {
	r         bitio.Reader
	l         *layout
	dir       span.Direction
	spans     []span.Span
	brief     bool // the spans are for a shape.Sink
	holders   []holder
	guids     *catalog.View // nil in a trial
	instanced int           // how many instanced values the reader is inside
	// An assumed struct is believed only if what holds it then ends on its last bit.
	// assumed says that one was read, and doubting has them taken for opaque.
	assumed, doubting bool
	// tag is the block's first tag that may be an index. Without a tagLearner, tags keep the layout's width.
	tag        *node
	tagLearner *tagLearner

	// unattributed gives the row for what a block leaves unnamed.
	unattributed func(class *span.Class, reason string) *span.Row
	// fieldTotal is how many fields the block's class is taken to have. fieldTotals
	// is its connection's memory of those, and nil in a trial.
	fieldTotal  int
	fieldTotals *map[*layout]int
	// overhead is the block's checksum bit and final 0.
	overhead int
	memo     *fieldMemo // while many classes are tried on one block
	fieldsAt int        // where the block's fields start
	// opaqueAt is where the handle starts at whose value the block stopped, or 0.
	opaqueAt int
	// unproven is the bits of fields that were named without a check of their inside.
	unproven int
	fault    fault
}

// A fault is where and how a block contradicts its class.
type fault struct {
	at   int64 // a handle, or a field index
	text string
}

// block appends the spans of b. After a contradiction they are the caller's to drop.
func (d *reader) block(l *layout, data []byte, b *span.Block) outcome {
	first := len(d.spans)
	d.assumed, d.tag = false, nil
	o := d.payload(l, data, b)
	if o != complete && d.assumed {
		d.spans, d.doubting = d.spans[:first], true
		o = d.payload(l, data, b)
		d.doubting = false
	}
	return o
}

func (d *reader) payload(l *layout, data []byte, b *span.Block) outcome {
	r := &d.r
	r.Reset(data, int(b.Start), int(b.Start+b.Bits))
	d.l, d.overhead, d.unproven, d.opaqueAt = l, 0, 0, 0
	if b.HasProperties {
		if o := d.properties(); o != complete {
			return o
		}
	}
	if r.Done() {
		return complete
	}
	return d.fields()
}

func (d *reader) properties() outcome {
	r, t := &d.r, &d.l.properties
	start, first := r.Pos(), len(d.spans)
	if r.Bool() && r.OK() {
		return d.leave(start, span.ReasonPropertySums)
	}
	handle, o := d.run(t, 0, span.Top, 0)
	reason := span.ReasonOpaque
	switch {
	case o == contradicted:
		return d.contradict(handle, "the value of this handle does not fit its type, or the handle after it is out of order")
	case o == complete && handle == 0:
		r.Advance(8)
		d.overhead = streamOverhead
		return complete
	case o == complete && (!d.l.extensible || handle > maxUnknownHandle):
		return d.contradict(handle, "the class has no such handle")
	case o == complete:
		reason = span.ReasonUnknownHandle
	default:
		d.opaqueAt = r.Pos()
	}
	if len(d.spans) > first {
		d.overhead, start = 1, r.Pos()
	}
	return d.leave(start, reason)
}

// leave gives up on the rest of the block, from start.
func (d *reader) leave(start int, reason string) outcome {
	d.spans = append(d.spans, span.Span{Row: d.unattributed(d.l.owner, reason), Start: int32(start), Bits: int32(d.r.End() - start)})
	return stopped
}

func (d *reader) contradict(at uint64, text string) outcome {
	d.holders = d.holders[:0]
	d.fault = fault{int64(min(at, 1<<32)), text}
	return contradicted
}

// fields reads the RPCs and custom deltas that fill the rest of a block.
func (d *reader) fields() outcome {
	r, l := &d.r, d.l
	d.fieldTotal, d.fieldsAt = len(l.fields), r.Pos()
	if (l.extensible || l.class.FieldsAssumed) && !d.findFieldTotal() {
		if l.class.FieldsAssumed || !l.inferred {
			return d.leave(r.Pos(), span.ReasonUnknownField)
		}
		return d.contradict(0, "its fields do not end with the block")
	}
	for end := r.End(); !r.Done(); {
		start := r.Pos()
		index, bits := wire.ReadField(r, d.fieldTotal)
		if !r.OK() {
			return d.contradict(uint64(index), "this field is longer than its block, so the class has another number of fields or properties")
		}
		next := r.Pos() + bits
		r.Seek(r.Pos(), next)
		if text := d.field(index, start); text != "" {
			return d.contradict(uint64(index), text)
		}
		r.Seek(next, end)
	}
	return complete
}

// findFieldTotal looks for a number of fields under which the rest of the block
// is whole fields. A subclass that adds some widens the index of all.
func (d *reader) findFieldTotal() bool {
	l, least := d.l, len(d.l.fields)
	if d.fieldTotals != nil {
		d.fieldTotal = cmp.Or((*d.fieldTotals)[l], l.likelyFields, least)
	}
	if d.fieldsFit(d.fieldTotal) {
		return true
	}
	for more := range maxUnknownFields {
		if d.fieldsFit(least + more) {
			d.rememberFieldTotal(least + more)
			return true
		}
		if fewer := least - more; l.class.FieldsAssumed && 2*fewer > least && d.fieldsFit(fewer) {
			d.rememberFieldTotal(fewer)
			return true
		}
	}
	return false
}

func (d *reader) rememberFieldTotal(total int) {
	d.fieldTotal = total
	if d.fieldTotals == nil {
		return
	}
	if *d.fieldTotals == nil {
		*d.fieldTotals = map[*layout]int{}
	}
	(*d.fieldTotals)[d.l] = total
}

// A fieldMemo has, by total, whether the fields from one bit fit: 1 if so, and -1 if not.
type fieldMemo struct {
	at   int
	fits [1024]int8
}

func (d *reader) fieldsFit(total int) bool {
	m := d.memo
	if m == nil || total >= len(m.fits) {
		return fieldsFit(d.r, total)
	}
	if m.at != d.r.Pos() {
		*m = fieldMemo{at: d.r.Pos()}
	}
	if m.fits[total] == 0 {
		m.fits[total] = -1
		if fieldsFit(d.r, total) {
			m.fits[total] = 1
		}
	}
	return m.fits[total] > 0
}

func fieldsFit(r bitio.Reader, total int) bool {
	for r.Left() > 0 {
		index, bits := wire.ReadField(&r, total)
		if r.Advance(bits); index >= total {
			return false
		}
	}
	return r.Done()
}
