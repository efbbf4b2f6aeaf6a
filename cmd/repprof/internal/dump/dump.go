package dump

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"repprof/decode/span"
	"repprof/internal/queue"
)

// Options say how it is shown.
type Options struct {
	Filter
	JSON      bool
	Identify  bool
	ManyFiles bool
}

// A Dumper is a span.Sink that writes what its filter keeps. Each packet waits for
// its ack, so that it can be marked as lost.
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
	matched bool // some bunch was of the actor or the channel that was asked for
	replay  bool
	inTime  bool            // some packet came between From and Until
	hidden  bool            // some were encrypted, and not read
	guid    uint64          // that was asked for
	actors  map[string]bool // whether each class is wanted
	acks    acks
	spawns  spawns
	waiting queue.Queue[*packet] // for their acks
	err     error
}

// New returns a Dumper that calls stop when it needs no more packets.
func New(w io.Writer, opts Options, stop func()) *Dumper {
	return &Dumper{spawns: spawns{},
		w: w, opts: opts, stop: stop, values: values{names: map[guid]string{}}, wanted: map[*span.Row]bool{},
		guid: opts.guid(), actors: map[string]bool{}, acks: acks{lanes: map[*span.Conn]*[2]lane{}},
	}
}

// Packet implements span.Sink.
func (d *Dumper) Packet(p *span.Packet) {
	d.values.learn(p)
	d.acks.observe(p)
	d.spawns.observe(p)
	o := &d.opts
	// Frames that were merged by time, or put back in sequence, do not come in the order of their numbers.
	d.reached = d.reached || p.Frame == o.Packet
	past := o.Until > 0 && p.Time > o.Until || o.Packet > 0 && d.reached && p.Frame > o.Packet && !o.ManyFiles
	if d.shown == 0 && !past && p.Time >= o.From {
		d.inTime = true
		d.hidden = d.hidden || p.Conn.Server.Unreadable == "encryption" && slices.ContainsFunc(p.Spans, isUnreadable)
	}
	if !past && d.wantsPacket(p) {
		d.shown++
		d.replay = p.Conn.Server.Replay
		d.waiting.Push(d.packet(p))
	}
	d.writeDue(false)
	if past && d.waiting.Len() == 0 || d.err != nil {
		d.stop()
	}
}

// writeDue writes the packets that need wait no longer for their acks, or else all of them.
func (d *Dumper) writeDue(all bool) {
	for q := &d.waiting; q.Len() > 0 && d.err == nil && (all || q.Len() > maxWaiting || d.acks.isDue(*q.At(0))); {
		first, p := q.Head() == 0, q.Pop()
		d.acks.annotate(p)
		d.err = d.write(p, first)
	}
}

func (d *Dumper) write(p *packet, first bool) error {
	if !d.opts.JSON {
		var note []byte
		if first && d.replay {
			note = []byte(replayNote + "\n\n")
		}
		_, err := d.w.Write(appendText(note, p, d.opts.history()))
		return err
	}
	before := ",\n"
	if first {
		before = `{"format":"repprof.dump","version":1,` + d.replayKey() + `"packets":[` + "\n"
	}
	data, err := json.Marshal(p)
	if err == nil {
		_, err = fmt.Fprintf(d.w, "%s%s", before, data)
	}
	return err
}

const replayNote = "A replay has its own update rate and framing: each size here includes a handle and a length."

func (d *Dumper) replayKey() string {
	if d.replay {
		return `"source":"replay",`
	}
	return ""
}

// Close ends the output. It is an error if the filter kept nothing.
func (d *Dumper) Close() error {
	d.writeDue(true)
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
