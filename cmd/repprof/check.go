package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"repprof/budget"
	"repprof/decode/profile"
	"repprof/replication/schema"
	"repprof/report"
)

type checkFlags struct {
	inputFlags
	budget                      string
	baselines                   []string
	json, junit, markdown, html string
	declaredOnly                bool
	top                         int
}

func (a *app) checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check [FILE...] --budget FILE",
		Short: "Fail if a recording or a schema is over budget",
		Long: `Check a capture, a replay or a saved profile against a budget: a YAML file of limits,
which repprof budget init drafts. With no FILE, check the declared sizes of --schema,
which needs no playtest. In GitHub Actions each failure is also an annotation.

If the budget has max_growth, give an earlier build as --baseline: its saved profile, or
with no FILE its schema and overlays. Give several profiles of that build, and the normal
variation between them is not a failure.

Exit code 0: within budget. 1: over budget. 2: the check could not run, or could not
read enough to be sure.`,
		Example: `  repprof budget init repprof-demo/capture.pcapng --out repprof-demo/budget.yaml
  repprof check repprof-demo/capture.pcapng --budget repprof-demo/budget.yaml --junit junit.xml
  repprof check match.pcapng --schema schema.yaml --budget budget.yaml --baseline main.json
  repprof check --schema schema.yaml --budget budget.yaml --declared-only`,
		RunE: func(cmd *cobra.Command, files []string) error { return a.check(cmd.Context(), &f, files) },
	}
	f.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.budget, "budget", "", "the budget `file`")
	flags.StringArrayVar(&f.baselines, "baseline", nil, "what max_growth compares with: a saved profile, or with no FILE a .yaml schema `file`; may be repeated")
	flags.BoolVar(&f.declaredOnly, "declared-only", false, "with no FILE, skip the limits that need traffic")
	flags.StringVar(&f.json, "json", "", "write the verdict as JSON to this `file`")
	flags.StringVar(&f.junit, "junit", "", "write the verdict as JUnit XML to this `file`")
	flags.StringVar(&f.markdown, "markdown", "", "write a comment for a pull request to this `file`")
	flags.StringVar(&f.html, "html", "", "write the report, with the verdict, to this `file`")
	flags.IntVar(&f.top, "top", defaultTop, "list this many of the checks that pass; 0 lists all")
	return cmd
}

func (f *checkFlags) validate(files []string) error {
	switch {
	case f.budget == "":
		return errors.New("no budget was given: pass --budget FILE. repprof budget init makes one")
	case len(files) == 0 && len(f.schemas) == 0:
		return errors.New("there is nothing to check: give a capture, a replay or a profile, or --schema alone")
	case len(files) > 0 && f.declaredOnly:
		return errors.New("--declared-only would leave the recording unchecked: give one or the other")
	case f.top < 0:
		return errors.New("--top cannot be negative; 0 shows every check")
	}
	return keepInputs(slices.Concat(files, f.schemas, f.baselines, []string{f.budget}), f.json, f.junit, f.markdown, f.html)
}

func (a *app) check(ctx context.Context, f *checkFlags, files []string) error {
	view, err := a.view(f.json, f.junit, f.markdown, f.html)
	if err = errors.Join(err, f.validate(files)); err != nil {
		return err
	}
	b, err := budget.Load(f.budget)
	if err != nil {
		return err
	}
	if warmup, given := b.Warmup(); given && !f.cmd.Flags().Changed("warmup") {
		f.warmup = warmup
	}
	in, err := a.checkInput(ctx, f, files)
	if err != nil {
		return err
	}
	v := b.Check(in)
	if in.BaselineSchema != nil {
		v.Baseline.Files = baseNames(f.baselines)
	}
	err = errors.Join(
		a.writeOutput(f.json, v.WriteJSON),
		a.writeOutput(f.junit, func(w io.Writer) error { return report.WriteJUnit(w, v) }),
		a.writeOutput(f.markdown, func(w io.Writer) error { return report.WriteCheckMarkdown(w, v) }),
		a.writeOutput(f.html, func(w io.Writer) error { return report.WriteCheckHTML(w, in.Profile, v) }),
		a.annotate(view, v),
		report.WriteCheckText(view, v, report.TextOptions{Top: f.top, Files: files, Flags: f.again()}),
	)
	if err == nil && v.ExitCode() != 0 {
		return exitError(v.ExitCode())
	}
	return err
}

func (a *app) checkInput(ctx context.Context, f *checkFlags, files []string) (in budget.Input, err error) {
	in.DeclaredOnly = f.declaredOnly
	if len(files) > 0 {
		if in.Profile, err = a.loadProfile(ctx, &f.inputFlags, files); err != nil {
			return in, err
		}
	}
	// A capture's profile has just been made with the schema. Nothing else has.
	if len(f.schemas) > 0 && (in.Profile == nil || f.saved || in.Profile.Source.Kind == profile.SourceReplay) {
		if in.Schema, err = declaredSchema(f.schemas, in.Profile); err != nil {
			return in, err
		}
	}
	if len(f.baselines) > 0 {
		in.BaselineError = withBaseNames(a.loadBaseline(ctx, f, &in), f.baselines)
	}
	return in, ctx.Err()
}

// loadBaseline sums several profiles, and lays several schema files over each other.
func (a *app) loadBaseline(ctx context.Context, f *checkFlags, in *budget.Input) (err error) {
	switch {
	// An empty value is a variable that CI did not set, and must not pass for no baseline.
	case slices.Contains(f.baselines, ""):
		return errors.New("--baseline is empty")
	case !slices.ContainsFunc(f.baselines, isSchemaFile):
		// Each is a run of its own, even if it is a capture.
		in.Baseline, err = a.loadSum(ctx, &f.inputFlags, slices.Collect(slices.Chunk(f.baselines, 1))...)
		return err
	case in.Profile != nil:
		return errors.New("it is a schema, and a recording's baseline is a profile from repprof analyze --json")
	}
	set, err := schema.Load(f.baselines...)
	if err == nil {
		in.BaselineSchema, err = compileLike(set, in.Schema)
	}
	return err
}

func baseNames(paths []string) (names []string) {
	for _, path := range paths {
		names = append(names, filepath.Base(path))
	}
	return names
}

// withBaseNames is for an error that goes into reports, which hold no absolute path.
func withBaseNames(err error, paths []string) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	for _, path := range paths {
		if path != "" {
			text = strings.ReplaceAll(text, path, filepath.Base(path))
		}
	}
	return errors.New(text)
}

// declaredSchema compiles the files for the profile's engine. The profile may be nil.
func declaredSchema(files []string, p *profile.Profile) (*schema.Schema, error) {
	set, err := loadSchemas(files)
	if err != nil {
		return nil, err
	}
	if p == nil || p.Source.Kind == profile.SourceReplay {
		return set.Compile(0)
	}
	s, err := compileForTraffic(set, p.Engine)
	if err != nil {
		return nil, fmt.Errorf("%w\nBeside a saved profile, --schema replaces the one that it was made with, so it must be whole", err)
	}
	return s, nil
}

// compileForTraffic compiles at the release and the tag width that a profile was decoded with.
func compileForTraffic(set *schema.Set, e profile.Engine) (*schema.Schema, error) {
	s, err := set.CompileAs(schema.Release{Engine: e.Release, NetVersion: e.NetVersion})
	if err != nil {
		return nil, err
	}
	return s.WithTagBits(e.TagBits), nil
}

// annotate speaks to GitHub Actions, which reads both of a step's streams.
func (a *app) annotate(view io.Writer, v *budget.Verdict) error {
	if os.Getenv("GITHUB_ACTIONS") != "true" {
		return nil
	}
	if view == io.Discard {
		view = a.stderr
	}
	return report.WriteAnnotations(view, v)
}
