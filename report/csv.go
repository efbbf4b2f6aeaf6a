package report

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"repprof/decode/profile"
	"repprof/internal/safetext"
	"repprof/internal/units"
	"repprof/report/internal/view"
)

var csvHeader = []string{"kind", "class", "name", "direction", "count", "bits", "value_bits", "max_bits", "inferred",
	"p99_bits", "mean_bits", "join_bits", "kB_per_second_per_client", "share", "sends_per_second", "instances", "declared_at", "source", "estimated_bits"}

// WriteCSV writes a line for each row of a profile's costs and each category of
// overhead, so that the bits add up to the profile's total.
func WriteCSV(w io.Writer, p *profile.Profile) error {
	whole := func(n int64) string { return strconv.FormatInt(n, 10) }
	decimal := func(v float64) string { return strconv.FormatFloat(v, 'f', 6, 64) }
	lines := [][]string{csvHeader}
	for _, d := range view.Directions(p) {
		r := view.Rank(p, d)
		rate := func(bits int64) string { return decimal(p.PerClient(bits) / 8000) }
		share := func(bits int64) string { return decimal(units.Ratio(bits, r.Bits)) }
		for _, c := range slices.Concat(r.Rows, r.Unattributed) {
			lines = append(lines, []string{cell(string(c.Kind)), cell(c.Class), cell(c.Name), string(d),
				whole(c.Count), whole(c.Bits), whole(c.ValueBits), whole(c.MaxBits), strconv.FormatBool(c.Inferred),
				whole(c.P99Bits), decimal(c.MeanBits()), whole(c.JoinBits), rate(c.Bits), share(c.Bits),
				decimal(p.PerClient(c.Count)), decimal(c.Instances), cell(safetext.Relative(c.Source)), cell(p.Source.Kind), whole(c.EstimatedBits)})
		}
		joins := p.Traffic(d).JoinCategories.Overhead()
		for i, o := range p.Traffic(d).Categories.Overhead() {
			if o.Bits > 0 {
				lines = append(lines, []string{string(profile.KindOverhead), "", o.Name, string(d), "", whole(o.Bits), "", "", "false",
					"", "", whole(joins[i].Bits), rate(o.Bits), share(o.Bits), "", "", "", cell(p.Source.Kind), "0"})
			}
		}
	}
	return csv.NewWriter(w).WriteAll(lines)
}

// A spreadsheet that splits on semicolons would start a new cell after one.
var afterSemicolon = strings.NewReplacer(";=", ";'=", ";+", ";'+", ";-", ";'-", ";@", ";'@")

// cell keeps a spreadsheet from reading text as a formula.
func cell(text string) string {
	text = afterSemicolon.Replace(safetext.Line(text))
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		return "'" + text
	}
	return text
}
