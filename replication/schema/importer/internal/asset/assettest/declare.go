package assettest

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"repprof/replication/schema/importer/internal/asset"
)

// A variable is a property with what package asset does not pass on.
type variable struct {
	asset.Property
	flags uint64
	index int
}

func variables(list []asset.Property, flags uint64) (out []variable) {
	for _, p := range list {
		out = append(out, variable{Property: p, flags: flags})
	}
	return out
}

func local(name string, flags uint64) variable {
	return variable{Property: asset.Property{Name: name, Type: asset.Type{Kind: "map"}}, flags: flags}
}

var conditionNumbers = map[string]int{"COND_InitialOnly": 1, "COND_OwnerOnly": 2, "COND_SkipOwner": 3, "COND_SkipReplay": 13, "COND_Never": 15}

func (v variable) condition() uint8 {
	n, err := strconv.Atoi(v.Condition)
	if err != nil {
		n = conditionNumbers[v.Condition]
	}
	return uint8(n)
}

// A member writes a child of a class, a function or a struct, given its next sibling.
type member func(outer, next int32) (self int32)

// field starts a class, a function, a struct, an enum or an exported property.
func (e *export) field(next int32, tags func()) {
	e.object(tags)
	if e.w.Framework < 29 {
		e.i32(next)
	}
}

// body writes what classes, functions and structs share.
func (e *export) body(super int32, properties []variable, functions ...member) {
	w, members := e.w, functions
	if w.Core < 4 {
		for _, v := range properties {
			members = append(members, func(outer, next int32) int32 { return w.exportedProperty(v, outer, next) })
		}
	}
	children := make([]int32, len(members)+1)
	for i, write := range slices.Backward(members) {
		children[i] = write(e.self, children[i+1])
	}
	e.i32(super)
	if w.Framework < 29 {
		e.i32(children[0])
	} else {
		e.i32(int32(len(members)))
		e.i32(children[:len(members)]...)
	}
	if w.Core >= 4 {
		e.i32(int32(len(properties)))
		for _, v := range properties {
			e.inlineProperty(v)
		}
	}
	e.i32(99, 8)
	e.raw("bytecode")
}

func (b *buffer) inlineProperty(v variable) {
	b.name(classOfKind(v.Type.Kind), v.Name)
	b.i32(1, 1, 1)
	b.name("DisplayName")
	b.text(v.Name)
	b.i32(int32(max(v.Count, 1)), 8)
	b.u64(v.flags)
	b.u16(uint16(v.index))
	b.name("None")
	b.u8(v.condition())
	nested := func(t asset.Type) { b.inlineProperty(variable{Property: asset.Property{Name: v.Name, Type: t}}) }
	switch v.Type.Kind {
	case "bool":
		b.raw("\x01\x00\x01\xff\x01\x01")
	case "byte", "struct", "object", "softobject", "interface", "delegate":
		b.i32(b.w.ref(v.Type.Of))
	case "class", "softclass":
		b.i32(0, 0)
	case "enum":
		b.i32(b.w.ref(v.Type.Of))
		nested(asset.Type{Kind: "byte"})
	case "array", "optional":
		nested(*v.Type.Elem)
	case "map":
		nested(asset.Type{Kind: "name"})
		nested(asset.Type{Kind: "bool"})
	}
}

func (w *writer) exportedProperty(v variable, outer, next int32) int32 {
	e := w.add(w.native(classOfKind(v.Type.Kind)), outer, v.Name)
	e.field(next, nil)
	e.i32(int32(max(v.Count, 1)))
	e.u64(v.flags)
	e.name("None")
	if w.Release >= 21 {
		e.u8(v.condition())
	}
	if v.Type.Elem != nil {
		e.i32(w.exportedProperty(variable{Property: asset.Property{Name: v.Name, Type: *v.Type.Elem}}, e.self, 0))
	} else {
		e.i32(w.ref(v.Type.Of), 0)
	}
	return e.self
}

func (w *writer) function(name string, flags, super int32, params []asset.Property) member {
	return func(outer, next int32) int32 {
		e := w.add(w.native("Function"), outer, name)
		e.field(next, nil)
		e.body(super, append(variables(params, 0x180), local("ReturnValue", 0x580), local("Temp", 0)))
		e.i32(flags)
		e.zerosIf(flags&0x40 != 0, 2)
		e.i32(0, 0)
		return e.self
	}
}

func (w *writer) class(k asset.Class) {
	e := w.add(w.native("BlueprintGeneratedClass"), 0, k.Path.Name())
	w.add(w.native("EdGraph"), e.self, "EventGraph").raw("\xff\xff\xff\x7f a graph is never read")
	properties := variables(k.Properties, 0x10025)
	for i := range properties {
		if k.FirstIndex > 0 {
			properties[i].index = k.FirstIndex + i
		}
	}
	functions := []member{w.function("Tick", 0x0c020800, 0, nil), w.function("Inherited", 0x2000c0, w.native("Inherited"), nil)}
	for _, rpc := range k.RPCs {
		flags := 0x40 | map[string]int32{"server": 0x20_0000, "client": 0x100_0000, "multicast": 0x4000}[rpc.To]
		if rpc.Reliable {
			flags |= 0x80
		}
		functions = append(functions, w.function(rpc.Name, flags, 0, rpc.Params))
	}
	e.field(0, func() {
		e.tag("NumReplicatedProperties", []string{"IntProperty"}, func(v *buffer) { v.i32(int32(len(properties))) })
		if k.Actor {
			e.refTag("SimpleConstructionScript", w.constructionScript(k, e.self))
		}
	})
	e.body(w.ref(k.Parent), append([]variable{local("Scores", 0x10005)}, properties...), functions...)
	e.raw("the rest differs in forks")
	w.defaults(k, e.self)
	w.editorDescription(k, e.self)
}

func (w *writer) component(c asset.Component, outer int32, name string) int32 {
	e := w.add(w.ref(c.Class), outer, name)
	e.object(func() { e.boolTag("bReplicates", c.Replicates) })
	return e.self
}

func (w *writer) constructionScript(k asset.Class, class int32) int32 {
	script := w.add(w.native("SimpleConstructionScript"), class, "SimpleConstructionScript_0")
	var nodes []int32
	for i, c := range k.Components {
		if c.Inherited {
			continue
		}
		node := w.add(w.native("SCS_Node"), script.self, fmt.Sprint("SCS_Node_", i))
		node.object(func() {
			node.refTag("ComponentTemplate", w.component(c, class, fmt.Sprint("Template_", i)))
			node.nameTag(map[bool]string{true: "VariableName", false: "InternalVariableName"}[w.UE4 < 508], "NameProperty", c.Name)
		})
		nodes = append(nodes, node.self)
	}
	script.object(func() {
		script.tag("AllNodes", []string{"ArrayProperty", "ObjectProperty"}, func(v *buffer) {
			v.i32(int32(len(nodes)))
			v.i32(nodes...)
		})
	})
	return script.self
}

func (w *writer) defaults(k asset.Class, class int32) {
	e, d := w.add(class, 0, "Default__"+k.Path.Name()), k.Defaults
	e.flags = 0x10
	e.object(func() {
		e.boolTag("bReplicates", d.Replicates)
		if d.NetUpdateFrequency != nil {
			e.tag("NetUpdateFrequency", []string{"FloatProperty"}, func(v *buffer) { v.i32(int32(math.Float32bits(*d.NetUpdateFrequency))) })
		}
		if d.Quantization == nil {
			return
		}
		e.tag("ReplicatedMovement", []string{"StructProperty", "RepMovement"}, func(v *buffer) {
			for _, setting := range slices.Sorted(maps.Keys(d.Quantization)) {
				v.nameTag(setting, "EnumProperty", "EQuantization::"+d.Quantization[setting], "EQuantization")
			}
			v.name("None")
		})
	})
	for _, c := range k.Components {
		if c.Inherited {
			w.component(c, e.self, c.Name)
		}
	}
}

func (w *writer) editorDescription(k asset.Class, class int32) {
	e := w.add(w.native("Blueprint"), 0, "Description")
	elements := func(v *buffer) {
		for _, p := range k.Properties {
			v.nameTag("VarName", "NameProperty", p.Name)
			if p.Condition != "" {
				v.nameTag("ReplicationCondition", "ByteProperty", p.Condition, "ELifetimeCondition")
			}
			v.name("None")
		}
	}
	e.object(func() {
		e.tag("NewVariables", []string{"ArrayProperty", "StructProperty"}, func(v *buffer) {
			if v.i32(int32(len(k.Properties))); w.UE5 < 1012 {
				v.tag("NewVariables", []string{"StructProperty", "BPVariableDescription"}, elements)
			} else {
				elements(v)
			}
		})
		e.refTag("GeneratedClass", class)
	})
}

func (w *writer) userStruct(s asset.Struct) {
	members := variables(s.Members, 0x10005)
	for i := range members {
		members[i].Name += fmt.Sprintf("_%d_%032X", i+2, 0xABCDEF+i)
	}
	e := w.add(w.native("UserDefinedStruct"), 0, s.Path.Name())
	e.field(0, nil)
	e.body(0, members)
}

func (w *writer) userEnum(enum asset.Enum) {
	e := w.add(w.native("UserDefinedEnum"), 0, enum.Path.Name())
	e.field(0, nil)
	e.i32(int32(enum.Max + 1))
	for i := range enum.Max + 1 {
		e.name(fmt.Sprintf("%s::NewEnumerator%d", enum.Path.Name(), i))
		e.u8(uint8(i))
		e.zerosIf(w.Core >= 2, 7)
	}
	e.u8(1)
}
