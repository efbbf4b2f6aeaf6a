package inventory

import (
	"cmp"
	"maps"
	"slices"

	"repprof/inventory/internal/game"
	"repprof/replication"
)

// An Outcome is what the server and the bots know of a game that no capture shows.
type Outcome struct {
	// Joined is the number of clients that got into the game.
	Joined int
	// ServerRefusals and BotRefusals count what each side dropped without a word.
	ServerRefusals, BotRefusals []replication.Refusal
	// Disconnects counts, by reason, the players who did not leave by choice.
	Disconnects map[string]int
	// Counts has the scenario's own figures, such as the empty slots that bots
	// drew, by a phrase for people.
	Counts map[string]int
}

func newOutcome() *Outcome { return &Outcome{Disconnects: map[string]int{}, Counts: map[string]int{}} }

// watch counts a server's players as they come, and as they are disconnected.
func (o *Outcome) watch(s *game.Server) {
	s.OnJoin(func(*replication.Conn) { o.Joined++ })
	s.OnLeave(func(c *replication.Conn) {
		if c.Reason() != "" {
			o.addDisconnect(c.Reason())
		}
	})
}

// maxReasons bounds Disconnects, since a reason may be a peer's own words.
const maxReasons = 32

func (o *Outcome) addDisconnect(reason string) {
	if o.Disconnects[reason] == 0 && len(o.Disconnects) >= maxReasons {
		reason = "other"
	}
	o.Disconnects[reason]++
}

func (o *Outcome) addServer(s *game.Server) {
	o.ServerRefusals = summed(s.Refusals())
	o.addTally(s.Tally)
}

func (o *Outcome) addBots(bots []*game.Bot) {
	for _, b := range bots {
		o.BotRefusals = append(o.BotRefusals, b.Refusals()...)
		o.addTally(b.Tally)
	}
	o.BotRefusals = summed(o.BotRefusals)
}

func (o *Outcome) addTally(tally game.Tally) {
	for what, n := range tally {
		o.Counts[what] += n
	}
}

// summed adds up the refusals of one name and reason, and sorts them by those.
func summed(refusals []replication.Refusal) []replication.Refusal {
	counts := map[replication.Refusal]int{}
	for _, r := range refusals {
		counts[replication.Refusal{Reason: r.Reason, Name: r.Name}] += r.Count
	}
	sums := slices.SortedFunc(maps.Keys(counts), func(a, b replication.Refusal) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Reason, b.Reason))
	})
	for i := range sums {
		sums[i].Count = counts[sums[i]]
	}
	return sums
}
