package profile

import (
	"fmt"
	"strings"
	"time"

	"repprof/decode/profile/internal/price"
	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
	"repprof/internal/units"
)

func init() { register[lateExports]() }

// promptAck is how soon a client that sends every frame has acked a packet, on a fair link.
const promptAck = 100 * time.Millisecond

// lateExports sums the repeats of each name that a prompt ack would have prevented.
type lateExports struct {
	bits  map[string]int64 // by path
	first sum.ByConn[price.FirstExports]
}

func (e *lateExports) observe(b *builder) {
	const maxPaths = 4096
	first := e.first.Of(b.Now.Conn)
	for i := range b.Now.Packet.Exports {
		name := &b.Now.Packet.Exports[i]
		if first.Age(name) > promptAck && b.Counted && (len(e.bits) < maxPaths || e.bits[name.Path] > 0) {
			sum.Put(&e.bits, name.Path, e.bits[name.Path]+int64(name.Bits))
		}
	}
}

func (*lateExports) Destroy(*builder, *span.Object) {}

func (e *lateExports) End(b *builder) { e.first.Remove(b.Now.Conn) }

func (e *lateExports) Merge(other *lateExports, _ *builder) {
	for path, bits := range other.bits {
		sum.Put(&e.bits, sum.Tidy(path), e.bits[sum.Tidy(path)]+bits)
	}
}

// Write has nothing to add: the suggestions read the sums.
func (*lateExports) Write(*summary) {}

// The server sends a name with each reference to it until a packet that holds it is acked.
// So repeats go if acks come sooner, or if the name is acked before anything refers to it.
func (g *suggester) fewerExports() {
	late := having[*lateExports](g.evidence)[0].bits
	acks := g.draft(Suggestion{
		ID: "prompt-acks", Direction: Down,
		Action: fmt.Sprintf("Have clients ack every frame. They send only %s packets a second, and the server repeats this and other names until they are acked.",
			units.Decimal(g.p.PerClient(g.p.Totals.Up.Count))),
		Tradeoff: "Each client sends a small packet every frame. A stock client does so already, so look for a bot or a throttled window.",
		Code:     "t.IdleWhenNotForeground 0 // and tick a bot's connection every frame",
		Change:   fmt.Sprintf("exports: {acked_within_ms: %d}", promptAck.Milliseconds()),
	})
	early := g.draft(Suggestion{
		ID: "early-exports", Direction: Down,
		Action:   "Send this and other assets' names once, ahead of the actors that refer to them. The server repeats a name with each reference until it is acked.",
		Tradeoff: "Clients load those assets when they join, and the other actors must wait a round trip to become relevant.",
		Code:     "UPROPERTY(Replicated) TArray<TObjectPtr<UObject>> KnownAssets; // on the PlayerController, filled at login",
		Change:   `exports: {once: "/*"}`,
	})
	early.after = acks
	var repeatBits, joinBits int64
	for i := range g.p.Exports {
		e := &g.p.Exports[i]
		lateBits := min(late[e.Path], e.RepeatBits)
		afterAck, beforeAck := pool{e.Path, "late"}, pool{e.Path, "prompt"}
		if lateBits > 0 && g.acksAreSlow() {
			g.sizes[afterAck], acks.takes[afterAck] = float64(lateBits), float64(lateBits)
		}
		if e.RepeatBits > 0 && strings.HasPrefix(e.Path, "/") {
			early.takes[afterAck], early.takes[beforeAck] = float64(lateBits), float64(e.RepeatBits-lateBits)
			repeatBits, joinBits = repeatBits+e.RepeatBits, joinBits+e.JoinRepeatBits
		}
	}
	if 2*joinBits > repeatBits {
		early.Tradeoff += " Most of the saving is at joining, and not in the steady rate."
	}
}

// acksAreSlow reports whether clients send less often than even the engine's keep-alive would.
func (g *suggester) acksAreSlow() bool {
	const keepAliveRate = 5
	t := &g.p.Totals
	return g.p.Gaps.OneWayConnections == 0 && g.p.Gaps.MissedPackets == 0 && g.p.PerClient(t.Up.Count) < keepAliveRate && t.Down.Count > 2*t.Up.Count
}
