package prediction_test

import (
	"errors"
	"slices"
	"testing"

	"repprof/inventory/internal/fragments/prediction"
	"repprof/inventory/internal/fragments/registry"
	"repprof/inventory/internal/fragments/worldtest"
)

// A pair is a server and a client, between which a test carries each message itself.
type pair struct {
	*prediction.Journal
	t        *testing.T
	server   worldtest.World
	caller   prediction.Caller
	revision prediction.Revision
	client   *prediction.World
	mirror   *prediction.Mirror
	sent     []prediction.Request
	closed   []prediction.Answer

	backpack, sword, bullets registry.Handle // in a
}

func newPair(t *testing.T) *pair {
	p := &pair{t: t, server: worldtest.New(t), client: prediction.NewWorld()}
	p.Journal, p.mirror = prediction.NewJournal(p.client), prediction.NewMirror(p.client, worldtest.Goods)
	p.caller.May = func(registry.InventoryID) bool { return true }
	p.backpack = p.server.Put(registry.Bag(a), registry.Backpack, 1)
	p.sword = p.server.Put(registry.Bag(a), registry.Sword, 1)
	p.bullets = p.server.Put(registry.Bag(a), registry.Bullets, 40)
	p.deliver(p.frame()...)
	return p
}

func (p *pair) send(r prediction.Request) error {
	p.sent = append(p.sent, prediction.Request{Key: r.Key, Ops: slices.Clone(r.Ops)})
	return nil
}

func (p *pair) predict(op prediction.Op) uint32 {
	p.t.Helper()
	key, err := p.Predict([]prediction.Op{op}, p.send)
	worldtest.Must(p.t, err)
	return key
}

// frame serves what was sent, and returns its three messages: the answers, a's state and b's.
func (p *pair) frame() []func() {
	p.revision++
	revision := p.revision
	var answers []prediction.Answer
	for _, r := range p.sent {
		tx, err := p.server.Serve(&p.caller, r.Key, r.Ops)
		answers = append(answers, prediction.Answer{Key: r.Key, Refusal: err})
		if err == nil {
			answers[len(answers)-1].Made = tx.Made
		}
	}
	p.sent = nil
	messages := []func(){func() { worldtest.Must(p.t, p.Answer(revision, answers)) }}
	for _, id := range []registry.InventoryID{a, b} {
		s := prediction.State{ID: id, Slots: worldtest.Slots, Revision: revision, Rows: prediction.Flatten(p.server.Contents(id))}
		messages = append(messages, func() { p.mirror.Offer(s, s.Digest()) })
	}
	return messages
}

func (p *pair) deliver(messages ...func()) {
	p.t.Helper()
	for _, arrive := range messages {
		arrive()
		closed, err := p.Reconcile(p.mirror)
		worldtest.Must(p.t, err)
		p.closed = append(p.closed, closed...)
	}
}

func (p *pair) wantSettled() {
	p.t.Helper()
	if got, want := worldtest.Describe(p.client, a, b), worldtest.Describe(p.server.World, a, b); got != want || p.Len() != 0 {
		p.t.Errorf("with %d predictions open, got\n%swant\n%s", p.Len(), got, want)
	}
}

// A split is the operation that would show if it were applied twice, or by halves.
func TestAPredictionIsShownExactlyOnceInEveryOrderOfArrival(t *testing.T) {
	for _, order := range [][]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
		p := newPair(t)
		key := p.predict(prediction.Op{Kind: prediction.Split, From: a, To: b, Item: p.bullets, Slot: registry.AnySlot, Quantity: 5})
		messages := p.frame()
		for _, i := range order {
			p.deliver(messages[i])
			rest, _ := p.client.Items.Find(p.bullets)
			if parts := p.client.Contents(b); rest.Quantity != 35 || len(parts) != 1 {
				t.Fatalf("order %v, after %d:\n%s", order, i, worldtest.Describe(p.client, a, b))
			}
		}
		p.wantSettled()
		if got, want := p.Resolve(registry.Provisional(key, 0)), p.server.Contents(b)[0].Handle; got != want {
			t.Errorf("the new stack is %v, and the server calls it %v", got, want)
		}
	}
}

func TestLaterPredictionsAreReplayed(t *testing.T) {
	p := newPair(t)
	key := p.predict(prediction.Op{Kind: prediction.Split, From: a, To: a, Item: p.bullets, Slot: registry.AnySlot, Quantity: 5})
	first := p.frame()
	p.predict(prediction.Op{Kind: prediction.Transfer, From: a, To: b, Item: p.backpack})
	p.predict(prediction.Op{Kind: prediction.Transfer, From: a, To: b, Item: registry.Provisional(key, 0), Target: p.backpack})

	p.deliver(first...)
	if inside := p.client.Items.Slots(registry.Inside(p.backpack))[0]; p.Len() != 2 || inside != p.closed[0].Made[0] {
		t.Errorf("with %d predictions open:\n%s", p.Len(), worldtest.Describe(p.client, a, b))
	}
	p.deliver(p.frame()...)
	p.wantSettled()
}

// The server gives a freed id to an item in b, whose state arrives while a still has the old item.
func TestAReusedIDDoesNotSpoilAnOpenPrediction(t *testing.T) {
	p := newPair(t)
	few := p.server.Put(registry.Bag(a), registry.Bullets, 5)
	p.deliver(p.frame()...)
	p.predict(prediction.Op{Kind: prediction.Merge, From: a, To: a, Item: few, Target: p.bullets})
	p.deliver(p.frame()[0])
	if vest := p.server.Put(registry.Bag(b), registry.Vest, 1); vest.ID != few.ID {
		t.Fatalf("%v does not reuse the id of %v", vest, few)
	}
	p.deliver(p.frame()[2])
	if got, want := worldtest.Describe(p.client, a, b), worldtest.Describe(p.server.World, a, b); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestARefusalUndoesTheChainBuiltOnIt(t *testing.T) {
	p := newPair(t)
	before := worldtest.Describe(p.client, a, b)
	p.predict(prediction.Op{Kind: prediction.Transfer, From: a, To: b, Item: p.backpack})
	p.server.Put(registry.Bag(b), registry.Vest, 1) // takes the slot
	first := p.frame()
	p.predict(prediction.Op{Kind: prediction.Transfer, From: a, To: b, Item: p.sword, Target: p.backpack})

	p.deliver(first[0])
	if got := worldtest.Describe(p.client, a, b); got != before || !errors.Is(p.closed[0].Refusal, registry.ErrNoRoom) {
		t.Errorf("after %v:\n%s", p.closed, got)
	}
	p.deliver(p.frame()...)
	p.wantSettled()
}

func TestAFailedRollbackIsReportedAndMended(t *testing.T) {
	p := newPair(t)
	p.predict(prediction.Op{Kind: prediction.Transfer, From: a, To: b, Item: p.bullets})
	worldtest.Must(t, p.client.Items.SetQuantity(p.bullets, 7))
	for _, arrive := range p.frame() {
		arrive()
	}
	var drift *registry.DriftError
	if _, err := p.Reconcile(p.mirror); !errors.As(err, &drift) || p.client.Audit.Total != 1 {
		t.Errorf("got %v, with %d audit records", err, p.client.Audit.Total)
	}
	p.wantSettled()
}

func TestWhatIsNotSentIsNotPredicted(t *testing.T) {
	p := newPair(t)
	move := func(slot int) prediction.Op {
		return prediction.Op{Kind: prediction.Move, From: a, To: a, Item: p.sword, Slot: slot}
	}
	offline := errors.New("offline")
	if _, err := p.Predict([]prediction.Op{move(5)}, func(prediction.Request) error { return offline }); !errors.Is(err, offline) {
		t.Errorf("got %v", err)
	}
	p.wantSettled()

	for range prediction.Window {
		p.predict(move(6))
	}
	if _, err := p.Predict([]prediction.Op{move(7)}, p.send); !errors.Is(err, prediction.ErrBusy) || p.client.Items.Slots(registry.Bag(a))[6] != p.sword {
		t.Errorf("past the window: %v", err)
	}
	p.deliver(p.frame()...)
	p.wantSettled()
}
