// Package metrics serves a live session to Prometheus. However long the session,
// and whatever names it meets, a scrape has a bounded number of series.
package metrics

import (
	"cmp"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"repprof/cmd/repprof/internal/live"
	"repprof/decode/profile"
	"repprof/internal/safetext"
)

const (
	// maxFindings is how many are named. All are counted.
	maxFindings = 20
	// peakLooks is for how many looks, of a second each, a peak shows: it must outlast the gap between scrapes.
	peakLooks = 60
	// maxValueBytes bounds a label's value.
	maxValueBytes = 256
)

var directions = []profile.Direction{profile.Down, profile.Up}

// Metrics is a prometheus.Collector of the newest look at a session.
type Metrics struct {
	info           prometheus.Metric
	saved, unsaved atomic.Int64
	mu             sync.Mutex
	scrape         []prometheus.Metric

	// These belong to Observe.
	rows, classes, actors ranking
	depths                [2]peaks // by direction
	load                  peaks
	packets               int64
	recentStart           int64   // of the profile that depths were last read from
	recentSeconds         float64 // how far
	scratch               []prometheus.Metric
}

var notInLabelName = regexp.MustCompile(`\W`)

// New returns the metrics of a session that has seen nothing yet. Each key of
// labels must start with a letter.
func New(version string, labels map[string]string) *Metrics {
	info := prometheus.Labels{"repprof_version": text(version)}
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		info[notInLabelName.ReplaceAllString(key, "_")] = text(labels[key])
	}
	about := prometheus.NewDesc("repprof_info", "Always 1, with what --label gave.", nil, info)
	m := &Metrics{info: prometheus.MustNewConstMetric(about, prometheus.GaugeValue, 1)}
	m.Observe(live.Look{Session: new(profile.Profile), Recent: new(profile.Profile), Moment: new(live.Moment)})
	return m
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(m)
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

// Describe implements prometheus.Collector. It sends nothing, since the series come and go.
func (m *Metrics) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (m *Metrics) Collect(out chan<- prometheus.Metric) {
	m.mu.Lock()
	scrape := m.scrape
	m.mu.Unlock()
	out <- m.info
	out <- profilesSaved.of(float64(m.saved.Load()))
	out <- saveFailures.of(float64(m.unsaved.Load()))
	for _, metric := range scrape {
		out <- metric
	}
}

// CountSaved counts a period's profile, which could be saved or not.
func (m *Metrics) CountSaved(saved bool) {
	if saved {
		m.saved.Add(1)
	} else {
		m.unsaved.Add(1)
	}
}

// Observe takes in a look. It is for one goroutine.
func (m *Metrics) Observe(look live.Look) {
	m.scratch = nil
	m.addTraffic(look.Session)
	m.addLargest(look.Session)
	m.addPeaks(look)
	m.addFindings(look)
	m.add(captureDatagrams, float64(look.Moment.Packets))
	m.add(captureDropped, float64(look.Moment.Dropped))
	m.add(captureMissed, float64(look.Session.Gaps.MissedPackets))
	if look.Err != nil {
		m.add(decoding, 0)
	} else {
		m.add(decoding, 1)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.scrape = m.scratch
}

func (m *Metrics) add(f *family, value float64, labels ...string) {
	m.scratch = append(m.scratch, f.of(value, labels...))
}

func bytes(bits int64) float64 { return float64(bits) / 8 }

func (m *Metrics) addTraffic(p *profile.Profile) {
	m.add(clientSeconds, p.ClientSeconds)
	m.add(connections, float64(p.Totals.Connections))
	for _, d := range directions {
		t := p.Traffic(d)
		c := t.Categories
		for _, share := range append(c.Overhead(), profile.Share{Name: string(profile.KindProperty), Bits: c.Property},
			profile.Share{Name: string(profile.KindFastArray), Bits: c.FastArray}, profile.Share{Name: string(profile.KindRPC), Bits: c.RPC},
			profile.Share{Name: string(profile.KindUnattributed), Bits: c.Unattributed}) {
			m.add(payloadBytes, bytes(share.Bits), string(d), share.Name)
		}
		var lost, resent int64
		for i := range p.Connections {
			flow := p.Connections[i].Flow(d)
			lost, resent = lost+flow.LostPackets, resent+flow.ResentBunches
		}
		m.add(packets, float64(t.Count), string(d))
		m.add(lostPackets, float64(lost), string(d))
		m.add(resentBunches, float64(resent), string(d))
	}
}

func (m *Metrics) addLargest(p *profile.Profile) {
	for i := range p.Costs {
		m.rows.note(p.Costs[i].Key, &p.Costs[i].Usage)
	}
	for i := range p.Classes {
		m.classes.note(profile.Key{Class: p.Classes[i].Name, Direction: p.Classes[i].Direction}, &p.Classes[i].Usage)
	}
	for i := range p.Actors {
		m.actors.note(profile.Key{Class: p.Actors[i].Class, Direction: p.Actors[i].Direction}, &p.Actors[i].Usage)
	}
	for _, e := range m.rows.largest() {
		m.add(rowBytes, bytes(e.bits), string(e.Direction), string(e.Kind), e.Class, e.Name)
		m.add(rowSends, float64(e.count), string(e.Direction), string(e.Kind), e.Class, e.Name)
	}
	for _, e := range m.classes.largest() {
		m.add(classBytes, bytes(e.bits), string(e.Direction), e.Class)
	}
	for _, e := range m.actors.largest() {
		m.add(actorBytes, bytes(e.bits), string(e.Direction), e.Class)
	}
}

// peaks is the highest of the last peakLooks values.
type peaks struct {
	values [peakLooks]float64
	next   int
}

func (p *peaks) with(value float64) float64 {
	p.values[p.next], p.next = value, (p.next+1)%peakLooks
	return slices.Max(p.values[:])
}

func (m *Metrics) addPeaks(look live.Look) {
	var down, up, load float64
	for _, c := range look.Moment.Clients {
		down, up = max(down, c.Down), max(up, c.Up)
		if c.Limit > 0 {
			load = max(load, c.Down/c.Limit)
		}
	}
	m.add(clients, float64(len(look.Moment.Clients)))
	m.add(busiestClient, down/8, string(profile.Down))
	m.add(busiestClient, up/8, string(profile.Up))
	m.add(rateLimitShare, m.load.with(load))

	recent, timeline := look.Recent, &look.Recent.Timeline
	if start := recent.StartedAt.UnixNano(); start != m.recentStart {
		m.recentStart, m.recentSeconds = start, 0
	}
	for i, d := range directions {
		var depth int64
		if look.Session.Totals.Packets != m.packets && timeline.Buckets > 0 {
			for bucket := int(m.recentSeconds / timeline.BucketSeconds); bucket < timeline.Buckets; bucket++ {
				depth = max(depth, timeline.Lane(d).Depth.At(bucket))
			}
		}
		m.add(bufferDepth, m.depths[i].with(float64(depth)), string(d))
	}
	m.packets, m.recentSeconds = look.Session.Totals.Packets, recent.DurationSeconds
	if limit := look.Session.Limits.ReliableBuffer; limit > 0 {
		m.add(bufferLimit, float64(limit))
	}
}

func (m *Metrics) addFindings(look live.Look) {
	gravity := map[profile.Severity]int{profile.Warning: 1, profile.Error: 2}
	all := slices.Clone(look.Findings)
	slices.SortStableFunc(all, func(a, b profile.Finding) int { return cmp.Compare(gravity[b.Severity], gravity[a.Severity]) })
	counts, seen := map[profile.Severity]float64{}, map[[2]string]bool{}
	for _, f := range all {
		key := [2]string{f.ID, text(f.Subject)}
		if seen[key] {
			continue
		}
		seen[key] = true
		counts[f.Severity]++
		if len(seen) <= maxFindings {
			m.add(finding, 1, f.ID, string(f.Severity), key[1])
		}
	}
	for _, severity := range []profile.Severity{profile.Info, profile.Warning, profile.Error} {
		m.add(findings, counts[severity], string(severity))
	}
}

// text makes a name from the wire a label's value: valid UTF-8, of one line, and not too long.
func text(name string) string {
	name = safetext.Line(name)
	if len(name) > maxValueBytes {
		name = strings.ToValidUTF8(name[:maxValueBytes], "")
	}
	return name
}
