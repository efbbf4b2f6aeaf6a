package shadow

import (
	"math/rand/v2"
	"slices"
	"testing"

	"repprof/internal/bitio"
)

func TestAValueReadsTheSameAtAnyOffset(t *testing.T) {
	const value = 0xfedcba9876543210
	var digests []uint32
	for offset := range 16 {
		var w bitio.Writer
		w.Uint(0xffff, offset)
		w.Uint(value, 64)
		w.Uint(5, 3)
		if got := Bits(bitio.NewReader(w.Bytes(), w.Len()).View(), offset, 64); got != value {
			t.Errorf("at %d: got %x", offset, got)
		}
		digests = append(digests, Digest(bitio.NewReader(w.Bytes(), w.Len()).View(), offset, 67))
	}
	if len(slices.Compact(digests)) != 1 || digests[0] == 0 || Digest(bitio.NewReader(make([]byte, 20), 0).View(), 40, 100) != 0 {
		t.Errorf("the digests are %x", digests)
	}
}

func TestItemsAgreeWithAMap(t *testing.T) {
	random, budget := rand.New(rand.NewPCG(1, 0)), Budget(1000)
	a, model := Items{Members: 2}, map[int32]uint32{}
	for step := range uint32(5000) {
		id := random.Int32N(60) - 10
		if random.IntN(3) == 0 {
			a.Delete(id)
			delete(model, id)
			continue
		}
		had, known := model[id]
		digests, added := a.Send(id, 40, &budget)
		digest := digests[1]
		digests[1], model[id] = step, step
		if added == known || digest != had || a.Len() != len(model) || a.Bits != int64(40*len(model)) {
			t.Fatalf("step %d: item %d was added: %v, and held %d, not %d", step, id, added, digest, had)
		}
	}
	if a.Release(&budget); budget != 1000 {
		t.Errorf("%d words are left of 1000", budget)
	}
}

func TestWithNoRoomAnAddIsStillToldFromAChange(t *testing.T) {
	var budget Budget
	a := Items{Members: 1}
	digests, first := a.Send(7, 40, &budget)
	if _, second := a.Send(7, 40, &budget); digests != nil || !first || second {
		t.Errorf("got %v, %v and %v", digests, first, second)
	}
	if (&Elements{Members: 1}).Resize(1, &budget) {
		t.Error("an element took no room")
	}
}

func TestElementsThatMoved(t *testing.T) {
	run := func(from, to uint32) (list []uint32) {
		for v := from; v < to; v++ {
			list = append(list, v)
		}
		return list
	}
	for name, c := range map[string]struct {
		after []uint32
		want  Update
	}{
		"first removed":   {run(101, 200), Update{Moved: 99, Removed: 1}},
		"half removed":    {run(150, 200), Update{Moved: 50, Removed: 50}},
		"two removed":     {slices.Concat(run(100, 110), run(111, 150), run(151, 200)), Update{Moved: 88, Removed: 2}},
		"one put first":   {run(99, 200), Update{Moved: 100, Fresh: 1}},
		"used as a queue": {run(101, 201), Update{Moved: 99, Fresh: 1, Removed: 1}},
		"last swapped in": {slices.Concat(run(199, 200), run(101, 199)), Update{Fresh: 1, Removed: 1}},
		"all changed":     {run(500, 600), Update{Fresh: 100}},
	} {
		budget, a := Budget(1000), Elements{Members: 1}
		var got Update
		for _, state := range [][]uint32{run(100, 200), c.after} {
			a.Resize(len(state), &budget)
			var sent []int32
			for i, v := range state {
				if a.Element(i)[0] != v {
					a.Element(i)[0], sent = v, append(sent, int32(i))
				}
			}
			got = a.Compare(sent, new([]uint32))
		}
		if got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
