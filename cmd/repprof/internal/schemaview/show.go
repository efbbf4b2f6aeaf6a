package schemaview

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"repprof/internal/units"
	"repprof/replication/schema"
)

type class struct {
	Name           string   `json:"name"`
	Parent         string   `json:"parent,omitempty"`
	Stock          bool     `json:"stock,omitempty"`
	HandlesAssumed bool     `json:"handles_assumed,omitempty"`
	FieldsAssumed  bool     `json:"fields_assumed,omitempty"`
	Source         string   `json:"source,omitempty"`
	Handles        []handle `json:"handles"`
	Fields         []field  `json:"fields"`
}

type handle struct {
	Handle    int    `json:"handle"`
	Name      string `json:"name"`
	Type      string `json:"type"`
	Condition string `json:"condition,omitempty"`
	Reserved  bool   `json:"reserved,omitempty"` // by a custom delta, and never sent
	Source    string `json:"source,omitempty"`
	// Items numbers the members of one element or item.
	Items []handle `json:"items,omitempty"`
}

type field struct {
	Index    int      `json:"index"`
	Name     string   `json:"name"`
	Kind     string   `json:"kind"` // "property", "fast_array" or "rpc"
	To       string   `json:"to,omitempty"`
	Reliable *bool    `json:"reliable,omitempty"`
	Params   []member `json:"params,omitzero"` // left out if unknown
	Source   string   `json:"source,omitempty"`
}

type member struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Count int    `json:"count,omitempty"` // of a static array
}

type structure struct {
	Name         string   `json:"name"`
	NetSerialize bool     `json:"net_serialize,omitempty"`
	Stock        bool     `json:"stock,omitempty"`
	Source       string   `json:"source,omitempty"`
	Members      []member `json:"members"`
}

func membersOf(declared []*schema.Member) []member {
	members := make([]member, len(declared))
	for i, m := range declared {
		if members[i] = (member{Name: m.Name, Type: m.Type.Name}); m.Count > 1 {
			members[i].Count = m.Count
		}
	}
	return members
}

func (m member) String() string {
	return m.Type + " " + m.Name + when(m.Count > 1, fmt.Sprintf("[%d]", m.Count))
}

// handlesOf opens arrays by one level: deeper ones can multiply without end.
func handlesOf(declared []schema.Handle, open bool) []handle {
	handles := make([]handle, len(declared))
	for i, d := range declared {
		h := handle{Handle: i + 1, Name: d.Name, Type: d.Type.Name, Reserved: d.Type.Kind == schema.FastArray || d.Type.Kind == schema.Delta}
		if len(d.Path) > 0 {
			h.Condition, h.Source = d.Path[0].Member.Condition, d.Path[len(d.Path)-1].Member.Source
		}
		repeated := i > 0 && declared[i-1].Name == d.Name
		if open && !repeated && d.Type.Elem != nil && d.Type.Elem.Struct != nil && !d.Type.Elem.Struct.NetSerialize {
			h.Items = handlesOf(d.Type.Handles, false)
		}
		handles[i] = h
	}
	return handles
}

func classOf(k *schema.Class) class {
	c := class{
		Name: k.Name, Stock: k.Stock, HandlesAssumed: k.HandlesAssumed, FieldsAssumed: k.FieldsAssumed, Source: k.Source,
		Handles: handlesOf(k.Handles, true), Fields: make([]field, len(k.Fields)),
	}
	if k.Parent != nil {
		c.Parent = k.Parent.Name
	}
	for i, f := range k.Fields {
		switch r := f.RPC; {
		case r != nil:
			c.Fields[i] = field{Index: i, Name: r.Name, Kind: "rpc", To: r.To.String(), Reliable: r.Reliable, Source: r.Source}
			if !r.Whole {
				c.Fields[i].Params = membersOf(r.Params)
			}
		case f.Property.Type.Kind == schema.FastArray:
			c.Fields[i] = field{Index: i, Name: f.Property.Name, Kind: "fast_array", Source: f.Property.Source}
		default:
			c.Fields[i] = field{Index: i, Name: f.Property.Name, Kind: "property", Source: f.Property.Source}
		}
	}
	return c
}

// WriteNumberingJSON writes each class's handles and fields, inherited ones included.
func (v *View) WriteNumberingJSON(w io.Writer) error {
	file := struct {
		heading
		Classes []class     `json:"classes"`
		Structs []structure `json:"structs"`
	}{v.heading("repprof.schema"), []class{}, []structure{}}
	for _, k := range v.Classes {
		if v.selects(k.Name) {
			file.Classes = append(file.Classes, classOf(k))
		}
	}
	for _, s := range v.Structs {
		if v.selects(s.Name) {
			file.Structs = append(file.Structs, structure{s.Name, s.NetSerialize, s.Stock, s.Source, membersOf(s.Members)})
		}
	}
	return writeJSON(w, file)
}

// WriteNumbering lists what each class adds to its parent, with the stock
// classes that the game's derive from. A class that a pattern selects is listed whole.
func (v *View) WriteNumbering(w io.Writer) error {
	shown := map[*schema.Class]bool{}
	for _, k := range slices.Backward(v.Classes) {
		if v.selects(k.Name) && (v.Stock || !k.Stock || shown[k]) {
			shown[k], shown[k.Parent] = true, len(v.Patterns) == 0 || shown[k.Parent]
		}
	}
	p := v.newPage()
	for _, k := range v.Classes {
		if shown[k] {
			v.writeClass(p, k)
		}
	}
	for _, s := range v.Structs {
		if v.selects(s.Name) && (v.Stock || !s.Stock) {
			p.paragraph("struct " + list(s.Name, when(s.NetSerialize, "net_serialize"), s.Source))
			for _, m := range membersOf(s.Members) {
				p.row("  "+m.Name+when(m.Count > 1, fmt.Sprintf("[%d]", m.Count)), m.Type)
			}
		}
	}
	return p.writeTo(w)
}

func (v *View) writeClass(p *page, k *schema.Class) {
	c := classOf(k)
	p.paragraph("class " + c.Name + when(c.Parent != "", " : "+c.Parent) + "   " + list(
		units.Plural(len(c.Handles), "handle")+when(c.HandlesAssumed, " (assumed)"),
		units.Plural(len(c.Fields), "field")+when(c.FieldsAssumed, " (assumed)"), c.Source))
	if k.Parent != nil && len(v.Patterns) == 0 {
		c.Handles, c.Fields = c.Handles[len(k.Parent.Handles):], c.Fields[len(k.Parent.Fields):]
	}
	for _, h := range c.Handles {
		p.row(fmt.Sprintf("  handle %3d", h.Handle), h.Name, list(h.Type, h.Condition, when(h.Reserved, "reserved")))
		for _, item := range h.Items {
			p.row("", fmt.Sprintf("  %d %s", item.Handle, item.Name), item.Type)
		}
	}
	for _, f := range c.Fields {
		p.row(fmt.Sprintf("  field  %3d", f.Index), f.Name, f.describe(len(v.Patterns) > 0))
	}
}

func (f field) describe(withParams bool) string {
	if f.Kind != "rpc" {
		return strings.ReplaceAll(f.Kind, "_", " ")
	}
	var params []string
	for _, m := range f.Params {
		params = append(params, m.String())
	}
	words := []string{f.To, "RPC" + when(withParams, "("+list(params...)+when(f.Params == nil, "?")+")")}
	if f.Reliable != nil {
		words = slices.Insert(words, 0, when(!*f.Reliable, "un")+"reliable")
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}
