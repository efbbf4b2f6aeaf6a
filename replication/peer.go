package replication

import (
	"errors"
	"time"

	"repprof/internal/bitio"
	"repprof/internal/engine"
	"repprof/internal/wire"
	"repprof/replication/internal/transport"
)

// A peer is either end of a connection: its control channel, and how it ends.
type peer struct {
	world  *world
	conn   *transport.Conn // nil until the handshake is done
	began  time.Duration
	joined bool
	closed bool
	reason string
}

const (
	// overflowCloseReason is the engine's name for wire.OverflowFailure.
	overflowCloseReason = "ReliableBufferOverflow"
	// maxReason bounds the text that a peer can leave with us.
	maxReason = 512
)

// Closed reports whether the connection has ended.
func (p *peer) Closed() bool { return p.closed }

// Reason says why the connection ended. It is empty if either side just left. It
// may be the other side's text, and hold anything.
func (p *peer) Reason() string { return p.reason }

// Saturated reports whether this side has used up its rate for now.
func (p *peer) Saturated() bool { return p.conn != nil && p.conn.Saturated() }

// Unacked returns how many of this side's reliable bunches have yet to be acked.
func (p *peer) Unacked() int {
	if p.conn == nil {
		return 0
	}
	return p.conn.Unacked()
}

// Stats describes what this side has sent.
func (p *peer) Stats() ConnStats {
	if p.conn == nil {
		return ConnStats{}
	}
	return ConnStats(p.conn.Stats)
}

func textMessage(id wire.MessageID, strings ...string) wire.Message {
	m := wire.Message{ID: id}
	copy(m.Strings[:], strings)
	return m
}

// say sends a control message. No more than a login's worth are ever sent, so
// they need not heed the limits.
func (p *peer) say(m wire.Message) {
	var w bitio.Writer
	m.Write(&w, &p.world.dialect)
	bunch := transport.Bunch{Reliable: true, Open: m.ID == wire.Hello, Exempt: true, Payload: &w}
	if _, err := p.conn.Send(p.conn.Channel(wire.ControlChannel), &bunch); err == nil {
		p.world.ledger.control += int64(w.Len())
	}
}

// closeChannel cannot fail: an empty bunch fits, and the buffer keeps a place for it.
func (p *peer) closeChannel(ch *transport.Channel, reason uint8) {
	_, _ = p.conn.Send(ch, &transport.Bunch{Reliable: true, Close: true, CloseReason: reason, Payload: new(bitio.Writer)})
}

// close tells the other side why, once, and ends the connection.
func (p *peer) close(reason string) {
	if p.closed {
		return
	}
	// A server cannot use the control channel before the client has opened it.
	if p.conn != nil && p.conn.Spoken() {
		if p.world.server != nil && reason != "" {
			p.say(textMessage(wire.Failure, reason))
		}
		switch {
		case !engine.Parse(p.world.settings.Schema.Engine).AtLeast(engine.UE5_0): // it has no such message
		case reason == wire.OverflowFailure:
			p.say(textMessage(wire.CloseReason, overflowCloseReason))
		case p.world.client != nil && reason != "":
			p.say(textMessage(wire.CloseReason, reason))
		}
		p.closeChannel(p.conn.Channel(wire.ControlChannel), wire.ClosedDestroyed)
	}
	p.reason = reason
	p.end()
}

func (p *peer) end() {
	if p.closed = true; p.conn != nil {
		p.conn.Close()
	}
}

func (p *peer) receive(in *transport.Inbox) {
	if err := p.conn.Receive(p.world.now, in.Frame, &in.Reader); err != nil {
		p.close(err.Error())
	}
}

func (p *peer) endFrame() {
	now, timeout := p.world.now, p.world.settings.Timeout
	switch {
	case p.closed:
	case p.conn == nil && now-p.began > timeout:
		p.close("the server did not answer")
	case p.conn == nil:
	case now-p.conn.Heard > timeout:
		p.close("the connection timed out")
	case !p.joined && now-p.began > timeout:
		p.close("the login timed out")
	default:
		if err := p.conn.EndFrame(now); err != nil {
			p.close(err.Error())
		}
	}
}

// readControl hands each message to login, but for those that end a connection.
func (p *peer) readControl(h *wire.BunchHeader, r *bitio.Reader, login func(*wire.Message) error) error {
	var m wire.Message
	for r.Left() > 0 && !p.closed {
		if m.Read(r, &p.world.dialect); !r.OK() {
			return errors.New("a control message does not parse")
		}
		if m.ID != wire.Failure && m.ID != wire.CloseReason {
			if err := login(&m); err != nil {
				return err
			}
		} else if p.reason == "" {
			p.reason = m.Strings[0][:min(len(m.Strings[0]), maxReason)]
		}
	}
	if h.Close {
		p.end()
	}
	return nil
}
