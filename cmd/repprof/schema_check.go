package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"repprof/cmd/repprof/internal/gaps"
)

func (a *app) schemaCheckCommand() *cobra.Command {
	var flags inputFlags
	cmd := &cobra.Command{
		Use:   "check FILE...",
		Short: "List what a schema leaves unexplained in a capture",
		Long: `List the unknown classes and the mismatches in a capture, by the bits that they
leave unattributed, with a draft entry for each unknown class whose parent is
clear, and the classes that fit where it is not. For each value of unknown size,
list the width or type that it always had, and in how many samples.

The whole output is a schema file: save it, and give it as one more --schema.`,
		Example: "  repprof schema check repprof-demo/capture.pcapng",
		Args:    needFiles,
		RunE: func(cmd *cobra.Command, files []string) error {
			opts, err := flags.options()
			if err != nil {
				return err
			}
			in, err := a.openPackets(files)
			if err != nil {
				return err
			}
			defer in.close()
			if in.kind == unrealReplay {
				return fmt.Errorf("%s is a replay, which names its own properties and needs no schema: give a capture", in.name)
			}
			survey := &gaps.Survey{From: opts.From, Until: opts.Until}
			src := a.withProgress(in.source)
			in.source = src
			_, err = in.decode(cmd.Context(), opts.Decode, survey)
			if src.wipe(); err != nil {
				return err
			}
			return survey.Write(a.stdout)
		},
	}
	flags.add(cmd)
	return cmd
}
