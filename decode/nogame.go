package decode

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

func (o *others) add(a arrival) {
	if o.datagrams++; a.packet.Cut {
		o.cut++
	}
	if o.busiest == nil || a.flow.ignored > o.busiest.ignored {
		o.busiest = a.flow
	}
}

// place adds to a new error the datagram that caused it.
func (d *Decoder) place(file string, frame int64) {
	if d.fail(d.shared.Err); d.err != nil && !d.placed && !errors.As(d.err, new(schemaError)) {
		d.err, d.placed = fmt.Errorf("%s, frame %d: %w", file, frame, d.err), true
	}
}

// noGame says what the traffic did hold. stats may be nil.
func (d *Decoder) noGame(stats *capture.Stats) error {
	var where string
	var holds []string
	if n := d.other.datagrams; n > 0 {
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
	return fmt.Errorf("%s%w: the capture holds %s%s", where, ErrNoGame, strings.Join(holds, ", "), d.whyNoGame())
}

func (d *Decoder) whyNoGame() string {
	switch f := d.other.busiest; {
	case d.other.cut > 0:
		return ".\nIts snap length (snaplen) cut " + units.Plural(d.other.cut, "datagram") + " short. Capture whole packets, as with tcpdump -s 0"
	case f != nil:
		return fmt.Sprintf(".\nThe busiest flow, between ports %d and %d, has no Unreal handshake and does not parse. If it is the game's, "+
			"capture again from before the client connects, and with encryption and compression off", f.ends[0].Port(), f.ends[1].Port())
	case d.port != 0 && d.other.datagrams > 0:
		return fmt.Sprintf(".\nNone is to or from port %d; without --port, every port is looked at", d.port)
	}
	return ""
}
