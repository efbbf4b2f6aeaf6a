package sum

import "repprof/decode/span"

// Iris sums the connections that replicate with Iris.
type Iris struct {
	Connections                               int
	CombinedBits, UnknownClassBits, DebugBits int64
	// Layout is that of the connection with the most bits, which weight counts.
	Layout string
	weight int64
}

func (i *Iris) count(p *span.Packet) {
	i.Connections, i.Layout = 1, p.Conn.Iris
	i.weight += int64(p.Bits)
	i.CombinedBits += int64(p.Iris.CombinedBits)
	i.UnknownClassBits += int64(p.Iris.UnknownClassBits)
	i.DebugBits += int64(p.Iris.DebugBits)
}

func (i *Iris) merge(other *Iris) {
	i.Connections += other.Connections
	i.CombinedBits += other.CombinedBits
	i.UnknownClassBits += other.UnknownClassBits
	i.DebugBits += other.DebugBits
	if other.weight > i.weight || other.weight == i.weight && other.Layout > i.Layout {
		i.Layout, i.weight = other.Layout, other.weight
	}
}
