package replication

import (
	"fmt"
	"slices"

	"repprof/internal/bitio"
)

// Reissue makes a client call a server RPC whose parameters were recorded: the
// first n bits of payload. IDs differ from run to run, so resolve gives the object
// that now stands for each reference that is not null.
//
// It is an error if the object has no such RPC, if the bits do not match its
// parameters or if resolve returns nil. Otherwise it reports what Call would.
func (c *Client) Reissue(o *Object, name string, payload []byte, n int, resolve func(id uint64) *Object) (bool, error) {
	f := o.class.rpcs[name]
	if f == nil || !f.runsOnServer() || o.destroyed {
		return false, fmt.Errorf("%s is gone, or has no server RPC %q", o.Class(), name)
	}
	c.codec.room = maxBunchCells
	call, err := f.read(bitio.NewReader(payload, n), o)
	if err != nil {
		return false, err
	}
	if !f.shape.remap(call.params, resolve) {
		return false, fmt.Errorf("a reference in %s has no object", f.row.subject())
	}
	if f.Whole {
		var whole encoded
		whole.Copy(payload, 0, min(max(n, 0), 8*len(payload)))
		return c.call(call, &whole), nil
	}
	return c.call(call, call.encode()), nil
}

// remap rewrites the references in cells, which repeat the shape.
func (s *shape) remap(cells []cell, resolve func(id uint64) *Object) bool {
	for i := range cells {
		c := &cells[i]
		switch leaf := s.leaves[i%s.width()]; {
		case !leaf.refs || isZero(cells[i:i+1]):
		case leaf.form == scalar:
			if c.n = resolve(c.n).ID(); c.n == 0 {
				return false
			}
		default:
			inner := slices.Clone(leaf.inner(*c))
			if c.x = inner; !leaf.elem.remap(inner, resolve) {
				return false
			}
		}
	}
	return true
}
