package iris

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"repprof/decode/internal/catalog"
	"repprof/decode/internal/emit"
	"repprof/decode/internal/iris/iristest"
	"repprof/decode/span"
	"repprof/internal/bitio"
)

// A state's row also has its object's five flags, and the bit that says no attachments follow.
const stateFlags = 5 + 1

// hero has a component that is named and one that is spawned.
func hero() batchOf {
	b := spawn(10, 3, 0xA1, "Hero_C", 100)
	b.Objects = append(b.Objects,
		iristest.Object{ID: 12, State: 200, Creation: &creations{Protocol: 0xA2, Source: 12}},
		iristest.Object{ID: 14, State: 300, Creation: &creations{Protocol: 0xA3, Source: 7, Spawned: true, Delta: true}})
	b.Exports = append(b.Exports,
		[]iristest.Name{{ID: 12, Token: 12, Text: "Health"}, {ID: 10}},
		[]iristest.Name{{ID: 7, Token: 7, Text: "Sword"}, {ID: 9, Token: 9, Text: "/Script/Game"}})
	b.Tokens, b.Load, b.Parents = []iristest.Token{{Index: 1, Type: 1, Text: "Zoë"}}, []uint64{5, 9}, []uint64{4}
	return b
}

// session has each thing whose layout differs between releases.
func session(l iristest.Layout) (payloads []*bitio.Writer) {
	door := batchOf{Root: 21, Objects: objects{{ID: 21, State: 40, Creation: &creations{Protocol: 0xD0, Source: 21}}}, Exports: paths{{{ID: 21, Token: 21}}}}
	for _, b := range []bunch{
		{Batches: []batchOf{hero()}},
		{Tokens: []iristest.Token{{Index: 21, Text: "Tür_7"}}, StreamChange: true, Batches: []batchOf{door, update(10, 50)}},
		{Batches: []batchOf{parts(0, l.Huge(1, spawn(30, 31, 0xB0, "Ship_C", 3000))...)}},
		{Batches: []batchOf{{Root: 10, Objects: objects{{ID: 10, Calls: calls{{Descriptor: 1, Function: 2, Parameters: 20}}}}}}},
		{Destroys: []uint64{10, 30}, Batches: []batchOf{{Notice: []iristest.Name{{ID: 41, Token: 41, Text: "Rock_2"}}}, update(21, 60)}},
	} {
		payloads = append(payloads, l.Bunch(b))
	}
	return payloads
}

var layouts = []iristest.Layout{
	{Minor: 5}, {Minor: 6}, {Minor: 7}, {Minor: 8},
	{Minor: 6, Sentinels: true}, {Minor: 6, Sizes: true}, {Minor: 8, Sizes: true, Sentinels: true},
	{Minor: 6, FactoryBits: 5}, {Minor: 8, FactoryBits: 6},
}

func TestTheLayoutIsFoundFromTheFirstBunch(t *testing.T) {
	for _, l := range layouts {
		t.Run(fmt.Sprintf("%+v", l), func(t *testing.T) {
			r, flags := newRig(t).send(session(l)...).end(), stateFlags
			if l.Sentinels {
				flags += 8 - 4 // the last sentinel is hidden, and the first parts the flags from the state
			}
			r.expect(map[string]int{
				"unattributed": 0, "Ship_C.(state)": 3000 + flags, "Tür.(state)": 40 + 60 + 2*flags, "Hero_C.#1:2": 24 + 10 + 3 + 20,
				"actor Rock": -1, "export Hero_C.Health": -1, "export /Script/Game.Sword": -1,
			})
			if want := fmt.Sprint("5.", l.Minor); r.conn.info.Iris != want || r.iris.UnknownClassBits != 0 {
				t.Errorf("the layout is that of %s; %+v", r.conn.info.Iris, r.iris)
			}
		})
	}
}

func TestTheLayoutIsFoundWhereverTheCaptureStarts(t *testing.T) {
	for _, l := range layouts {
		for i, payload := range session(l) {
			if r := newRig(t).send(payload).end(); r.bits["unattributed"] > 0 {
				t.Errorf("%+v, bunch %d:\n%v", l, i, r)
			}
			if isIris, _ := Recognise(payload.Padded(), 0, int32(payload.Len())); !isIris {
				t.Errorf("%+v, bunch %d is not recognised", l, i)
			}
		}
	}
}

func TestNoiseIsNotRecognised(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		var w bitio.Writer
		w.Uint(1, 5)
		for range 2 + random.IntN(30) {
			w.Uint(random.Uint64()&random.Uint64(), 1+random.IntN(20))
		}
		if isIris, _ := Recognise(w.Padded(), 0, int32(w.Len())); isIris {
			t.Errorf("%x in %d bits", w.Bytes(), w.Len())
		}
	}
}

func TestAStateHidesComponentsUnlessSizesAreOn(t *testing.T) {
	changes := batchOf{Root: 10, Objects: objects{{ID: 12, State: 20}, {ID: 14, State: 30}}}
	const id = 3 + 8
	plain := newRig(t).batches(v56, hero())
	clear(plain.bits)
	plain.batches(v56, changes).end().expect(map[string]int{"Hero_C.(state)": 20 + 30 + 2*(id+stateFlags), "Health.(state)": 0})

	sized := newRig(t).batches(iristest.Layout{Minor: 6, Sizes: true}, hero(), changes).end()
	sized.expect(map[string]int{
		"Hero_C.(state)": 100 + stateFlags, "Health.(state)": 200 + 20 + 2*(id+stateFlags), "Sword.(state)": 300 + 30 + 2*(id+stateFlags),
		"actor Hero_C": sized.sent - 42, "actor Health": 0,
	})
	if sized.iris != (span.IrisBits{DebugBits: 5 * 32}) || plain.iris.CombinedBits < 600 {
		t.Errorf("with sizes %+v, without %+v", sized.iris, plain.iris)
	}
}

func TestACallIsPutDownToItsOwnObject(t *testing.T) {
	const header, reference = 24 + 2 + 8, 3 + 11
	r := newRig(t).batches(v56, hero())
	r.dir = span.Up
	r.batches(v56,
		batchOf{Root: 10, Objects: objects{{ID: 10, Unordered: calls{{SubObject: 12, Function: 1}, {SubObject: 14, Function: 2}}}}},
		batchOf{Objects: objects{{Calls: calls{{Object: 10, Function: 3}, {Object: 10, SubObject: 12, Function: 4}}}}},
		parts(10, v56.LargeCall(9, iristest.Call{Function: 5, Parameters: 2000})...),
	).end().expect(map[string]int{
		"Health.#0:1": header + reference, "Hero_C.#0:2 of a sub-object": header + reference,
		"Hero_C.#0:3": header + reference + 3, "Health.#0:4": header + 2*reference, "Hero_C.#0:5": header + 3 + 2000,
	})
}

func TestTheProtocolNamesAnObjectWhoseExportWasMissed(t *testing.T) {
	r := newRig(t).batches(v56, spawn(2, 3, 0xA1, "", 10), update(8, 20))
	r.batches(v56, spawn(4, 11, 0xA1, "Ox_C", 100), spawn(6, 21, 0xA1, "", 200), update(2, 400))
	r.batches(v56, spawn(12, 31, 0xA1, "Yak_C", 1000), spawn(14, 41, 0xA1, "", 30)).end().expect(map[string]int{
		"Ox_C.(state)": 700 + 3*stateFlags, "object 8.(state)": 20 + stateFlags,
		"protocol 000000a1.(state)": 10 + 30 + 2*stateFlags, // before it is known, and once two classes have it
	})
	if r.iris.UnknownClassBits != 60+3*stateFlags {
		t.Errorf("got %+v", r.iris)
	}
}

func TestALateConnectionBorrowsNames(t *testing.T) {
	guids := new(catalog.GUIDs)
	guids.Publish(newRigOn(t, guids).batches(v56, hero()).conn.guids)
	newRigOn(t, guids).batches(v56, update(10, 10), spawn(20, 99, 0xA1, "", 20)).end().expect(map[string]int{"Hero_C.(state)": 30 + 2*stateFlags})
}

func TestACreationThatIsSentAgainMakesNoSecondActor(t *testing.T) {
	r := newRig(t).batches(v56, hero()).batches(v56, hero()).end()
	r.expect(map[string]int{"repeat /Game/Hero_C": r.bits["export /Game/Hero_C"] / 2})
	if len(r.alive) != 1 {
		t.Errorf("%d objects", len(r.alive))
	}
}

func TestADestroyEndsTheSubObjectsToo(t *testing.T) {
	l := iristest.Layout{Minor: 6, Sizes: true}
	r := newRig(t).batches(l, hero(), batchOf{Root: 10, Objects: objects{{ID: 14, End: 0b110}}})
	if len(r.conn.objects) != 2 {
		t.Errorf("%d objects after one of three ended", len(r.conn.objects))
	}
	clear(r.bits)
	destroy := l.Bunch(bunch{Destroys: []uint64{10, 98}})
	r.send(destroy, destroy).end().expect(map[string]int{"actor Hero_C": 2 * 12, "actor object 98": 0})
	if len(r.conn.objects) != 0 {
		t.Errorf("%d objects are left", len(r.conn.objects))
	}
}

func TestPartsJoinInAnyOrderAndCountOnce(t *testing.T) {
	all := slices.Concat(v56.Huge(250, spawn(30, 31, 0xB0, "Ship_C", 6000)), v56.Huge(257, spawn(32, 41, 0xB1, "Fort_C", 3000), update(30, 500)))
	for seed := range uint64(50) {
		r, list := newRig(t), slices.Concat(all, all[2:4])
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
		for _, p := range list {
			r.batches(v56, parts(0, p))
		}
		r.end().expect(map[string]int{"unattributed": 0, "Fort_C.(state)": 3000 + stateFlags, "property": 9500 + 3*stateFlags, "resent": -1})
	}
}

func TestAFirstPartNamesAnUnfinishedHugeObject(t *testing.T) {
	all := v56.Huge(1, spawn(30, 31, 0xB0, "Ship_C", 6000))
	r := newRig(t).batches(v56, spawn(2, 41, 0xB0, "Ship_C", 10))
	clear(r.bits)
	r.batches(v56, parts(0, all[0], all[1], all[4], all[2]))
	r.now += partWait + time.Second
	const beforeState = 16 + 2 + 12 + 32 + 2 + 37 + 14
	r.batches(v56, update(4, 1)).expect(map[string]int{"Ship_C.(state)": 4*1024 - beforeState})

	r = newRig(t).batches(v56, parts(0, all[1], all[2]))
	r.now += partWait + time.Second
	r.batches(v56, update(2, 1)).expect(map[string]int{"(packets)." + reasonUnfinished: 2 * 1024})
	r.end()
}

func TestWhatIsHeldHasALimit(t *testing.T) {
	r, part := newRig(t), v56.Huge(1, update(2, 3000))[0]
	for part.Sequence = 0; part.Sequence < 1000; part.Sequence += 10 {
		r.batches(v56, parts(0, part))
	}
	if held := len(r.conn.sides[span.Down].wholes); held != maxWholes {
		t.Errorf("%d wholes are held", held)
	}
	r.end()
}

func TestTheGamesOwnDataIsUnattributed(t *testing.T) {
	r := newRig(t).send(v56.Bunch(bunch{Batches: []batchOf{hero()}, OtherBits: 77})).end()
	r.expect(map[string]int{"(packets)." + reasonGamesOwn: 77, "unattributed": 77, "Hero_C.(state)": -1})

	odd := update(2, 50)
	odd.Tokens = []iristest.Token{{Index: 1, Type: 3}}
	newRig(t).batches(v56, odd, update(4, 60)).end().expect(map[string]int{"property": 50 + stateFlags, "unattributed": 17 + 3 + 30 + 60 + stateFlags})
}

func FuzzBunches(f *testing.F) {
	for _, l := range layouts {
		for _, w := range session(l) {
			w.Bool(true)
			f.Add(w.Bytes(), w.Bytes())
		}
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		r := newRig(t)
		for _, data := range [][]byte{first, second, first} {
			var w bitio.Writer
			w.Copy(data, 0, max(bitio.Terminated(data), 0))
			Recognise(w.Padded(), 0, int32(w.Len()))
			r.send(&w)
		}
		r.end()
	})
}

func BenchmarkUpdates(b *testing.B) {
	r, updates := newRig(b), bunch{}
	for id := uint64(2); id <= 40; id += 2 {
		r.batches(v56, spawn(id, 3, 1, "Hero_C", 100))
		updates.Batches = append(updates.Batches, update(id, 150))
	}
	w, p := v56.Bunch(updates), new(span.Packet)
	b.SetBytes(int64(w.Len() / 8))
	b.ReportAllocs()
	for b.Loop() {
		emit.Reset(p)
		emit.Data(p, w.Bytes())
		r.conn.Bunch(p, 0, int32(w.Len()))
	}
}
