// Package span is what the decoder hands on: packets, cut into labelled spans
// of bits. Captures and Unreal replays both arrive in this shape. To write an
// analysis of your own, implement Sink and pass it to decode.Run.
//
// Over a whole connection each bit is counted once, either in Packet.Overhead
// or in a span of kind Top. Within one packet the two need not add up to its
// size: a bunch that is joined from pieces, or that waited for a lost one, is
// reported with the packet that completes it.
//
// A sink must change nothing that it is given.
package span

// A Sink receives packets, in the order of the capture, except that frames which a
// tap swapped are put back in the order of their sequences. Times never fall.
type Sink interface {
	// Packet may keep the Conn, Object, Class and Row pointers that it meets, and
	// use them as map keys, but not p or any of its slices.
	Packet(p *Packet)
}

// Sinks lets several sinks read one pass. Each gets every packet, in turn.
type Sinks []Sink

// Packet implements Sink.
func (all Sinks) Packet(p *Packet) {
	for _, sink := range all {
		sink.Packet(p)
	}
}
