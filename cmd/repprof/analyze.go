package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"repprof/report"
)

// defaultTop is how many rows a table lists.
const defaultTop = 15

func (a *app) analyzeCommand() *cobra.Command {
	var in inputFlags
	var jsonPath, htmlPath, csvPath, by, class string
	var top int
	cmd := &cobra.Command{
		Use:   "analyze FILE...",
		Short: "Show what each property, fast array and RPC costs",
		Long: `Show what each property, fast array and RPC costs, and what is about to break.

FILE is a capture (pcap or pcapng, plain or compressed), an Unreal replay or a
saved profile; - is standard input. Several captures are merged by time.
Several profiles or replays are added up, with the spread between them.

--by and --class choose the terminal's table; files always hold everything.
  row     each property, fast array and RPC
  class   the sum of each class's own rows
  actor   each actor class with its components, headers, exports and spawns
  export  each asset path or name that was sent, and how often again`,
		Example: `  repprof analyze repprof-demo/capture.pcapng
  repprof analyze repprof-demo/capture.pcapng --html report.html --json profile.json
  repprof analyze repprof-demo/capture.pcapng --by actor --class InventoryCharacter
  repprof analyze repprof-demo/capture.pcapng --connection c2 --from 3s --top 0
  repprof analyze match.pcapng --label build=4711 --json nightly/match.json
  repprof analyze "nightly/*.json" --html nightly.html`,
		Args: needFiles,
		RunE: func(cmd *cobra.Command, files []string) error {
			view, err := a.view(jsonPath, htmlPath, csvPath)
			if top < 0 {
				err = errors.New("--top cannot be negative; 0 shows every row")
			}
			if !slices.Contains([]string{"", "row", "class", "actor", "export"}, by) {
				err = fmt.Errorf("--by is %q; it can be row, class, actor or export", by)
			}
			if err = errors.Join(err, keepInputs(slices.Concat(files, in.schemas), jsonPath, htmlPath, csvPath)); err != nil {
				return err
			}
			p, err := a.loadProfile(cmd.Context(), &in, files)
			if err != nil {
				return err
			}
			return errors.Join(
				a.writeOutput(jsonPath, p.WriteJSON),
				a.writeOutput(csvPath, func(w io.Writer) error { return report.WriteCSV(w, p) }),
				a.writeOutput(htmlPath, func(w io.Writer) error { return report.WriteHTML(w, p) }),
				report.WriteText(view, p, report.TextOptions{Top: top, Files: files, Flags: in.again(), By: by, Class: class}),
			)
		},
	}
	in.add(cmd)
	in.labels.add(cmd)
	cmd.Flags().StringVar(&jsonPath, "json", "", "save the profile to this `file`")
	cmd.Flags().StringVar(&htmlPath, "html", "", "write the report, one offline page, to this `file`")
	cmd.Flags().StringVar(&csvPath, "csv", "", "write every row to this `file`")
	cmd.Flags().StringVar(&by, "by", "", "show only the table by this `grouping`: row, class, actor or export")
	cmd.Flags().StringVar(&class, "class", "", "show only this `class`, opened to its parts; * stands for any text")
	cmd.Flags().IntVar(&top, "top", defaultTop, "list this many rows of each direction; 0 lists all")
	return cmd
}

func needFiles(cmd *cobra.Command, files []string) error {
	if len(files) == 0 {
		return fmt.Errorf("no file was given\nRun '%s --help' for usage", cmd.CommandPath())
	}
	return nil
}
