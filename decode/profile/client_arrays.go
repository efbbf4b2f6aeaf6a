package profile

import (
	"repprof/decode/profile/internal/shadow"
	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
	"repprof/replication/schema"
)

const (
	maxShadowMembers = 64      // further members share their digests
	maxArrays        = 64      // of one object
	maxArrayObjects  = 1 << 14 // of one connection
)

// clientArrays keeps a T for each array of each object that a client has.
type clientArrays[T any] struct {
	conns sum.ByConn[map[*span.Object][]clientArray[T]]
	// last spares the lookup for an array that changes in every packet.
	last struct {
		object *span.Object
		arrays []clientArray[T]
	}
}

type clientArray[T any] struct {
	row   *sum.Row
	state T
}

// of returns the array that is being sent, or nil past the limits.
func (all *clientArrays[T]) of(b *builder, send *sum.Send) *T {
	o := send.Block.Object
	if all.last.object != o {
		all.last.object, all.last.arrays = o, (*all.conns.Of(b.Now.Conn))[o]
	}
	arrays := all.last.arrays
	for i := range arrays {
		if arrays[i].row == send.Row {
			return &arrays[i].state
		}
	}
	objects := all.conns.Of(b.Now.Conn)
	if len(arrays) >= maxArrays || len(*objects) >= maxArrayObjects {
		return nil
	}
	arrays = append(arrays, clientArray[T]{row: send.Row})
	sum.Put(objects, o, arrays)
	all.last.arrays = arrays
	return &arrays[len(arrays)-1].state
}

func (all *clientArrays[T]) destroy(b *builder, o *span.Object, release func(*T, *shadow.Budget)) {
	objects := *all.conns.Of(b.Now.Conn)
	for i := range objects[o] {
		release(&objects[o][i].state, &b.shadows)
	}
	delete(objects, o)
	all.last.object = nil
}

func (all *clientArrays[T]) end(b *builder, release func(*T, *shadow.Budget)) {
	for o := range *all.conns.Of(b.Now.Conn) {
		all.destroy(b, o, release)
	}
	all.conns.Remove(b.Now.Conn)
}

// digestOf returns a member's among those of an item or element.
func digestOf(digests []uint32, member *sum.Field) *uint32 {
	if member.Slot < len(digests) {
		return &digests[member.Slot] // a division is slow
	}
	return &digests[member.Slot%len(digests)]
}

// shadowMembers is how many digests stand for one item or element of an array of that type, which may be nil.
func shadowMembers(t *schema.Type) int {
	if sum.IsArray(t) && t.Elem.Kind == schema.Composite {
		return min(max(len(t.Handles), len(t.Elem.Struct.Members), 1), maxShadowMembers)
	}
	return 1
}
