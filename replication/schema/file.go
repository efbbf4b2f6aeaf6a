package schema

import (
	"math"
	"strconv"
	"strings"

	"repprof/internal/engine"
	"repprof/internal/safetext"
	"repprof/internal/yamlfile"
)

// The limits on what schema files may declare.
const (
	fileVersion   = 1
	maxNameLength = 1024  // the engine's own limit
	maxHandles    = 65535 // in one class or struct; the engine counts them in 16 bits
	maxNesting    = 32    // of structs and arrays
	maxAncestors  = 128
	maxTableBytes = 64 << 20 // for the handle and field tables of all classes
)

// A file is one schema file as written. A nil pointer is a key that it leaves out.
type file struct {
	engine   *engine.Release
	wire     Wire
	limits   map[string]int
	defaults defaults
	tags     tagsDecl
	enums    []enumDecl
	structs  []structDecl
	classes  []classDecl
	yields   bool // see stock.go
	objects  []objectDecl

	incomplete *string
}

type tagsDecl struct {
	incomplete                             *bool
	fast                                   *bool
	bits, firstSegment, containerCountBits *int
	names                                  *[]string
}

// A ref is a name, and where a file wrote it.
type ref struct {
	name string
	yamlfile.Pos
}

type enumDecl struct {
	ref
	max   int
	class bool // an enum class, not a TEnumAsByte
}

type structDecl struct {
	ref
	gate
	replace      *bool
	netSerialize *bool
	length       *ref
	assumed      *bool
	source       *string
	incomplete   *string
	members      []memberDecl
}

type classDecl struct {
	ref
	gate
	replace               bool
	parent, unknownParent *ref
	source, incomplete    *string
	instances             *[]string
	movement              movementDecl
	frequency             *float64
	properties            []memberDecl
	rpcs                  []rpcDecl
}

// onlyListsInstances reports whether it leaves the class itself as it is.
func (d *classDecl) onlyListsInstances() bool {
	unset := d.parent == nil && d.unknownParent == nil && d.source == nil && d.incomplete == nil && d.frequency == nil
	return d.instances != nil && unset && !d.replace && d.movement == movementDecl{} && len(d.properties)+len(d.rpcs) == 0
}

type movementDecl struct {
	location, velocity *int
	shortRotation      *bool
}

type rpcDecl struct {
	ref
	gate
	remove   bool
	to       *Target
	reliable *bool
	source   *string
	params   *[]memberDecl
}

type memberDecl struct {
	ref
	gate
	remove                              bool
	typ, after, standsFor               *ref
	count, handles, maxItems, maxLength *int
	deltaStruct, presenceBit            *bool
	maxBits                             *int
	condition, source                   *string
	when, unless                        *test
}

type value = yamlfile.Value

func optionalBool(v value) *bool { return yamlfile.Optional(v, value.Bool) }

// optionalSource drops the folders of an absolute path, which would end up in profiles.
func optionalSource(v value) *string {
	return yamlfile.Optional(v, func(v value) string { return safetext.Relative(v.Text()) })
}

func optionalInt(v value, least, most int) *int {
	return yamlfile.Optional(v, yamlfile.Between(least, most))
}

var fileKeys = []string{"version", "engine", "wire", "limits", "defaults", "tags", "enums", "structs", "classes", "objects", "incomplete"}

func parseFile(name string, data []byte) (*file, error) {
	return yamlfile.Decode(name, data, func(v value) *file {
		v.Version(fileVersion)
		return readFile(v.Record(fileKeys...))
	})
}

func readFile(r yamlfile.Record) *file {
	return &file{
		engine:   yamlfile.Optional(r.Get("engine"), readEngine),
		wire:     readWire(r.Get("wire")),
		limits:   readLimits(r.Get("limits")),
		defaults: readDefaults(r.Get("defaults")),
		tags:     readTags(r.Get("tags")),
		enums:    readNamed(r.Get("enums"), readEnum),
		structs:  readNamed(r.Get("structs"), readStruct),
		classes:  readNamed(r.Get("classes"), readClass),
		objects:  readObjects(r.Get("objects")),

		incomplete: yamlfile.Optional(r.Get("incomplete"), readIncomplete),
	}
}

func readWire(v value) Wire {
	r := v.Record("net_version", "magic_bits", "session_ids", "handlers", "prefix_bits", "after_history_bits", "bunch_length_bound")
	return Wire{
		NetVersion:       yamlfile.Optional(r.Get("net_version"), readNetVersion),
		MagicBits:        optionalInt(r.Get("magic_bits"), 0, 32),
		SessionIDs:       optionalBool(r.Get("session_ids")),
		Handlers:         optionalBool(r.Get("handlers")),
		PrefixBits:       optionalInt(r.Get("prefix_bits"), 0, 4096),
		AfterHistoryBits: optionalInt(r.Get("after_history_bits"), 0, 4096),
		BunchLengthBound: optionalInt(r.Get("bunch_length_bound"), 2, 1<<30),
	}
}

func readTags(v value) tagsDecl {
	r := v.Record("fast", "bits", "first_segment", "container_count_bits", "names", "incomplete")
	return tagsDecl{
		fast:               optionalBool(r.Get("fast")),
		bits:               optionalInt(r.Get("bits"), 0, 32),
		firstSegment:       optionalInt(r.Get("first_segment"), 0, 32),
		containerCountBits: optionalInt(r.Get("container_count_bits"), 1, 16),
		names:              yamlfile.Optional(r.Get("names"), readNames),
		incomplete:         optionalBool(r.Get("incomplete")),
	}
}

func readRef(v value) ref {
	name := v.Text()
	if len(name) > maxNameLength {
		v.Failf("%s is longer than the limit of %d bytes", yamlfile.Quote(name), maxNameLength)
		name = ""
	}
	return ref{name, v.Pos}
}

func readNames(v value) (list []string) {
	for _, item := range v.OneOrMore() {
		list = append(list, readRef(item).name)
	}
	return list
}

func readNamed[T any](v value, read func(ref, value) T) []T {
	keys, values := v.Entries()
	decls := make([]T, len(keys))
	for i, key := range keys {
		decls[i] = read(readRef(key), values[i])
	}
	return decls
}

func readEnum(name ref, v value) enumDecl {
	if !v.IsRecord() {
		return enumDecl{ref: name, max: v.Int(0, math.MaxInt)}
	}
	r := v.Record("max", "class")
	return enumDecl{name, r.Get("max").Int(0, math.MaxInt), r.Get("class").IsSet()}
}

// readIncomplete reads the reason for the mark, or the false that takes it off.
func readIncomplete(v value) string {
	switch reason := v.Text(); strings.ToLower(reason) {
	case "false":
		return ""
	case "true":
		return "the schema says so"
	default:
		return reason
	}
}

func readStruct(name ref, v value) structDecl {
	r := v.Record("members", "net_serialize", "length", "assumed", "replace", "source", "incomplete", "since", "until")
	return structDecl{
		ref:          name,
		gate:         readGate(r.Get("since"), r.Get("until")),
		replace:      optionalBool(r.Get("replace")),
		netSerialize: optionalBool(r.Get("net_serialize")),
		length:       yamlfile.Optional(r.Get("length"), readRef),
		assumed:      optionalBool(r.Get("assumed")),
		source:       optionalSource(r.Get("source")),
		incomplete:   yamlfile.Optional(r.Get("incomplete"), readIncomplete),
		members:      readMembers(r.Get("members")),
	}
}

func readClass(name ref, v value) classDecl {
	r := v.Record("parent", "instances", "properties", "rpcs", "movement", "net_update_frequency",
		"replace", "source", "incomplete", "unknown_parent", "since", "until")
	movement := r.Get("movement").Record("location", "velocity", "rotation")
	return classDecl{
		ref:           name,
		gate:          readGate(r.Get("since"), r.Get("until")),
		frequency:     yamlfile.Optional(r.Get("net_update_frequency"), readFrequency),
		replace:       r.Get("replace").IsSet(),
		parent:        yamlfile.Optional(r.Get("parent"), readRef),
		source:        optionalSource(r.Get("source")),
		incomplete:    yamlfile.Optional(r.Get("incomplete"), readIncomplete),
		unknownParent: yamlfile.Optional(r.Get("unknown_parent"), readRef),
		instances:     yamlfile.Optional(r.Get("instances"), readNames),
		movement: movementDecl{
			location: yamlfile.Optional(movement.Get("location"), readScale),
			velocity: yamlfile.Optional(movement.Get("velocity"), readScale),
			shortRotation: yamlfile.Optional(movement.Get("rotation"), func(v value) bool {
				return v.OneOf("rotation", "byte", "short") == "short"
			}),
		},
		properties: readMembers(r.Get("properties")),
		rpcs:       readList(r.Get("rpcs"), readRPC),
	}
}

func readFrequency(v value) float64 {
	const most = 1e6
	n, err := strconv.ParseFloat(v.Text(), 64)
	if err != nil || !(n >= 0 && n <= most) {
		v.Failf("%s should be a number of updates a second, from 0 to %.0f, not %s", v.Key(), most, yamlfile.Quote(v.Text()))
	}
	return n
}

func readScale(v value) int {
	return map[string]int{"1": 1, "10": 10, "100": 100}[v.OneOf("scale", "1", "10", "100")]
}

func (r ref) id() string { return strings.ToLower(r.name) }

// An entry is a declaration in a list.
type entry interface {
	id() string
	engines() gate
}

// readList reads entries whose names must differ in any one engine.
func readList[T entry](v value, read func(value) T) []T {
	items := v.List()
	decls, earlier := make([]T, len(items)), make(map[string][]int, len(items))
	for i, item := range items {
		decls[i] = read(item)
		id := decls[i].id()
		for _, j := range earlier[id] {
			if decls[i].engines().overlaps(decls[j].engines()) {
				item.Failf("this name is given twice; the first is on line %d", items[j].Line)
				return nil
			}
		}
		if decls[i].engines().overlaps(gate{}) {
			earlier[id] = append(earlier[id], i)
		}
	}
	return decls
}

var targetNames = []string{ToUnknown: "", ToServer: "server", ToClient: "client", ToMulticast: "multicast"}

// String returns the target as a schema file spells it, or "" if it is unknown.
func (t Target) String() string { return targetNames[t] }

func readRPC(v value) rpcDecl {
	r := v.Record("name", "to", "reliable", "params", "source", "remove", "since", "until")
	return rpcDecl{
		ref:    readRef(r.Get("name")),
		gate:   readGate(r.Get("since"), r.Get("until")),
		remove: r.Get("remove").IsSet(),
		to: yamlfile.Optional(r.Get("to"), func(v value) Target {
			return map[string]Target{"server": ToServer, "client": ToClient, "multicast": ToMulticast}[v.OneOf("target", targetNames[1:]...)]
		}),
		reliable: optionalBool(r.Get("reliable")),
		source:   optionalSource(r.Get("source")),
		params:   yamlfile.Optional(r.Get("params"), readMembers),
	}
}

// conditions are the engine's ELifetimeCondition.
var conditions = []string{
	"none", "initial_only", "owner_only", "skip_owner", "simulated_only", "autonomous_only", "simulated_or_physics",
	"initial_or_owner", "custom", "replay_or_owner", "replay_only", "simulated_only_no_replay",
	"simulated_or_physics_no_replay", "skip_replay", "dynamic", "never", "net_group",
}

func readCondition(v value) string {
	if c := v.OneOf("condition", conditions...); c != "none" {
		return c
	}
	return ""
}

var memberKeys = []string{
	"name", "type", "count", "condition", "handles", "delta_struct", "max_items", "max_length", "max_bits", "source",
	"presence_bit", "when", "unless", "after", "remove", "stands_for", "since", "until",
}

func readMembers(v value) []memberDecl { return readList(v, readMember) }

func readMember(v value) memberDecl {
	// Between braces, YAML ends a value at a comma and takes the rest for a key.
	keys, _ := v.Entries()
	for _, key := range keys {
		if strings.HasSuffix(key.Text(), ">") {
			key.Failf(`this type has a comma, so put it in quotes: "list<object, bits(6)>"`)
		}
	}
	r := v.Record(memberKeys...)
	return memberDecl{
		ref:         readRef(r.Get("name")),
		gate:        readGate(r.Get("since"), r.Get("until")),
		remove:      r.Get("remove").IsSet(),
		typ:         yamlfile.Optional(r.Get("type"), readRef),
		after:       yamlfile.Optional(r.Get("after"), readRef),
		standsFor:   yamlfile.Optional(r.Get("stands_for"), readRef),
		count:       optionalInt(r.Get("count"), 1, maxHandles),
		handles:     optionalInt(r.Get("handles"), 0, maxHandles),
		maxItems:    optionalInt(r.Get("max_items"), 1, maxBound),
		maxLength:   optionalInt(r.Get("max_length"), 1, maxBound),
		maxBits:     optionalInt(r.Get("max_bits"), 1, maxBound),
		deltaStruct: optionalBool(r.Get("delta_struct")),
		presenceBit: optionalBool(r.Get("presence_bit")),
		condition:   yamlfile.Optional(r.Get("condition"), readCondition),
		source:      optionalSource(r.Get("source")),
		when:        yamlfile.Optional(r.Get("when"), readTest),
		unless:      yamlfile.Optional(r.Get("unless"), readTest),
	}
}
