package page

import (
	"slices"
	"strings"

	"repprof/decode/profile"
	"repprof/internal/names"
	"repprof/internal/safetext"
	"repprof/internal/units"
	"repprof/report/internal/view"
)

// Caps for one direction. Rows past theirs are summed in one.
const (
	maxRows         = 4000
	maxGroups       = 1500 // classes, and flattened properties
	maxUnattributed = 500
	maxSeries       = 400
	maxStructs      = 500
	maxMembers      = 8000 // of all rows and structs together
)

// A node is a line of the cost table.
type node struct {
	Name      string  `json:"name"`
	Class     string  `json:"owner,omitempty"`
	Property  string  `json:"property,omitempty"`
	Kind      string  `json:"kind"`
	Colour    string  `json:"colour"`
	Note      string  `json:"note,omitempty"`
	Inferred  bool    `json:"inferred,omitempty"`
	Bits      int64   `json:"bits"`
	JoinBits  int64   `json:"joinBits"`
	Count     int64   `json:"count,omitempty"`
	ValueBits int64   `json:"valueBits,omitempty"`
	P99Bits   int64   `json:"p99Bits,omitempty"`
	MaxBits   int64   `json:"maxBits,omitempty"`
	Instances float64 `json:"instances,omitempty"`
	Children  []node  `json:"children,omitempty"`
	Series    []int64 `json:"series,omitempty"`
}

// A lane is one direction. Rows, Unattributed and Overhead add up to all of it.
type lane struct {
	Rows         []node  `json:"rows"`
	Unattributed []node  `json:"unattributed"`
	Overhead     node    `json:"overhead"`
	Rest         []int64 `json:"rest"` // the series of the rows that have none
	// Classes and Properties have the figures that cannot be summed from rows.
	Classes    []node `json:"classes"`
	Properties []node `json:"properties"`
	Structs    []node `json:"structs"`

	Timeline option  `json:"timeline"`
	Limit    float64 `json:"limit"`   // kB/s; 0 where none applies
	Crowded  bool    `json:"crowded"` // the limit is near enough to draw to scale
	// Ceiling, if not 0, is where a fitted scale ends, short of the first joins' Peak.
	Ceiling float64 `json:"ceiling"`
	Peak    float64 `json:"peak"`

	series, members int // how many it holds
}

func (b *builder) lane(d profile.Direction) *lane {
	r := view.Rank(b.Profile, d)
	l := &lane{Rest: b.time.sums(b.Timeline.Lane(d).Rest), Overhead: b.overheadNode(d),
		Classes: []node{}, Properties: []node{}, Structs: []node{}}
	l.Rows = b.rowNodes(l, r.Rows, maxRows)
	l.Unattributed = b.rowNodes(l, r.Unattributed, maxUnattributed)
	for _, c := range b.Classes {
		if c.Direction == d && len(l.Classes) < maxGroups {
			n := usageNode(c.Name, "class", &c.Usage)
			n.Instances, n.Note = c.Instances, notes(readAs(c), safetext.Relative(c.Source))
			l.Classes = append(l.Classes, n)
		}
	}
	for _, c := range b.Properties {
		if c.Direction == d && len(l.Properties) < maxGroups {
			l.Properties = append(l.Properties, b.costNode(&c))
		}
	}
	for _, s := range b.Structs {
		if u := s.Usage(d); u.Count > 0 && len(l.Structs) < maxStructs {
			n := usageNode(s.Name, "struct", u)
			n.Note = safetext.Relative(s.Source)
			if u.Bits == s.Bits { // members are not kept apart by direction
				n.Children = l.memberNodes(s.Members, n)
			}
			l.Structs = append(l.Structs, n)
		}
	}
	b.addTimeline(l, d)
	return l
}

func readAs(c profile.Class) string {
	if c.Known || c.Parent == "" {
		return ""
	}
	return "read as " + c.Parent
}

func notes(parts ...string) string {
	return safetext.Line(strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), ", "))
}

func usageNode(name, kind string, u *profile.Usage) node {
	return node{Name: safetext.Line(name), Kind: kind, Colour: restColour,
		Bits: u.Bits, JoinBits: u.JoinBits, Count: u.Count, P99Bits: u.P99Bits, MaxBits: u.MaxBits}
}

func (b *builder) costNode(c *profile.Cost) node {
	n := usageNode(view.Name(c.Key), string(c.Kind), &c.Usage)
	n.Class, n.Property, n.Colour = safetext.Line(c.Class), safetext.Line(c.Property), b.colours.row(c.Key)
	n.ValueBits, n.Instances, n.Inferred = c.ValueBits, c.Instances, c.Inferred
	reliable := ""
	if c.ReliableCount > 0 && c.ReliableCount == c.Count {
		reliable = "reliable"
	}
	n.Note = notes(c.Type, c.Condition, c.To, reliable, safetext.Relative(c.Source))
	return n
}

func (b *builder) rowNodes(l *lane, rows []*profile.Cost, most int) []node {
	nodes := []node{}
	for i, c := range rows {
		switch {
		case i < most:
			n := b.costNode(c)
			n.Children = l.memberNodes(c.Members, n)
			nodes = append(nodes, n)
		case i == most:
			nodes = append(nodes, node{Name: units.Plural(len(rows)-most, "smaller row"), Class: profile.Other,
				Kind: "rest", Colour: b.colours.row(c.Key)})
			fallthrough
		default:
			nodes[most].Bits += c.Bits
			nodes[most].JoinBits += c.JoinBits
		}
		if len(c.Series.Values) == 0 {
			continue
		}
		if series := b.time.sums(c.Series); i < most && l.series < maxSeries {
			nodes[i].Series = series
			l.series++
		} else {
			addTo(l.Rest, series)
		}
	}
	return nodes
}

// memberNodes lists members, then what is left of their holder, so that they add up to it.
func (l *lane) memberNodes(members []profile.Member, holder node) (nodes []node) {
	if len(members) == 0 || l.members+len(members) > maxMembers {
		return nil
	}
	l.members += len(members)
	left := node{Name: framingName, Kind: "framing", Colour: holder.Colour, Bits: holder.Bits, JoinBits: holder.JoinBits}
	for _, m := range members {
		n := node{Name: safetext.Line(m.Name), Kind: "member", Colour: holder.Colour, Note: notes(m.Type, safetext.Relative(m.Source)),
			Bits: m.Bits, JoinBits: m.JoinBits, Count: m.Count, MaxBits: m.MaxBits}
		n.Children = l.memberNodes(m.Members, n)
		nodes = append(nodes, n)
		left.Bits -= m.Bits
		left.JoinBits = max(left.JoinBits-m.JoinBits, 0)
	}
	if left.Bits > 0 {
		nodes = append(nodes, left)
	}
	return nodes
}

const framingName = "(framing)"

func (b *builder) overheadNode(d profile.Direction) node {
	t := b.Traffic(d)
	all := node{Name: names.Overhead, Kind: string(profile.KindOverhead), Colour: overheadColour,
		Series: b.time.sums(b.Timeline.Lane(d).Overhead)}
	joins := t.JoinCategories.Overhead()
	for i, share := range t.Categories.Overhead() {
		if share.Bits > 0 {
			all.Children = append(all.Children, node{Name: view.Category(share.Name), Kind: all.Kind, Colour: overheadColour,
				Bits: share.Bits, JoinBits: joins[i].Bits})
			all.Bits += share.Bits
			all.JoinBits += joins[i].Bits
		}
	}
	return all
}
