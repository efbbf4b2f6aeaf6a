package profile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"repprof/capture"
	"repprof/decode/internal/shard"
	"repprof/decode/profile/internal/price"
	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
	"repprof/internal/names"
	"repprof/internal/units"
	"repprof/internal/yamlfile"
	"repprof/replication/schema"
)

// WhatIf prices a change on all of src, which it does not close. A change that the
// traffic cannot price is an error, which gives the reason.
func WhatIf(ctx context.Context, src capture.Source, opts Options, change *schema.Change) (*Prediction, error) {
	f, err := newFeed(opts, shard.Count, inFull)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var pricers []*price.Pricer
	for _, b := range f.builders.each {
		pricers = append(pricers, price.New(change))
		for dir := range b.packets {
			b.packets[dir] = append(b.packets[dir], pricing{pricers[len(pricers)-1], stop})
		}
	}
	p, err := f.run(ctx, src)
	totals := price.NewTotals()
	for _, one := range pricers {
		if one.Err != nil {
			return nil, one.Err
		}
		totals.Merge(&one.Totals)
	}
	if err != nil {
		return nil, err
	}
	w := &predictor{Totals: &totals, p: p, change: change}
	prediction := w.predict()
	if err := w.refusal(prediction); err != nil {
		return nil, price.Refusal(change, err)
	}
	return prediction, nil
}

// pricing hands a shard's packets to its Pricer.
type pricing struct {
	*price.Pricer
	stop func()
}

func (pricing) Follows(span.Direction) bool { return true }

func (o pricing) Observe(b *builder) {
	c := b.Now.Conn
	o.Packet(b.Now.Packet, price.View{Counted: b.Counted, Owns: b.ownership().owns, RateLimit: rateLimit(c.Src, c.Netspeed)})
	if o.Err != nil {
		o.stop()
	}
}

// A predictor writes a Prediction from the totals of all shards.
type predictor struct {
	*price.Totals
	p      *Profile
	change *schema.Change
	doubts [2]price.Doubt // by direction
}

func (w *predictor) predict() *Prediction {
	out := &Prediction{
		Format: predictionFormat, Version: 1, Profile: w.p, Change: baseNames([]string{w.change.Name})[0],
		ClientSeconds: w.p.ClientSeconds, HeldBackBits: w.HeldBack, Rows: []PredictedRow{}, Overhead: []PredictedOverhead{},
	}
	for dir, d := range directions {
		t := w.p.Traffic(d)
		*out.Traffic(d) = PredictedTraffic{Predicted{BeforeBits: t.Bits, AfterBits: t.Bits}, t.Count, t.Count + w.Packets[dir]}
	}
	w.addUnknownClasses()
	w.addRows(out)
	for dir, d := range directions {
		w.addOverhead(out, span.Direction(dir))
		out.Traffic(d).Exact = w.doubts[dir] == 0 && len(w.Unread) == 0
	}
	out.Predicted = Predicted{w.p.Totals.Bits, out.Down.AfterBits + out.Up.AfterBits, out.Down.Exact && out.Up.Exact}
	out.Notes = w.notes(out)
	return out
}

// addUnknownClasses counts as unread what has no known class, since it may be of one that changes.
func (w *predictor) addUnknownClasses() {
	unknown := map[string]int64{}
	for i := range w.p.Classes {
		if c := &w.p.Classes[i]; w.Altered && !c.Known && c.Parent == "" && c.UnattributedBits > 0 {
			unknown[c.Name] += c.UnattributedBits
		}
	}
	maps.Copy(w.Unread, unknown)
}

func (w *predictor) addRows(out *Prediction) {
	for key, row := range w.Rows {
		if row.Before == row.After && row.DoNotFit == 0 {
			continue
		}
		// Joined updates may have begun before the part that is priced.
		figure := Predicted{row.Before, max(row.After, 0), row.Doubt == 0}
		out.Rows = append(out.Rows, PredictedRow{sum.Tidy(key.Class), sum.Tidy(key.Name), directions[key.Dir], figure, row.DoNotFit, row.LoseFraction})
		out.Traffic(directions[key.Dir]).AfterBits -= figure.SavingBits()
		w.doubts[key.Dir] |= row.Doubt
	}
	slices.SortFunc(out.Rows, func(a, b PredictedRow) int {
		return cmp.Or(cmp.Compare(b.SavingBits(), a.SavingBits()), cmp.Compare(a.Class, b.Class), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Direction, b.Direction))
	})
}

func (w *predictor) addOverhead(out *Prediction, dir span.Direction) {
	d, rows, packets := directions[dir], w.doubts[dir], w.PacketDoubt[dir]
	if w.p.Handlers.Encryption != "" && w.Overhead[dir] != [span.Property]int64{} {
		packets |= price.Repacked // its padding is not that of the plain packet
	}
	w.doubts[dir] |= packets
	before := w.p.Traffic(d).Categories.Overhead()
	for category, growth := range w.Overhead[dir] {
		if growth == 0 {
			continue
		}
		name := span.Category(category).String()
		bits := before[slices.IndexFunc(before, func(s Share) bool { return s.Name == name })].Bits
		figure := Predicted{bits, max(bits+growth, 0), rows == 0 && (packets == 0 || span.Category(category) == span.BlockHeader)}
		out.Overhead = append(out.Overhead, PredictedOverhead{name, d, figure})
		out.Traffic(d).AfterBits -= figure.SavingBits()
	}
}

var doubtNotes = []struct {
	price.Doubt
	text string
}{
	{price.Inferred, "The class of some of these rows is inferred: they are read as the known class that fits best."},
	{price.Placed, "Some values lay after one of unknown size, so their place was worked out from other blocks."},
	{price.Ownership, "Which client owns an actor is worked out from the traffic."},
	{price.Frequency, "The recorded updates within each new period are joined into one. The engine rounds a period up to whole ticks, and may save more."},
	{price.MadeFast, "A plain array's elements have no ids, so one that turns up at another index is taken to have moved there."},
	{price.Unchanged, "An update that would tell the client nothing new is taken not to be sent."},
	{price.Unrecorded, "Some new sizes depend on what the capture does not hold, such as a finer value or a default."},
	{price.Exports, "A repeated name is taken out whole, though another name may still need its GUID."},
	{price.Resends, "A resent bunch is taken to change in size as its first copy does."},
	{price.Repacked, "Bunches are packed into packets again, as the engine would at its default packet size."},
}

func (w *predictor) notes(out *Prediction) (notes []string) {
	switch {
	case len(out.Rows)+len(out.Overhead) > 0:
	case w.Altered || len(w.change.ExportOnce) > 0 || w.change.AckedWithin > 0:
		notes = append(notes, "Nothing that was sent in this traffic would change in size.")
	default:
		notes = append(notes, "The change gives nothing that differs on the wire from the schema.")
	}
	if w.HeldBack > 0 {
		notes = append(notes, fmt.Sprintf("At times, if only briefly, a client was at its rate limit. The server would use %s of the room for updates that it held back; the figures include that.",
			units.Rate(w.p.PerClient(w.HeldBack))))
	} else if w.doubts[span.Down]&price.RateLimit != 0 {
		notes = append(notes, "At times, if only briefly, a client was at its rate limit, where the size of one update decides how many others are sent.")
	}
	for _, note := range doubtNotes {
		if (w.doubts[span.Down]|w.doubts[span.Up])&note.Doubt != 0 {
			notes = append(notes, note.text)
		}
	}
	if class, bits := w.unread(); bits > 0 {
		notes = append(notes, fmt.Sprintf("%s that the change may apply to could not be read, and keeps its size. The largest part is in %s.",
			units.Rate(w.p.PerClient(bits)), class))
	}
	if w.p.Gaps.LateConnections > 0 && w.doubts[span.Down]&price.Ownership != 0 {
		notes = append(notes, "The capture starts after some clients joined. An actor that such a client owns, and never sends on, counts as another's.")
	}
	return notes
}

// unread returns all the bits that could not be read, and the class that has most.
func (w *predictor) unread() (class string, bits int64) {
	for _, name := range slices.Sorted(maps.Keys(w.Unread)) {
		bits += w.Unread[name]
		if w.Unread[name] > w.Unread[class] {
			class = name
		}
	}
	return sum.Tidy(class), bits
}

// refusal gives the reasons that only the whole traffic shows.
func (w *predictor) refusal(out *Prediction) error {
	class, unread := w.unread()
	switch {
	case !w.Planned && w.p.Gaps.UnreadableConnections > 0:
		return fmt.Errorf("the traffic cannot be read (%s)", w.p.Gaps.UnreadableCause)
	case !w.Planned:
		return errors.New("no actor was replicated in this traffic")
	}
	if err := cmp.Or(w.unknownName(), w.wrongScale()); err != nil {
		return err
	}
	if unread > 0 && len(out.Rows)+len(out.Overhead) == 0 {
		return fmt.Errorf("what it changes was not seen, and may lie in the %s that could not be read, led by %s: see repprof schema check",
			units.Size(unread), class)
	}
	return nil
}

func (w *predictor) unknownName() error {
	var classes, paths []string
	for i := range w.p.Classes {
		classes = append(classes, w.p.Classes[i].Name)
	}
	for i := range w.p.Actors {
		classes = append(classes, w.p.Actors[i].Class)
	}
	for _, name := range slices.Sorted(maps.Keys(w.Undeclared)) {
		if !slices.ContainsFunc(classes, func(seen string) bool { return strings.EqualFold(seen, name) }) {
			return fmt.Errorf("neither the schema nor the traffic has a class %s%s", name, names.Hint(name, classes))
		}
	}
	for i := range w.p.Exports {
		paths = append(paths, w.p.Exports[i].Path)
	}
	for _, pattern := range w.change.ExportOnce {
		if !slices.ContainsFunc(paths, func(path string) bool { return names.Match(pattern, path) }) {
			return fmt.Errorf("no export of this traffic matches %s%s", yamlfile.Quote(pattern), names.Hint(pattern, paths))
		}
	}
	return nil
}

func (w *predictor) wrongScale() error {
	for _, s := range slices.SortedFunc(maps.Keys(w.Scales), func(a, b price.Scale) int {
		return cmp.Or(cmp.Compare(a.Class, b.Class), cmp.Compare(a.Found, b.Found))
	}) {
		if w.Scales[s] > w.Scales[price.Scale{Class: s.Class, Assumed: s.Assumed, Found: s.Assumed}] {
			return fmt.Errorf("%s is read with movement: {location: %d}, but its spawns show that the game uses %d: say so in a --schema file first",
				s.Class, s.Assumed, s.Found)
		}
	}
	return nil
}
