// Package inventory is the reference game: a server-authoritative inventory game
// on package replication, with bots that play it. Each of its scenarios shows one
// way in which replication goes wrong, next to its cure.
package inventory

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"repprof/internal/engine"
	"repprof/inventory/internal/scenario"
	"repprof/inventory/internal/schemas"
	"repprof/replication"
	"repprof/replication/schema"
)

// Schema returns the schema of the map that a server names in its Welcome, or nil
// if that is not a map of the reference game. Each scenario and each cure has a
// map of its own, and a name keeps its meaning in every later release.
func Schema(mapName string) *schema.Set { return schemas.Of(mapName) }

// Maps lists the names that Schema knows, but for those of other engine releases.
// The first has most of the game in it.
func Maps() []string {
	const fullest = schemas.Folder + "V1/Match"
	return append([]string{fullest}, slices.DeleteFunc(schemas.Maps(), func(name string) bool { return name == fullest })...)
}

// A Scenario describes one mistake and its cure.
type Scenario struct {
	Name string
	// Mistake and Cure are phrases for people. Cure is empty where nothing is wrong.
	Mistake, Cure string
	// Findings has the ids of the findings that the mistake raises and the cure does not.
	Findings []string
}

// Scenarios lists the scenarios, the default first.
func Scenarios() []Scenario {
	var all []Scenario
	for _, s := range scenario.All() {
		var ids []string
		for _, f := range s.Findings {
			ids = append(ids, f.ID)
		}
		all = append(all, Scenario{s.Name, s.Mistake, s.Cure, slices.Compact(ids)})
	}
	return all
}

// A Game says what to play, and for how long. Start from [New].
type Game struct {
	Scenario string
	// WithFix plays the cure, with the same player actions. It changes nothing in a
	// scenario that has no mistake.
	WithFix bool
	Seed    uint64
	// Clients is the number of bots, from 1 to 1,000.
	Clients int
	// Duration may be 0 on sockets, to play until the context ends.
	Duration time.Duration
	// Latency, Jitter and Loss, a share of 1, are each way's in [Game.Simulate].
	Latency, Jitter time.Duration
	Loss            float64
	// Key has the server and the bots encrypt, as [replication.Settings] describes.
	Key *[32]byte
	// Engine is the release whose traffic to write, such as "4.27". Empty is 5.7.
	// A server and its bots need the same one.
	Engine string
}

// New returns a scenario's mistake, with the clients, duration and network that show it.
func New(scenarioName string) (Game, error) {
	s, err := scenario.Find(scenarioName)
	if err != nil {
		return Game{}, err
	}
	return Game{
		Scenario: s.Name, Seed: 1, Clients: s.Clients, Duration: s.Duration,
		Latency: s.Link.Latency, Jitter: s.Link.Jitter, Loss: s.Link.Loss,
	}, nil
}

// NewServer returns the game's server, for a caller that runs it itself.
func (g Game) NewServer() (*replication.Server, error) {
	setup, err := g.setup()
	if err != nil {
		return nil, err
	}
	return setup.NewServer().Server, nil
}

// Check reports whether the game can be played. Whatever plays it checks too.
func (g Game) Check() error {
	switch {
	case g.Clients < 1 || g.Clients > scenario.MaxClients:
		return fmt.Errorf("the game takes 1 to %d clients, not %d", scenario.MaxClients, g.Clients)
	case g.Duration < 0:
		return fmt.Errorf("the duration cannot be %v", g.Duration)
	case g.Latency < 0 || g.Jitter < 0:
		return errors.New("latency and jitter cannot be negative")
	case !(g.Loss >= 0 && g.Loss <= 1):
		return fmt.Errorf("loss is a share from 0 to 1, not %v", g.Loss)
	}
	if g.Engine != "" {
		release, err := engine.Find(g.Engine)
		if err != nil {
			return err
		}
		if !release.AtLeast(engine.UE4_26) {
			return fmt.Errorf("the game's pawns send packed moves, which came with engine %s; %s lacks them", engine.UE4_26, release)
		}
	}
	_, err := scenario.Find(g.Scenario)
	return err
}

func (g Game) setup() (scenario.Setup, error) {
	if err := g.Check(); err != nil {
		return scenario.Setup{}, err
	}
	s, err := scenario.Find(g.Scenario)
	s.Engine = engine.Parse(g.Engine)
	setup := s.Setup(g.WithFix, g.Seed)
	setup.Settings.Key = g.Key
	return setup, err
}
