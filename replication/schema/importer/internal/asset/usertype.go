package asset

import (
	"regexp"
	"strings"
)

// memberSuffix is what the editor puts behind the name of a struct's member.
var memberSuffix = regexp.MustCompile(`_\d+_[0-9A-Fa-f]{32}$`)

func (p *pkg) readStruct(export ref) (Struct, error) {
	f, _ := p.openField(export)
	b := f.body()
	s := Struct{Path: p.path(export)}
	if f.err != nil {
		err := excuse(f.err, &s.Incomplete)
		return s, err
	}
	taken := map[string]bool{"": true}
	for _, m := range b.properties {
		if m.flags&propertyNotSent != 0 {
			continue
		}
		// The editor shows "Max HP" and "MaxHP" apart, and stores them alike but for the suffix.
		if short := memberSuffix.ReplaceAllString(m.Name, ""); !taken[strings.ToLower(short)] {
			m.Name = short
		}
		taken[strings.ToLower(m.Name)] = true
		s.Members = append(s.Members, m)
	}
	return s, nil
}

func (p *pkg) readEnum(export ref) (Enum, error) {
	f, _ := p.openField(export)
	e := Enum{Path: p.path(export)}
	for range f.count(nameBytes + 1) {
		f.nameRef()
		if p.version.hasWideEnums() {
			e.Max = max(e.Max, int64(f.u64()))
		} else {
			e.Max = max(e.Max, int64(f.u8()))
		}
	}
	return e, f.err
}
