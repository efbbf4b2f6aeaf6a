package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"repprof/internal/encryption"
	"repprof/internal/engine"
	"repprof/internal/safetext"
	"repprof/internal/units"
	"repprof/inventory"
	"repprof/replication"
)

// gameFlags choose a scenario of the reference game. What is not given, the
// scenario decides.
type gameFlags struct {
	scenario string
	withFix  bool
	seed     uint64
	keyFile  string
	engine   string
	clients  int
	duration time.Duration
	network  networkFlags
}

func (f *gameFlags) add(cmd *cobra.Command, scenario string) {
	cmd.Flags().StringVar(&f.scenario, "scenario", scenario, "the mistake to play; 'repprof reference scenarios' lists them")
	cmd.Flags().BoolVar(&f.withFix, "with-fix", false, "play the scenario with its mistake fixed, and the same player actions")
	cmd.Flags().Uint64Var(&f.seed, "seed", 1, "the seed of the game's random numbers")
	cmd.Flags().StringVar(&f.keyFile, "key-file", "", "encrypt with AES-GCM and the first key in this `file`; use a test key, not a real one")
	cmd.Flags().StringVar(&f.engine, "engine", engine.Default().String(), "the engine `release` to imitate, from "+engine.UE4_26.String()+" to "+engine.Newest().String()+"; a server and its bots need the same one")
	_ = cmd.RegisterFlagCompletionFunc("scenario", completeScenario) // it fails only for an unknown flag
}

func (f *gameFlags) addClients(cmd *cobra.Command) {
	cmd.Flags().IntVar(&f.clients, "clients", 0, "the number of bots (default: the scenario's)")
}

func (f *gameFlags) addDuration(cmd *cobra.Command, usage string) {
	cmd.Flags().DurationVar(&f.duration, "duration", 0, usage)
}

func completeScenario(_ *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var choices []cobra.Completion
	for _, s := range inventory.Scenarios() {
		choices = append(choices, cobra.CompletionWithDesc(s.Name, s.Mistake))
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}

// game lays the flags that were given over the scenario's defaults.
func (f *gameFlags) game(cmd *cobra.Command) (inventory.Game, error) {
	g, err := inventory.New(f.scenario)
	if err != nil {
		return g, fmt.Errorf("%w\nRun 'repprof reference scenarios' for the list", err)
	}
	g.WithFix, g.Seed, g.Engine = f.withFix, f.seed, f.engine
	overrideIfGiven(cmd, "clients", &g.Clients, f.clients)
	overrideIfGiven(cmd, "duration", &g.Duration, f.duration)
	overrideIfGiven(cmd, "latency", &g.Latency, f.network.latency)
	overrideIfGiven(cmd, "jitter", &g.Jitter, f.network.jitter)
	overrideIfGiven(cmd, "loss", &g.Loss, f.network.loss)
	if err := f.network.check(); err != nil {
		return g, err
	}
	if cmd.Flags().Changed("key-file") {
		if g.Key, err = firstKey(f.keyFile); err != nil {
			return g, fmt.Errorf("--key-file: %w", err)
		}
	}
	return g, g.Check()
}

func firstKey(path string) (*encryption.Key, error) {
	keys, err := encryption.ReadKeyFile(path)
	if err != nil {
		return nil, err
	}
	if len(keys) == 0 {
		return nil, fmt.Errorf("%s holds no key", path)
	}
	return &keys[0], nil
}

func overrideIfGiven[T any](cmd *cobra.Command, flag string, setting *T, value T) {
	if cmd.Flags().Changed(flag) {
		*setting = value
	}
}

// hasCure reports whether a game plays a mistake, or the fix for one.
func hasCure(g inventory.Game) bool {
	return slices.ContainsFunc(inventory.Scenarios(), func(s inventory.Scenario) bool { return s.Name == g.Scenario && s.Cure != "" })
}

func gameTitle(g inventory.Game) string {
	if g.WithFix && hasCure(g) {
		return g.Scenario + " with its fix"
	}
	return g.Scenario
}

// symptoms are those of an outcome's counts that tell a mistake from its fix.
var symptoms = []string{"empty slots, drawn before their item had arrived", "slots drawn", "stash items saved"}

// writeOutcome prints what went wrong in a game that no capture shows.
func writeOutcome(w io.Writer, g inventory.Game, o *inventory.Outcome) {
	for _, reason := range slices.Sorted(maps.Keys(o.Disconnects)) {
		fmt.Fprintf(w, "%s disconnected: %s\n", units.Plural(o.Disconnects[reason], "client"), safetext.Line(reason))
	}
	for _, what := range symptoms {
		n, counted := o.Counts[what]
		if counted && hasCure(g) {
			fmt.Fprintf(w, "%s: %s\n", what, units.Count(n))
		}
	}
	if len(o.ServerRefusals)+len(o.BotRefusals) == 0 {
		return
	}
	fmt.Fprintln(w, "Dropped before sending, so in no capture:")
	list := func(side string, refusals []replication.Refusal) {
		for _, r := range refusals {
			fmt.Fprintf(w, "  %-6s  %s: %s (%s)\n", side, safetext.Line(r.Name), units.Count(r.Count), r.Reason)
		}
	}
	list("server", o.ServerRefusals)
	list("bots", o.BotRefusals)
}
