package main

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by the release build.
var version string

// commands lists the constructors of each group's commands; "" is the top.
var commands = map[string][]func(*app) *cobra.Command{}

func register(group string, command func(*app) *cobra.Command) {
	commands[group] = append(commands[group], command)
}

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
	groups := map[string]*cobra.Command{
		"":          root,
		"schema":    group("schema", "Make, inspect and check a game's schema", "  repprof schema show"),
		"budget":    group("budget", "Make a budget file", "  repprof budget init repprof-demo/capture.pcapng"),
		"reference": group("reference", "Run the reference game", "  repprof reference scenarios"),
	}
	for name, parent := range groups {
		for _, command := range commands[name] {
			parent.AddCommand(command(a))
		}
		if parent != root {
			root.AddCommand(parent)
		}
	}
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
