package trials

import (
	"slices"
	"testing"
	"time"

	"repprof/decode"
	"repprof/decode/profile"
	"repprof/decode/span"
)

// An update is one send of something that a rule can limit.
type update struct {
	conn   int
	dir    span.Direction
	bits   int64
	frames []int64 // that carried its pieces
}

// A ledger lists the updates of a whole capture, by rule: "class: Chest". It shares
// nothing with the profile, and says what of a subject lay in the frames that a recording lacks.
type ledger struct {
	updates map[string][]update
	// pieces has the frames of the bunches that are on the wire and not yet delivered, oldest first.
	pieces map[channelKey][]piece
	bits   map[int64]int64 // by frame
	// read has, for each frame, the frames that carried the bunches which were read with it.
	read map[int64][]int64
}

type channelKey struct {
	conn    int
	dir     span.Direction
	channel uint32
}

type piece struct {
	frame    int64
	seq      int32
	reliable bool
}

func newLedger(t testing.TB, g *game) *ledger {
	l := &ledger{updates: map[string][]update{}, pieces: map[channelKey][]piece{}, bits: map[int64]int64{}, read: map[int64][]int64{}}
	d, err := decode.New(g.options, l)
	if err != nil {
		t.Fatal(err)
	}
	for i := range g.datagrams {
		d.Datagram(&g.datagrams[i]) // an error comes again from Close
	}
	if _, err := d.Close(); err != nil {
		t.Fatal(err)
	}
	return l
}

// Packet implements span.Sink.
func (l *ledger) Packet(p *span.Packet) {
	add := func(rule string, bits int32, frames ...int64) {
		l.updates[rule] = append(l.updates[rule], update{p.Conn.Index, p.Dir, int64(bits), frames})
	}
	l.bits[p.Frame] += int64(p.Bits)
	add(anyPacket, int32(p.Bits), p.Frame)
	for _, u := range p.Bunches {
		frames := l.framesOf(p, &u)
		l.read[p.Frame] = append(l.read[p.Frame], frames...)
		if u.Class != nil || u.Flags.Has(span.Partial) {
			add(anyBunch, u.HeaderBits+u.Bits, frames...)
		}
		for _, k := range p.Blocks[u.Blocks.From:u.Blocks.To] {
			wholes := map[string]int32{}
			for _, s := range p.Spans[k.Spans.From:k.Spans.To] {
				if s.Kind == span.Top {
					wholes["class: "+k.Class.Name] += s.Bits
				}
				switch {
				case s.Kind == span.Struct:
					for range 1 + s.Value {
						add("struct: "+s.Row.Name, s.Bits, frames...)
					}
				case s.Kind == span.Top && s.Row.Kind == span.RPC:
					add("rpc: "+k.Class.Name+"."+s.Row.Name, s.Bits, frames...)
				case s.Kind == span.Top && s.Row.Property != nil:
					wholes["property: "+k.Class.Name+"."+s.Row.Property.Name] += s.Bits
				}
			}
			for rule, bits := range wholes {
				add(rule, bits, frames...)
			}
		}
	}
}

// Actors, categories and connections are given the benefit of all bunches or packets.
const anyBunch, anyPacket = "bunch", "packet"

// framesOf returns the frames that carried a bunch.
func (l *ledger) framesOf(p *span.Packet, u *span.Bunch) (frames []int64) {
	key, reliable := channelKey{p.Conn.Index, p.Dir, u.Channel}, u.Flags.Has(span.Reliable)
	if u.Flags.Has(span.OnWire) {
		if !u.Flags.Has(span.Delivered) && !u.Flags.Has(span.Repeated) {
			l.pieces[key] = append(l.pieces[key], piece{p.Frame, u.Seq, reliable})
		}
		return []int64{p.Frame}
	}
	pieces := l.pieces[key]
	for i := len(pieces) - 1; i >= 0 && len(frames) < int(u.Pieces); i-- {
		if c := pieces[i]; c.reliable == reliable && (!reliable || c.seq <= u.Seq && c.seq > u.Seq-int32(u.Pieces)) {
			frames = append(frames, c.frame)
		}
	}
	return frames
}

// excuses reports whether the excess of a subject over its limit can lie wholly in the missing frames.
func (l *ledger) excuses(c *limit, missing map[int64]bool, whole *profile.Profile) bool {
	// A bunch is known for a resend only by its first send.
	if c.subject == "resent" && len(missing) > 0 {
		return true
	}
	list := l.updates[c.selector+": "+c.subject]
	switch c.selector {
	case "actor":
		list = l.updates[anyBunch]
	case "category", "connection":
		list = l.updates[anyPacket]
	}
	var count, bits, largestKept, largestMissing int64
	for _, u := range list {
		var lacks, lacksBits int64
		for _, frame := range u.frames {
			if missing[frame] {
				lacks, lacksBits = lacks+1, lacksBits+l.bits[frame]
			}
		}
		if u.dir.String() != c.direction {
			continue
		}
		if bits += min(lacksBits, u.bits); lacks == int64(len(u.frames)) {
			count, largestMissing = count+1, max(largestMissing, u.bits)
		} else {
			largestKept = max(largestKept, u.bits)
		}
	}
	excess := c.figure - c.most
	switch c.key {
	case "max_size":
		// An actor's update has headers and exports too, which the ledger does not put together.
		if c.selector == "actor" || c.selector == "category" || c.selector == "connection" {
			inPieces := c.selector == "category" && slices.ContainsFunc(l.read[c.frame], func(frame int64) bool { return missing[frame] })
			return missing[c.frame] || inPieces
		}
		return float64(largestKept) <= c.most && largestMissing > 0
	case "max_p99_size":
		return count > 0 && (c.selector == "actor" || float64(largestMissing) > c.most)
	case "max_call_rate":
		return float64(count) >= excess
	case "max_reliable_buffer", "fail_on":
		return len(missing) > 0
	case "max_mean_rate":
		steady := time.Hour.Seconds()
		for _, conn := range whole.Connections {
			if conn.SteadySeconds > 0 {
				steady = min(steady, conn.SteadySeconds)
			}
		}
		return float64(bits)/steady >= excess
	}
	return float64(bits) >= excess
}
