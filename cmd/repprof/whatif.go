package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"repprof/decode/profile"
	"repprof/replication/schema"
	"repprof/report"
)

func (a *app) whatifCommand() *cobra.Command {
	var in inputFlags
	var changePaths []string
	var jsonPath, markdownPath string
	var top int
	cmd := &cobra.Command{
		Use:   "whatif FILE... --change FILE",
		Short: "Show what a change to the game would save, before you make it",
		Long: `Show what a change to the game would save on a capture, before you make it.

The change is a schema file that holds only what would be different:

  version: 1
  structs:
    InventoryItem: {members: [{name: Quantity, type: uint8}]}
  classes:
    InventoryComponent: {properties: [{name: Inventory, condition: owner_only}]}
    InventoryCharacter: {net_update_frequency: 10, movement: {location: 1}}

It can narrow or quantize a type, remove a member, add a condition, lower an
update frequency, or make a plain array a fast one. The saving includes the
headers that go with it, and each figure is marked as exact or an estimate.
A change that the capture cannot price is refused, with the reason.

repprof analyze suggests changes, each with its text. A --change of - reads it
from standard input.`,
		Example: `  repprof whatif repprof-demo/capture.pcapng --change testdata/changes/fast-array.yaml
  repprof whatif match.pcapng --schema game.yaml --change change.yaml --markdown saving.md`,
		Args: needFiles,
		RunE: func(cmd *cobra.Command, files []string) error {
			view, err := a.view(jsonPath, markdownPath)
			if top < 0 {
				err = errors.New("--top cannot be negative; 0 shows every row")
			}
			if err = errors.Join(err, keepInputs(slices.Concat(files, in.schemas, changePaths), jsonPath, markdownPath)); err != nil {
				return err
			}
			change, err := a.loadChanges(changePaths, files)
			if err != nil {
				return err
			}
			p, err := a.predict(cmd.Context(), &in, files, change)
			if err != nil {
				return err
			}
			return errors.Join(
				a.writeOutput(jsonPath, p.WriteJSON),
				a.writeOutput(markdownPath, func(w io.Writer) error { return report.WriteWhatIfMarkdown(w, p) }),
				report.WriteWhatIfText(view, p, report.TextOptions{Top: top}),
			)
		},
	}
	in.add(cmd)
	cmd.Flags().StringArrayVar(&changePaths, "change", nil, "the `file` that says what would change; repeat it to price several together")
	cmd.Flags().StringVar(&jsonPath, "json", "", "write the figures to this `file`")
	cmd.Flags().StringVar(&markdownPath, "markdown", "", "write a comment for a pull request to this `file`")
	cmd.Flags().IntVar(&top, "top", defaultTop, "list this many rows of each direction; 0 lists all")
	return cmd
}

// loadChanges joins the files into one change. Where two disagree the later wins, as with overlays.
func (a *app) loadChanges(paths, files []string) (*schema.Change, error) {
	if len(paths) == 0 || slices.Contains(paths, "") {
		return nil, errors.New("--change is needed: it names the file that says what would change\nRun 'repprof whatif --help' for an example")
	}
	all, err := a.loadChange(paths[0], files)
	if err != nil {
		return nil, err
	}
	for _, path := range paths[1:] {
		next, err := a.loadChange(path, files)
		if err != nil {
			return nil, err
		}
		all = &schema.Change{
			Name:          filepath.Base(all.Name) + " + " + filepath.Base(next.Name),
			Overlay:       all.Overlay.Then(next.Overlay),
			ExportOnce:    slices.Concat(all.ExportOnce, next.ExportOnce),
			AckedWithin:   cmp.Or(next.AckedWithin, all.AckedWithin),
			DirtyOnChange: slices.Concat(all.DirtyOnChange, next.DirtyOnChange),
		}
	}
	return all, nil
}

func (a *app) loadChange(path string, files []string) (*schema.Change, error) {
	const maxBytes = 1 << 24
	switch {
	case path != standardStream:
		return schema.LoadChange(path)
	case slices.Contains(files, standardStream):
		return nil, errors.New("the capture and the change cannot both come from standard input")
	}
	data, err := io.ReadAll(io.LimitReader(a.stdin, maxBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > maxBytes:
		return nil, errors.New("standard input is too long to be a change")
	}
	return schema.ParseChange("standard input", data)
}

func (a *app) predict(ctx context.Context, f *inputFlags, files []string, change *schema.Change) (*profile.Prediction, error) {
	opts, err := f.options()
	if err != nil {
		return nil, err
	}
	in, err := a.openPackets(files)
	if err != nil {
		return nil, err
	}
	defer in.close()
	if in.kind == unrealReplay {
		return nil, fmt.Errorf("%s is a replay, which has its own update rate and framing and no types: price the change on a capture", in.name)
	}
	src := a.withProgress(in.source)
	defer src.wipe()
	return profile.WhatIf(ctx, src, opts, change)
}
