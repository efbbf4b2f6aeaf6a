package playback

import (
	"reflect"
	"slices"

	"repprof/replication/schema"
)

// sameRPC reports whether the live schema has the recorded call's RPC, and
// gives its bits the same meaning. Another build of the server may not.
func sameRPC(c *call, recorded, live *schema.Schema) bool {
	class := live.Class(c.row.Class.Name)
	if class == nil {
		return false
	}
	same := comparison{sameTags: reflect.DeepEqual(recorded.Tags, live.Tags)}
	return slices.ContainsFunc(class.Fields, func(f schema.Field) bool {
		old := c.row.RPC
		return f.RPC != nil && f.RPC.Name == old.Name && f.RPC.Whole == old.Whole && same.members(old.Params, f.RPC.Params)
	})
}

type comparison struct{ sameTags bool }

func (c comparison) members(a, b []*schema.Member) bool {
	return slices.EqualFunc(a, b, func(a, b *schema.Member) bool {
		return a.Count == b.Count && a.PresenceBit == b.PresenceBit && a.When == b.When && a.Unless == b.Unless && c.types(a.Type, b.Type)
	})
}

func (c comparison) types(a, b *schema.Type) bool {
	switch {
	case a.Kind != b.Kind || a.Bits != b.Bits || a.Max != b.Max || a.Scale != b.Scale:
		return false
	case a.Kind == schema.Tag || a.Kind == schema.TagContainer:
		return c.sameTags
	case a.Struct != nil:
		return c.members(a.Struct.Members, b.Struct.Members)
	}
	return a.Elem == nil || c.types(a.Elem, b.Elem)
}
