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
		Use:           "repprof",
		Short:         "Find out what a game's replication traffic spends its bandwidth on",
		Example:       "  repprof demo\n  repprof analyze repprof-demo/capture.pcapng --html report.html",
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
		group("schema", "Make, inspect and check a game's schema", "  repprof schema show",
			a.schemaImportCommand(), a.schemaShowCommand(), a.schemaSizesCommand(), a.schemaCheckCommand()),
		group("budget", "Make a budget file", "  repprof budget init repprof-demo/capture.pcapng",
			a.budgetInitCommand()),
		group("reference", "Run the reference game", "  repprof reference scenarios",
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
