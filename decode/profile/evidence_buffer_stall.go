package profile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
)

// leastStall is the shortest wait behind a lost bunch that is kept.
const leastStall = 250 * time.Millisecond

type stallKey struct {
	subject string
	dir     span.Direction
}

func (k stallKey) compare(other stallKey) int {
	return cmp.Or(cmp.Compare(k.subject, other.subject), cmp.Compare(k.dir, other.dir))
}

type stall struct {
	wait    record[time.Duration]
	channel uint32
}

func (e *reliableBuffers) stall(b *builder, f *flowBuffers, event *span.Event) {
	if event.Wait < leastStall || !b.Counted {
		return
	}
	key := stallKey{f.lostBunch(event), event.Dir}
	s, known := e.stalls[key]
	if (known || len(e.stalls) < maxCulprits) && s.wait.raise(b, event.Wait) {
		s.channel = event.Channel
		sum.Put(&e.stalls, key, s)
	}
}

// lostBunch names the bunch that others waited for by its row, or else as well as it can.
func (f *flowBuffers) lostBunch(event *span.Event) string {
	if l, seq := f.channels.At(event.Channel).lane, event.Value; l != nil && seq >= l.labels.Head() && seq < l.labels.Tail() && l.labels.Numbered(seq).row != nil {
		return l.labels.Numbered(seq).row.Own.Key.Subject()
	}
	if event.Object != nil {
		return sum.Tidy(event.Object.Class.Name)
	}
	return fmt.Sprintf("channel %d", event.Channel)
}

func (e *reliableBuffers) writeStalls(s *summary) {
	keys := slices.SortedFunc(maps.Keys(e.stalls), func(a, b stallKey) int {
		return cmp.Or(cmp.Compare(e.stalls[b].wait.value, e.stalls[a].wait.value), a.compare(b))
	})
	keys = keys[:min(len(keys), maxCulprits)]
	slices.SortFunc(keys, stallKey.compare)
	for _, key := range keys {
		st := e.stalls[key]
		s.p.Evidence.Stalls = append(s.p.Evidence.Stalls, Stall{key.subject, s.place(st.wait.Position), directions[key.dir], st.channel, st.wait.value.Seconds()})
		if st.wait.value >= 2*leastStall {
			s.offer(rankBuffers, key.subject, st.wait.proof)
		}
	}
}
