package schema

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// A shape is what a type comes to with its structs written out. It is known
// before any of them is, so that one that doubles at each level is refused at once.
type shape struct {
	values int // members at all levels, but not those of a dynamic array's elements
	depth  int
}

func (c *compiler) shapeOf(owner ref, members []*Member) (shape, error) {
	var s shape
	for _, m := range members {
		inner := c.shapes[m.Type]
		s.values += min(m.Count*max(inner.values+1, m.Reserved), maxHandles+1)
		s.depth = max(s.depth, inner.depth+1)
	}
	if s.values > maxHandles {
		return s, owner.Errorf("with its structs and static arrays written out, %s has more values than the limit of %d", owner.name, maxHandles)
	}
	if s.depth > maxNesting {
		return s, tooDeep(owner)
	}
	return s, nil
}

// The sizes in memory that are charged against maxTableBytes.
const handleBytes, stepBytes, fieldBytes = 48, 16, 16

func (c *compiler) checkRoom(at ref) error {
	if c.room < 0 {
		return at.Errorf("at %s, the handles and fields of all classes together pass the limit of %d MiB", at.name, maxTableBytes>>20)
	}
	return nil
}

// number fills in a class's handles and fields, after those of its parent.
func (c *compiler) number(k *classDraft) error {
	if _, err := c.shapeOf(k.at, k.Properties); err != nil {
		return err
	}
	if k.Parent != nil {
		k.Handles, k.Fields = slices.Clip(k.Parent.Handles), slices.Clip(k.Parent.Fields)
	}
	if len(k.Properties) > 0 {
		c.room -= len(k.Handles) * handleBytes
		k.Handles = c.flatten(k.Handles, "", nil, k.Properties)
	}
	// An override adds no field.
	k.RPCs = slices.DeleteFunc(k.RPCs, func(r *RPC) bool {
		return k.Parent != nil && c.declaresRPC(k.Parent, strings.ToLower(r.Name))
	})
	slices.SortFunc(k.RPCs, func(a, b *RPC) int { return compareNames(a.Name, b.Name) })
	for _, m := range k.Properties {
		k.Fields = append(k.Fields, Field{Property: m})
	}
	for _, r := range k.RPCs {
		k.Fields = append(k.Fields, Field{RPC: r})
	}
	if len(k.Properties)+len(k.RPCs) > 0 {
		c.room -= len(k.Fields) * fieldBytes
	}
	if max(len(k.Handles), len(k.Fields)) > maxHandles {
		return k.at.Errorf("class %s has more handles or fields than the limit of %d", k.Name, maxHandles)
	}
	return c.checkRoom(k.at)
}

// compareNames orders names as the engine does: ignoring case, and by a final
// number only after the rest, so that Fire_2 comes before Fire_10.
func compareNames(a, b string) int {
	stemA, numberA := splitName(a)
	stemB, numberB := splitName(b)
	return cmp.Or(strings.Compare(stemA, stemB), cmp.Compare(numberA, numberB))
}

// splitName returns a name in lower case without its number, which is -1 if it has none.
func splitName(name string) (stem string, number int64) {
	stem = strings.ToLower(name)
	if i := strings.LastIndexByte(stem, '_'); i > 0 {
		n, err := strconv.ParseInt(stem[i+1:], 10, 32)
		if err == nil && n >= 0 && strconv.FormatInt(n, 10) == stem[i+1:] {
			return stem[:i], n
		}
	}
	return stem, -1
}

func (c *compiler) declaresRPC(k *Class, id string) bool {
	for ; k != nil; k = k.Parent {
		if c.classes.byID[strings.ToLower(k.Name)].rpcs.byID[id] != nil {
			return true
		}
	}
	return false
}

// flatten appends one handle for each leaf of the members. It stops early when
// the room is used up, which the caller must check.
func (c *compiler) flatten(handles []Handle, prefix string, path []Step, members []*Member) []Handle {
	for _, m := range members {
		for i := 0; i < m.Count && c.room >= 0; i++ {
			name, path := prefix+m.Name, append(slices.Clip(path), Step{m, i})
			if m.Count > 1 {
				name += "[" + strconv.Itoa(i) + "]"
			}
			c.room -= len(name) + len(path)*stepBytes
			if m.Type.flattened() {
				handles = c.flatten(handles, name+".", path, m.Type.Struct.Members)
				continue
			}
			n := 1
			if m.Type.custom() {
				n = m.Reserved
			}
			for range n {
				handles = append(handles, Handle{name, m.Type, path})
			}
			c.room -= n * handleBytes
		}
	}
	return handles
}
