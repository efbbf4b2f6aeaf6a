package shard

import (
	"repprof/decode/internal/handler"
	"repprof/decode/span"
)

// Expects reports whether a datagram, with its bitio.Slack, carries on this connection's sequence numbers.
func (c *Conn) Expects(data []byte, dir span.Direction) bool {
	if c.Handlers != nil {
		data, _ = c.Handlers.Peek(data)
	}
	return c.Conn.Expects(data, dir)
}

// undoHandlers decrypts p if it can, and reports whether p is then a plain packet.
func (c *Conn) undoHandlers(p *span.Packet) bool {
	var result handler.Result
	p.Data, result = c.Handlers.Open(p.Data, int(p.Dir))
	if result == (handler.Result{}) {
		return true
	}
	// Packets that are held back keep the pointer, so what it points at never changes.
	if result != c.lastResult {
		c.lastResult, c.lastHandled = result, &span.Handled{
			Encryption: result.Encryption.String(), WereDamaged: result.WereDamaged,
			NoKey: result.Outcome == handler.NoKey, WrongKey: result.Outcome == handler.WrongKey, Damaged: result.Outcome == handler.Damaged,
			CompressedBytes: result.CompressedBytes, PlainBytes: result.PlainBytes,
		}
	}
	p.Handled = c.lastHandled
	return result.Outcome == handler.Plain
}
