package dump

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"repprof/decode/span"
	"repprof/internal/names"
)

// A Filter picks what is shown. The zero value shows everything.
type Filter struct {
	Packet       int64
	Class, Field string // patterns
	// Actor is a pattern for an actor's class or name, or else a GUID.
	Actor       string
	Channel     *uint32
	From, Until time.Duration
}

// history reports whether only some fields are shown, without their packets.
func (f *Filter) history() bool { return f.Class != "" || f.Field != "" }

// life reports whether only the bunches of some actors or of one channel are shown.
func (f *Filter) life() bool { return f.Actor != "" || f.Channel != nil }

// guid is that of Actor, or 0 if it is none.
func (f *Filter) guid() uint64 {
	guid, err := strconv.ParseUint(strings.TrimPrefix(f.Actor, "#"), 10, 64)
	if err != nil {
		return 0
	}
	return guid
}

// wantsPacket reports whether anything in p is to be shown.
func (d *Dumper) wantsPacket(p *span.Packet) bool {
	o := &d.opts
	switch {
	case p.Time < o.From, o.Packet > 0 && p.Frame != o.Packet:
		return false
	case p.Bits == 0 && len(p.Spans) == 0:
		return o.Packet > 0 && !o.life() && !o.history() && isDuplicate(p)
	case !o.life():
		return !o.history() || slices.ContainsFunc(p.Spans, d.wants)
	}
	for i := range p.Bunches {
		b := &p.Bunches[i]
		if !d.wantsBunch(p, b) {
			continue
		}
		d.matched = true
		hasField := func(k span.Block) bool { return slices.ContainsFunc(p.Spans[k.Spans.From:k.Spans.To], d.wants) }
		if !o.history() || slices.ContainsFunc(p.Blocks[b.Blocks.From:b.Blocks.To], hasField) {
			return true
		}
	}
	return false
}

func (d *Dumper) wantsBunch(p *span.Packet, b *span.Bunch) bool {
	switch o := &d.opts; {
	case o.Channel != nil && b.Channel != *o.Channel:
		return false
	case o.Actor == "":
		return true
	case b.Actor == nil:
		return false
	case d.guid != 0:
		isWanted := func(k span.Block) bool { return k.Object.GUID == d.guid }
		return b.Actor.GUID == d.guid || slices.ContainsFunc(p.Blocks[b.Blocks.From:b.Blocks.To], isWanted)
	}
	class := b.Actor.Class.Name
	wanted, known := d.actors[class]
	if !known {
		wanted = names.Match(d.opts.Actor, class)
		d.actors[class] = wanted
	}
	return wanted || b.Actor.Name != "" && names.Match(d.opts.Actor, b.Actor.Name)
}

// noLife says why no bunch matched.
func (d *Dumper) noLife() error {
	o, where := &d.opts, ""
	if o.Channel != nil {
		where = fmt.Sprintf(" on channel %d", *o.Channel)
	}
	switch {
	case o.Actor == "":
		return fmt.Errorf("nothing was sent%s", where)
	case d.guid != 0:
		return fmt.Errorf("no object with the GUID %d was sent%s", d.guid, where)
	}
	return fmt.Errorf("no actor of class %q was sent%s%s", o.Actor, where, names.Hint(o.Actor, slices.Collect(maps.Keys(d.actors))))
}

func isUnreadable(s span.Span) bool { return s.Row != nil && s.Row.Name == span.ReasonUnreadable }

func (d *Dumper) nothing() error {
	o := &d.opts
	classes, fields := map[string]bool{}, map[string]bool{}
	for row := range d.wanted {
		classes[row.Class.Name] = true
		if o.wantsClass(row) {
			fields[row.Name] = true
		}
	}
	switch {
	case !d.inTime && o.Packet == 0 && o.From+o.Until > 0:
		return errors.New("there is no game traffic in the time that --from and --until leave")
	case d.hidden && (o.life() || o.history()):
		return errors.New("the traffic is encrypted, so what it holds cannot be seen: pass the game's key with --key-file")
	case o.life() && !d.matched:
		return d.noLife()
	case len(classes) > 0 && len(fields) == 0:
		return fmt.Errorf("no object of class %q was sent%s", o.Class, names.Hint(o.Class, slices.Collect(maps.Keys(classes))))
	case d.holder != nil:
		return fmt.Errorf("%q is a member of %s.%s, and is shown with it: pass --field %[3]q", o.Field, d.holder.Class.Name, d.holder.Name)
	case len(fields) > 0:
		return fmt.Errorf("no field %q was sent%s", o.Field, names.Hint(o.Field, slices.Collect(maps.Keys(fields))))
	case o.Packet > 0 && !o.history():
		return fmt.Errorf("frame %d is not one of the game's packets that were asked for", o.Packet)
	}
	return fmt.Errorf("the filters leave nothing to show")
}

func (f *Filter) wantsClass(row *span.Row) bool {
	return f.Class == "" || names.Match(f.Class, row.Class.Name)
}

func (d *Dumper) wants(s span.Span) bool {
	if s.Kind == span.Member && d.shown == 0 && d.holder == nil {
		d.findHolder(s.Row)
	}
	if s.Kind != span.Top {
		return false
	}
	row, field := s.Row, d.opts.Field
	wanted, known := d.wanted[row]
	if !known {
		wanted = field == ""
		for _, name := range []string{row.Name, row.Class.Name + "." + row.Name} {
			// A flattened struct or a static array stands for all its members.
			wanted = wanted || names.Match(field, name) || names.Match(field+".*", name) || names.Match(field+"[*", name)
		}
		wanted = wanted && d.opts.wantsClass(row)
		d.wanted[row] = wanted
	}
	return wanted
}

func (d *Dumper) findHolder(member *span.Row) {
	top := member
	for top.Parent != nil {
		top = top.Parent
	}
	asked := d.opts.Field[strings.LastIndexByte(d.opts.Field, '.')+1:]
	if strings.EqualFold(member.Name, asked) && d.opts.wantsClass(top) {
		d.holder = top
	}
}
