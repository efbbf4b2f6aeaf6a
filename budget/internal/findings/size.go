package findings

import (
	"cmp"
	"fmt"

	"repprof/decode/profile"
	"repprof/internal/units"
	"repprof/internal/wire"
)

const (
	onePacketBits = 8 * wire.MaxPacketBytes
	leastSplits   = 5 // on one actor
	busyPercent   = 95
	// wellAbove the limit, a rate shows that the server has a higher one.
	wellAbove = 1.25
)

func (j *judge) oversize() {
	for i := range j.Bunches {
		j.oversizeBunch(&j.Bunches[i])
	}
	for i := range j.Costs {
		if a := j.Costs[i].FastArray; a != nil {
			j.oversizeUpdate(i, a.MaxChanges, "changed", "Changes")
			j.oversizeUpdate(i, a.MaxDeletes, "deleted", "Deletions")
		}
	}
	j.oversizeDeclared()
}

func pagingAdvice(kind profile.Kind) string {
	switch kind {
	case profile.KindRPC:
		return "Send the data in pages of a few kB, one call each, and pace the calls."
	case profile.KindUnattributed:
		return "Spread the actor's data over several frames or actors. A schema for its class would name the property."
	}
	return "Fill it a page at a time over several frames, or split it between actors. A client that joins late gets all of it in one bunch."
}

func (j *judge) oversizeBunch(u *profile.Bunch) {
	limit := 8 * int64(j.Limits.MaxBunchBytes)
	severity := nearing(u.Bits, limit)
	if severity == "" || len(u.Contents) == 0 {
		return
	}
	top := u.Contents[0]
	text := fmt.Sprintf("One bunch was %s of the %s allowed, and %s of it was this", units.Size(u.Bits), units.Size(limit), units.Percent(share(top.Bits, u.Bits)))
	if u.Items > 1 {
		text += ", at " + units.Plural(u.Items, "item")
		if room := limit - (u.Bits - top.Bits); u.Bits < limit {
			text += "; it breaks at about " + units.Count(int64(float64(u.Items)*share(room, top.Bits))+1)
		}
	}
	j.raise(profile.Finding{
		ID: "oversize", Severity: severity, Subject: top.Subject, Place: u.Place, Direction: u.Direction,
		Source: j.row(top.Subject, u.Direction).Source, Value: float64((u.Bits + 7) / 8), Limit: float64(j.Limits.MaxBunchBytes), Unit: "bytes",
		Message: text + ". The engine refuses to send a bunch past the limit.",
		Advice:  pagingAdvice(top.Kind), Contents: u.Contents, Dump: dumpPacket(u.Place),
	})
}

func (j *judge) oversizeUpdate(cost int, most profile.Figure, did, setting string) {
	severity := nearing(most.Value, int64(j.Limits.FastArrayChanges))
	if severity == "" {
		return
	}
	f, _ := j.about("oversize", severity, profile.Witness{Cost: cost, Place: most.Place})
	f.Value, f.Limit, f.Unit = float64(most.Value), float64(j.Limits.FastArrayChanges), "items"
	f.Message = fmt.Sprintf("One update %s %s of the %s items allowed (net.MaxNumberOfAllowedTArray%sPerUpdate). Past that the client rejects the update.",
		did, units.Count(most.Value), units.Count(j.Limits.FastArrayChanges), setting)
	f.Advice = "Spread the changes over several frames, or split the array. To a client that joins late, every item is a change."
	j.raise(f)
}

// oversizeDeclared covers what no capture can show, since the sender refuses it.
func (j *judge) oversizeDeclared() {
	for _, size := range j.Declared {
		if !size.Refused || size.Stock || size.Class == "" {
			continue
		}
		kind := profile.Kind(size.Kind)
		f := profile.Finding{
			ID: "oversize", Severity: profile.Error, Subject: size.Class + "." + size.Name, Source: size.Source,
			Value: float64((size.MaxBits + 7) / 8), Limit: float64(j.Limits.MaxBunchBytes), Unit: "bytes", Advice: pagingAdvice(kind),
		}
		limit := units.Bytes(j.Limits.MaxBunchBytes)
		breaks := cmp.Or(size.BreaksAt, size.BreaksBy)
		switch changes := int64(j.Limits.FastArrayChanges); {
		case size.Overfull != "" && (breaks == wire.MaxArrayCount || size.MaxBits <= 8*int64(j.Limits.MaxBunchBytes)):
			f.Value, f.Limit, f.Unit = float64(max(size.MaxItems, wire.MaxArrayCount+1)), wire.MaxArrayCount, "items"
			f.Message = fmt.Sprintf("The schema allows %s more items than an array's count can say: it breaks at %s.", size.Overfull, units.Count(wire.MaxArrayCount))
		case kind == profile.KindFastArray && size.MaxItems > changes && size.MaxBits <= 8*int64(j.Limits.MaxBunchBytes):
			f.Value, f.Limit, f.Unit = float64(size.MaxItems), float64(changes), "items"
			f.Message = fmt.Sprintf("The schema allows %s, and one update may change only %s.", units.Plural(size.MaxItems, "item"), units.Count(changes))
		case size.MaxBits == 0:
			f.Value, f.Limit, f.Unit = float64(size.MaxItems), float64(breaks), "items"
			f.Message = fmt.Sprintf("The schema allows %s, and even the smallest pass the %s bunch limit at %s.", units.Plural(size.MaxItems, "item"), limit, units.Count(breaks))
		case breaks > 0 && size.MaxItems > 0:
			f.Message = fmt.Sprintf("The schema allows %s at %s, and it can pass the %s bunch limit from %s.",
				units.Size(size.MaxBits), units.Plural(size.MaxItems, "item"), limit, units.Count(breaks))
		default:
			f.Message = fmt.Sprintf("The schema allows %s, which with its framing passes the %s bunch limit.", units.Size(size.MaxBits), limit)
		}
		if size.Defaulted != "" {
			f.Message += " That rests on the schema's defaults, since " + size.Defaulted + " has no bound of its own."
		}
		f.Message += " What the engine refuses to send is in no capture."
		j.raise(f)
	}
}

func (j *judge) splitUpdate() {
	for _, s := range j.Evidence.Splits {
		if s.OneActor < leastSplits {
			continue
		}
		f, _ := j.about("split-update", profile.Info, s.Witness)
		f.Value, f.Limit, f.Unit = float64(s.Pieces), float64(j.Limits.PartialReliableThreshold), "pieces"
		f.Message = fmt.Sprintf("%s were too large for one packet, and went in up to %d pieces.", units.Plural(s.Updates, "update"), s.Pieces)
		if s.Promoted < s.Updates {
			f.Message += " One lost piece loses a whole update."
		}
		if s.Promoted > 0 {
			f.Message += fmt.Sprintf(" %s reached net.PartialBunchReliableThreshold and became reliable, which pauses the actor until it is acked.", units.Count(s.Promoted))
		}
		f.Advice = "Keep an update under 950 B: change fewer items in one frame, shrink them, or use a fast array."
		j.raise(f)
	}
}

func (j *judge) saturation() {
	for _, s := range j.Evidence.Saturations {
		limit := 8 * int64(s.RateLimit)
		if s.Burst && s.DebtBits < limit || !s.Burst && 100*s.Rate < busyPercent*limit {
			continue
		}
		f, c := j.about("saturation", profile.Warning, s.Witness)
		f.Value, f.Limit, f.Unit = float64(s.Rate/8), float64(s.RateLimit), "bytes/s"
		repay, cause := duration(share(s.DebtBits, limit)), fmt.Sprintf("This row was %s of that second.", units.Percent(s.Share))
		f.Advice = "Send less of it: replicate it only to those who need it, or lower NetUpdateFrequency or NetCullDistanceSquared. Raising MaxClientRate and ConfiguredInternetSpeed comes last."
		held := fmt.Sprintf("Traffic to the %s held at %s for 3 s, against a limit of %s.", receiver(c.Direction), units.Rate(s.Rate), units.Rate(limit))
		switch {
		case s.Burst:
			f.Message = fmt.Sprintf("A burst went %s over the limit of %s, and nothing replicates for the %s that it takes to catch up. %s",
				units.Size(s.DebtBits), units.Rate(limit), repay, cause)
			f.Advice = "Spread it over several frames: the engine checks the rate only between actors, and never for reliable RPCs."
		case float64(s.Rate) > wellAbove*float64(limit):
			f.Message = fmt.Sprintf("%s %s Either reliable traffic, which is never held back, passes the limit, or the server's is higher: limits.client_rate in a schema file sets it.", held, cause)
		default:
			f.Message = fmt.Sprintf("%s It got %s ahead of the limit, which takes %s to catch up, and actors wait meanwhile. %s", held, units.Size(s.DebtBits), repay, cause)
		}
		f.Message += j.assumed("client_rate")
		j.raise(f)
	}
}

func receiver(dir profile.Direction) string {
	if dir == profile.Up {
		return "server"
	}
	return "client"
}
