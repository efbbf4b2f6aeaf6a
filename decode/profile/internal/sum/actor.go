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
type pieces struct {
	header, export, resent int64
	// Whole bunches that wait for their turn keep their headers apart, so that each gets its own.
	wholes, wholeHeaders int64
}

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
func (s *Sum) own(l *load) {
	u, a := l.bunch, &l.owner.Actor[s.Dir&1]
	overhead := a.Overhead.during(s.Joining)
	overhead[span.BunchHeader] += int64(u.HeaderBits)
	overhead[span.BlockHeader] += l.bits - l.rowBits
	bits := l.bits + int64(u.HeaderBits)
	if !isUsual(u) {
		bits += s.ownExtras(a, u)
	}
	s.add(&a.Meter, bits)
}

// ownExtras counts what an unusual bunch costs beside its header and blocks, and returns that.
func (s *Sum) ownExtras(a *Actor, u *span.Bunch) int64 {
	overhead, earlier := a.Overhead.during(s.Joining), s.Flow.unowned[u.Channel]
	if earlier.wholes > 0 && u.Flags&(span.OnWire|span.Partial) == 0 {
		header := earlier.wholeHeaders / earlier.wholes
		earlier.header, earlier.wholes, earlier.wholeHeaders = earlier.header+header, earlier.wholes-1, earlier.wholeHeaders-header
	}
	if earlier.wholes > 0 {
		s.Flow.unowned[u.Channel] = pieces{wholes: earlier.wholes, wholeHeaders: earlier.wholeHeaders}
	} else {
		delete(s.Flow.unowned, u.Channel)
	}
	overhead[span.BunchHeader] += earlier.header
	overhead[span.Resent] += earlier.resent
	overhead[span.Export] += earlier.export + int64(u.ExportBits)
	overhead[span.Spawn] += int64(u.SpawnBits)
	if u.Flags.Has(span.Open) {
		a.Opens++
	}
	return earlier.header + earlier.resent + earlier.export + int64(u.ExportBits+u.SpawnBits)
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
		s.add(&a.Meter, resent)
	case !waits && len(f.unowned) >= maxUnowned:
	case u.Flags.Has(span.Repeated):
		earlier.resent += resent
		Put(&f.unowned, u.Channel, earlier)
	default:
		if u.Flags&(span.OnWire|span.Partial|span.Delivered) == span.OnWire {
			earlier.wholes, earlier.wholeHeaders = earlier.wholes+1, earlier.wholeHeaders+int64(u.HeaderBits)
		} else {
			earlier.header += int64(u.HeaderBits)
		}
		earlier.export += int64(u.ExportBits)
		Put(&f.unowned, u.Channel, earlier)
	}
}
