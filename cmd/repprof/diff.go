package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"repprof/decode/profile"
	"repprof/report"
)

func (a *app) diffCommand() *cobra.Command {
	var in inputFlags
	var jsonPath, markdownPath, htmlPath string
	var top int
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show what changed between two captures, profiles or schemas",
		Long: `Show what changed between two captures, replays or saved profiles.

Figures are per client and per second, so the two need not be equally long or
have as many clients. Each change is split into size, frequency and number of
instances.

A side may be a quoted wildcard, such as "old/*.json". With several saved profiles,
the diff says which changes are larger than the normal variation between runs.

Both sides are decoded with the same --schema. If the schema changed between
them, save the old side first: repprof analyze OLD --schema FILE --json old.json

Given two schemas, OLD.yaml and NEW.yaml, it lists changes to members, conditions,
reliability, update frequency and declared sizes. --schema is then added to both.`,
		Example: `  repprof diff repprof-demo/profile.json repprof-demo/capture.pcapng
  repprof diff repprof-demo/profile.json repprof-demo/capture.pcapng --html diff.html --markdown -`,
		Args: needTwoSides,
		RunE: func(cmd *cobra.Command, files []string) error {
			view, err := a.view(jsonPath, markdownPath, htmlPath)
			if top < 0 {
				err = errors.New("--top cannot be negative; 0 shows every row")
			}
			if err = errors.Join(err, keepInputs(slices.Concat(files, in.schemas), jsonPath, markdownPath, htmlPath)); err != nil {
				return err
			}
			if slices.ContainsFunc(files, isSchemaFile) {
				return a.diffSchemas(view, files, in.schemas, diffOutputs{jsonPath, markdownPath, htmlPath, top})
			}
			before, err := a.loadProfile(cmd.Context(), &in, files[:1])
			if err != nil {
				return err
			}
			// A saved profile's warm-up is fixed, so the other side follows it.
			if !cmd.Flags().Changed("warmup") {
				in.warmup = time.Duration(before.WarmupSeconds*float64(time.Second) + 0.5)
			}
			after, err := a.loadProfile(cmd.Context(), &in, files[1:])
			if err != nil {
				return err
			}
			d := profile.Compare(before, after)
			return errors.Join(
				a.writeOutput(jsonPath, d.WriteJSON),
				a.writeOutput(markdownPath, func(w io.Writer) error { return report.WriteDiffMarkdown(w, d) }),
				a.writeOutput(htmlPath, func(w io.Writer) error { return report.WriteDiffHTML(w, after, d) }),
				report.WriteDiffText(view, d, report.TextOptions{Top: top, Files: files[1:], Flags: in.again()}),
			)
		},
	}
	in.add(cmd)
	cmd.Flags().StringVar(&jsonPath, "json", "", "write every change to this `file`")
	cmd.Flags().StringVar(&markdownPath, "markdown", "", "write a comment for a pull request to this `file`")
	cmd.Flags().StringVar(&htmlPath, "html", "", "write NEW's report, with the changes first, to this `file`")
	cmd.Flags().IntVar(&top, "top", defaultTop, "list this many changes; 0 lists all")
	return cmd
}

func needTwoSides(cmd *cobra.Command, files []string) error {
	switch {
	case len(files) > 2:
		return fmt.Errorf("diff takes two files, OLD and NEW, and got %d: quote a wildcard to give several files as one side", len(files))
	case len(files) < 2:
		return fmt.Errorf("diff takes two files, OLD and NEW\nRun '%s --help' for usage", cmd.CommandPath())
	case files[0] == standardStream && files[1] == standardStream:
		return errors.New("only one side can be standard input")
	}
	return nil
}
