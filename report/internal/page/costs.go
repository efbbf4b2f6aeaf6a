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
	maxStructs      = 500
	maxMembers      = 8000 // of all rows and structs together
)

// notMeasured stands for a figure that the profile lacks.
const notMeasured = -1

// A node is a line of a table of costs. The scripts add a child for what the others leave of it.
type node struct {
	Name     string `json:"name"`
	Class    string `json:"owner,omitempty"`
	Property string `json:"property,omitempty"`
	Kind     string `json:"kind"`
	Colour   string `json:"colour"`
	Note     string `json:"note,omitempty"`
	// Words are what else a search finds it by.
	Words string `json:"words,omitempty"`
	Guess int    `json:"guess,omitempty"` // 1 more than its place in data.Guesses
	Track int    `json:"track,omitempty"`
	// Same is the track of the row or export that this is a part of, which gives it its name.
	Same int `json:"same,omitempty"`

	Bits       int64   `json:"bits"`
	JoinBits   int64   `json:"joinBits"`
	Count      int64   `json:"count,omitempty"`
	ValueBits  int64   `json:"valueBits,omitempty"`
	P99Bits    int64   `json:"p99Bits,omitempty"`
	MaxBits    int64   `json:"maxBits,omitempty"`
	Instances  float64 `json:"instances,omitempty"`
	Opens      int64   `json:"opens,omitempty"`
	Repeats    int64   `json:"repeats,omitempty"`
	RepeatBits int64   `json:"repeatBits,omitempty"`
	Children   []node  `json:"children,omitempty"`
}

// A lane is one direction. Rows, Unattributed and Overhead add up to all of it.
type lane struct {
	Rows         []node `json:"rows"`
	Unattributed []node `json:"unattributed"`
	Overhead     node   `json:"overhead"`
	// Classes and Properties have the figures that cannot be summed from rows.
	Classes    []node `json:"classes"`
	Properties []node `json:"properties"`
	Structs    []node `json:"structs"`
	// Actors and Unowned add up to all of it too.
	Actors  []node `json:"actors"`
	Unowned node   `json:"unowned"`
	Exports []node `json:"exports"`
	// Tracks has those of all clients under "", and each client's under its id.
	Tracks map[string]tracks `json:"tracks"`
	// Busiest has, for each point, the bits of whichever client had most, which a mean would hide.
	Busiest []int64 `json:"busiest,omitempty"`
	Limit   float64 `json:"limit"`   // bits a second; 0 where none applies
	Crowded bool    `json:"crowded"` // the limit is near enough to draw to scale

	ids  trackIDs
	room int // for more members
}

func (b *builder) lane(d profile.Direction) *lane {
	l := &lane{Classes: []node{}, Properties: []node{}, Structs: []node{}, ids: newTrackIDs(), room: b.cap(maxMembers)}
	var named, unattributed []int
	for i := range b.Costs {
		switch c := &b.Costs[i]; {
		case c.Direction != d:
		case c.Kind == profile.KindUnattributed:
			unattributed = append(unattributed, i)
		default:
			named = append(named, i)
		}
	}
	l.Rows, l.Unattributed = b.rowNodes(l, named, b.cap(maxRows)), b.rowNodes(l, unattributed, b.cap(maxUnattributed))
	l.Overhead = node{Name: names.Overhead, Kind: string(profile.KindOverhead), Colour: overheadColour, Track: overheadTrack}
	traffic := b.Traffic(d)
	l.Overhead.adopt(overheadNodes(traffic.Categories, traffic.JoinCategories, func(key string, _ int64) int {
		return l.ids.of(profile.TrackTotal, 0, key)
	}))
	b.addGroups(l, d)
	b.addOwners(l, d)
	b.addTime(l, d)
	return l
}

func (b *builder) addGroups(l *lane, d profile.Direction) {
	for _, c := range b.Classes {
		if c.Direction == d && len(l.Classes) < b.cap(maxGroups) {
			n := usageNode(c.Name, "class", &c.Usage)
			n.Instances, n.Note, n.Guess = c.Instances, notes(readAs(c), safetext.Relative(c.Source)), b.guessID(b.guesses[c.Name])
			l.Classes = append(l.Classes, n)
		}
	}
	for _, c := range b.Properties {
		if c.Direction == d && len(l.Properties) < b.cap(maxGroups) {
			l.Properties = append(l.Properties, b.costNode(&c))
		}
	}
	for i, s := range b.Structs {
		if u := s.Usage(d); u.Count > 0 && len(l.Structs) < b.cap(maxStructs) {
			n := usageNode(s.Name, "struct", u)
			n.Note, n.Track = safetext.Relative(s.Source), l.ids.of(profile.TrackStruct, i)
			if u.Bits == s.Bits { // members are not kept apart by direction
				n.Children = l.memberNodes(s.Members, n.Colour, profile.TrackStruct, i, nil)
			}
			l.Structs = append(l.Structs, n)
		}
	}
}

// adopt makes a node the sum of its children.
func (n *node) adopt(children []node) {
	n.Children = children
	for _, child := range children {
		n.Bits += child.Bits
		n.JoinBits += child.JoinBits
	}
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

// guessID lists a guess for the scripts, once.
func (b *builder) guessID(g view.Guess) int {
	if g.Tag != "" && b.guessIDs[g] == 0 {
		b.guessList = append(b.guessList, view.Guess{Tag: g.Tag, Text: safetext.Line(g.Text)})
		b.guessIDs[g] = len(b.guessList)
	}
	return b.guessIDs[g]
}

func (b *builder) costNode(c *profile.Cost) node {
	n := usageNode(view.Name(c.Key), string(c.Kind), &c.Usage)
	n.Class, n.Property, n.Colour = safetext.Line(c.Class), safetext.Line(c.Property), b.colours.row(c.Key)
	n.ValueBits, n.Instances, n.Guess = c.ValueBits, c.Instances, b.guessID(b.guesses[c.Subject()])
	reliable := ""
	if c.ReliableCount > 0 && c.ReliableCount == c.Count {
		reliable = "reliable"
	}
	n.Note = notes(c.Type, c.Condition, c.To, reliable, safetext.Relative(c.Source))
	if c.Property != "" {
		n.Words = safetext.Line(b.propertyTypes[c.Class+"."+c.Property])
	}
	return n
}

// rowNodes takes places in Costs.
func (b *builder) rowNodes(l *lane, rows []int, most int) []node {
	nodes := []node{}
	for _, i := range first(rows, most) {
		n := b.costNode(&b.Costs[i])
		n.Track = l.ids.of(profile.TrackRow, i)
		n.Children = l.memberNodes(b.Costs[i].Members, n.Colour, profile.TrackRow, i, nil)
		nodes = append(nodes, n)
	}
	if rest := rows[len(nodes):]; len(rest) > 0 {
		n := node{Name: units.Plural(len(rest), "smaller row"), Class: profile.Other, Kind: "rest", Colour: b.colours.row(b.Costs[rest[0]].Key)}
		for _, i := range rest {
			n.Bits += b.Costs[i].Bits
			n.JoinBits += b.Costs[i].JoinBits
		}
		nodes = append(nodes, n)
	}
	return nodes
}

func (l *lane) memberNodes(members []profile.Member, colour string, kind profile.TrackKind, index int, above []string) (nodes []node) {
	if len(members) > l.room {
		return nil
	}
	l.room -= len(members)
	for _, m := range members {
		path := append(slices.Clip(above), m.Name)
		nodes = append(nodes, node{Name: safetext.Line(m.Name), Kind: "member", Colour: colour, Note: notes(m.Type, safetext.Relative(m.Source)),
			Track: l.ids.of(kind, index, path...), Bits: m.Bits, JoinBits: m.JoinBits, Count: m.Count, MaxBits: m.MaxBits,
			Children: l.memberNodes(m.Members, colour, kind, index, path)})
	}
	return nodes
}

// overheadNodes has a node for each category of overhead that is not empty.
func overheadNodes(all, join profile.Categories, track func(key string, bits int64) int) (nodes []node) {
	joins := join.Overhead()
	for i, share := range all.Overhead() {
		if share.Bits > 0 {
			nodes = append(nodes, node{Name: view.Category(share.Name), Kind: string(profile.KindOverhead), Colour: overheadColour,
				Words: share.Name, Track: track(share.Name, share.Bits), Bits: share.Bits, JoinBits: joins[i].Bits})
		}
	}
	return nodes
}
