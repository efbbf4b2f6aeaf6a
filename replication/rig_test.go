package replication_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"repprof/internal/simnet"
	"repprof/internal/wire"
	"repprof/replication"
	"repprof/replication/schema"
)

const testSchema = `
version: 1
tags: {fast: true, names: [Red, Green, Blue]}
enums: {EMood: 5}
structs:
  Stack:
    members: [{name: Kind, type: uint16}, {name: Count, type: int32}, {name: Maker, type: object}]
  Page:
    members: [{name: Text, type: string}]
  Shelf:
    members: [{name: Level, type: uint8}, {name: Sizes, type: array<int16>}]
  Hit:
    net_serialize: true
    members:
      - {name: bCritical, type: bool}
      - {name: Damage, type: int(1000)}
      - {name: Bonus, type: uint8, when: bCritical}
      - {name: Where, type: Vector_NetQuantize, presence_bit: true}
  Everything:
    members:
      - {name: Flag, type: bool}
      - {name: Small, type: int8}
      - {name: Big, type: uint64}
      - {name: Single, type: float}
      - {name: Double, type: double}
      - {name: Odd, type: bits(70)}
      - {name: Loose, type: packed}
      - {name: Mood, type: EMood}
      - {name: Words, type: string}
      - {name: Label, type: name}
      - {name: Caption, type: text}
      - {name: Id, type: UniqueNetId}
      - {name: Tag, type: GameplayTag}
      - {name: Tags, type: GameplayTagContainer}
      - {name: Place, type: Vector}
      - {name: Near, type: Vector_NetQuantize100}
      - {name: Facing, type: Vector_NetQuantizeNormal}
      - {name: Turn, type: Rotator}
      - {name: Ammo, type: uint8, count: 3}
      - {name: Hit, type: Hit}
      - {name: Shelves, type: array<Shelf>}
classes:
  Hero:
    parent: Pawn
    properties:
      - {name: Gold, type: int32}
      - {name: Secret, type: int32, condition: owner_only}
      - {name: Rumour, type: int32, condition: skip_owner}
      - {name: Birth, type: int32, condition: initial_only}
      - {name: Target, type: object}
      - {name: Numbers, type: array<int32>}
      - {name: Shelves, type: array<Shelf>}
      - {name: All, type: Everything}
      - {name: Stacks, type: fastarray<Stack>, handles: 2}
      - {name: Plain, type: fastarray<Stack>, delta_struct: false}
      - {name: Hits, type: fastarray<Hit>}
      - {name: Pages, type: fastarray<Page>}
      - {name: Belts, type: fastarray<Stack>, count: 2}
      - {name: Last, type: uint8}
    rpcs:
      - {name: ServerCount, to: server, reliable: true, params: [{name: N, type: int32}]}
      - {name: ServerNudge, to: server, reliable: false, params: []}
      - {name: ServerList, to: server, reliable: true, params: [{name: Ids, type: array<uint8>, max_items: 4}, {name: Note, type: string, max_length: 8}]}
      - {name: ServerShow, to: server, reliable: true, params: [{name: All, type: Everything}, {name: Flag, type: bool}, {name: Pair, type: int16, count: 2}]}
      - {name: ServerSay, to: server, reliable: true, params: [{name: Text, type: string}]}
      - {name: ServerRaw, to: server, reliable: true}
      - {name: ClientCount, to: client, reliable: true, params: [{name: N, type: int32}]}
      - {name: ClientSay, to: client, reliable: true, params: [{name: Text, type: string}]}
      - {name: ClientHint, to: client, reliable: false, params: [{name: Text, type: string}]}
      - {name: MulticastCount, to: multicast, reliable: true, params: [{name: N, type: int32}]}
      - {name: MulticastSpark, to: multicast, reliable: false, params: [{name: N, type: int32}, {name: Look, type: object}]}
  Champion: {parent: Hero}
  Bag:
    parent: ActorComponent
    instances: ["Bag*"]
    properties: [{name: Gold, type: int32}, {name: Stacks, type: fastarray<Stack>, condition: owner_only}]
    rpcs: [{name: ServerCount, to: server, reliable: true, params: [{name: N, type: int32}]}]
  Charm:
    properties: [{name: Gold, type: int32}]
    rpcs: [{name: ClientCount, to: client, reliable: true, params: [{name: N, type: int32}]}]
`

type stack struct {
	Kind, Count int
	Maker       *replication.Object
}

var testSet = sync.OnceValue(func() *schema.Set { return must(schema.Parse("test.yaml", []byte(testSchema))) })

var testClasses = sync.OnceValue(func() *schema.Schema { return must(testSet().Compile(43)) })

var testDialect = wire.Stock(43)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A rig is a server on a virtual network, which gives each player a Hero.
type rig struct {
	*simnet.Network
	t        testing.TB
	settings replication.Settings
	server   *replication.Server
	players  []*player
	log      []string
}

// A player is a client, with its machine and the server's side of it.
type player struct {
	*replication.Client
	host *simnet.Host
	conn *replication.Conn
	hero *replication.Object // the server's
}

func newRig(t testing.TB, adjust ...func(*replication.Settings)) *rig {
	r := &rig{t: t, settings: replication.Defaults(testClasses())}
	for _, f := range adjust {
		f(&r.settings)
	}
	r.server = replication.NewServer(r.settings)
	r.Network = simnet.New(r.settings.Seed, r.server)
	r.server.OnJoin(func(c *replication.Conn) {
		c.Possess(r.server.Spawn("Hero"))
		for _, p := range r.players {
			if p.host.Addr == c.Addr() {
				p.conn, p.hero = c, c.Pawn()
			}
		}
	})
	return r
}

// dial adds a client that has yet to log in.
func (r *rig) dial(link simnet.Link) *player {
	p := &player{Client: replication.NewClient(r.settings, simnet.ServerAddr)}
	p.host = r.Join(p.Client, link)
	r.players = append(r.players, p)
	return p
}

// join adds a player on a perfect link, and lets all settle.
func (r *rig) join() *player {
	r.t.Helper()
	p := r.dial(simnet.Link{})
	if r.settle(); p.Pawn() == nil {
		r.t.Fatalf("the client did not join: %s", p.Reason())
	}
	return p
}

func (r *rig) settle()      { r.Run(time.Second) }
func (r *rig) frames(n int) { r.Run(time.Duration(n) * r.server.Interval()) }

// lose runs one frame, in which all that is sent to p is lost.
func (r *rig) lose(p *player) {
	p.host.Down.Loss = 1
	r.frames(1)
	p.host.Down.Loss = 0
}

// of returns the player's copy of a server's object, or nil.
func (p *player) of(o *replication.Object) *replication.Object { return p.Object(o.ID()) }

func (r *rig) note(args ...any) { r.log = append(r.log, strings.TrimSpace(fmt.Sprintln(args...))) }

// expect lets all settle, and checks what was noted since the last time.
func (r *rig) expect(want ...string) {
	r.t.Helper()
	if r.settle(); !slices.Equal(r.log, want) {
		r.t.Errorf("got %q, want %q", r.log, want)
	}
	r.log = nil
}

// cost returns the server's count for "Class.Name".
func (r *rig) cost(subject string) replication.Cost {
	for _, c := range r.server.Count().Costs {
		if c.Class+"."+c.Name == subject {
			return c
		}
	}
	return replication.Cost{}
}

// spent returns the value bits that a change costs in one row.
func (r *rig) spent(subject string, change func()) int64 {
	before := r.cost(subject).ValueBits
	change()
	r.settle()
	return r.cost(subject).ValueBits - before
}

func check[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func checkRefusals(t testing.TB, got []replication.Refusal, want ...replication.Refusal) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("refusals: got %v, want %v", got, want)
	}
}

func refusal(reason, name string, count int) replication.Refusal {
	return replication.Refusal{Reason: reason, Name: name, Count: count}
}

// items describes a fast array in order of id.
func items(a *replication.FastArray) string {
	list := a.Items()
	slices.SortFunc(list, func(x, y *replication.Item) int { return x.ID() - y.ID() })
	var text strings.Builder
	for _, item := range list {
		fmt.Fprint(&text, item.ID(), item.Value())
	}
	return text.String()
}
