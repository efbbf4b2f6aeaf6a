package playback

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"sync"
	"time"

	"repprof/decode/span"
	"repprof/replication"
	"repprof/replication/schema"
)

const (
	// timeout is how long a server may stay silent.
	timeout = 8 * time.Second
	// stagger keeps clients that start close together in their order.
	stagger = 2 * time.Millisecond
)

// A Result says how much of a Recording was played.
type Result struct {
	Clients, Joined int
	// Calls were reissued. Unmapped could not be: the server has no such RPC, or
	// no object for it, or the schema could not read it. Refused were dropped by the
	// client's own limits. Unplayed were still to come when their client ended.
	Calls, Unmapped, Refused, Unplayed int
	// UnmappedBy counts by "Class.RPC", or by "Class.(unreadable)".
	UnmappedBy map[string]int
	// Failures has a line for each client that the server turned away or cut off.
	// It may hold the server's own words.
	Failures []string
}

// A performance is one playing of a Recording.
type performance struct {
	*Recording
	server netip.AddrPort
	speed  float64

	mu      sync.Mutex // guards the rest, while any client runs
	schemas map[schemaKey]*schema.Schema
	result  Result
}

type schemaKey struct {
	mapName    string
	netVersion int
}

// Play runs each client on a socket of its own, speed times as fast as it was
// recorded. If ctx ends, the clients leave and the Result is what was played. It
// is an error if no client gets in.
func (r *Recording) Play(ctx context.Context, server netip.AddrPort, speed float64) (Result, error) {
	if !(speed > 0) || math.IsInf(speed, 0) {
		return Result{}, fmt.Errorf("the speed should be a number above 0, not %v", speed)
	}
	p := r.perform(server, speed)
	playing, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var clients sync.WaitGroup
	began := time.Now()
	for _, s := range r.scripts {
		select {
		case <-time.After(max(scaled(s.start-r.scripts[0].start, speed)-time.Since(began), stagger)):
			clients.Go(func() {
				if err := p.run(playing, s); err != nil {
					stop(err)
				}
			})
		case <-playing.Done():
			p.mu.Lock()
			p.result.Unplayed += len(s.calls)
			p.mu.Unlock()
		}
	}
	clients.Wait()
	if ctx.Err() != nil {
		return p.result, nil
	}
	return p.result, context.Cause(playing)
}

func (r *Recording) perform(server netip.AddrPort, speed float64) *performance {
	p := &performance{Recording: r, server: server, speed: speed, schemas: map[schemaKey]*schema.Schema{}}
	p.result = Result{Clients: len(r.scripts), UnmappedBy: map[string]int{}}
	for class, n := range r.unreadable {
		p.result.Unmapped += n
		p.result.UnmappedBy[class+".(unreadable)"] = n
	}
	return p
}

// run plays one script. Its error ends the whole performance.
func (p *performance) run(ctx context.Context, s *script) error {
	client, err := p.newPlayer(s)
	if err != nil {
		return err
	}
	socket, err := replication.Dial(p.server)
	if err != nil {
		return fmt.Errorf("cannot open a socket to %v: %w", p.server, err)
	}
	err = socket.Run(ctx, client)
	return errors.Join(err, p.tally(client, ctx.Err() != nil))
}

func (p *performance) newPlayer(s *script) (*player, error) {
	var netVersion int // each client speaks what it spoke when it was recorded
	if s.schema != nil {
		netVersion = s.schema.NetVersion
	}
	stock, err := p.schemaOf("", netVersion)
	if err != nil {
		return nil, err
	}
	settings := replication.Defaults(stock)
	settings.Name, settings.Timeout = s.name, timeout
	client := &player{
		Client: replication.NewClient(settings, p.server), script: s, speed: p.speed,
		fits: map[*span.Row]bool{}, unmapped: map[string]int{},
	}
	client.OnWelcome(func(mapName string) (live *schema.Schema, err error) {
		client.live, err = p.schemaOf(mapName, stock.NetVersion)
		return client.live, err
	})
	client.OnSpawn("PlayerController", func(o *replication.Object) {
		if o == client.Controller() {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.result.Joined++
		}
	})
	client.OnTick(client.tick)
	return client, nil
}

// schemaOf returns the schema of the live server's map, which need not be the
// recorded one. With no map yet, the user's files are left out, for they may build on one.
func (p *performance) schemaOf(mapName string, netVersion int) (*schema.Schema, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := schemaKey{mapName, netVersion}
	if compiled := p.schemas[key]; compiled != nil {
		return compiled, nil
	}
	var set *schema.Set
	if mapName != "" {
		if p.opts.Maps != nil {
			set = p.opts.Maps(mapName)
		}
		set = set.Then(p.opts.Schema)
	}
	compiled, err := set.Compile(netVersion)
	p.schemas[key] = compiled
	return compiled, err
}

// tally adds a client that has ended. It is an error if that failed before any joined.
func (p *performance) tally(client *player, stopped bool) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	r := &p.result
	r.Calls, r.Refused, r.Unplayed = r.Calls+client.sent, r.Refused+client.refused, r.Unplayed+len(client.script.calls)-client.next
	for subject, n := range client.unmapped {
		r.Unmapped += n
		r.UnmappedBy[subject] += n
	}
	if client.finished || stopped {
		return nil
	}
	reason := client.Reason()
	if reason == "" {
		reason = "the server closed the connection"
	}
	if r.Joined == 0 {
		return fmt.Errorf("cannot play against %v: %s", p.server, reason)
	}
	r.Failures = append(r.Failures, client.script.id+": "+reason)
	return nil
}
