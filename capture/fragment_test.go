package capture

import (
	"bytes"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"repprof/capture/internal/dissect"
)

func fragments4(udp []byte, id, size int) (all [][]byte) {
	for at := 0; at < len(udp); at += size {
		flags := at / 8
		if at+size < len(udp) {
			flags |= 0x2000
		}
		all = append(all, ip4With(17, id, flags, udp[at:min(at+size, len(udp))]))
	}
	return all
}

func fragments6(udp []byte, id, size int) (all [][]byte) {
	for at := 0; at < len(udp); at += size {
		flags := at
		if at+size < len(udp) {
			flags |= 1
		}
		all = append(all, ip6(44, join([]byte{17, 0}, be16(flags), be32(id), udp[at:min(at+size, len(udp))])))
	}
	return all
}

func TestFragmentsJoinInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var frames, want [][]byte
		for id := range 3 {
			payload := rapid.SliceOfN(rapid.Byte(), 60, 300).Draw(t, "payload")
			split := rapid.SampledFrom([]func([]byte, int, int) [][]byte{fragments4, fragments6}).Draw(t, "version")
			frames = append(frames, split(udpTo(7777, payload), id, 8*rapid.IntRange(1, 8).Draw(t, "size"))...)
			want = append(want, payload)
		}
		all, stats, err := tryBytes(pcapOf(101, rapid.Permutation(frames).Draw(t, "order")...))
		var got [][]byte
		for _, d := range all {
			got = append(got, d.Payload)
		}
		slices.SortFunc(got, bytes.Compare)
		slices.SortFunc(want, bytes.Compare)
		if err != nil || !slices.EqualFunc(got, want, bytes.Equal) || len(stats.Other) > 0 {
			t.Fatalf("%x with %+v, %v", got, stats, err)
		}
	})
}

func TestAFragmentThatNeverComes(t *testing.T) {
	pieces := fragments4(gameUDP, 1, 16)
	if all, stats := readBytes(t, pcapOf(101, pieces[0], pieces[2])); len(all) > 0 || stats.Other["incomplete IP fragments"] != 2 {
		t.Errorf("%+v with %+v", all, stats)
	}
	// A minute later the ID belongs to another datagram.
	if all, _ := readBytes(t, join(pcapOf(101, pieces[0], pieces[2]), little.record(60, 0, pieces[1]))); len(all) > 0 {
		t.Errorf("joined across a minute: %+v", all)
	}
}

func TestUnfinishedDatagramsAreBounded(t *testing.T) {
	var frames [][]byte
	for id := range 4 * dissect.MaxAssemblies {
		frames = append(frames, ip4With(17, id+2, 0x2000|8000, zeros(8)))
	}
	r, err := NewReader("test", bytes.NewReader(pcapOf(101, append(frames, fragments4(gameUDP, 1, 16)...)...)))
	if err != nil {
		t.Fatal(err)
	}
	var d Datagram
	if err := r.Read(&d); err != nil || r.Stats().Other["incomplete IP fragments"] != 3*dissect.MaxAssemblies+1 {
		t.Errorf("before the end, the oldest should have given way: %v, %v", r.Stats().Other, err)
	}
	all, err := drain(r)
	if orphans := r.Stats().Other["incomplete IP fragments"]; err != nil || len(all) != 0 || orphans != 4*dissect.MaxAssemblies {
		t.Errorf("%d datagrams, %d orphans, %v", len(all), orphans, err)
	}
}

func TestAFragmentPastTheLargestDatagram(t *testing.T) {
	if _, stats := readBytes(t, pcapOf(101, ip4With(17, 1, 0x1fff, zeros(64)))); stats.Other["malformed headers"] != 1 {
		t.Errorf("%+v", stats)
	}
}
