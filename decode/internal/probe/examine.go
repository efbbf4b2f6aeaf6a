package probe

import (
	"repprof/decode/internal/handler"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// A Flow is the first datagrams between two addresses, and what else is known of them.
type Flow struct {
	Samples []Sample
	Given   *schema.Wire
	// Greeting is its handshake, and Keyring the user's keys. Either may be nil.
	Greeting *Greeting
	Keyring  *handler.Keyring
	// Server is the end that is known to be the server, or -1. Likely is the one to
	// take if the traffic does not tell.
	Server, Likely int
}

// A Finding is a flow's handlers, and the framing of the samples that those leave Plain.
type Finding struct {
	Framing
	handler.Detection
}

// Examine finds how a flow is laid out, beneath its packet handlers if it has any.
func (f *Flow) Examine() Finding {
	found := Finding{f.findFraming(f.Samples, f.Given), handler.Detection{Plain: f.Samples}}
	if found.Parsed == found.Packets {
		return found
	}
	for _, frame := range f.handlerFrames() {
		detection := handler.Detect(f.Samples, frame, f.Keyring)
		if !detection.Found() || !f.believes(&detection, &frame) {
			continue
		}
		// Small plain packets look like Oodle's, so what a key has opened is first read as it is.
		if detection.Decrypted != handler.None && detection.Hidden > 0 {
			if opened := f.beneath(detection.WithoutShape(), &frame); opened.Readable() && opened.Parsed > found.Parsed {
				found = opened
			}
		}
		// Plain packets of one size can look like a handler's, and wrong AES keys can seem to fit.
		handled := f.beneath(detection, &frame)
		if (handled.Parsed > 0 || handled.Hidden > 0) && (!found.Readable() || handled.Parsed >= found.Parsed) {
			return handled
		}
		if found.Decrypted != handler.None {
			break
		}
	}
	return found
}

// beneath finds the framing of the samples that a detection leaves plain.
func (f *Flow) beneath(detection handler.Detection, frame *wire.Dialect) Finding {
	given := *f.Given
	given.MagicBits, given.SessionIDs, given.Handlers = &frame.MagicBits, &frame.SessionIDs, &frame.Handlers
	framing := f.findFraming(detection.Plain, &given)
	if framing.Parsed == 0 || framing.Dialect.PrefixBits < detection.PrefixBits() {
		given.PrefixBits = new(max(options(given.PrefixBits, 0)[0], detection.PrefixBits()))
		framing = f.findFraming(detection.Plain, &given)
	}
	return Finding{framing, detection}
}

// Fit returns how well the flow fits the dialect of its server, which is known.
func (f *Flow) Fit(d wire.Dialect) Finding {
	found := Finding{Fit(f.Samples, d, f.Server), handler.Detection{Plain: f.Samples}}
	if !found.Readable() && d.PrefixBits > 0 {
		found.Detection = handler.Detect(f.Samples, d, f.Keyring)
		found.Framing = Fit(found.Plain, d, f.Server)
	}
	return found
}

// handlerFrames lists what may come before the handlers' flags, likeliest first.
func (f *Flow) handlerFrames() (frames []wire.Dialect) {
	if f.Greeting != nil {
		return []wire.Dialect{f.Greeting.Dialect}
	}
	for magic := range maxMagicBits + 1 {
		for _, ids := range options(f.Given.SessionIDs, true, false) {
			// Only a key can confirm a magic header that no handshake has shown.
			isOpen := allows(f.Given.MagicBits, magic) && (magic == 0 || f.Given.MagicBits != nil || f.Keyring != nil)
			if isOpen && allows(f.Given.Handlers, true) {
				frames = append(frames, wire.Dialect{MagicBits: magic, SessionIDs: ids, Handlers: true})
			}
		}
	}
	return frames
}

// believes reports whether a detection is enough to go on. Without a handshake, a key or the
// user's word for the port, only the counter in AES-GCM's nonces tells a game from noise.
func (f *Flow) believes(d *handler.Detection, frame *wire.Dialect) bool {
	const enoughCounted = 8
	switch {
	case f.Greeting != nil || d.Decrypted != handler.None:
		return true
	case frame.MagicBits > 0 && f.Given.MagicBits == nil:
		return false
	}
	return f.Server >= 0 && d.Hidden >= min(len(f.Samples), enoughCounted) || d.Shape.Kind == handler.GCMByte && d.Hidden >= enoughCounted
}

func (f *Flow) findFraming(samples []Sample, given *schema.Wire) Framing {
	if f.Greeting == nil && f.Server >= 0 {
		if framing, found := findIris(samples, given, f.Server); found {
			return framing
		}
	}
	if len(samples) == 0 && f.Greeting == nil {
		return Framing{Dialect: likeliest(framesToTry(given, nil)[0], given), Server: f.Likely}
	}
	return FindFraming(samples, given, f.Greeting, f.Server, f.Likely)
}

// findIris looks for a usual framing under which the first samples hold Iris bunches.
// Those prove it, however few the samples are and however far apart.
func findIris(samples []Sample, given *schema.Wire, server int) (Framing, bool) {
	const maxTried = 16
	for _, d := range framesToTry(given, nil) {
		d = likeliest(d, given)
		for _, d.NetVersion = range framingVersions(given) {
			first, _ := frame(samples[:min(len(samples), maxTried)], d, server)
			if first.Iris > 0 && first.Parsed == first.Packets {
				all := Fit(samples, d, server)
				return all, all.Parsed == all.Packets
			}
		}
	}
	return Framing{}, false
}
