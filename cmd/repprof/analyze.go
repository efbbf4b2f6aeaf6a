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
		Short: "Rank properties, RPCs and actors by bandwidth, and warn of problems",
		Long: `Rank properties, RPCs and actors by the bandwidth that they use, suggest what to
change, and warn of problems such as a filling reliable buffer.

FILE is a packet capture (.pcap or .pcapng, plain or compressed), an Unreal replay,
or a profile saved with --json; - is standard input. Several captures are merged by
time. Several profiles or replays are added up.

To see the names of your own properties in a capture, pass --schema with the file
that repprof schema import writes.

--by shows one table in the terminal; output files always hold everything.
  row     each property, fast array and RPC
  class   each class, as the sum of its own properties and RPCs
  actor   each actor class, with its components, headers, exports and spawns
  export  each asset path or name that was sent, and how often it was repeated`,
		Example: `  repprof analyze repprof-demo/capture.pcapng
  repprof analyze repprof-demo/capture.pcapng --html report.html --json profile.json
  repprof analyze repprof-demo/capture.pcapng --by actor --class InventoryCharacter
  repprof analyze repprof-demo/capture.pcapng --connection c2 --from 3s --top 0
  repprof analyze match.pcapng --label build=4711 --json match.json
  repprof analyze "nightly/*.json" --html nightly.html
  repprof analyze match.pcapng --schema schema.yaml --html report.html`,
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
	cmd.Flags().StringVar(&jsonPath, "json", "", "save the profile (all results, which other commands can read) to this `file`")
	cmd.Flags().StringVar(&htmlPath, "html", "", "write the report, with charts, to this `file`")
	cmd.Flags().StringVar(&csvPath, "csv", "", "write every row to this `file`")
	cmd.Flags().StringVar(&by, "by", "", "show one table, with this `grouping`: row, class, actor or export")
	cmd.Flags().StringVar(&class, "class", "", "show only this `class`, broken down into its parts; * is a wildcard")
	cmd.Flags().IntVar(&top, "top", defaultTop, "list this many rows of each direction; 0 lists all")
	return cmd
}

func needFiles(cmd *cobra.Command, files []string) error {
	if len(files) == 0 {
		return fmt.Errorf("no file was given\nRun '%s --help' for usage", cmd.CommandPath())
	}
	return nil
}
