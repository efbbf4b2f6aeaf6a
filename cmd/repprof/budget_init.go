package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"repprof/budget"
)

func (a *app) budgetInitCommand() *cobra.Command {
	var in inputFlags
	var out, bounds string
	headroom := percentage(0.1)
	cmd := &cobra.Command{
		Use:   "init [FILE...]",
		Short: "Draft a budget from recordings, or from a schema alone",
		Long: `Draft a budget: a YAML file of limits, which repprof check enforces.

From a capture, a replay or a saved profile, it limits the costliest structs, properties
and RPCs, and each connection. Each limit is the measured figure plus --headroom.

Playtests vary, so for limits that hold, give the saved profiles of 8 or more. The limits
then allow for how much those differ, and --headroom is 0% unless you give it.

With no FILE, it limits declared sizes: the most that each struct, property and RPC of
--schema can cost. An array or a string has no such size until you give its greatest
length. --bounds writes a file in which to fill those in.`,
		Example: `  repprof budget init repprof-demo/capture.pcapng --headroom 20% --out repprof-demo/budget.yaml
  repprof budget init "runs/*.json" --out budget.yaml
  repprof budget init --schema schema.yaml --out budget.yaml --bounds overlay.yaml`,
		RunE: func(cmd *cobra.Command, files []string) error {
			_, err := a.view(cmp.Or(out, standardStream), bounds)
			if err = errors.Join(err, keepInputs(slices.Concat(files, in.schemas), out, bounds)); err != nil {
				return err
			}
			text, err := a.draftBudget(cmd, &in, files, bounds, float64(headroom))
			if err != nil {
				return err
			}
			_, statErr := os.Stat(out)
			err = a.writeOutput(cmp.Or(out, standardStream), func(w io.Writer) error {
				_, err := w.Write(text)
				return err
			})
			if err == nil && out != "" && out != standardStream {
				verb := "Wrote"
				if statErr == nil {
					verb = "Replaced"
				}
				fmt.Fprintf(a.stderr, "%s %s. Pass it to repprof check with --budget.\n", verb, out)
			}
			return err
		},
	}
	in.add(cmd)
	cmd.Flags().Var(&headroom, "headroom", "set each limit this far above the measured figure")
	cmd.Flags().StringVar(&out, "out", "", "write the budget to this `file` instead of standard output")
	cmd.Flags().StringVar(&bounds, "bounds", "", "with no FILE, list the arrays and strings that need a greatest length in this `file`, to fill in")
	return cmd
}

func (a *app) draftBudget(cmd *cobra.Command, in *inputFlags, files []string, bounds string, headroom float64) ([]byte, error) {
	switch {
	case len(files) == 0 && len(in.schemas) == 0:
		return nil, needFiles(cmd, files)
	case len(files) == 0:
		return a.draftDeclared(in.schemas, bounds, headroom)
	case bounds != "":
		return nil, errors.New("--bounds is for a schema alone: leave out the recording")
	}
	p, err := a.loadProfile(cmd.Context(), in, files)
	if err != nil {
		return nil, err
	}
	if p.Source.Runs > 1 && !cmd.Flags().Changed("headroom") {
		headroom = 0
	}
	text, err := budget.Draft(p, headroom)
	if err == nil && p.Source.Runs <= 1 {
		fmt.Fprintln(a.stderr, "This is one run, which cannot show how much runs of one build differ, so others may well fail its budget.\n"+
			"For limits that hold, save 8 runs or more with repprof analyze --json, and give all their profiles.")
	}
	return text, err
}
