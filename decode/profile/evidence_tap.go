package profile

import (
	"time"

	"repprof/decode/internal/route"
	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
)

func init() { register[duplicates]() }

// duplicates counts the packets that the capture holds a second time.
type duplicates struct{ packets int64 }

func (e *duplicates) ObserveEvent(b *builder, event *span.Event) {
	if event.Kind == span.Duplicate && b.Counted {
		e.packets++
	}
}

func (e *duplicates) Merge(other *duplicates, _ *builder) { e.packets += other.packets }

func (e *duplicates) Write(s *summary) { s.p.Gaps.RepeatedPackets = e.packets }

// addSteps adds the steps of the capture's clock that lie in the time that was
// profiled, whose own times count from origin.
func (p *Profile) addSteps(steps []route.Step, origin time.Duration) {
	g := &p.Gaps
	from, until := p.Source.FromSeconds, p.Source.UntilSeconds
	for _, step := range steps {
		at := (step.Time - origin).Seconds()
		if at <= from || until > 0 && at > until {
			continue
		}
		g.ClockSteps += step.Count
		g.ClockBackSeconds += step.Back.Seconds()
		g.ClockForwardSeconds += step.Forward.Seconds()
		if g.First.Packet != 0 && g.First.Seconds <= at || p.Source.Connection != "" {
			continue
		}
		g.First = Place{Connection: connectionID(step.Conn), Packet: step.Frame, Seconds: at}
		if len(p.Source.Files) > 1 {
			g.First.File = sum.Tidy(step.File)
		}
	}
}
