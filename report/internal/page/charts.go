package page

import (
	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
)

// An option is a chart as ECharts takes it. It goes into the page as JSON:
// go-echarts' own Render would run script that it found in a name, and load the
// library from the network. The scripts add formatters, and the data, which
// depends on the reader's selection.
type option map[string]any

// paint names a colour of the style sheet, which the scripts look up.
func paint(colour string) string { return "var(--" + colour + ")" }

func finish(c *charts.BaseConfiguration) option {
	c.Animation = opts.Bool(false)
	o := c.JSON()
	// Legends and tooltips are HTML, which can wrap, and every series names its colour.
	for _, key := range []string{"title", "legend", "tooltip", "toolbox", "color"} {
		delete(o, key)
	}
	return o
}

func rankingChart(unit string) option {
	bar := charts.NewBar()
	bar.SetGlobalOptions(
		charts.WithGridOpts(opts.Grid{Left: "4", Right: "104", Top: "10", Bottom: "44"}),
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

// timeChart has one series of each style, which the scripts copy for what they draw.
// Its x axis is in milliseconds: on an axis of plain values ECharts would stack the times.
func timeChart() option {
	line := charts.NewLine()
	line.SetGlobalOptions(
		// report.css repeats these margins, for what lies over the plot.
		charts.WithGridOpts(opts.Grid{Left: "44", Right: "24", Top: "30", Bottom: "44"}),
		charts.WithXAxisOpts(opts.XAxis{Type: "time", Name: "time (min:s)", NameLocation: "middle", NameGap: 30,
			SplitLine: &opts.SplitLine{Show: opts.Bool(false)}}),
		charts.WithYAxisOpts(opts.YAxis{Type: "value"}))
	// Each value holds from its step's start to its end.
	steps := func(style, stack string, stroke opts.LineStyle, more ...charts.SeriesOpts) {
		line.AddSeries(style, []opts.LineData{}, append(more,
			charts.WithLineChartOpts(opts.LineChart{Stack: stack, Step: "end", Symbol: "none"}), charts.WithLineStyleOpts(stroke))...)
	}
	filled := func(opacity float32) charts.SeriesOpts {
		return charts.WithAreaStyleOpts(opts.AreaStyle{Opacity: opts.Float(opacity)})
	}
	steps("layer", "all", opts.LineStyle{Opacity: opts.Float(0)}, filled(1))
	steps("line", "", opts.LineStyle{Width: 1.25})
	steps("area", "", opts.LineStyle{Width: 1.25}, filled(0.18))
	steps("dotted", "", opts.LineStyle{Width: 1.25, Type: "dotted"})
	line.AddSeries("limit", []opts.LineData{},
		charts.WithMarkLineNameYAxisItemOpts(opts.MarkLineNameYAxisItem{Name: "limit", YAxis: 0}),
		charts.WithMarkLineStyleOpts(opts.MarkLineStyle{Symbol: []string{"none", "none"},
			LineStyle: &opts.LineStyle{Color: paint("error"), Type: "dashed"},
			Label:     &opts.Label{Show: opts.Bool(true), Position: "insideEndTop", Color: paint("error")}}))
	return finish(&line.BaseConfiguration)
}
