package scenario_test

import (
	"strings"
	"testing"
	"time"

	"repprof/internal/simnet"
	"repprof/inventory/internal/parts"
	"repprof/inventory/internal/scenario"
	"repprof/replication"
)

// A server may name one of our maps, and still give its players something else to play with.
func TestBotsLeaveAServerWhosePawnsAreNotTheirs(t *testing.T) {
	strangers := map[string]func(*replication.Server, *replication.Conn){
		"a stock pawn":  func(s *replication.Server, c *replication.Conn) { c.Possess(s.Spawn("Pawn")) },
		"a controller":  func(_ *replication.Server, c *replication.Conn) { c.Controller().Set("Pawn", c.Controller()) },
		"no components": func(s *replication.Server, c *replication.Conn) { c.Possess(s.Spawn(parts.PawnClass)) },
	}
	for _, s := range scenario.All() {
		for name, welcome := range strangers {
			setup := s.Setup(false, 1)
			server := replication.NewServer(setup.Settings)
			server.OnJoin(func(c *replication.Conn) { welcome(server, c) })
			network, bot := simnet.New(1, server), setup.NewBot(0, simnet.ServerAddr)
			network.Join(bot, simnet.Link{})
			network.Run(8 * time.Second)

			want := "not an " + parts.PawnClass
			if name == "no components" {
				want = map[string]string{
					"match": "SlotInventory", "dirty-slots": "SlotInventory", "pickup-race": "SlotInventory",
					"item-pointers": "SlotInventory", "huge-inventory": "Stash",
				}[s.Name]
			}
			if bot.Closed() != (want != "") || bot.Closed() && !strings.Contains(bot.Misfit().Error(), want) {
				t.Errorf("%s with %s: the bot has left: %v, for %v; want %q", s.Name, name, bot.Closed(), bot.Misfit(), want)
			}
		}
	}
}
