package playback

import (
	"reflect"
	"slices"

	"repprof/internal/codec"
	"repprof/replication/schema"
)

// sameRPC reports whether the live schema has the recorded call's RPC, and
// gives its bits the same meaning. Another build of the server may not.
func sameRPC(c *call, recorded, live *schema.Schema) bool {
	class := live.Class(c.row.Class.Name)
	if class == nil {
		return false
	}
	sameTags := reflect.DeepEqual(recorded.Tags, live.Tags)
	sameParam := func(a, b *schema.Member) bool {
		return a.Count == b.Count && codec.Same(codec.Of(a.Type), codec.Of(b.Type), sameTags)
	}
	return slices.ContainsFunc(class.Fields, func(f schema.Field) bool {
		old := c.row.RPC
		return f.RPC != nil && f.RPC.Name == old.Name && f.RPC.Whole == old.Whole && slices.EqualFunc(old.Params, f.RPC.Params, sameParam)
	})
}
