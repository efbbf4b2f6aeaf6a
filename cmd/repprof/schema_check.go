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
		Short: "Explain which traffic a schema cannot name, and draft what it lacks",
		Long: `Explain why some of a capture's traffic is unattributed, largest cause first.

It lists classes that the schema lacks, with a draft entry where the parent is clear,
and classes whose traffic does not match the schema. For each value of unknown size,
it gives the type or width that the value always had, and in how many samples.

The output is itself a schema file: save it, and pass it as one more --schema.`,
		Example: `  repprof schema check repprof-demo/capture.pcapng
  repprof schema check match.pcapng --schema schema.yaml`,
		Args: needFiles,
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
