package page

import (
	"math"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"repprof/internal/units"
)

// An option is a chart as ECharts takes it. It goes into the page as JSON:
// go-echarts' own Render would run script that it found in a name, and load the
// library from the network. The scripts add formatters, and the data that
// depends on the reader's choices.
type option map[string]any

// The plot's margins in pixels, which report.css repeats for what lies over it.
const (
	plotLeft  = "44"
	plotRight = "24"
)

// paint names a colour of the style sheet, which the scripts look up.
func paint(colour string) string { return "var(--" + colour + ")" }

func finish(c *charts.BaseConfiguration) option {
	c.Animation = opts.Bool(false)
	o := c.JSON()
	// Legends are HTML, which can wrap, and every series names its colour.
	for _, key := range []string{"title", "legend", "toolbox", "color"} {
		delete(o, key)
	}
	return o
}

func rankingChart(unit string) option {
	bar := charts.NewBar()
	bar.SetGlobalOptions(
		charts.WithGridOpts(opts.Grid{Left: "4", Right: "96", Top: "10", Bottom: "44"}),
		charts.WithTooltipOpts(opts.Tooltip{Show: opts.Bool(true), Trigger: "axis", AxisPointer: &opts.AxisPointer{Type: "none"}}),
		charts.WithXAxisOpts(opts.XAxis{Type: "value", Name: unit, NameLocation: "middle", NameGap: 28,
			SplitLine: &opts.SplitLine{Show: opts.Bool(false)}, AxisLine: &opts.AxisLine{Show: opts.Bool(true)},
			AxisTick: &opts.AxisTick{Show: opts.Bool(true)}, AxisLabel: &opts.AxisLabel{Show: opts.Bool(true), HideOverlap: opts.Bool(true)}}),
		charts.WithYAxisOpts(opts.YAxis{Type: "category", Inverse: opts.Bool(true), Show: opts.Bool(false)}))
	bar.AddSeries("rate", nil, charts.WithBarChartOpts(opts.BarChart{BarWidth: "10"}),
		charts.WithLabelOpts(opts.Label{Show: opts.Bool(true), Color: paint("ink"), FontSize: 13}))
	return finish(&bar.BaseConfiguration)
}

func treemapChart() option {
	tree := charts.NewTreeMap()
	tree.SetGlobalOptions(charts.WithTooltipOpts(opts.Tooltip{Show: opts.Bool(true)}))
	tree.AddSeries("costs", nil, charts.WithTreeMapOpts(opts.TreeMapChart{
		Roam: opts.Bool(false), Left: "0", Right: "0", Top: "0", Bottom: "0",
		UpperLabel: &opts.UpperLabel{Height: 22, Color: paint("ink"), FontWeight: 600, FontSize: 12, Padding: []int{0, 4}},
		Levels: &[]opts.TreeMapLevel{
			{ItemStyle: &opts.ItemStyle{GapWidth: 4, BorderColor: paint("card")}},
			{ItemStyle: &opts.ItemStyle{GapWidth: 1, BorderColor: paint("sunk")},
				UpperLabel: &opts.UpperLabel{Show: opts.Bool(true)}},
		}}), charts.WithLabelOpts(opts.Label{Show: opts.Bool(true), Color: paint("on-row"), FontSize: 12, LineHeight: 16, Position: "insideTopLeft"}))
	return finish(&tree.BaseConfiguration)
}

// overTime starts a chart whose x axis is time, in milliseconds. On an axis of
// plain values ECharts would stack the times.
func overTime(y opts.YAxis) *charts.Line {
	y.Type = "value"
	line := charts.NewLine()
	line.SetGlobalOptions(
		charts.WithGridOpts(opts.Grid{Left: plotLeft, Right: plotRight, Top: "30", Bottom: "44"}),
		charts.WithTooltipOpts(opts.Tooltip{Show: opts.Bool(true), Trigger: "axis"}),
		charts.WithXAxisOpts(opts.XAxis{Type: "time", Name: "time (min:s)", NameLocation: "middle", NameGap: 30,
			SplitLine: &opts.SplitLine{Show: opts.Bool(false)}}),
		charts.WithYAxisOpts(y))
	return line
}

// addSteps adds a series that holds each value from its point's start to its end.
func addSteps(line *charts.Line, a axis, b band, style opts.LineChart, more ...charts.SeriesOpts) {
	var points []opts.LineData
	for i := range b.values {
		points = append(points, opts.LineData{Value: [2]float64{math.Round(a.edge(i) * 1000), rounded(b.values[i])}})
	}
	if n := len(b.values); n > 0 {
		points = append(points, opts.LineData{Value: [2]float64{math.Round(a.End * 1000), rounded(b.values[n-1])}})
	}
	style.Step, style.Symbol = "end", "none"
	line.AddSeries(b.name, points, append(more, charts.WithLineChartOpts(style),
		charts.WithItemStyleOpts(opts.ItemStyle{Color: paint(b.colour)}))...)
}

func rounded(v float64) float64 { return math.Round(v*1000) / 1000 }

func thin() charts.SeriesOpts { return charts.WithLineStyleOpts(opts.LineStyle{Width: 1.25}) }

func filled(opacity float32) charts.SeriesOpts {
	return charts.WithAreaStyleOpts(opts.AreaStyle{Opacity: opts.Float(opacity)})
}

// addLimit draws a dashed line across the chart.
func addLimit(line *charts.Line, value float64, label string) {
	line.AddSeries("limit", []opts.LineData{}, charts.WithSeriesId("limit"),
		charts.WithMarkLineNameYAxisItemOpts(opts.MarkLineNameYAxisItem{Name: "limit", YAxis: value}),
		charts.WithMarkLineStyleOpts(opts.MarkLineStyle{Symbol: []string{"none", "none"},
			LineStyle: &opts.LineStyle{Color: paint("error"), Type: "dashed"},
			Label:     &opts.Label{Show: opts.Bool(true), Formatter: label, Position: "insideEndTop", Color: paint("error")}}))
}

func (b *builder) timelineChart(bands []band, busiest []float64, limit float64) option {
	line := overTime(opts.YAxis{Name: b.rateUnit()})
	for _, layer := range bands {
		addSteps(line, b.time, layer, opts.LineChart{Stack: "all"}, filled(1), charts.WithLineStyleOpts(opts.LineStyle{Opacity: opts.Float(0)}))
	}
	if busiest != nil && limit > 0 {
		addSteps(line, b.time, band{"busiest client", "ink", busiest}, opts.LineChart{}, thin(), charts.WithSeriesId("busiest"))
	}
	if limit > 0 {
		addLimit(line, limit, "limit "+units.Bytes(limit*1000)+"/s")
	}
	return finish(&line.BaseConfiguration)
}

// addDirections adds a line for each direction. They differ in more than colour.
func addDirections(line *charts.Line, a axis, down, up []float64) {
	addSteps(line, a, band{"to client", "soft", down}, opts.LineChart{}, thin(), filled(0.18))
	addSteps(line, a, band{"to server", "ink", up}, opts.LineChart{}, charts.WithLineStyleOpts(opts.LineStyle{Width: 1.25, Type: "dotted"}))
}

func (b *builder) depthChart() option {
	depths := func(points []int64) (values []float64) {
		for _, depth := range points {
			values = append(values, float64(depth))
		}
		return values
	}
	y := opts.YAxis{Name: "unacknowledged bunches", MinInterval: 1}
	if b.depthToScale() {
		y.Max = max(b.Limits.ReliableBuffer, b.Buffers[0].Depth)
	}
	line := overTime(y)
	addDirections(line, b.time, depths(b.time.peaks(b.Timeline.Down.Depth)), depths(b.time.peaks(b.Timeline.Up.Depth)))
	addLimit(line, float64(b.Limits.ReliableBuffer), "limit "+units.Count(b.Limits.ReliableBuffer))
	return finish(&line.BaseConfiguration)
}

func (b *builder) depthToScale() bool {
	return len(b.Buffers) > 0 && b.Limits.ReliableBuffer <= 2*roomToSpare*b.Buffers[0].Depth
}

func connectionChart() option {
	line := overTime(opts.YAxis{Name: "kB/s"})
	addDirections(line, axis{}, nil, nil)
	return finish(&line.BaseConfiguration)
}
