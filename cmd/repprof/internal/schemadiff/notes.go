package schemadiff

import (
	"fmt"
	"slices"
	"strings"

	"repprof/replication/schema"
)

// noteBlindSpots says where a change could lie that the comparison does not list.
func (d *Diff) noteBlindSpots(old, now *schema.Schema, sizes []schema.Size, unusedStructs []string) {
	d.noteIncomplete("old", old)
	d.noteIncomplete("new", now)
	var opaque []string
	for _, size := range sizes {
		if !size.Stock && !size.Unused && (isOpaque(size) || slices.ContainsFunc(size.Members, isOpaque)) {
			opaque = append(opaque, strings.TrimPrefix(size.Class+"."+size.Name, "."))
		}
	}
	d.note("A change inside a hand-written serializer is not seen. These hold one", opaque)
	d.note("These structs changed too. No property or RPC names them, but an instanced struct or a hand-written serializer may send them", unusedStructs)
}

func isOpaque(s schema.Size) bool {
	return s.Type == "delta" || s.Type == "opaque" || strings.Contains(s.Type, "<opaque>")
}

func (d *Diff) noteIncomplete(side string, s *schema.Schema) {
	if s.Incomplete != "" {
		d.Notes = append(d.Notes, fmt.Sprintf("The %s schema is incomplete: %s. What those declare is not compared.", side, strings.TrimSuffix(s.Incomplete, ".")))
	}
	var marked []string
	for _, k := range s.Classes {
		if k.Incomplete != "" && (k.Parent == nil || k.Parent.Incomplete == "") {
			marked = append(marked, k.Name)
		}
	}
	for _, st := range s.Structs {
		if st.Incomplete != "" {
			marked = append(marked, st.Name)
		}
	}
	d.note("The "+side+" schema marks these as incomplete, so a change in what they lack is not seen", marked)
	d.Incomplete = d.Incomplete || s.Incomplete != "" || len(marked) > 0
}

// note adds a sentence that ends in a few of the names, if there are any.
func (d *Diff) note(sentence string, names []string) {
	shown, more := cut(names, 5)
	switch list := strings.Join(shown, ", "); {
	case more > 0:
		d.Notes = append(d.Notes, fmt.Sprintf("%s: %s and %d more.", sentence, list, more))
	case list != "":
		d.Notes = append(d.Notes, sentence+": "+list+".")
	}
}
