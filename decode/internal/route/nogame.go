package route

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"repprof/capture"
	"repprof/internal/units"
)

// ErrNoGame is the error for traffic in which no game was found.
var ErrNoGame = errors.New("no game traffic")

// others counts the datagrams that were no game's.
type others struct {
	datagrams, cut int64
	busiest        *flow
}

func (o *others) add(a *arrival) {
	o.datagrams++
	if a.Cut {
		o.cut++
	}
	if o.busiest == nil || a.flow.ignored > o.busiest.ignored {
		o.busiest = a.flow
	}
}

func (r *Router) otherDatagrams() int64 { return r.other.datagrams + r.intake.skipped }

// place adds to a new error the datagram that caused it.
func (r *Router) place(file string, frame int64) {
	if r.err != nil && !r.placed && !errors.As(r.err, new(schemaError)) {
		r.err, r.placed = fmt.Errorf("%s, frame %d: %w", file, frame, r.err), true
	}
}

// noGame says what the traffic did hold. stats may be nil.
func (r *Router) noGame(stats *capture.Stats) error {
	var where string
	var holds []string
	if n := r.otherDatagrams(); n > 0 {
		holds = append(holds, units.Plural(n, "UDP datagram"))
	}
	if stats != nil {
		if where = strings.Join(stats.Files[:min(len(stats.Files), 1)], ""); where != "" {
			where += ": "
		}
		for _, kind := range slices.SortedFunc(maps.Keys(stats.Other), func(a, b string) int {
			return cmp.Or(cmp.Compare(stats.Other[b], stats.Other[a]), cmp.Compare(a, b))
		}) {
			holds = append(holds, units.Plural(stats.Other[kind], "frame")+" of "+kind)
		}
	}
	if len(holds) == 0 {
		if stats != nil && len(stats.Cut) > 0 {
			return fmt.Errorf("%s%w: the capture has no packets, since the file is cut off inside the first", where, ErrNoGame)
		}
		return fmt.Errorf("%s%w: the capture has no packets", where, ErrNoGame)
	}
	return fmt.Errorf("%s%w: the capture holds %s%s", where, ErrNoGame, strings.Join(holds, ", "), r.whyNoGame())
}

func (r *Router) whyNoGame() string {
	switch f := r.other.busiest; {
	case r.other.cut > 0:
		return ".\nIts snap length (snaplen) cut " + units.Plural(r.other.cut, "datagram") + " short. Capture whole packets, as with tcpdump -s 0"
	case f != nil:
		return fmt.Sprintf(".\nThe busiest flow, between ports %d and %d, has no Unreal handshake and does not parse. If it is the game's, "+
			"name the server's port with --port, pass --key-file if it is encrypted, or capture again from before the client connects", f.ends[0].Port(), f.ends[1].Port())
	case r.port != 0 && r.otherDatagrams() > 0:
		return fmt.Sprintf(".\nNone is to or from port %d; without --port, every port is looked at", r.port)
	}
	return ""
}
