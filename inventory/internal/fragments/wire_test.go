package fragments_test

import (
	"math"
	"net/netip"
	"slices"
	"testing"
	"time"

	"repprof/budget"
	"repprof/capture"
	"repprof/decode"
	"repprof/decode/profile"
	"repprof/inventory/internal/fragments/worldtest"
	"repprof/inventory/internal/gametest"
	"repprof/inventory/internal/scenario"
	"repprof/inventory/internal/schemas"
)

// measure plays a scenario, and profiles its datagrams as the analyze command would.
func measure(t *testing.T, name string, fixed bool) (*profile.Profile, *scenario.Match) {
	t.Helper()
	feed, err := profile.NewFeed(profile.Options{Decode: decode.Options{Maps: schemas.Of}, Warmup: profile.DefaultWarmup})
	worldtest.Must(t, err)
	m, s := gametest.Scenario(t, name, fixed, 1)
	var frame int64
	m.Tap = func(at time.Duration, src, dst netip.AddrPort, payload []byte) {
		frame++
		d := capture.Datagram{Time: time.Unix(0, 0).Add(at), Src: src, Dst: dst, Payload: payload, Transport: 28, Frame: frame}
		worldtest.Must(t, feed.Datagram(&d))
	}
	m.Run(s.Duration)
	m.Close()
	p, err := feed.Close(capture.Stats{})
	worldtest.Must(t, err)
	p.Findings = budget.Findings(p)
	return p, m
}

func bitsOf(p *profile.Profile, class, name string) int64 {
	for _, cost := range p.Costs {
		if cost.Class == class && cost.Name == name {
			return cost.Bits
		}
	}
	return 0
}

func TestStaticFragmentsCostNothingOnTheWire(t *testing.T) {
	mistake, _ := measure(t, "fragments", false)
	cure, _ := measure(t, "fragments", true)

	records := bitsOf(mistake, "FragmentShop", "Fragments")
	if left := bitsOf(cure, "FragmentShop", "Fragments"); records == 0 || left != 0 {
		t.Errorf("the shop's records take %d bits, and %d when cured", records, left)
	}
	if bitsOf(cure, "FragmentShop", "Items") == 0 || bitsOf(cure, "FragmentPack", "Fragments") == 0 {
		t.Error("the cure must still send the wares, and the runtime fragments of each player's rifle")
	}

	diff := profile.Compare(mistake, cure)
	top := diff.Rows[0]
	saved := (top.Old.JoinBits - top.New.JoinBits) * float64(diff.Old.Connections)
	saved -= top.Delta * float64(diff.Old.Connections) * (mistake.DurationSeconds - mistake.WarmupSeconds)
	if top.Class != "FragmentShop" || top.Name != "Fragments" || top.Status != "removed" || math.Abs(saved/float64(records)-1) > 0.05 {
		t.Errorf("the diff leads with %+v, which saves %.0f bits of %d", top, saved, records)
	}

	if !slices.ContainsFunc(diff.Cured, func(f profile.Finding) bool {
		return f.ID == "constant-member" && f.Subject == "FragmentShop.Fragments"
	}) {
		t.Errorf("before the cure: %+v", mistake.Findings)
	}
	if len(cure.Findings) > 0 {
		t.Errorf("after the cure: %+v", cure.Findings)
	}
}

func TestTransfersHasChainsAndRefusalsButNoFault(t *testing.T) {
	p, m := measure(t, "transfers", false)
	for _, what := range []string{"chains of transfers predicted", "predictions confirmed", "predictions refused and rolled back"} {
		if n := gametest.Tallied(m, what); n < 5 {
			t.Errorf("%s: %d", what, n)
		}
	}
	if n := gametest.Tallied(m, "rollbacks failed"); n > 0 {
		t.Errorf("%d rollbacks failed", n)
	}
	for _, f := range p.Findings {
		if f.Severity == "error" {
			t.Errorf("%s: %s", f.ID, f.Message)
		}
	}
}
