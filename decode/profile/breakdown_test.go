package profile_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"repprof/decode"
	"repprof/decode/profile"
	"repprof/inventory"
)

func profileOfReel(t *testing.T, game reel, opts profile.Options) *profile.Profile {
	t.Helper()
	opts.Decode.Maps = inventory.Schema
	p, err := profile.FromCapture(t.Context(), &game, opts)
	if err != nil {
		t.Fatal(err)
	}
	return checked(t, p)
}

// partsOf names every part that a breakdown follows, with its bits.
func partsOf(p *profile.Profile, d profile.Direction) map[string]int64 {
	parts := map[string]int64{}
	var members func(string, []profile.Member)
	members = func(above string, list []profile.Member) {
		for _, m := range list {
			parts[above+"/"+m.Name] = m.Bits
			members(above+"/"+m.Name, m.Members)
		}
	}
	for _, c := range p.Costs {
		if c.Direction == d {
			parts[fmt.Sprint("row ", c.Key)] = c.Bits
			members(fmt.Sprint("row ", c.Key), c.Members)
		}
	}
	for _, a := range p.Actors {
		if a.Direction == d {
			parts["actor "+a.Class] = a.Bits
			parts["actor "+a.Class+"/bunch_header"] = a.Categories.BunchHeader
		}
	}
	parts["total "], parts["total /packet_header"] = p.Traffic(d).Bits, p.Traffic(d).Categories.PacketHeader
	return parts
}

func nameOfTrack(p *profile.Profile, track profile.Track) string {
	name := string(track.Kind) + " "
	switch track.Kind {
	case profile.TrackRow:
		name += fmt.Sprint(p.Costs[track.Index].Key)
	case profile.TrackActor:
		name += p.Actors[track.Index].Class
	}
	return strings.Join(append([]string{name}, track.Path...), "/")
}

func TestABreakdownAgreesWithTheProfileOfTheSameClientAndTime(t *testing.T) {
	const from, until = time.Second, 3 * time.Second
	game := drawGame(t, rand.New(rand.NewPCG(1, 0)), "match")
	whole := profileOfReel(t, game, profile.Options{})
	for _, client := range []string{"", "c2"} {
		part := profileOfReel(t, game, profile.Options{From: from, Until: until - 1, Decode: decode.Options{Connection: client}})
		for _, d := range []profile.Direction{profile.Down, profile.Up} {
			b := whole.BreakdownOf(client, d)
			step := time.Duration(float64(b.StepBuckets) * whole.Timeline.BucketSeconds * float64(time.Second))
			got := map[string]int64{}
			for _, track := range b.Tracks {
				for i, bits := range track.Bits {
					if at := time.Duration(track.First+i) * step; at >= from && at < until {
						got[nameOfTrack(whole, track)] += bits
					}
				}
			}
			for name, bits := range partsOf(part, d) {
				equal(t, fmt.Sprintf("%q %s, %s", client, d, name), got[name], bits)
			}
		}
	}
}

func TestExportsOverTimeAddUp(t *testing.T) {
	p := profileOfReel(t, drawGame(t, rand.New(rand.NewPCG(2, 0)), "match"), profile.Options{})
	got := make([]int64, len(p.Exports))
	for _, d := range []profile.Direction{profile.Down, profile.Up} {
		for _, track := range p.BreakdownOf("", d).Tracks {
			for _, bits := range track.Bits {
				if track.Kind == profile.TrackExport {
					got[track.Index] += bits
				}
			}
		}
	}
	for i, e := range p.Exports {
		equal(t, e.Path, got[i], e.Bits)
	}
}

func TestPeakRowsAreThoseOfTheWorstSecond(t *testing.T) {
	s := newStream(t, profile.Options{})
	c := s.join()
	s.every(2*time.Second, 10, func(int) { c.update(blob("Steady", 400)) })
	s.every(100*ms, 3, func(int) { c.update(blob("Spike", 900)) })
	s.every(2*time.Second, 10, func(int) { c.update(blob("Steady", 400)) })
	p := s.profile()
	for _, rows := range [][]profile.Share{p.Connections[0].Down.PeakRows, p.Classes[0].PeakRows} {
		equal(t, "the largest row", rows[0], profile.Share{Name: costOf(t, p, "Spike").Subject(), Bits: 2700})
	}
}

func TestAConnectionThatOutlastsTheEndCountsUpToIt(t *testing.T) {
	game := drawGame(t, rand.New(rand.NewPCG(3, 0)), "inventory")
	p := profileOfReel(t, game, profile.Options{From: 2 * time.Second, Until: 3 * time.Second, Decode: decode.Options{Connection: "c1"}})
	equal(t, "client seconds", p.ClientSeconds, 1.0)
}
