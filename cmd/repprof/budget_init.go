package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"repprof/budget"
)

func (a *app) budgetInitCommand() *cobra.Command {
	var in inputFlags
	var out string
	headroom := percentage(0.1)
	cmd := &cobra.Command{
		Use:   "init FILE...",
		Short: "Write a budget that a recording passes",
		Long: `Write a budget for the heaviest structs, properties and RPCs of a capture, a replay
or a saved profile, and for each connection. Each limit is the measured figure and the headroom.`,
		Example: "  repprof budget init repprof-demo/capture.pcapng --headroom 20% --out repprof-demo/budget.yaml",
		Args:    needFiles,
		RunE: func(cmd *cobra.Command, files []string) error {
			if err := keepInputs(slices.Concat(files, in.schemas), out); err != nil {
				return err
			}
			p, err := a.loadProfile(cmd.Context(), &in, files)
			if err != nil {
				return err
			}
			text, err := budget.Draft(p, float64(headroom))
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
	cmd.Flags().Var(&headroom, "headroom", "how far above each measured figure its limit is")
	cmd.Flags().StringVar(&out, "out", "", "write the budget to this `file` instead of standard output")
	return cmd
}
