// The ranked bars, and the strip that sets them in the whole.

const mostBars = 10;

/** A smaller share would be all gap on the strip. */
const leastPiece = 0.002;

/**
 * Shows how much of the traffic is the game's data at all. The charts leave
 * overhead to this strip, since it would often dwarf every row.
 * @param {Costs} costs
 */
function drawStrip(costs) {
  const coloured = costs.rows.filter(row => row.colour !== "rest");
  const named = bitsOf([...costs.rows, ...costs.remainder.filter(node => node.kind === "rest")]);
  const rest = notRows(costs).filter(node => node.kind !== "rest" && node.bits > 0);
  const pieces = [...coloured, { name: "other rows", colour: "rest", bits: named - bitsOf(coloured) }, ...rest];
  const share = (/** @type {number} */ bits) => percent(ratio(bits, costs.bits));
  byId("strip").replaceChildren(...pieces.filter(piece => piece.bits > costs.bits * leastPiece).map(piece => {
    const bar = swatch(piece.colour);
    bar.style.flexGrow = String(piece.bits);
    bar.dataset.tip = `${markedName(piece)}: ${share(piece.bits)}`;
    return bar;
  }));
  byId("strip-key").replaceChildren(element("span", "", element("b", "", share(named)), " properties, fast arrays and RPCs"),
    ...rest.map(node => {
      const [largest] = node.kind === "overhead" ? node.children ?? [] : [];
      return element("span", "", swatch(node.colour), element("b", "", share(node.bits)), " " + node.name,
        largest ? `, led by ${largest.name} at ${share(largest.bits)}` : "");
    }));
}

/** @param {Costs} costs */
function drawRanking(costs) {
  const { ranked, added } = grouped(costs, chosen.grouping);
  const unnamed = added.filter(node => node.kind === "unattributed" && node.bits > 0);
  const bars = ranked.length ? [...ranked.slice(0, mostBars - unnamed.length), ...unnamed]
    : largestFirst(added.flatMap(node => node.children ?? [node])).slice(0, mostBars);
  const rate = bars.some(node => ratio(node.bits, costs.seconds) >= 8000) ? kB : fineKB;
  const figures = bars.map(node => `{rate|${rate(ratio(node.bits, costs.seconds))}}{share|${percent(ratio(node.bits, costs.bits))}}`);

  byId("ranking-note").textContent = bars.some(node => node.guess) ? "~ is a guess: the table says why" : "";

  // The height stays as the selection changes, so that the table below does not jump.
  const lines = Math.min(mostBars, Math.max(costs.lane.rows.length, costs.lane.actors.length, bars.length));
  const [host, barHeight, top, axisHeight] = [byId("ranking-chart"), 37, 10, 44];
  host.style.height = `${top + lines * barHeight + axisHeight}px`;
  tipOver(host, (_, y) => {
    const node = bars[Math.floor((y - top / 2) / barHeight)];
    return node && costTooltip(node, costs);
  });
  drawChart(host, data.charts.ranking, (option, chart) => {
    const series = option.series[0];
    option.yAxis[0].data = Array.from({ length: lines }, (_, i) => String(i));
    option.xAxis[0].splitNumber = chart.getWidth() < 400 ? 3 : 5;
    series.data = bars.map(node => ({
      value: ratio(node.bits, costs.seconds) / 8000, itemStyle: { color: themed(node.colour), borderRadius: 2 },
    }));
    Object.assign(series, { barMinHeight: 2, silent: true });
    // Names stand above their bars, and end before the figures.
    const [room, widthOf] = [chart.getWidth() - Number(option.grid[0].right) - 8, rulerFor("13px")];
    Object.assign(series.label, {
      position: [0, -15],
      formatter: (/** @type {{dataIndex: number}} */ { dataIndex }) => fitName(markedName(bars[dataIndex]), room, widthOf),
    });
    const figure = { width: Number(option.grid[0].right) / 2 - 1, align: "right", fontSize: 12 };
    option.yAxis.push({
      type: "category", inverse: true, position: "right", data: option.yAxis[0].data, axisLine: { show: false }, axisTick: { show: false },
      axisLabel: {
        interval: 0, margin: 0, formatter: (/** @type {string} */ i) => figures[Number(i)] ?? "",
        rich: { rate: { ...figure, color: themed("ink"), fontWeight: 600 }, share: { ...figure, color: themed("soft") } },
      },
    });
  });
}
