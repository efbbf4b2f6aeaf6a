package playback

import (
	"cmp"
	"slices"
	"time"

	"repprof/decode/span"
	"repprof/replication"
	"repprof/replication/schema"
)

const (
	// patience is how long past its time a call waits for its objects to arrive.
	patience = 2 * time.Second
	// maxUnacked holds calls back, so that a high speed cannot overflow a reliable buffer.
	maxUnacked = 64
)

// A player is one live client that follows a script. The script's clock is set by
// the arrival of the controller, so a slower login loses no calls.
type player struct {
	*replication.Client
	script *script
	speed  float64
	live   *schema.Schema

	playing  bool
	joinedAt time.Duration
	next     int // of the script's calls
	fits     map[*span.Row]bool
	finished bool

	sent, refused int
	unmapped      map[string]int
}

func (p *player) due(recorded time.Duration) time.Duration {
	return p.joinedAt + scaled(recorded-p.script.joined, p.speed)
}

// scaled stops short of the longest Duration, which the slowest speeds would pass.
func scaled(d time.Duration, speed float64) time.Duration {
	return time.Duration(min(float64(d)/speed, 1<<61))
}

func (p *player) tick(now time.Duration) {
	if !p.Joined() {
		return
	}
	if !p.playing {
		p.playing, p.joinedAt = true, now
	}
	var objects []*replication.Object
	for calls := p.script.calls; p.next < len(calls); p.next++ {
		c := &calls[p.next]
		if now < p.due(c.at) || p.Unacked() >= maxUnacked || p.Closed() {
			return
		}
		if objects == nil {
			objects = p.Objects()
			slices.SortFunc(objects, func(a, b *replication.Object) int { return cmp.Compare(a.ID(), b.ID()) })
		}
		switch {
		case !p.declared(c):
		case p.reissue(c, objects):
			continue
		case now < p.due(c.at)+patience:
			return // later calls wait too, to keep their order
		}
		p.unmapped[c.subject()]++
	}
	if now >= p.due(p.script.end) && p.Unacked() == 0 {
		p.finished = true
		p.Close()
	}
}

func (p *player) declared(c *call) bool {
	fits, known := p.fits[c.row]
	if !known {
		fits = sameRPC(c, p.script.schema, p.live)
		p.fits[c.row] = fits
	}
	return fits
}

// reissue reports false if one of the call's objects cannot be found.
func (p *player) reissue(c *call, objects []*replication.Object) bool {
	target := c.target.find(p.Client, objects)
	if target == nil {
		return false
	}
	sent, err := p.Reissue(target, c.row.RPC.Name, c.payload, c.bits, func(id uint64) *replication.Object {
		return c.refs[id].find(p.Client, objects)
	})
	switch {
	case err != nil:
		return false
	case sent:
		p.sent++
	default:
		p.refused++
	}
	return true
}
