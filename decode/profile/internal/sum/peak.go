package sum

import (
	"cmp"
	"slices"
)

// notePeaks remembers what each row came to in the last second, where that has
// just become the worst second of the flow, or of the row's class on it.
func (s *Sum) notePeaks(cs *cells) {
	ofFlow := cs.list[0].peakBitsAt == s.Position
	for i := range cs.list {
		c := &cs.list[i]
		if c.meter.row == nil || c.secondBits|c.inFlowPeak|c.inClassPeak == 0 {
			continue
		}
		if ofFlow {
			c.inFlowPeak = c.secondBits
		}
		if class := cs.find(&c.meter.row.Class.Blocks[s.Dir]); class != nil && class.peakBitsAt == s.Position {
			c.inClassPeak = c.secondBits
		}
	}
}

// find returns nil for a meter that the flow has not used.
func (cs *cells) find(m *Meter) *cell {
	if int(m.id) >= len(cs.index) || cs.index[m.id] == 0 {
		return nil
	}
	return &cs.list[cs.index[m.id]-1]
}

// peakRows lists the rows of the flow's worst second, under nil, and of each class's, under its meter.
func (cs *cells) peakRows() map[*Meter][]Part {
	rows := map[*Meter][]Part{}
	add := func(of *Meter, row *Row, bits int64) {
		if bits > 0 {
			rows[of] = append(rows[of], Part{row.Own.Key, Amount{Bits: bits}})
		}
	}
	for i := range cs.list {
		if c, row := &cs.list[i], cs.list[i].meter.row; row != nil {
			add(nil, row, c.inFlowPeak)
			add(&row.Class.Blocks[row.Own.Key.Dir], row, c.inClassPeak)
		}
	}
	for of, list := range rows {
		slices.SortFunc(list, func(a, b Part) int { return cmp.Or(cmp.Compare(b.Bits, a.Bits), a.Key.Compare(b.Key)) })
		rows[of] = slices.Clone(list[:min(len(list), maxFlowRows)])
	}
	return rows
}
