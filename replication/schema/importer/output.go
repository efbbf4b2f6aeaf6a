package importer

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"repprof/internal/yamlfile"
	"repprof/replication/schema/importer/internal/cpp"
)

// An output is the schema file to be. It is written by hand, one member to a
// line and sorted by name, so that a change in the game makes a small diff.
type output struct {
	engine, incomplete string
	wire, limits, tags map[string]int
	fastTags           *bool
	tagNames           []string
	enums              []enumEntry
	enumKinds          bool // the engine may be one in which the kind of an enum matters
	structs            []structEntry
	classes            map[string]*classEntry // by C++ name, for the game's own
	opaque             []string
}

type enumEntry struct {
	name    string
	largest int64
	class   bool
}

type structEntry struct {
	name, incomplete      string
	source                place
	replace, netSerialize bool
	members               []member
}

type classEntry struct {
	name, parent, unknownParent string
	incomplete                  string
	frequency                   *float64
	source                      place
	replace                     bool
	instances                   []string
	movement                    map[string]string
	properties                  []member
	rpcs                        []rpcEntry
}

type rpcEntry struct {
	cpp.RPC
	source place
	params []member
}

type member struct {
	name, condition string
	typ             resolved
	count           int
	custom, plain   bool // a custom delta; a fast array without per-member deltas
	uncounted       bool // a static array of unknown length
	source          place
}

func (o *output) sortedClasses() []*classEntry {
	return slices.SortedFunc(maps.Values(o.classes), func(a, b *classEntry) int { return compareNames(a.name, b.name) })
}

func (o *output) result() *Result {
	slices.Sort(o.opaque)
	r := &Result{Engine: o.engine, Opaque: slices.Compact(o.opaque)}
	var w writer
	w.line(0, "# Written by `repprof schema import`. Keep corrections in a second file, given after this one.")
	w.line(0, "version: 1")
	if o.engine != "" {
		w.line(0, "engine: %q", o.engine)
	}
	if o.incomplete != "" {
		w.line(0, "incomplete: %s", yamlfile.Scalar(o.incomplete))
	}
	o.writeSettings(&w)

	slices.SortFunc(o.enums, func(a, b enumEntry) int { return compareNames(a.name, b.name) })
	w.section("enums", len(o.enums))
	for _, e := range o.enums {
		// The two kinds differ in width only at a power of two.
		if e.class && o.enumKinds && e.largest&(e.largest-1) == 0 {
			w.line(1, "%s: {max: %d, class: true}", yamlfile.Scalar(e.name), e.largest)
		} else {
			w.line(1, "%s: %d", yamlfile.Scalar(e.name), e.largest)
		}
	}
	slices.SortFunc(o.structs, func(a, b structEntry) int { return compareNames(a.name, b.name) })
	w.section("structs", len(o.structs))
	for _, s := range o.structs {
		w.head(s.name, s.source, s.replace, s.incomplete)
		if s.netSerialize {
			w.line(2, "net_serialize: true  # describe it in an overlay, with replace: true")
		}
		w.members(2, "members", s.members)
	}
	// A stock class is named only to add to it.
	classes := slices.DeleteFunc(o.sortedClasses(), func(k *classEntry) bool {
		return k.source.file == "" && k.parent == "" && len(k.instances) == 0
	})
	w.section("classes", len(classes))
	for _, k := range classes {
		w.class(k)
		r.Properties, r.RPCs = r.Properties+len(k.properties), r.RPCs+len(k.rpcs)
		if k.source.file != "" {
			r.Classes++
		}
	}
	r.YAML = w.Bytes()
	return r
}

func (o *output) writeSettings(w *writer) {
	w.section("wire", len(o.wire))
	w.numbers(o.wire)
	w.section("limits", len(o.limits))
	w.numbers(o.limits)
	if o.fastTags == nil && len(o.tags)+len(o.tagNames) == 0 {
		return
	}
	w.section("tags", 1)
	if o.fastTags != nil {
		w.line(1, "fast: %t", *o.fastTags)
	}
	w.numbers(o.tags)
	fast := o.fastTags != nil && *o.fastTags
	if fast || len(o.tagNames) > 0 {
		w.line(1, "# Tags from the engine, from plugins that were not imported and from data tables are missing here.")
	}
	if fast {
		w.line(1, "# So the width of a tag is found from the traffic. Without any, declared sizes allow for the widest.")
		w.line(1, "incomplete: true")
	}
	if len(o.tagNames) > 0 {
		w.line(1, "names:")
	}
	for _, name := range o.tagNames {
		w.line(2, "- %s", yamlfile.Scalar(name))
	}
}

type writer struct{ bytes.Buffer }

func (w *writer) line(level int, format string, args ...any) {
	w.WriteString(strings.Repeat("  ", level))
	fmt.Fprintf(w, format, args...)
	w.WriteByte('\n')
}

func (w *writer) section(key string, entries int) {
	if entries > 0 {
		w.line(0, "\n%s:", key)
	}
}

func (w *writer) numbers(values map[string]int) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		w.line(1, "%s: %d", key, values[key])
	}
}

func (w *writer) head(name string, source place, replace bool, incomplete string) {
	w.line(1, "%s:", yamlfile.Scalar(name))
	if source.file != "" {
		w.line(2, "source: %s", yamlfile.Scalar(source.String()))
	}
	if replace {
		w.line(2, "replace: true")
	}
	if incomplete != "" {
		w.line(2, "incomplete: %s", yamlfile.Scalar(incomplete))
	}
}

func (w *writer) class(k *classEntry) {
	w.head(k.name, k.source, k.replace, k.incomplete)
	if k.parent != "" {
		w.line(2, "parent: %s", yamlfile.Scalar(k.parent))
	}
	if k.unknownParent != "" {
		w.line(2, "unknown_parent: %s", yamlfile.Scalar(k.unknownParent))
	}
	if len(k.instances) > 0 {
		names := make([]string, len(k.instances))
		for i, name := range k.instances {
			names[i] = yamlfile.Scalar(name)
		}
		w.line(2, "instances: [%s]", strings.Join(names, ", "))
	}
	if len(k.movement) > 0 {
		w.line(2, "movement: {%s}", strings.Join(slices.Sorted(maps.Values(k.movement)), ", "))
	}
	if k.frequency != nil {
		w.line(2, "net_update_frequency: %s", strconv.FormatFloat(*k.frequency, 'f', -1, 32))
	}
	if len(k.properties) > 0 {
		w.members(2, "properties", k.properties)
	}
	if len(k.rpcs) > 0 {
		w.line(2, "rpcs:")
	}
	for _, r := range k.rpcs {
		w.line(3, "- name: %s", yamlfile.Scalar(r.Name))
		if r.To != "" {
			w.line(4, "to: %s", r.To)
		}
		w.line(4, "reliable: %t", r.Reliable)
		w.line(4, "source: %s", yamlfile.Scalar(r.source.String()))
		if !r.Unread {
			w.members(4, "params", r.params)
		}
	}
}

func (w *writer) members(level int, key string, members []member) {
	if len(members) == 0 {
		w.line(level, "%s: []", key)
		return
	}
	w.line(level, "%s:", key)
	for _, m := range members {
		w.line(level+1, "- {%s}", strings.Join(m.keys(), ", "))
	}
}

func (m member) keys() []string {
	keys := []string{"name: " + yamlfile.Scalar(m.name), "type: " + yamlfile.Scalar(m.typ.name)}
	if m.typ.standsFor != "" {
		keys = append(keys, "stands_for: "+yamlfile.Scalar(m.typ.standsFor))
	}
	if m.count > 1 {
		keys = append(keys, "count: "+strconv.Itoa(m.count))
	}
	if m.custom && m.typ.handles != 1 {
		keys = append(keys, "handles: "+strconv.Itoa(m.typ.handles))
	}
	if m.plain {
		keys = append(keys, "delta_struct: false")
	}
	if m.condition != "" {
		keys = append(keys, "condition: "+m.condition)
	}
	if m.source.file != "" {
		keys = append(keys, "source: "+yamlfile.Scalar(m.source.String()))
	}
	return keys
}
