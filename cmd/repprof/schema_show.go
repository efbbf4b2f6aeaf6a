package main

import (
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"repprof/cmd/repprof/internal/schemaview"
	"repprof/replication/schema"
)

func (a *app) schemaShowCommand() *cobra.Command {
	return a.schemaViewCommand(&cobra.Command{
		Use:   "show [NAME...]",
		Short: "List the numbers that are sent in place of property and RPC names",
		Long: `List the numbers that the engine sends in place of names: a handle for each property,
and a field index for each RPC and fast array.

Each class shows what it adds to its parent. A class that you give as NAME also shows
what it inherits. NAME may hold the wildcard *.`,
		Example: "  repprof schema show Character\n  repprof schema show --engine 4.27 Pawn --json -",
	}, (*schemaview.View).WriteNumbering, (*schemaview.View).WriteNumberingJSON)
}

func (a *app) schemaSizesCommand() *cobra.Command {
	return a.schemaViewCommand(&cobra.Command{
		Use:   "sizes [NAME...]",
		Short: "List the least and the most that each property and RPC can cost",
		Long: `List the least and the most that each struct, property and RPC can cost in one update,
worked out from the schema alone. NAME is a class or a struct.

For each array it gives the item count at which an update no longer fits one packet, and
at which it passes the engine's limit on a bunch. The engine does not send such an update,
so no capture can show that problem.`,
		Example: `  repprof schema sizes AbilitySystemComponent
  repprof schema sizes --schema schema.yaml`,
	}, (*schemaview.View).WriteSizes, (*schemaview.View).WriteSizesJSON)
}

func (a *app) schemaViewCommand(cmd *cobra.Command, text, json func(*schemaview.View, io.Writer) error) *cobra.Command {
	var (
		files            []string
		engine, jsonPath string
		stock            bool
	)
	addSchemaFlag(cmd, &files)
	cmd.Flags().StringVar(&engine, "engine", "", "use the engine classes of this `release`, such as 5.4 (default: the schema's, or the newest)")
	cmd.Flags().BoolVar(&stock, "stock", false, "list all of the engine's own classes too")
	cmd.Flags().StringVar(&jsonPath, "json", "", "write JSON to this `file`, or - for standard output")
	cmd.RunE = func(_ *cobra.Command, patterns []string) error {
		terminal, err := a.view(jsonPath)
		if err = errors.Join(err, keepInputs(files, jsonPath)); err != nil {
			return err
		}
		s, err := compileSchema(files, engine)
		if err != nil {
			return err
		}
		view, err := schemaview.New(s, patterns, stock)
		if err != nil {
			return err
		}
		if err := a.writeOutput(jsonPath, func(w io.Writer) error { return json(view, w) }); err != nil {
			return err
		}
		return text(view, terminal)
	}
	return cmd
}

func loadSchemas(patterns []string) (*schema.Set, error) {
	paths, err := expand(patterns)
	if err != nil {
		return nil, err
	}
	return schema.Load(paths...)
}

// compileSchema loads schema files, for the engine that they name unless one is given.
func compileSchema(files []string, engine string) (*schema.Schema, error) {
	set, err := loadSchemas(files)
	if err != nil {
		return nil, err
	}
	if engine != "" {
		last, err := schema.Parse("--engine", []byte("engine: "+strconv.Quote(engine)))
		if err != nil {
			return nil, errors.New(strings.Replace(err.Error(), ":1:", ":", 1))
		}
		set = set.Then(last)
	}
	return set.Compile(0)
}
