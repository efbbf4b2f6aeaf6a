package scenario_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"math"
	"net/netip"
	"slices"
	"testing"
	"time"

	"repprof/budget"
	"repprof/capture"
	"repprof/decode"
	"repprof/decode/profile"
	"repprof/internal/simnet"
	"repprof/inventory/internal/game"
	"repprof/inventory/internal/parts"
	"repprof/inventory/internal/scenario"
	"repprof/inventory/internal/schemas"
	"repprof/replication"
)

// demoLength is how long the demo plays: the least that must raise each finding.
const demoLength = 10 * time.Second

var seed = flag.Uint64("seed", 1, "the seed of the end-to-end tests")

// A tape is a capture in memory.
type tape struct {
	datagrams []capture.Datagram
	next      int
}

func (t *tape) record(at time.Duration, src, dst netip.AddrPort, payload []byte) {
	t.datagrams = append(t.datagrams, capture.Datagram{
		Time: time.Unix(1e9, 0).Add(at), Src: src, Dst: dst, Payload: slices.Clone(payload),
		Transport: 28, Frame: int64(len(t.datagrams) + 1), File: "tape",
	})
}

func (t *tape) Read(d *capture.Datagram) error {
	if t.next == len(t.datagrams) {
		return io.EOF
	}
	*d = t.datagrams[t.next]
	t.next++
	return nil
}

func (t *tape) Stats() capture.Stats { return capture.Stats{Files: []string{"tape"}} }
func (t *tape) Close() error         { return nil }

// analyze profiles the tape as repprof analyze does, with no schema given.
func (t *tape) analyze(tb testing.TB) *profile.Profile {
	tb.Helper()
	p, err := profile.FromCapture(context.Background(), t, profile.Options{
		Decode: decode.Options{Maps: schemas.Of}, Warmup: profile.DefaultWarmup, Identify: true,
	})
	if err != nil {
		tb.Fatal(err)
	}
	p.Findings = budget.Findings(p)
	return p
}

// A played match has the profile of a tap at its server, and the tape of one at
// its first bot.
type played struct {
	*scenario.Match
	profile  *profile.Profile
	atClient tape
	conns    map[string]*replication.Conn // by address
}

func play(t testing.TB, s scenario.Scenario, fixed bool, seed uint64, link simnet.Link) *played {
	t.Helper()
	g := &played{Match: s.Setup(fixed, seed).Simulate(s.Clients, link), conns: map[string]*replication.Conn{}}
	var atServer tape
	g.Tap, g.Hosts[0].Tap = atServer.record, g.atClient.record
	g.Server.OnJoin(func(c *replication.Conn) { g.conns[c.Addr().String()] = c })
	g.Run(demoLength)
	g.Close()
	g.profile = atServer.analyze(t)
	return g
}

func TestScenariosEndToEnd(t *testing.T) {
	for _, s := range scenario.All() {
		for _, loss := range []float64{0, max(0.05, s.Link.Loss)} {
			t.Run(fmt.Sprint(s.Name, " loss ", loss), func(t *testing.T) {
				t.Parallel()
				link := s.Link
				link.Loss = loss
				var games []*played
				for _, fixed := range sides(s) {
					g := play(t, s, fixed, *seed, link)
					t.Run(fmt.Sprint("fixed ", fixed), func(t *testing.T) {
						checkCount(t, g)
						checkPeaks(t, g)
						checkFindings(t, s, fixed, g.profile)
					})
					games = append(games, g)
				}
				if s.Cure != "" {
					checkSavings(t, s, games[0].profile, games[1].profile)
				}
			})
		}
	}
}

// checkCount holds the decoder's profile against what the server counted as it wrote.
func checkCount(t *testing.T, g *played) {
	count, totals := g.Server.Count(), g.profile.Totals
	if totals.Categories.Unattributed != 0 || totals.Categories.Sum() != totals.Bits || len(g.profile.Mismatches) > 0 {
		t.Errorf("%d bits in %+v, with the mismatches %+v", totals.Bits, totals.Categories, g.profile.Mismatches)
	}
	if totals.Down.Count != count.Packets || totals.Down.Bits != count.Bits {
		t.Errorf("the profile has %d bits in %d packets, and the server %d in %d", totals.Down.Bits, totals.Down.Count, count.Bits, count.Packets)
	}
	var categories map[string]int64
	if text, err := json.Marshal(totals.Down.Categories); err != nil || json.Unmarshal(text, &categories) != nil {
		t.Fatal("the categories do not read back")
	}
	for name, bits := range categories {
		if bits != count.Categories[name] {
			t.Errorf("%s: the profile has %d bits, and the server %d", name, bits, count.Categories[name])
		}
	}

	actors := map[string]int64{}
	for _, a := range g.profile.Actors {
		if a.Direction == profile.Down {
			actors[a.Class] = a.Bits
		}
	}
	if !maps.Equal(actors, count.Actors) {
		t.Errorf("the profile's actors have %v, and the server's %v", actors, count.Actors)
	}

	rows := map[replication.Cost]bool{}
	for _, c := range g.profile.Costs {
		if c.Inferred {
			t.Errorf("%s is inferred", c.Subject())
		}
		if c.Direction == profile.Down {
			rows[replication.Cost{Kind: string(c.Kind), Class: c.Class, Name: c.Name, Count: c.Count, Bits: c.Bits, ValueBits: c.ValueBits, MaxBits: c.MaxBits}] = true
		}
	}
	for _, c := range count.Costs {
		if !rows[c] {
			t.Errorf("only the server has %+v", c)
		}
		delete(rows, c)
	}
	for c := range rows {
		t.Errorf("only the profile has %+v", c)
	}
}

// checkPeaks holds reliable_peak, from a tap at either end, against the server's record.
func checkPeaks(t *testing.T, g *played) {
	for tap, p := range map[string]*profile.Profile{"server": g.profile, "client": g.atClient.analyze(t)} {
		for _, c := range p.Connections {
			conn := g.conns[c.Address]
			if conn == nil {
				t.Fatalf("%s never joined", c.ID)
			}
			// What is lost just before a disconnect is not sent again, so the client's tap never sees it.
			blind := tap == "client" && g.Hosts[0].Down.Loss > 0 && conn.Reason() != ""
			if got, want := c.Down.ReliablePeak, conn.Stats().ReliablePeak; got > want || got < want && (!blind || got < want*3/4) {
				t.Errorf("%s, tapped at the %s: reliable_peak is %d, and the server's record %d", c.ID, tap, got, want)
			}
		}
	}
}

func checkFindings(t *testing.T, s scenario.Scenario, fixed bool, p *profile.Profile) {
	for _, want := range s.Findings {
		if !fixed && find(p, want) == nil {
			t.Errorf("there is no %s on %s among %s", want.ID, want.Subject, describe(p.Findings...))
		}
	}
	for _, f := range p.Findings {
		own := slices.ContainsFunc(s.Findings, func(want scenario.Finding) bool { return want.ID == f.ID })
		if own && fixed || !own && (f.Severity == profile.Error || f.Capture) {
			t.Errorf("it raises %s", describe(f))
		}
	}
}

// checkSavings holds each saving against what the cure takes off the culprit's row.
func checkSavings(t *testing.T, s scenario.Scenario, mistake, cure *profile.Profile) {
	for _, want := range s.Findings {
		if f := find(mistake, want); f != nil && f.SavingBits != 0 {
			saved := bitsOf(mistake, want.Subject) - bitsOf(cure, want.Subject)
			t.Logf("%s promises %d bits; the row loses %d, and the capture %d", f.ID, f.SavingBits, saved, mistake.Totals.Bits-cure.Totals.Bits)
			if math.Abs(float64(f.SavingBits-saved)) > 0.25*float64(saved) {
				t.Errorf("%s promises %d bits, and the cure saves %d", f.ID, f.SavingBits, saved)
			}
		}
	}
}

func TestTheCountHoldsOnATerribleLink(t *testing.T) {
	t.Parallel()
	link := simnet.Link{Latency: 90 * time.Millisecond, Jitter: 50 * time.Millisecond, Loss: 0.3, Reorder: 0.2, Duplicate: 0.2}
	for _, s := range scenario.All() {
		s.Clients = 2
		t.Run(s.Name, func(t *testing.T) { checkCount(t, play(t, s, false, *seed, link)) })
	}
}

func TestTheCulpritIsWhatFillsTheBuffer(t *testing.T) {
	t.Parallel()
	s := scenario.Scenario{
		Map: "V1/Match", Clients: 1, World: parts.Sparse,
		Parts: []game.Part{parts.Backpack(100 * time.Millisecond), parts.Effects(2, 12), parts.SlowClient},
	}
	p := play(t, s, false, *seed, simnet.Link{}).profile
	if largest := p.Costs[0].Subject(); largest != "BackpackComponent.Items" {
		t.Fatalf("the largest row is %s", largest)
	}
	for _, id := range []string{"reliable-pressure", "reliable-overflow"} {
		if find(p, scenario.Finding{ID: id, Subject: "EffectEmitter.MulticastPlayEffect"}) == nil {
			t.Errorf("%s does not blame the effects: %s", id, describe(p.Findings...))
		}
	}
}

func TestTheHealthyGameRaisesNoAlarm(t *testing.T) {
	t.Parallel()
	s, _ := scenario.Find("inventory")
	for seed := range uint64(20) {
		for _, loss := range []float64{0, 0.05} {
			s.Link.Loss = loss
			for _, f := range play(t, s, false, seed, s.Link).profile.Findings {
				if f.Severity != profile.Info {
					t.Errorf("seed %d, loss %v: %s", seed, loss, describe(f))
				}
			}
		}
	}
}

func find(p *profile.Profile, want scenario.Finding) *profile.Finding {
	for i, f := range p.Findings {
		if f.ID == want.ID && f.Subject == want.Subject {
			return &p.Findings[i]
		}
	}
	return nil
}

func bitsOf(p *profile.Profile, subject string) (bits int64) {
	for _, c := range p.Costs {
		if c.Subject() == subject {
			bits += c.Bits
		}
	}
	return bits
}

func describe(findings ...profile.Finding) (text string) {
	for _, f := range findings {
		text += fmt.Sprintf("\n\t%s %s on %s: %s", f.Severity, f.ID, f.Subject, f.Message)
	}
	return text
}
