// The ranked bars.

const mostBars = 10;

/** @param {Costs} costs */
function drawRanking(costs) {
  const { ranked, fixed: remainder } = grouped(costs);
  const extra = remainder.filter(node => node.bits > 0);
  const bars = [...ranked.slice(0, mostBars - extra.length), ...extra];
  const figures = bars.map(node => `{rate|${kB(ratio(node.bits, costs.seconds))}}{share|${percent(ratio(node.bits, costs.bits))}}`);
  const figureWidth = 50;

  drawChart(byId("ranking-chart"), data.charts.ranking, (option, chart) => {
    const grid = option.grid[0];
    const width = chart.getWidth() - Number(grid.left) - Number(grid.right);
    const series = option.series[0];
    // A short list keeps the spacing of a long one.
    option.yAxis[0].data = Array.from({ length: Math.max(bars.length, mostBars / 2) }, (_, i) => String(i));
    option.xAxis[0].splitNumber = width < 400 ? 3 : 5;
    series.data = bars.map(node => ({
      name: node.name, value: ratio(node.bits, costs.seconds) / 8000, itemStyle: { color: themed(node.colour), borderRadius: 2 },
    }));
    Object.assign(series, { barMinHeight: 2, emphasis: { disabled: true } });
    // Names stand above their bars, where the whole width is theirs.
    Object.assign(series.label, {
      position: [0, -16],
      formatter: (/** @type {{dataIndex: number}} */ { dataIndex: i }) => fitName(bars[i].name, width - 2 * figureWidth, "13px"),
    });
    const figure = { width: figureWidth, align: "right", fontSize: 13, verticalAlign: "bottom" };
    option.yAxis.push({
      type: "category", inverse: true, position: "right", data: option.yAxis[0].data, axisLine: { show: false }, axisTick: { show: false },
      axisLabel: {
        inside: true, interval: 0, margin: 0, verticalAlign: "bottom", padding: [0, 0, 8, 0],
        rich: { rate: { ...figure, color: themed("ink") }, share: { ...figure, color: themed("soft") } },
        formatter: (/** @type {string} */ i) => figures[Number(i)] ?? "",
      },
    });
    option.tooltip.axisPointer.axis = "y";
    option.tooltip.formatter = (/** @type {{dataIndex: number}[]} */ [{ dataIndex }]) => costTooltip(bars[dataIndex], costs);
  });
}
