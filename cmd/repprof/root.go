package main

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by the release build.
var version string

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "repprof",
		Short: "A bandwidth profiler for Unreal Engine replication",
		Long: `repprof is a bandwidth profiler for Unreal Engine replication. From a packet capture or
a replay, it shows which properties, RPCs and actors use the bandwidth, and what to change.

Try repprof demo first. For your own game, run the other three examples in the folder
of its .uproject. The manual starts in README.md, and docs/glossary.md has the terms.`,
		Example: `  repprof demo
  repprof schema import . --out schema.yaml
  repprof capture --interface lo --port 7777 --write match.pcapng
  repprof analyze match.pcapng --schema schema.yaml --html report.html`,
		Version:       buildVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nRun '%s --help' for usage", err, cmd.CommandPath())
	})
	root.AddCommand(
		a.demoCommand(), a.analyzeCommand(), a.whatifCommand(), a.dumpCommand(), a.checkCommand(), a.diffCommand(), a.exportCommand(),
		a.captureCommand(), a.liveCommand(), a.replayCommand(),
		group("schema", "Make and inspect a schema, which names your game's properties and RPCs", "  repprof schema show",
			a.schemaImportCommand(), a.schemaShowCommand(), a.schemaSizesCommand(), a.schemaCheckCommand()),
		group("budget", "Draft a budget: the limits that repprof check enforces", "  repprof budget init repprof-demo/capture.pcapng",
			a.budgetInitCommand()),
		group("reference", "Run the reference game, a small built-in game with mistakes to find", "  repprof reference scenarios",
			a.scenariosCommand(), a.serveCommand(), a.botsCommand(), a.simulateCommand()),
	)
	return root
}

// group makes a command that only holds others, and refuses a misspelt one.
func group(name, short, example string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: name, Short: short, Example: example, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(children...)
	return cmd
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
