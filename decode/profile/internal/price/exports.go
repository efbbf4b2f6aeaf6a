package price

import (
	"slices"
	"time"

	"repprof/decode/span"
	"repprof/internal/names"
)

// maxNames bounds those of one connection whose first time is kept.
const maxNames = 4096

// FirstExports has the time at which one client was first sent each name.
type FirstExports map[string]time.Duration

// Age notes a name, and returns how long ago it was first sent: 0 unless it is a repeat.
func (first *FirstExports) Age(name *span.ExportedName) time.Duration {
	if *first == nil || len(*first) > maxNames {
		*first = FirstExports{}
	}
	at, known := (*first)[name.Path]
	if !known || !name.Repeat {
		(*first)[name.Path] = name.Time
		return 0
	}
	return name.Time - at
}

// exports notes which of the packet's names would not be sent, for the bunches that they lead.
func (p *Pricer) exports(f *flow) {
	c := p.change
	if len(c.ExportOnce) == 0 && c.AckedWithin == 0 {
		return
	}
	for i := range p.packet.Exports {
		name := &p.packet.Exports[i]
		late := p.conn.exported.Age(name) > c.AckedWithin && c.AckedWithin > 0
		once := slices.ContainsFunc(c.ExportOnce, func(pattern string) bool { return names.Match(pattern, name.Path) })
		switch lead := f.pieces[name.Channel]; {
		case lead == nil:
		case name.Repeat && (late || once):
			lead.spared += int(name.Bits)
		default:
			lead.needed = true
		}
	}
}
