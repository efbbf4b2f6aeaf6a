package sum

import "repprof/decode/span"

// maxUnowned bounds the channels of one flow whose pieces wait for an owner.
const maxUnowned = 4096

// An Actor is everything in the bunches of one actor class's channels, in one
// direction. One count is one bunch. Its rows are in Row.Owners.
type Actor struct {
	Meter
	Overhead Overhead
	Opens    int64 // of channels
}

// pieces is the overhead of a channel's bunches that have not been delivered.
// Until then it may not be known whose they are: an export piece leads the spawn.
type pieces struct{ header, export, resent int64 }

func (row *Row) partOf(owner *Class) *Amount {
	if row.lastOwner != owner || row.lastPart == nil {
		if row.Owners[owner] == nil {
			Put(&row.Owners, owner, new(Amount))
		}
		row.lastOwner, row.lastPart = owner, row.Owners[owner]
	}
	return row.lastPart
}

// own counts a delivered bunch toward its actor.
func (s *Sum) own(owner *Class, u *span.Bunch, l *load) {
	a, bits := &owner.Actor[s.Dir&1], l.bits+int64(u.HeaderBits)
	overhead := a.Overhead.during(s.Joining)
	overhead[span.BunchHeader] += int64(u.HeaderBits)
	overhead[span.BlockHeader] += l.bits - l.rowBits
	if u.Flags != span.OnWire|span.Delivered || u.ExportBits+u.SpawnBits > 0 {
		earlier := s.Flow.unowned[u.Channel]
		delete(s.Flow.unowned, u.Channel)
		overhead[span.BunchHeader] += earlier.header
		overhead[span.Resent] += earlier.resent
		overhead[span.Export] += earlier.export + int64(u.ExportBits)
		overhead[span.Spawn] += int64(u.SpawnBits)
		bits += earlier.header + earlier.resent + earlier.export + int64(u.ExportBits+u.SpawnBits)
		if u.Flags.Has(span.Open) {
			a.Opens++
		}
	}
	s.add(&a.Meter, bits, 1)
}

// ownUnusual follows the bunches that own does not see.
func (s *Sum) ownUnusual(u *span.Bunch) {
	f := s.Flow
	if u.Flags.Has(span.Delivered) && u.Class != nil {
		return
	}
	earlier, waits := f.unowned[u.Channel]
	resent := int64(u.HeaderBits + u.Bits)
	switch {
	case u.Flags.Has(span.NoActor):
		delete(f.unowned, u.Channel)
	case u.Flags.Has(span.Repeated) && u.Class != nil && !waits:
		a := &s.ClassOf(u.Class).Actor[s.Dir]
		a.Overhead.during(s.Joining)[span.Resent] += resent
		s.add(&a.Meter, resent, 1)
	case !waits && len(f.unowned) >= maxUnowned:
	case u.Flags.Has(span.Repeated):
		earlier.resent += resent
		Put(&f.unowned, u.Channel, earlier)
	default:
		earlier.header += int64(u.HeaderBits)
		earlier.export += int64(u.ExportBits)
		Put(&f.unowned, u.Channel, earlier)
	}
}
