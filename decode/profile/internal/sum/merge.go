package sum

import (
	"cmp"
	"slices"
)

// keptExports is how many of the largest exports outlast a merge.
const keptExports = 2048

// Merge returns the sum of some shards, as if their open connections had ended
// now. It leaves them as they were. The result takes no packets. Its rows and
// exports have the most bits first, and its accounts are in order of appearance.
func Merge(shards ...*Sum) *Sum {
	total := New(shards[0].opts)
	total.scale = 2 * len(shards) // with room for each one's Other
	for _, s := range shards {
		total.Last, total.End = max(total.Last, s.Last), max(total.End, s.End)
		total.highestConn = max(total.highestConn, s.highestConn)
	}
	total.Clock.Seek(max(total.End-total.opts.From, 0))
	for _, s := range shards {
		total.merge(s)
	}
	for _, row := range total.Rows.List {
		row.completeOwners()
	}
	total.cutRows()
	total.Wholes.List = sorted(total.Wholes.List)
	total.cutExports()
	slices.SortFunc(total.Accounts, func(a, b *Account) int { return cmp.Compare(a.Src.Index, b.Src.Index) })
	return total
}

func (s *Sum) merge(other *Sum) {
	meters := map[*Meter]*Meter{}
	merge := func(into, from *Meter) {
		into.merge(from, &s.Clock)
		meters[from] = into
	}
	s.Bunches, s.BlockBits, s.ExportBunches = s.Bunches+other.Bunches, s.BlockBits+other.BlockBits, s.ExportBunches+other.ExportBunches
	for dir := range s.Traffic {
		t, from := &s.Traffic[dir], &other.Traffic[dir]
		merge(&t.Meter, &from.Meter)
		for category := range t.Categories {
			merge(&t.Categories[category], &from.Categories[category])
		}
		t.Overhead.merge(&from.Overhead)
		t.OverheadSeries.Merge(&s.Clock, &from.OverheadSeries)
		t.Depth.Merge(&s.Clock, &from.Depth)
	}
	for _, from := range other.Classes.List {
		k := s.classNamed(from.Name)
		k.describe(from.Src)
		k.Inferred = append(k.Inferred, from.Inferred...)
		k.ObjectMicros += from.ObjectMicros
		for dir := range k.Blocks {
			merge(&k.Blocks[dir], &from.Blocks[dir])
			merge(&k.Actor[dir].Meter, &from.Actor[dir].Meter)
			k.Actor[dir].Opens += from.Actor[dir].Opens
			k.Actor[dir].Overhead.merge(&from.Actor[dir].Overhead)
		}
	}
	for _, from := range other.Wholes.List {
		whole := s.whole(from.Own.Key)
		whole.Own.describe(from.Own.Src)
		merge(&whole.Meter, &from.Meter)
	}
	for _, from := range other.Rows.List {
		row := s.row(from.Own.Key)
		s.mergeRow(row, from)
		s.mergeField(&row.Own, &from.Own)
		meters[&from.Meter], row.Game = &row.Meter, row.Game || from.Game
		if from.Whole != nil {
			row.Whole = s.whole(from.Whole.Own.Key)
		}
	}
	for _, from := range other.Structs.List {
		st := s.structNamed(from.Name)
		st.Source = max(st.Source, from.Source)
		for dir := range st.Instances {
			merge(&st.Instances[dir], &from.Instances[dir])
		}
		for _, class := range from.Classes {
			st.seenIn(class)
		}
	}
	for _, from := range other.Exports.List {
		s.exportNamed(from.Path).merge(from, &s.Clock)
	}
	s.Ledger.merge(&other.Ledger, &s.Clock)
	for _, c := range other.conns {
		if c.Packets > 0 {
			s.Accounts = append(s.Accounts, s.settle(c, meters))
		}
	}
}

func (s *Sum) mergeRow(row, from *Row) {
	row.Meter.merge(&from.Meter, &s.Clock)
	row.EstimatedBits += from.EstimatedBits
	row.HeadBits, row.ReliableCalls, row.Inferred = row.HeadBits+from.HeadBits, row.ReliableCalls+from.ReliableCalls, row.Inferred || from.Inferred
	row.MaxWholeBits = max(row.MaxWholeBits, from.MaxWholeBits)
	for owner, part := range from.Owners {
		if owner != nil {
			owner = s.classNamed(owner.Name)
		}
		row.partOf(owner).Merge(*part)
	}
}

func (s *Sum) mergeField(f, from *Field) {
	f.describe(from.Src)
	f.Amount.Merge(from.Amount)
	f.MaxBits = max(f.MaxBits, from.MaxBits)
	for _, m := range from.Members {
		s.mergeField(s.member(f, m.Name, m.Src), m)
	}
}

// completeOwners gives the row's own class what no other actor carried.
func (row *Row) completeOwners() {
	rest := row.Amount
	for _, part := range row.Owners {
		rest.Merge(Amount{-part.Count, -part.Bits, -part.JoinCount, -part.JoinBits})
	}
	if rest.Count > 0 {
		row.partOf(row.Class).Merge(rest)
	}
}

// sorted returns the rows that were sent, most bits first.
func sorted(rows []*Row) []*Row {
	rows = slices.DeleteFunc(rows, func(row *Row) bool { return row.Count == 0 })
	slices.SortFunc(rows, func(a, b *Row) int { return cmp.Or(cmp.Compare(b.Bits, a.Bits), a.Own.Key.Compare(b.Own.Key)) })
	return rows
}

// cutRows sums under Other all but the largest rows.
func (s *Sum) cutRows() {
	named := 0
	for _, row := range sorted(slices.Clone(s.Rows.List)) {
		spill := row.Own.Key.spill()
		if row.Own.Key != spill {
			named++
		}
		if row.Own.Key != spill && named > MaxRows {
			s.mergeRow(s.row(spill), row)
			row.Amount = Amount{}
		}
	}
	s.Rows.List = sorted(s.Rows.List)
}

func (s *Sum) cutExports() {
	byBits := func(a, b *Export) int {
		return cmp.Or(cmp.Compare(b.Amount.Bits, a.Amount.Bits), cmp.Compare(a.Path, b.Path))
	}
	list := slices.SortedFunc(slices.Values(s.Exports.List), byBits)
	for _, e := range list[min(len(list), keptExports):] {
		if e.Path != Other {
			s.exportNamed(Other).merge(e, &s.Clock)
			e.Amount = Amount{}
		}
	}
	s.Exports.List = slices.DeleteFunc(s.Exports.List, func(e *Export) bool { return e.Amount.Count == 0 })
	slices.SortFunc(s.Exports.List, byBits)
}
