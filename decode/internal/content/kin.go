package content

import (
	"slices"
	"time"
)

// maxKin bounds what connections share. Past it they start again.
const maxKin = 1 << 17

// A kinKey stands for objects that have one class, on any connection of a server: those
// named by one GUID, or the actor of one sub-object.
type kinKey struct {
	candidateKey
	server int
	guid   uint64
	owner  bool
}

// A kin is the classes that fit all of them.
type kin struct {
	// fits is empty once they have disagreed.
	fits       []fit
	since      time.Duration
	sinceBytes int64
}

// A kinLearner is the part of a Learner that pools the evidence on unnamed objects. It
// changes only between windows.
type kinLearner struct {
	kin         map[kinKey]*kin
	window      int
	now         time.Duration
	ended       bool
	sharedBytes int64 // of all traffic so far
}

func (u *unnamed) kinKeys(server int, each func(kinKey)) {
	pool := candidateKey{u.pool.in, u.pool.actor}
	if u.namedBy != 0 {
		each(kinKey{pool, server, u.namedBy, false})
	}
	for _, guid := range u.subObjects {
		each(kinKey{pool, server, guid, true})
	}
}

// consult takes up, once in a window, what other connections have shown of an object.
func (d *Decoder) consult(c *Conn, u *unnamed) {
	if u.window != d.learner.window && !u.proven {
		d.consultAgain(c, u)
	}
}

func (d *Decoder) consultAgain(c *Conn, u *unnamed) {
	u.window = d.learner.window
	if class := c.Namer.NameLater(u.object, u.namedBy, u.subObjects); class != nil {
		u.class, u.proven = class, true
		return
	}
	u.kinKeys(c.Server, func(key kinKey) {
		k := d.learner.kin[key]
		if k == nil || slices.Equal(k.fits, u.set.fits) {
			return
		}
		// Where they disagree, the object's own blocks count for more.
		if set := u.pool.intern(intersect(u.set.fits, k.fits)); len(set.fits) > 0 && (set.closed || !u.set.closed || u.blocks <= 1) {
			u.set = set
		}
		if k.since < u.since {
			u.since, u.sinceBytes = k.since, k.sinceBytes
		}
	})
}

// Share takes what a connection has found in this window. No Decoder may run meanwhile.
func (l *Learner) Share(c *Conn) {
	if len(c.changed) == 0 {
		return
	}
	if l.kin == nil || len(l.kin) > maxKin {
		l.kin = map[kinKey]*kin{}
	}
	for _, u := range c.changed {
		u.changed = false
		u.kinKeys(c.Server, func(key kinKey) {
			if k := l.kin[key]; k == nil {
				l.kin[key] = &kin{u.set.fits, u.since, u.sinceBytes}
			} else if !slices.Equal(k.fits, u.set.fits) {
				k.fits = intersect(k.fits, u.set.fits)
			}
		})
	}
	c.changed = nil
	const lackingOneIn = 4
	examined, lacking := 0, 0
	for _, u := range c.unnamed {
		if u.blocks > 0 {
			examined++
			if !u.set.closed {
				lacking++
			}
		}
	}
	c.wary = lacking*lackingOneIn >= examined
}

// EndSharing follows the last Share of a window that held that many bytes. With last, no more is waited for.
func (l *Learner) EndSharing(now time.Duration, bytes int, last bool) {
	l.window, l.now, l.ended, l.sharedBytes = l.window+1, now, last, l.sharedBytes+int64(bytes)
}
