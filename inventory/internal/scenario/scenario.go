// Package scenario puts the game's parts together: for each mistake, a game that
// makes it and the same game cured.
package scenario

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"repprof/internal/engine"
	"repprof/internal/names"
	"repprof/internal/simnet"
	"repprof/inventory/internal/game"
	"repprof/inventory/internal/parts"
	"repprof/inventory/internal/schemas"
	"repprof/replication"
)

// A Scenario is one mistake and its cure, with the defaults that show them.
type Scenario struct {
	Name string
	// Mistake and Cure are phrases for people. Cure is empty where nothing is wrong.
	Mistake, Cure string
	// Findings are those that the mistake raises and the cure does not.
	Findings []Finding
	// Map is the mistake's entry in package schemas. The cure's has "Fixed" after it.
	Map string
	// Engine is the release to speak. The zero Version is that of the map.
	Engine engine.Version

	Clients  int
	Duration time.Duration
	Link     simnet.Link

	// World is the pawns, which every scenario has, and Parts is the rest.
	World parts.Pawns
	Parts []game.Part
}

// A Finding is a finding's id and its culprit.
type Finding struct{ ID, Subject string }

// All returns every scenario, the default first.
func All() []Scenario { return slices.Concat(table(), fragmentScenarios) }

// Find returns the scenario of that name.
func Find(name string) (Scenario, error) {
	var known []string
	for _, s := range All() {
		if strings.EqualFold(s.Name, name) {
			return s, nil
		}
		known = append(known, s.Name)
	}
	return Scenario{}, fmt.Errorf("there is no scenario %q%s", name, names.Hint(name, known))
}

// A Setup is a scenario or its cure, ready to make a server and bots.
type Setup struct {
	Scenario
	Fixed    bool
	Settings replication.Settings
}

// MapName returns the map that the server names in its Welcome.
func (s Scenario) MapName(fixed bool) string {
	if fixed && s.Cure != "" {
		return schemas.At(schemas.Folder+s.Map+"Fixed", s.Engine)
	}
	return schemas.At(schemas.Folder+s.Map, s.Engine)
}

// Setup chooses between the mistake and its cure.
func (s Scenario) Setup(fixed bool, seed uint64) Setup {
	settings := replication.Defaults(schemas.Compile(s.MapName(fixed)))
	settings.Map, settings.Seed, settings.MaxClients = s.MapName(fixed), seed, MaxClients
	return Setup{s, fixed, settings}
}

// MaxClients is the most that a server lets in.
const MaxClients = 1000

// NewServer returns a server that has not run yet.
func (s Setup) NewServer() *game.Server {
	server := &game.Server{Server: replication.NewServer(s.Settings), Fixed: s.Fixed, Seed: s.Settings.Seed, Tally: game.Tally{}}
	server.Engine = engine.Parse(s.Settings.Schema.Engine)
	for _, part := range s.parts() {
		if part.Serve != nil {
			part.Serve(server)
		}
	}
	return server
}

// NewBot returns a bot that will join the server at addr.
func (s Setup) NewBot(index int, addr netip.AddrPort) *game.Bot {
	bot := s.NewIdleBot(index, addr)
	s.Teach(bot)
	return bot
}

// NewIdleBot returns a bot that only logs in, until it is taught a game.
func (s Setup) NewIdleBot(index int, addr netip.AddrPort) *game.Bot {
	settings := s.Settings
	settings.Name = fmt.Sprintf("Bot%d", index+1)
	bot := &game.Bot{Index: index, Seed: s.Settings.Seed, Tally: game.Tally{}}
	settings.Seed = bot.Rand("connection").Uint64()
	bot.Client = replication.NewClient(settings, addr)
	return bot
}

// Teach has a bot play this game, whose schema it must have.
func (s Setup) Teach(bot *game.Bot) {
	bot.Fixed, bot.Seed = s.Fixed, s.Settings.Seed
	for _, part := range s.parts() {
		if part.Play != nil {
			part.Play(bot)
		}
	}
}

func (s Setup) parts() []game.Part { return append([]game.Part{s.World.Part()}, s.Parts...) }

// A Match is a server and its bots on virtual time.
type Match struct {
	*simnet.Network
	Server *game.Server
	Bots   []*game.Bot
	Hosts  []*simnet.Host // the machines of Bots
}

// Simulate returns a match in which no time has passed yet.
func (s Setup) Simulate(clients int, link simnet.Link) *Match {
	m := &Match{Server: s.NewServer()}
	m.Network = simnet.New(s.Settings.Seed, m.Server)
	for i := range clients {
		bot := s.NewBot(i, simnet.ServerAddr)
		m.Bots, m.Hosts = append(m.Bots, bot), append(m.Hosts, m.Join(bot, link))
	}
	return m
}
