package replication

import (
	"strings"

	"repprof/replication/schema"
)

// assetClass has no properties and no RPCs. An asset's real class is never sent.
var assetClass = &class{Class: &schema.Class{Name: "Object"}, shape: &shape{form: record, name: "an asset"}, movement: -1, owner: -1, remoteRole: -1}

// Asset returns the static object at a path such as "/Game/Items/Sword.Sword". It
// is good only for referring to. A client is sent the path with the first
// reference, so the reference is never null there.
func (s *Server) Asset(path string) *Object {
	pack, name, _ := strings.Cut(path, ".")
	if pack == "" || name == "" || len(path) > maxPath {
		misuse("%q is not the path of an asset, such as /Game/Items/Sword.Sword", path)
	}
	return s.addAsset(s.paths.find(s.paths.find(nil, pack), name).guid, path)
}

// Asset returns the static object at a path, or nil if the server has yet to refer
// to it. The name after the dot will do alone, and means the last to arrive.
func (c *Client) Asset(path string) *Object { return c.assets[path] }

func (w *world) addAsset(guid uint64, path string) *Object {
	if w.objects[guid] == nil {
		o := &Object{world: w, class: assetClass, guid: guid, name: path}
		o.actor, w.objects[guid], w.assets[path] = o, o, o
		w.assets[path[strings.LastIndexByte(path, '.')+1:]] = o
	}
	return w.objects[guid]
}

func (o *Object) isAsset() bool { return o.class == assetClass }
