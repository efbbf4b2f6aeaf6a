// Puts the options that go-echarts built on the page.

/** Charts keep their size in step with their elements'. */
const chartSizes = new ResizeObserver(entries => {
  for (const { target } of entries) {
    const drawn = redraws.get(target);
    if (drawn && target.clientWidth > 0 && target.clientWidth !== drawn.width) drawn.redraw();
  }
});

/** @type {Map<Element, {width: number, redraw: () => void}>} */
const redraws = new Map();

const paperHeight = 400;

/**
 * Draws a chart, and again whenever its width or the theme changes.
 * @param {HTMLElement} host
 * @param {ChartOption} built
 * @param {(option: ChartOption, chart: EChart) => void} complete adds data, formatters and listeners
 */
function drawChart(host, built, complete) {
  const redraw = () => {
    const old = echarts.getInstanceByDom(host);
    // On paper an element is as high as its drawing, so an empty one has no height to give.
    const height = matchMedia("print").matches ? old?.getHeight() ?? paperHeight : undefined;
    old?.dispose();
    const chart = echarts.init(host, chartTheme(), { renderer: "svg", height });
    const option = withColours(built);
    complete(option, chart);
    chart.setOption(option);
    // With a view box the drawing can be scaled to paper.
    host.querySelector("svg")?.setAttribute("viewBox", `0 0 ${chart.getWidth()} ${chart.getHeight()}`);
    redraws.set(host, { width: host.clientWidth, redraw });
  };
  redraw();
  chartSizes.observe(host);
}

addEventListener("retheme", () => {
  for (const [host, { redraw }] of redraws) if (host.clientWidth > 0) redraw();
});

/**
 * A copy of an option, with the style sheet's colours in place of their names.
 * @param {ChartOption} built
 * @returns {ChartOption}
 */
function withColours(built) {
  return JSON.parse(JSON.stringify(built), (key, value) =>
    (/color$/i.test(key) && String(value).startsWith("var(--") ? themed(value.slice("var(--".length, -1)) : value));
}

/**
 * Gives a chart over time its clock, and a tooltip that lists each series.
 * @param {ChartOption} option
 * @param {EChart} chart
 * @param {TimeAxis} time
 * @param {(value: number) => string} format
 */
function completeTimeChart(option, chart, time, format) {
  const roomForLabel = 70;
  const least = (time.end - time.start) / Math.max((chart.getWidth() - 60) / roomForLabel, 1);
  const steps = [0.01, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];
  const step = steps.find(s => s >= least) ?? Math.ceil(least / 3600) * 3600;
  const firstTick = Math.ceil(time.start / step);
  const ticks = Array.from({ length: Math.floor(time.end / step) - firstTick + 1 }, (_, n) => millis((firstTick + n) * step));
  const decimals = step < 0.1 ? 2 : Number(step < 1);
  Object.assign(option.xAxis[0], {
    min: millis(time.start), max: millis(time.end), axisTick: { customValues: ticks },
    axisLabel: { customValues: ticks, margin: 12, formatter: (/** @type {number} */ at) => clock(at / 1000, decimals) },
  });
  option.yAxis[0].nameTextStyle = { align: "left", padding: [0, 0, 0, -Number(option.grid[0].left)] };
  for (const series of option.series) Object.assign(series, { silent: true, emphasis: { disabled: true } });

  const colours = new Set(["rest", "overhead", "unattributed", "soft", "ink", ...lane().rows.map(row => row.colour)]);
  const colourNames = new Map([...colours].map(name => [themed(name), name]));
  /** @param {{seriesIndex: number, seriesName: string, color: string, value: [number, number]}[]} points */
  option.tooltip.formatter = points => {
    const stacked = points.filter(point => option.series[point.seriesIndex].stack).map(point => point.value[1]);
    const lines = points.filter(point => point.value[1] > 0).reverse()
      .map(point => ({ name: point.seriesName, value: format(point.value[1]), colour: colourNames.get(point.color) }));
    const total = stacked.length > 1 ? [{ name: "Total", value: format(sum(stacked)) }] : [];
    return tooltipBody(clock(points[0].value[0] / 1000, Number(time.step < 1)), [...lines, ...total]);
  };
}

/** @param {number} seconds */
const millis = seconds => Math.round(seconds * 1000);

/** @param {number} rate in kB/s */
const rateText = rate => byteSize(rate * 8000) + "/s";

const ruler = document.createElement("canvas").getContext("2d");

/**
 * @param {string} text
 * @param {string} font weight and size
 */
function textWidth(text, font) {
  if (!ruler) return text.length * 7;
  ruler.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
  return ruler.measureText(text).width;
}

/**
 * Cuts the middle out of a name until it fits, since class and field both matter.
 * @param {string} name
 * @param {number} width in pixels
 * @param {string} font
 */
function fitName(name, width, font) {
  const letters = [...name];
  let text = name;
  for (let keep = Math.min(letters.length - 1, Math.floor(width / 4)); keep > 0 && textWidth(text, font) > width; keep--) {
    const head = Math.floor(keep * 0.4);
    text = letters.slice(0, head).join("") + "…" + letters.slice(head - keep).join("");
  }
  return text;
}

/**
 * Parts a name where it may wrap: after a dot, a space or an underscore, and before a capital.
 * @param {string} name
 */
const wordsOf = name => name.split(/(?<=[._ ])|(?<=[a-z])(?<!\bb)(?=[A-Z])/);

/**
 * Wraps a name between its words. The last line takes all that is left.
 * @param {string} name
 * @param {number} width in pixels
 * @param {number} mostLines
 * @param {string} font
 */
function wrapName(name, width, mostLines, font) {
  const [first, ...words] = wordsOf(name);
  const lines = [first];
  for (const word of words) {
    if (lines.length < mostLines && textWidth(lines.at(-1) + word, font) > width) lines.push(word);
    else lines[lines.length - 1] += word;
  }
  return lines;
}

/**
 * @param {CostNode} node
 * @param {Costs} costs
 */
function costTooltip(node, costs) {
  const known = costColumns().flatMap(column => {
    const value = column.value(node, costs);
    return value === undefined ? [] : [{ name: column.title, value: column.format(value) }];
  });
  return tooltipBody(node.name, node.note ? [{ name: node.note, value: "" }, ...known] : known);
}
