package page

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"

	"repprof/decode/profile"
	"repprof/internal/safetext"
	"repprof/report/internal/view"
)

const maxMarks = 4000

// addTime gives a lane, once it has all its nodes, what follows them over time.
func (b *builder) addTime(l *lane, d profile.Direction) {
	// Most of a game's traffic, and most of its parts, go to the client.
	share := func(room int) int {
		if d == view.Directions(b.Profile)[0] {
			return b.cap(room) * 4 / 5
		}
		return b.cap(room) / 5
	}
	l.Tracks = map[string]tracks{"": b.time.pack(b.breakdown(nil, d), l.ids, share(allTrackBytes))}
	for _, c := range b.clients {
		if c.Merged == 0 && c.ID != "" {
			l.Tracks[safetext.Line(c.ID)] = b.time.pack(b.breakdown(c, d), l.ids, share(clientTrackBytes)/len(b.clients))
		}
	}
	r := view.RatesOf(b.Profile, d)
	saturated := slices.ContainsFunc(b.findings, func(f profile.Finding) bool { return f.ID == "saturation" })
	l.Limit, l.Crowded = r.Limit, r.Limit > 0 && (saturated || float64(r.WorstSecond.Value) >= nearShare*r.Limit)
	if len(b.Connections) < 2 {
		return
	}
	l.Busiest = make([]int64, b.time.steps(1))
	for i := range b.Connections {
		if c := &b.Connections[i]; c.Merged == 0 {
			for at, bits := range b.time.sums(c.Flow(d).Series, 1) {
				l.Busiest[at] = max(l.Busiest[at], bits)
			}
		}
	}
}

// A mark is an event that stands above the timeline.
type mark struct {
	Kind    string  `json:"kind"` // a kind of profile.Mark, or a severity
	Seconds float64 `json:"seconds"`
	Client  string  `json:"client,omitempty"`
	Text    string  `json:"text"`
	Link    string  `json:"link,omitempty"`
}

// marks lists findings first, the gravest first, since they share a line.
func (b *builder) marks() []mark {
	marks := []mark{}
	add := func(kind string, at profile.Place, text, link string) {
		marks = append(marks, mark{kind, at.Seconds, safetext.Line(at.Connection), safetext.Line(text), link})
	}
	for i, f := range first(b.findings, b.cap(maxFindings)) {
		if f.Packet != 0 {
			add(string(f.Severity), f.Place, f.ID+": "+f.Subject+b.guesses[f.Subject].Mark(), b.findingLink(i))
		}
	}
	for _, m := range first(b.Timeline.Marks, b.cap(maxMarks)) {
		switch {
		case m.Kind == profile.MarkMap:
			add(m.Kind, profile.Place{Seconds: m.Seconds}, "map "+m.Text, "")
		case b.replay():
		case m.Kind == profile.MarkJoin:
			add(m.Kind, m.Place, m.Connection+" joined", "")
		case m.Kind == profile.MarkLeave:
			add(m.Kind, m.Place, m.Connection+" left: "+cmp.Or(m.Text, "no close was seen"), "")
		}
	}
	return marks
}

// clientLink is the address of the timeline of one client, or empty if it cannot be chosen.
func (b *builder) clientLink(id string) string {
	if len(b.clients) < 2 || !slices.ContainsFunc(b.clients, func(c *profile.Connection) bool { return c.ID == id }) {
		return ""
	}
	return "#timeline?client=" + url.QueryEscape(safetext.Line(id))
}

// momentLink is the address of the second that leads up to a packet, on its client.
func (b *builder) momentLink(at profile.Place, d profile.Direction) string {
	if at.Packet == 0 || len(b.time.ClientSeconds) == 0 {
		return ""
	}
	link := "#timeline?"
	if client := b.clientLink(at.Connection); client != "" {
		link = client + "&"
	}
	from, until := b.time.around(at.Seconds-1, at.Seconds)
	link += "from=" + strconv.FormatFloat(from, 'f', -1, 64) + "&to=" + strconv.FormatFloat(until, 'f', -1, 64)
	if d == profile.Up {
		link += "&dir=up"
	}
	return link
}

// A place lets the scripts tell whether something lies in the selection.
type place struct {
	Client    string
	Seconds   float64
	Direction profile.Direction
}

func placeOf(at profile.Place, d profile.Direction) *place {
	return &place{at.Connection, at.Seconds, d}
}
