package sum

import (
	"time"

	"repprof/decode/span"
	"repprof/internal/wire"
)

// exportAcks times how long a packet with GUID exports waits for its ack, one packet at a time.
type exportAcks struct {
	waiting bool
	seq     int
	since   time.Duration
	total   time.Duration
	count   int64
}

func (x *exportAcks) sent(p *span.Packet) {
	if !x.waiting && p.Dir == span.Down {
		x.waiting, x.seq, x.since = true, p.Seq, p.Time
	}
}

func (x *exportAcks) hear(p *span.Packet) {
	if p.Dir == span.Up && !p.Handshake && !p.Broken && !p.Cut && wire.SeqDiff(p.Ack, x.seq) >= 0 {
		x.waiting, x.total, x.count = false, x.total+p.Time-x.since, x.count+1
	}
}

// exportAckTime is the mean as the server sees it, wherever the capture was taken, or 0.
func (c *Conn) exportAckTime() time.Duration {
	x, down := &c.exportAcks, &c.Flows[span.Down]
	if x.count == 0 || down.echoes == 0 {
		return 0
	}
	return x.total/time.Duration(x.count) + down.echo/time.Duration(down.echoes)
}
