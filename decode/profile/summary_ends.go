package profile

import (
	"net/netip"

	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
)

// An ending is how and where a connection ended. It is empty for one that is still open.
type ending struct {
	how string
	at  sum.Position
}

// findEndings gives a reason to each listed connection that ended within the part that is profiled.
func (s *summary) findEndings() {
	type ends struct {
		client netip.AddrPort
		server *span.Server
	}
	newest := map[ends]*sum.Account{}
	for _, a := range s.Accounts {
		newest[ends{a.Src.Client, a.Src.Server}] = a
	}
	s.endings = map[*sum.Account]ending{}
	for _, a := range s.Accounts {
		later := newest[ends{a.Src.Client, a.Src.Server}]
		s.endings[a] = s.ending(a, later != a && !later.Src.Late)
	}
}

func (s *summary) ending(a *sum.Account, rejoined bool) ending {
	stopped := s.Last-a.End >= sum.LongSilence
	switch {
	case a.Close != "" && a.ClosedAt.At < s.opts.From:
	case a.Close != "":
		return ending{a.Close, a.ClosedAt}
	case a.Src.Server.Replay:
	case rejoined:
		return ending{ClosedRejoined, a.Last}
	case !a.Played && stopped:
		return ending{ClosedInHandshake, a.Last}
	case a.Vanished[span.Up].Frame != 0:
		return ending{ClosedClientSilent, a.Vanished[span.Up]}
	case a.Vanished[span.Down].Frame != 0:
		return ending{ClosedServerSilent, a.Vanished[span.Down]}
	case stopped:
		return ending{ClosedUnseen, a.Last}
	}
	return ending{}
}

func (s *summary) writeSilences() {
	for dir, q := range s.Silences {
		if q.Connections > 0 {
			s.p.Evidence.Silences = append(s.p.Evidence.Silences, Silence{
				Place: s.place(q.Position), Direction: directions[dir], LengthSeconds: q.Length.Seconds(), Final: q.Final, Closed: q.Closed,
				Packets: q.Packets, Bits: q.Bits, Depth: int(q.Depth), Connections: q.Connections,
			})
		}
	}
}
