package dump

import "repprof/decode/span"

// spawns has where each connection's actors spawned, since an opening that is sent again is not read again.
type spawns map[*span.Conn]map[uint32]span.Spawned // by channel

func (all spawns) observe(p *span.Packet) {
	for _, s := range p.Spawns {
		if all[p.Conn] == nil {
			all[p.Conn] = map[uint32]span.Spawned{}
		}
		all[p.Conn][s.Actor.Channel] = s
	}
	for i := range p.Events {
		if p.Events[i].Kind == span.Ended {
			delete(all, p.Conn)
		}
	}
}

func (all spawns) location(p *span.Packet, actor *span.Object) [3]float64 {
	if s := all[p.Conn][actor.Channel]; s.Actor == actor {
		return s.Location
	}
	return p.Location(actor)
}
