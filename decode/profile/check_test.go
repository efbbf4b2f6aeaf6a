package profile_test

import (
	"bytes"
	"testing"

	"repprof/decode/profile"
)

func jsonOf(t testing.TB, p *profile.Profile) []byte {
	t.Helper()
	var buf bytes.Buffer
	if err := p.WriteJSON(&buf); err != nil {
		t.Fatal(err)
	}
	return buf.Bytes()
}

// checked verifies what must hold of every profile.
func checked(t testing.TB, p *profile.Profile) *profile.Profile {
	t.Helper()
	saved := jsonOf(t, p)
	loaded, err := profile.Read("saved.json", bytes.NewReader(saved))
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(jsonOf(t, loaded), saved) {
		t.Error("saving and loading changed the profile")
	}
	for _, dir := range []profile.Direction{profile.Down, profile.Up} {
		lane := p.Timeline.Lane(dir)
		drawn, connected := total(lane.Overhead)+total(lane.Rest), int64(0)
		for _, c := range p.Costs {
			if c.Direction == dir {
				drawn += total(c.Series)
			}
		}
		for i := range p.Connections {
			connected += p.Connections[i].Flow(dir).Bits
		}
		owned := p.Traffic(dir).Unowned.Sum()
		for _, a := range p.Actors {
			if a.Direction == dir {
				owned += a.Bits
			}
		}
		equal(t, "bits of the actors, and of none", owned, p.Traffic(dir).Bits)
		equal(t, "bits on the timeline", drawn, p.Traffic(dir).Bits)
		equal(t, "bits of the connections", connected, p.Traffic(dir).Bits)
	}
	var exported int64
	for _, e := range p.Exports {
		exported += e.Bits
	}
	equal(t, "bits of the exports", exported, p.Totals.Categories.Export)
	for _, s := range p.Samples {
		checkParts(t, profile.Part{Name: "packet", Bits: s.Bits, Parts: s.Parts})
		for _, joined := range s.Joined {
			checkParts(t, joined)
		}
	}
	return p
}

func total(s profile.Series) (sum int64) {
	for _, v := range s.Values {
		sum += v
	}
	return sum
}

func checkParts(t testing.TB, part profile.Part) {
	t.Helper()
	var sum int64
	for _, child := range part.Parts {
		sum += child.Bits
		checkParts(t, child)
	}
	if len(part.Parts) > 0 {
		equal(t, "the parts of "+part.Name, sum, part.Bits)
	}
}
