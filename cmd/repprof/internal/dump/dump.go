package dump

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"repprof/decode/span"
	"repprof/internal/names"
	"repprof/internal/units"
	"repprof/internal/wire"
)

// A Filter picks what is shown. The zero value shows everything.
type Filter struct {
	Packet       int64
	Class, Field string // patterns
	From, Until  time.Duration
}

// Options say how it is shown.
type Options struct {
	Filter
	JSON      bool
	Identify  bool
	ManyFiles bool
}

// A Dumper is a span.Sink that writes what its filter keeps.
type Dumper struct {
	w    io.Writer
	opts Options
	// stop is called once nothing more will be written.
	stop   func()
	values values
	wanted map[*span.Row]bool
	// holder is a field with a member of the name that was asked for, in case none has it.
	holder  *span.Row
	shown   int
	reached bool // the frame that was asked for has come
	err     error
}

// New returns a Dumper that calls stop when it needs no more packets.
func New(w io.Writer, opts Options, stop func()) *Dumper {
	return &Dumper{w: w, opts: opts, stop: stop, values: values{names: map[guid]string{}}, wanted: map[*span.Row]bool{}}
}

// history reports whether only some fields are shown, without their packets.
func (f *Filter) history() bool { return f.Class != "" || f.Field != "" }

// Packet implements span.Sink.
func (d *Dumper) Packet(p *span.Packet) {
	d.values.learn(p)
	o := &d.opts
	// Frames that were merged by time, or put back in sequence, do not come in the order of their numbers.
	d.reached = d.reached || p.Frame == o.Packet
	past := o.Until > 0 && p.Time > o.Until || o.Packet > 0 && d.reached && p.Frame > o.Packet && !o.ManyFiles
	if past || d.err != nil {
		d.stop()
		return
	}
	if p.Time < o.From || o.Packet > 0 && p.Frame != o.Packet || p.Bits == 0 && len(p.Spans) == 0 {
		return
	}
	if o.history() && !slices.ContainsFunc(p.Spans, d.wants) {
		return
	}
	out := d.packet(p)
	if d.shown++; !o.JSON {
		var note []byte
		if d.shown == 1 && p.Conn.Server.Replay {
			note = []byte(replayNote + "\n\n")
		}
		_, d.err = d.w.Write(appendText(note, out, o.history()))
		return
	}
	before := ",\n"
	if d.shown == 1 {
		before = `{"format":"repprof.dump","version":1,` + replayKey(p) + `"packets":[` + "\n"
	}
	data, err := json.Marshal(out)
	if d.err = err; err == nil {
		_, d.err = fmt.Fprintf(d.w, "%s%s", before, data)
	}
}

const replayNote = "A replay has its own update rate and framing: each size here includes a handle and a length."

func replayKey(p *span.Packet) string {
	if p.Conn.Server.Replay {
		return `"source":"replay",`
	}
	return ""
}

// Close ends the output. It is an error if the filter kept nothing.
func (d *Dumper) Close() error {
	switch {
	case d.err != nil:
		return d.err
	case d.shown == 0:
		return d.nothing()
	case d.opts.JSON:
		_, d.err = io.WriteString(d.w, "\n]}\n")
	}
	return d.err
}

func (d *Dumper) nothing() error {
	o := &d.opts
	classes, fields := map[string]bool{}, map[string]bool{}
	for row := range d.wanted {
		if classes[row.Class.Name] = true; o.wantsClass(row) {
			fields[row.Name] = true
		}
	}
	switch {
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

func (d *Dumper) packet(p *span.Packet) *packet {
	out := &packet{
		Packet: p.Frame, Seconds: p.Time.Seconds(), Connection: fmt.Sprintf("c%d", p.Conn.Index+1), Direction: p.Dir.String(), Bits: p.Bits,
		Unattributed: d.fields(p, p.Loose),
	}
	if d.opts.ManyFiles {
		out.File = p.File
	}
	if d.opts.Identify && p.Conn.Client.IsValid() {
		out.Address = p.Conn.Client.String()
	}
	for i := range p.Bunches {
		if b := d.bunch(p, &p.Bunches[i]); len(b.Blocks) > 0 || !d.opts.history() {
			out.Bunches = append(out.Bunches, b)
		}
	}
	if !d.opts.history() {
		describe(out, p)
	}
	return out
}

// describe adds what a packet holds besides its fields.
func describe(out *packet, p *span.Packet) {
	if !p.Handshake && !p.Broken && p.Bits > 0 && !p.Conn.Server.Replay {
		out.Sequence = new(p.Seq)
	}
	out.Notes = setWords([]word{
		{p.Handshake, "handshake"}, {p.Stale, "stale"}, {p.Cut, "cut short"}, {p.Broken && p.Handled == nil, "does not parse"},
		{p.Handled != nil, handledNote(p)},
		{p.Bits == 0, "left over when the connection ended"},
		{p.Lost > 0, "NAKs " + units.Plural(p.Lost, "packet")},
		{p.Missed > 0, "acks " + units.Plural(p.Missed, "packet") + " that the capture lacks"},
	})
	out.Overhead = map[string]int32{}
	for category, bits := range p.Overhead {
		if bits != 0 {
			out.Overhead[span.Category(category).String()] = bits
		}
	}
	for _, e := range p.Events {
		switch e.Kind {
		case span.Message:
			out.Events = append(out.Events, event{"message", messageText(e)})
		case span.Mapped:
			out.Events = append(out.Events, event{"guid", strings.TrimSpace(fmt.Sprintf("#%d %s", e.Value, e.Text))})
		case span.Token:
			out.Events = append(out.Events, event{"token", fmt.Sprintf("%d is %q", e.Value, e.Text)})
		case span.Resyncing:
			out.Events = append(out.Events, event{"resync", "the sender is resynchronising, and discards what it receives"})
		case span.Stall:
			out.Events = append(out.Events, event{"stall", fmt.Sprintf("channel %d, %s, waited %v for reliable bunch %d", e.Channel, e.Dir, e.Wait, e.Value)})
		case span.Mismatch:
			out.Events = append(out.Events, event{"mismatch", fmt.Sprintf("%s, at %d: %s", e.Object.Class.Name, e.Value, e.Text)})
		}
	}
}

func messageText(e span.Event) string {
	switch {
	case e.Text != "":
		return fmt.Sprintf("%s %q", e.ID, e.Text)
	case e.ID == wire.Netspeed:
		return fmt.Sprintf("%s %d", e.ID, e.Value)
	}
	return e.ID.String()
}

type word struct {
	set  bool
	text string
}

func setWords(all []word) (texts []string) {
	for _, w := range all {
		if w.set {
			texts = append(texts, w.text)
		}
	}
	return texts
}

func (d *Dumper) bunch(p *span.Packet, b *span.Bunch) bunch {
	has := b.Flags.Has
	out := bunch{Channel: b.Channel, HeaderBits: b.HeaderBits, Bits: b.Bits, Depth: b.Depth, Flags: setWords([]word{
		{has(span.Open), "open"}, {has(span.Close), "close"}, {has(span.Reliable), "reliable"}, {has(span.Repeated), "resent"},
		{has(span.Exports), "exports"}, {has(span.Partial | span.OnWire), "partial"},
		{has(span.Partial) && !has(span.OnWire), "joined"}, {b.Flags&(span.Partial|span.OnWire|span.Iris) == 0, "held"},
		{has(span.Iris | span.OnWire), "Iris"}, {has(span.Iris) && !has(span.OnWire), "batch"},
	})}
	if has(span.Reliable) && !p.Conn.Server.Replay {
		out.Sequence = new(b.Seq & wire.ChannelSeqMask)
	}
	if b.Pieces > 1 {
		out.Pieces = b.Pieces
	}
	for _, k := range p.Blocks[b.Blocks.From:b.Blocks.To] {
		if fields := d.fields(p, k.Spans); len(fields) > 0 || !d.opts.history() {
			o := k.Object
			out.Blocks = append(out.Blocks, block{o.Class.Name, o.Name, o.GUID, k.HeaderBits, k.Bits, k.Deleted, fields})
		}
	}
	return out
}

// fields nests the spans of a range by their depth.
func (d *Dumper) fields(p *span.Packet, in span.Range) []*field {
	var root field
	path, skipping := []*field{&root}, false
	for _, s := range p.Spans[in.From:in.To] {
		if s.Kind == span.Top {
			skipping = d.opts.history() && !d.wants(s)
		}
		if skipping || s.Kind == span.Struct {
			continue
		}
		path = path[:min(int(s.Depth)+1, len(path))]
		parent := path[len(path)-1]
		f := &field{Bits: s.Bits, typ: s.Row.Type}
		if s.Kind == span.Element && parent.typ != nil {
			f.typ = parent.typ.Elem
		}
		f.Value = d.values.read(p, s, f.typ)
		switch s.Kind {
		case span.Top:
			f.Kind, f.Name, f.Inferred, f.Estimated = s.Row.Kind.String(), s.Row.Name, s.Row.Inferred, s.Row.Estimated
		case span.Member:
			f.Kind, f.Name = "member", s.Row.Name
		case span.Element:
			f.Kind, f.Index = "element", new(s.Value)
		case span.Header:
			f.Kind = "header"
		case span.Delete:
			f.Kind, f.ID = "delete", new(s.Value)
		case span.Item:
			f.Kind, f.ID = "item", new(s.Value)
		}
		if _, untyped := parent.Value.(raw); untyped {
			parent.Value = nil // its members tell it
		}
		parent.Members, path = append(parent.Members, f), append(path, f)
	}
	return root.Members
}
