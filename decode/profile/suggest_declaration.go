package profile

import (
	"fmt"
	"slices"
	"strings"

	"repprof/internal/yamlfile"
	"repprof/replication/schema"
)

// A declarer is the class, struct or RPC that declares a member.
type declarer struct {
	class *schema.Class
	rpc   *schema.RPC
	st    *schema.Struct
}

// declarerOf returns the zero declarer for a member of another schema than the busiest.
func (g *suggester) declarerOf(m *schema.Member) declarer {
	for _, st := range g.setup.Schema.Structs {
		if slices.Contains(st.Members, m) {
			return declarer{st: st}
		}
	}
	for _, c := range g.setup.Schema.Classes {
		if slices.Contains(c.Properties, m) {
			return declarer{class: c}
		}
		for _, rpc := range c.RPCs {
			if slices.Contains(rpc.Params, m) {
				return declarer{class: c, rpc: rpc}
			}
		}
	}
	return declarer{}
}

// editable reports whether the game can give its members other types, by changing their declarations alone.
func (d declarer) editable() bool {
	return d.st != nil && !d.st.Stock && !d.st.NetSerialize || d.class != nil && !d.class.Stock
}

// change writes a change to some of its members, each from memberChange.
func (d declarer) change(entries ...string) string {
	list := strings.Join(entries, ", ")
	switch {
	case d.st != nil:
		return fmt.Sprintf("structs: {%s: {members: [%s]}}", yamlfile.Scalar(d.st.Name), list)
	case d.rpc != nil:
		return classChange(fmt.Sprintf("rpcs: [{name: %s, params: [%s]}]", yamlfile.Scalar(d.rpc.Name), list), d.class.Name)
	}
	return classChange("properties: ["+list+"]", d.class.Name)
}

func memberChange(m *schema.Member, key, value string) string {
	if value != "true" {
		value = yamlfile.Scalar(value)
	}
	return fmt.Sprintf("{name: %s, %s: %s}", yamlfile.Scalar(m.Name), key, value)
}

// classChange writes a change that gives each class the same keys.
func classChange(keys string, classes ...string) string {
	var entries []string
	for _, name := range classes {
		entries = append(entries, fmt.Sprintf("%s: {%s}", yamlfile.Scalar(name), keys))
	}
	return "classes: {" + strings.Join(entries, ", ") + "}"
}

// ownProperty returns the property of a row that is all of one, and that the game declares; or nil.
func (g *suggester) ownProperty(cost int) (*schema.Member, declarer) {
	src := g.Rows.List[cost].Own.Src
	if src == nil || src.Property == nil || src.Property != src.Member {
		return nil, declarer{}
	}
	d := g.declarerOf(src.Property)
	if !d.editable() {
		return nil, declarer{}
	}
	return src.Property, d
}

// isBlueprint reports whether a class is set up in the editor, and not in C++.
func isBlueprint(class string) bool { return strings.HasSuffix(class, "_C") }

// cppName is a class's name with the prefix that C++ gives it.
func cppName(c *schema.Class) string {
	if c.Is("Actor") {
		return "A" + c.Name
	}
	return "U" + c.Name
}
