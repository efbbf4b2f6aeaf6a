package link

import (
	"repprof/decode/internal/iris"
	"repprof/decode/span"
	"repprof/internal/wire"
)

// maxIrisTrials is how many bunches of an unnamed channel are asked whether they are Iris's.
const maxIrisTrials = 16

// detectIris names the DataStream channel of a connection whose start the capture
// lacks. Iris has no actor channels, so the first of those ends the question.
func (c *Conn) detectIris(b *bunchAt) {
	switch {
	case b.Channel > iris.Channel || c.channels.Spawns > 0 || c.iris != nil:
		c.irisTrials = maxIrisTrials
	case b.Channel == iris.Channel && !b.Reliable && !b.Open && !b.Partial:
		c.irisTrials++
		isIris, _ := iris.Recognise(c.p.Data, b.start, b.Bits)
		if isIris || c.saysIris {
			c.channels.SetName(b.Channel, wire.NameDataStream)
		}
	}
}

// dataStream reads a whole bunch of the DataStream channel.
func (c *Conn) dataStream(b *piece) {
	if c.iris == nil {
		c.iris = c.shared.iris.NewConn(c.Info, c.GUIDs)
	}
	c.p.Bunches[b.OnWire].Flags |= span.Iris
	c.iris.Bunch(c.p, b.Start, b.Bits)
}

// IrisFaults counts the Iris bunches that fit no layout, if those are the most.
func (c *Conn) IrisFaults() int {
	if c.iris == nil || c.iris.Faults <= c.iris.Read {
		return 0
	}
	return c.iris.Faults
}
