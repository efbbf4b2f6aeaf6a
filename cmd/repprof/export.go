package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"repprof/budget"
	"repprof/capture"
	"repprof/cmd/repprof/internal/columns"
	"repprof/cmd/repprof/internal/comments"
	"repprof/cmd/repprof/internal/flame"
	"repprof/decode/profile"
	"repprof/internal/safetext"
	"repprof/internal/units"
)

type exportFlags struct {
	inputFlags
	parquet, pprof, pcapng string
}

func (a *app) exportCommand() *cobra.Command {
	var f exportFlags
	cmd := &cobra.Command{
		Use:   "export FILE...",
		Short: "Write tables for SQL, a flame graph, or a capture with names for Wireshark",
		Long: `Write repprof's results in forms that other tools read.

--parquet adds each run to six tables, for DuckDB, Spark, Trino or ClickHouse. Each
saved profile or replay is one run; several captures together are one run. Exporting
a run again changes nothing, and many machines can write to one folder.

--pprof writes a flame graph of actor, object, property and member, for go tool pprof
and other viewers. Several profiles are added up.

--pcapng copies one capture, with the same frame numbers, and adds a comment to each game
packet. In Wireshark, filter with: frame.comment contains "Inventory"`,
		Example: `  repprof export repprof-demo/capture.pcapng --parquet tables --pprof bits.pb.gz --pcapng named.pcapng
  repprof export "nightly/*.json" --label build=4711 --parquet tables`,
		Args: needFiles,
		RunE: func(cmd *cobra.Command, files []string) error { return a.export(cmd.Context(), &f, files) },
	}
	f.add(cmd)
	f.labels.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.parquet, "parquet", "", "add each run to the tables in this `folder`")
	flags.StringVar(&f.pprof, "pprof", "", "write a profile for pprof to this `file`")
	flags.StringVar(&f.pcapng, "pcapng", "", "copy the capture, with comments, to this `file`; .gz or .zst compresses it")
	return cmd
}

func (a *app) export(ctx context.Context, f *exportFlags, files []string) error {
	switch {
	case f.parquet+f.pprof+f.pcapng == "":
		return errors.New("there is nothing to write: pass --parquet, --pprof or --pcapng")
	case f.parquet == standardStream:
		return errors.New("--parquet must name a folder")
	}
	_, err := a.viewBeside(f.pprof, f.pcapng)
	err = cmp.Or(err, keepInputs(slices.Concat(files, f.schemas), f.pprof, f.pcapng), a.keepOriginal(f.pprof))
	if err == nil && f.pcapng != "" {
		err = a.exportCapture(ctx, f, files)
	}
	if err == nil && f.parquet+f.pprof != "" {
		err = a.exportProfiles(ctx, f, files)
	}
	if err != nil {
		return err
	}
	if f.pcapng != "" && f.pcapng != standardStream {
		fmt.Fprintf(a.stderr, "Wrote %s. In Wireshark, each game packet's comment lists what it holds.\n", safetext.Line(f.pcapng))
	}
	if f.pprof != "" && f.pprof != standardStream {
		fmt.Fprintf(a.stderr, "Wrote %s. To see it: go tool pprof -http localhost:8081 %[1]s\n", safetext.Line(f.pprof))
	}
	return nil
}

func (a *app) exportProfiles(ctx context.Context, f *exportFlags, files []string) error {
	var all total
	var count, added int
	err := a.eachRun(ctx, &f.inputFlags, files, func(name string, p *profile.Profile) error {
		f.labels.apply(p)
		if f.parquet != "" {
			p.Findings = budget.Findings(p)
			isNew, err := a.writeTables(f.parquet, p)
			if err != nil {
				return err
			}
			count++
			if isNew {
				added++
			}
		}
		if f.pprof == "" {
			return nil
		}
		return all.add(name, p)
	})
	if count > 0 {
		fmt.Fprintf(a.stderr, "Wrote %s to %s, which had %s already.\n", units.Plural(added, "run"), safetext.Line(f.parquet), units.Count(count-added))
	}
	if err != nil {
		return err
	}
	return a.writeOutput(f.pprof, func(w io.Writer) error { return flame.Write(w, all.profile(a.stderr)) })
}

// writeTables leaves alone a file that is as it should be, and reports whether any was not.
func (a *app) writeTables(dir string, p *profile.Profile) (changed bool, err error) {
	files, err := columns.Files(p)
	if err != nil {
		return false, err
	}
	for _, file := range files {
		path := filepath.Join(dir, file.Path)
		had, err := os.ReadFile(path)
		if err == nil && bytes.Equal(had, file.Data) {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return changed, fmt.Errorf("cannot write %w", plainPathError(err))
		}
		err = a.writeOutput(path, func(w io.Writer) error {
			_, err := w.Write(file.Data)
			return err
		})
		if err != nil {
			return changed, err
		}
		changed = true
	}
	return changed, nil
}

// exportCapture reads the capture twice: for the comments, and then to copy it.
func (a *app) exportCapture(ctx context.Context, f *exportFlags, files []string) error {
	opts, err := f.options()
	if err != nil {
		return err
	}
	path, err := oneFile(files)
	if err != nil {
		return err
	}
	in, err := a.openPackets([]string{path})
	if err != nil {
		return err
	}
	defer in.close()
	if in.kind == unrealReplay {
		return fmt.Errorf("%s is an Unreal replay, which holds no datagrams for Wireshark to show", path)
	}
	store, err := comments.NewStore(opts.From, opts.Until)
	if err != nil {
		return err
	}
	defer store.Close()
	_, err = in.decode(ctx, opts.Decode, store)
	if err != nil {
		return err
	}
	if store.IsEmpty() {
		return fmt.Errorf("%s has no game traffic between --from and --until, so no packet would get a comment", path)
	}
	if len(in.source.Stats().Cut) > 0 {
		fmt.Fprintf(a.stderr, "repprof: warning: %s ends inside a frame, which is left out\n", safetext.Line(path))
	}
	return a.writeCapture(f.pcapng, func(w io.Writer) error {
		return cmp.Or(capture.Annotate(w, f.pcapng, path, store.Comment), store.Err())
	})
}

// oneFile returns the one file that --pcapng copies.
func oneFile(args []string) (string, error) {
	paths, err := expand(args)
	if err != nil {
		return "", err
	}
	if len(paths) > 1 {
		return "", errors.New("--pcapng keeps a file's frame numbers, so it takes one capture. Join several first, with mergecap")
	}
	info, err := os.Stat(paths[0])
	if paths[0] == standardStream || err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return "", errors.New("--pcapng reads its capture twice, so that must be a file and not a stream")
	}
	return paths[0], nil
}
