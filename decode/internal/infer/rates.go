package infer

import "repprof/internal/bitio"

// repeatWeight is what a handle counts for, straight after an unknown value, when it has
// been seen there with the same value before. The last bits of that value may only look
// like a handle, and a pattern that comes again is no new proof that they are one.
const repeatWeight = 1.0 / 32

// A send is the probability that a block has a handle, with what one block adds to the rates.
type send struct {
	handle int32
	// value is not 0 for a value of known size that follows one of unknown size. See valueKey.
	value  uint64
	weight float64
}

// rates says how often a class's blocks have each handle.
type rates struct {
	blocks     float64
	withFields float64 // the blocks that go on after their properties
	sent       []float64
	values     map[uint64]float64
	// prior is each handle's rate before anything is seen.
	prior []float64
	// skips is the probability that a block has no handle up to this one.
	skips []float64

	// grams counts each run of 8 bits, at every offset of the samples.
	grams    [256]float64
	allGrams float64
}

func newRates(k *Class) rates {
	// A block is taken to have a few handles. Much is lost by overlooking one of unknown size, so that is taken to be likely.
	const fewHandles, likely = 4, 0.25
	n := len(k.Handles) + 1
	c := rates{sent: make([]float64, n), prior: make([]float64, n), skips: make([]float64, n), values: map[uint64]float64{}}
	for handle := 1; handle < n; handle++ {
		c.prior[handle] = min(likely, fewHandles/float64(n))
		if k.unsized[handle] {
			c.prior[handle] = likely
		}
	}
	c.refresh()
	return c
}

// valueKey stands for a node's handle and the start of its value, or is 0 if that has no known size.
// r is at the first node.
func valueKey(l *lattice, n *node, r *bitio.Reader) uint64 {
	if n.next == unsized {
		return 0
	}
	bits := min(32, l.nodes[n.next].pos-n.value)
	return uint64(n.handle)<<32 | r.PeekAt(r.Pos()+int(n.value))&(1<<bits-1)
}

// add counts a block, or with a sign of -1 takes it out again.
func (c *rates) add(sends []send, fields, sign float64) {
	const nothing = 1e-6
	if len(sends) == 0 {
		return
	}
	c.blocks += sign
	c.withFields += sign * fields
	for _, s := range sends {
		weight := sign * s.weight
		if s.value != 0 {
			before := c.values[s.value]
			after := before + weight
			c.values[s.value] = after
			if after < nothing {
				delete(c.values, s.value)
			}
			weight = repeatWeight*weight + (1-repeatWeight)*(min(after, 1)-min(before, 1))
		}
		c.sent[s.handle] += weight
	}
}

// rate is the probability that a block has a handle, leaving out that much of its count.
func (c *rates) rate(handle int32, without float64) float64 {
	return min((max(c.sent[handle]-without, 0)+c.prior[handle])/(c.blocks+1), 0.9)
}

// rateAfterUnsized leaves out the proof that this very value has given.
func (c *rates) rateAfterUnsized(handle int32, value uint64) float64 {
	return c.rate(handle, (1-repeatWeight)*min(c.values[value], 1))
}

func (c *rates) refresh() {
	const least = 1e-200
	c.skips[0] = 1
	for handle := 1; handle < len(c.skips); handle++ {
		c.skips[handle] = max(c.skips[handle-1]*(1-c.rate(int32(handle), 0)), least)
	}
}

// follows is the probability that next, which has that rate, is the handle after
// another, or with 0 that none is. With the probability near, it goes by the distance
// between them instead, as in a first update or among a struct's members.
func (c *rates) follows(handle, next int32, rate, near float64) float64 {
	if next == 0 {
		last := int32(len(c.skips) - 1)
		return (1-near)*c.skips[last]/c.skips[handle] + near/float64(last-handle+1)
	}
	gap := float64(next - handle)
	return (1-near)*rate*c.skips[next-1]/c.skips[handle] + near/(gap*(gap+1))
}

// byChance is the probability that the bits of a value look like these 8.
func (c *rates) byChance(gram byte) float64 {
	const priorGrams = 1024
	return (c.grams[gram] + priorGrams/256) / (c.allGrams + priorGrams)
}
