package probe

import (
	"slices"

	"repprof/decode/internal/handler"
	"repprof/decode/internal/iris"
	"repprof/internal/bitio"
	"repprof/internal/engine"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// A Sample is one datagram of a flow.
type Sample = handler.Sample

// A Framing is how a flow's packets and bunches are laid out.
type Framing struct {
	// Dialect's NetVersion only tells how many partial flags there are, and whether there is a history anchor.
	Dialect wire.Dialect
	Server  int // the end that is the server
	// Sure is set if the traffic holds what only one end sends, and not RPCs alone.
	Sure bool
	// Parsed of the Packets, handshakes aside, end on their last bit.
	Parsed, Packets int
	// Actors is how many of those have a bunch for an actor, and Iris how many have one of Iris.
	Actors, Iris int
}

// Readable reports whether most packets parse.
func (f *Framing) Readable() bool { return 2*f.Parsed >= f.Packets }

const (
	maxPrefixBits = 32
	// maxFramed is how many samples each framing is tried on.
	maxFramed = 96
)

// FindFraming returns the framing under which most samples parse. greeting is
// the flow's handshake, and may be nil. server is the end that is known to be
// the server, or -1; likely is the one to take if the traffic does not tell.
func FindFraming(samples []Sample, given *schema.Wire, greeting *Greeting, server, likely int) Framing {
	frames := framesToTry(given, greeting)
	samples, cookie := dataSamples(samples, &frames[0])
	first := likeliest(frames[0], given)
	best := Framing{Dialect: first, Server: max(server, 0), Packets: len(samples)}
	ends := []int{server}
	if server < 0 {
		ends = []int{likely, 1 - likely}
	}
	var bestVotes int
	// The handshake's own frame is tried whatever its sequences are, but then last: an idle
	// handler's byte also parses as one of the game's after the history, with nonsense for acks.
	bySequence := len(frames)
	if greeting != nil && !sequenced(samples, &frames[0], cookie) {
		frames = append(frames, frames[0])
	}
	for i, d := range frames {
		// Most frames are ruled out by their sequence numbers, which is cheap.
		if i < bySequence && !sequenced(samples, &d, cookie) {
			continue
		}
		for _, d := range bunchFormsToTry(d, given, samples) {
			for _, end := range ends {
				f, votes := frame(samples, d, end)
				if f.Parsed > best.Parsed || f.Parsed == best.Parsed && d == best.Dialect && votes > bestVotes {
					best, bestVotes = f, votes
				}
			}
			if best.Parsed == len(samples) {
				return best
			}
		}
	}
	// Among so many tries, a few packets of noise parse by chance.
	if best.Parsed < len(samples)/8 {
		best.Dialect.AfterHistoryBits, best.Dialect.BunchLengthBound = first.AfterHistoryBits, first.BunchLengthBound
	}
	return best
}

// likeliest completes a frame with the stock engine's form of bunches.
func likeliest(d wire.Dialect, given *schema.Wire) wire.Dialect {
	d.NetVersion, d.AfterHistoryBits = framingVersions(given)[0], options(given.AfterHistoryBits, 0)[0]
	d.BunchLengthBound = uint32(options(given.BunchLengthBound, 8*wire.MaxPacketBytes)[0])
	return d
}

// dataSamples leaves out handshakes, and all but a few of the packets that hold no bunch.
// It also returns the handshake's cookie, or nil.
func dataSamples(all []Sample, d *wire.Dialect) (samples []Sample, cookie *wire.Cookie) {
	const keepAliveBytes, enoughKeepAlives = 16, maxFramed / 4
	var h wire.Handshake
	keepAlives := 0
	for _, s := range all {
		if len(samples) == maxFramed {
			break
		}
		if ReadHandshake(&h, s.Data, d) {
			if h.Type == wire.HandshakeAck || cookie == nil && h.Type != wire.HandshakeInitial {
				cookie = new(h.Cookie)
			}
			continue
		}
		if len(s.Data)-bitio.Slack <= keepAliveBytes {
			if keepAlives++; keepAlives > enoughKeepAlives {
				continue
			}
		}
		samples = append(samples, s)
	}
	return samples, cookie
}

// framesToTry lists what may come before the packet header, likeliest first.
func framesToTry(given *schema.Wire, greeting *Greeting) (frames []wire.Dialect) {
	var bases []wire.Dialect
	if greeting != nil {
		bases = append(bases, greeting.Dialect)
	} else {
		for _, handlers := range options(given.Handlers, true, false) {
			for _, ids := range options(given.SessionIDs, true, false) {
				if handlers || !ids || given.SessionIDs != nil {
					bases = append(bases, wire.Dialect{Handlers: handlers, SessionIDs: ids, MagicBits: options(given.MagicBits, 0)[0]})
				}
			}
		}
	}
	for extra := range maxPrefixBits + 1 {
		for _, d := range bases {
			if d.PrefixBits = options(given.PrefixBits, extra)[0]; extra == 0 || given.PrefixBits == nil {
				frames = append(frames, d)
			}
			if greeting == nil && extra > 0 && given.MagicBits == nil {
				d.MagicBits, d.PrefixBits = extra, options(given.PrefixBits, 0)[0]
				frames = append(frames, d)
			}
		}
	}
	return frames
}

// bunchFormsToTry lists what may follow a frame, likeliest first.
func bunchFormsToTry(d wire.Dialect, given *schema.Wire, samples []Sample) (forms []wire.Dialect) {
	bounds := []int{8 * wire.MaxPacketBytes}
	for bound := 1 << 11; bound <= 1<<23; bound *= 2 {
		bounds = append(bounds, bound)
	}
	// The bound is 8 times the largest packet, which games fit to an MTU.
	largest := 0
	for _, s := range samples {
		largest = max(largest, len(s.Data)-bitio.Slack)
	}
	for _, bytes := range [...]int{1170, 1200, 1280, 1300, 1350, 1400, 1452, 1472, 1500, largest} {
		if bytes >= largest {
			bounds = append(bounds, 8*bytes)
		}
	}
	for _, d.AfterHistoryBits = range options(given.AfterHistoryBits, 0, 8, 16, 32) {
		for _, bound := range options(given.BunchLengthBound, bounds...) {
			for _, d.NetVersion = range framingVersions(given) {
				d.BunchLengthBound = uint32(bound)
				if given.AfterHistoryBits != nil && d.AfterHistoryBits >= wire.AnchorBits && hasAnchor(d.NetVersion) {
					// A schema may skip the anchor as if it were the game's own.
					anchored := d
					anchored.AfterHistoryBits -= wire.AnchorBits
					forms = append(forms, anchored)
				}
				forms = append(forms, d)
			}
		}
	}
	return forms
}

// framingVersions has a net version for each way of framing packets and bunches,
// likeliest first. A schema's is only the likeliest, since it may be out of date.
func framingVersions(given *schema.Wire) []int {
	versions := []int{engine.Default().NetVersion, wire.VersionCustomExports - 1, wire.VersionHistoryAnchor}
	if given.NetVersion == nil {
		return versions
	}
	own := *given.NetVersion
	return append([]int{own}, slices.DeleteFunc(versions, func(v int) bool {
		return hasAnchor(v) == hasAnchor(own) && v >= wire.VersionCustomExports == (own >= wire.VersionCustomExports)
	})...)
}

func hasAnchor(netVersion int) bool { return netVersion >= wire.VersionHistoryAnchor }

// sequenced reports whether, in that frame, most packets count on from the one
// before, or some count on from the cookie, as the plain ones among compressed packets do.
func sequenced(samples []Sample, d *wire.Dialect, cookie *wire.Cookie) bool {
	const maxStep, enoughSeeded = 3, 2
	var seqs [2][]int
	steps, pairs, seeded := 0, 0, 0
	for _, s := range samples {
		var r bitio.Reader
		var h wire.PacketHeader
		var f wire.Frame
		f.Read(&r, s.Data, len(s.Data)-bitio.Slack, d)
		h.Read(&r, d, false)
		if r.OK() && !f.Handshake {
			seqs[s.End] = append(seqs[s.End], h.Seq)
		} else {
			pairs++
		}
		if cookie != nil && r.OK() {
			if a, b := cookie.Sequences(); soonAfter(h.Seq, a) && soonAfter(h.Ack, b) || soonAfter(h.Seq, b) && soonAfter(h.Ack, a) {
				seeded++
			}
		}
	}
	for _, list := range seqs {
		slices.Sort(list) // a tap may have shuffled them
		for i := 1; i < len(list); i++ {
			if step := list[i] - list[i-1]; step > 0 && step <= maxStep {
				steps++
			}
			pairs++
		}
	}
	return 2*steps >= pairs || seeded >= enoughSeeded
}

func soonAfter(seq, first int) bool {
	diff := wire.SeqDiff(seq, first)
	return diff >= -1 && diff < 2*maxFramed
}

// frame tries one dialect with that end as the server. The votes are above 0 if
// the bunches look like those of a server and a client that way round.
func frame(samples []Sample, d wire.Dialect, server int) (f Framing, votes int) {
	f = Framing{Dialect: d, Server: server, Packets: len(samples)}
	for _, s := range samples {
		actors, hasIris, serverLike, sure, ok := parse(s.Data, &d, s.End == server)
		if !ok {
			continue
		}
		f.Parsed++
		if actors {
			f.Actors++
		}
		if hasIris {
			f.Iris++
		}
		if s.End != server {
			serverLike = -serverLike
		}
		votes, f.Sure = votes+serverLike, f.Sure || sure
	}
	return f, votes
}

// Fit returns how well the samples parse in a dialect that is already known.
func Fit(samples []Sample, d wire.Dialect, server int) Framing {
	samples, _ = dataSamples(samples, &d)
	f, _ := frame(samples, d, server)
	return f
}

func parse(data []byte, d *wire.Dialect, fromServer bool) (actors, hasIris bool, serverLike int, sure, ok bool) {
	// Clients send only RPCs, which servers send too, so any other sign outweighs all of those.
	const decisive = 1 << 16
	var r bitio.Reader
	var f wire.Frame
	var h wire.PacketHeader
	f.Read(&r, data, len(data)-bitio.Slack, d)
	h.Read(&r, d, fromServer)
	if hasAnchor(d.NetVersion) && !h.Anchored() {
		return false, false, 0, false, false
	}
	for r.Left() > 0 {
		var b wire.BunchHeader
		b.Read(&r, d)
		hasProperties := b.Bits > 0 && !b.Partial && r.Peek()&1 != 0
		if b.Channel == iris.Channel && hasProperties && !b.Reliable && int(b.Bits) <= r.Left() {
			isIris, hasState := iris.Recognise(data, int32(r.Pos()), b.Bits)
			hasIris, hasProperties = hasIris || isIris, hasState || !isIris
		}
		switch {
		case b.Channel == wire.ControlChannel && b.Open:
			serverLike, sure = serverLike-decisive, true
		case b.Channel <= wire.VoiceChannel:
		case b.Open || b.HasExports || b.HasMustBeMapped || hasProperties:
			actors, serverLike, sure = true, serverLike+decisive, true
		default:
			actors, serverLike = true, serverLike-1
		}
		r.Advance(int(b.Bits))
	}
	return actors, hasIris, serverLike, sure, r.Done() && !f.Handshake
}
