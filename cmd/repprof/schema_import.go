package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"repprof/internal/safetext"
	"repprof/replication/schema"
	"repprof/replication/schema/importer"
)

func (a *app) schemaImportCommand() *cobra.Command {
	var engine, out string
	cmd := &cobra.Command{
		Use:   "import DIR...",
		Short: "Write a schema from a game's C++ and Blueprints",
		Long: `Write a schema: the list of a game's replicated properties and RPCs, which other
commands take as --schema to name its traffic.

DIR is the folder of the .uproject, and of any plugin that lies outside it. The import
reads C++, Blueprints (.uasset, .umap) and Config/*.ini. It needs no engine or build.

A type whose size the sources do not give, such as a struct with its own NetSerialize,
is written as opaque. Warnings go to standard error, and do not change the exit code.`,
		Example: "  repprof schema import testdata/InventoryGame --out schema.yaml",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, dirs []string) error {
			view, err := a.view(out)
			if err != nil {
				return err
			}
			result, err := importer.Import(cmd.Context(), dirs, importer.Options{Engine: engine})
			if err != nil {
				return err
			}
			for _, w := range result.Warnings {
				fmt.Fprintln(a.stderr, safetext.Line(w))
			}
			if err := a.writeOutput(out, func(w io.Writer) error {
				_, err := w.Write(result.YAML)
				return err
			}); err != nil {
				return err
			}
			printImported(view, out, result)
			return nil
		},
	}
	cmd.Flags().StringVar(&engine, "engine", "", "the engine `release`, such as 5.4 (default: that of the .uproject, or else detected from the traffic)")
	cmd.Flags().StringVar(&out, "out", standardStream, "write the schema to this `file`")
	var engines []string
	for _, r := range schema.Releases() {
		engines = append(engines, r.Engine)
	}
	cmd.RegisterFlagCompletionFunc("engine", cobra.FixedCompletions(engines, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func printImported(w io.Writer, out string, r *importer.Result) {
	fmt.Fprintf(w, "Wrote %s. Files read: %d, classes: %d, properties: %d, RPCs: %d, warnings: %d.\n",
		safetext.Line(out), r.Files, r.Classes, r.Properties, r.RPCs, len(r.Warnings))
	if len(r.Opaque) > 0 {
		fmt.Fprintf(w, "Opaque until a second schema file describes them: %s.\n", safetext.Line(strings.Join(r.Opaque, ", ")))
	}
}
