// Charts over time. Each shows the selected range, and lets the pointer or the keyboard change it.

/** @type {Map<HTMLElement, Plot>} */
const plots = new Map();

/** @param {number} seconds */
const millis = seconds => Math.round(seconds * 1000);

/**
 * @param {HTMLElement} frame holds a .chart
 * @param {Plot} plot
 */
function drawPlot(frame, plot) {
  if (pointCount === 0) return;
  if (!plots.has(frame)) {
    const [range, cursor] = ["selection", "cursor"].map(name => Object.assign(element("div", name), { hidden: true }));
    frame.append(element("div", "over", range, cursor, element("span", "limit-note")));
    listenToPlot(frame);
  }
  plots.set(frame, plot);
  all(".limit-note", frame)[0].textContent = plot.above ?? "";
  showRange(frame);
  drawChart(all(".chart", frame)[0], data.charts.time, (option, chart) => {
    // On paper the chart is scaled, and the marks above it must follow.
    frame.parentElement?.style.setProperty("--pixel", `${100 / chart.getWidth()}%`);
    /** @param {string} name */
    const style = name => option.series.find((/** @type {ChartOption} */ series) => series.name === name);
    const series = plot.bands.map((band, i) => {
      const steps = band.values.map((value, step) => [millis(timeAt(step * band.span)), value / plot.unit]);
      return { ...style(band.style), name: String(i), itemStyle: { color: themed(band.colour) }, data: [...steps, [millis(data.time.end), steps.at(-1)?.[1]]] };
    });
    if (plot.limit) {
      const limit = style("limit");
      limit.markLine.data[0].yAxis = plot.limit / plot.unit;
      limit.markLine.label.formatter = () => "limit " + plot.format(plot.limit ?? 0);
      // An unseen point just above the limit brings it into the scale, with room for its label.
      series.push({ ...limit, symbol: "none", data: [[millis(data.time.start), 1.05 * plot.limit / plot.unit]] });
    }
    option.series = series.map(one => ({ ...one, silent: true, emphasis: { disabled: true } }));
    Object.assign(option.xAxis[0], clockAxis(chart.getWidth()));
    Object.assign(option.yAxis[0], {
      name: plot.title, max: plot.ceiling ? plot.ceiling / plot.unit : undefined, minInterval: Number(plot.unit === 1),
      nameTextStyle: { align: "left", padding: [0, 0, 0, -Number(option.grid[0].left)] },
    });
  });
}

/** @param {number} width of the chart */
function clockAxis(width) {
  const { start, end } = data.time;
  const roomForLabel = 70;
  const least = (end - start) / Math.max((width - 60) / roomForLabel, 1);
  const steps = [0.01, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];
  const step = steps.find(s => s >= least) ?? Math.ceil(least / 3600) * 3600;
  const firstTick = Math.ceil(start / step);
  const ticks = Array.from({ length: Math.floor(end / step) - firstTick + 1 }, (_, n) => millis((firstTick + n) * step));
  const decimals = step < 0.1 ? 2 : Number(step < 1);
  return {
    min: millis(start), max: millis(end), axisTick: { customValues: ticks },
    axisLabel: { customValues: ticks, margin: 12, formatter: (/** @type {number} */ at) => clock(at / 1000, decimals) },
  };
}

/**
 * How far across a plot a time lies, from 0 to 1.
 * @param {number} seconds
 */
const across = seconds => Math.min(Math.max(ratio(seconds - data.time.start, data.time.end - data.time.start), 0), 1);

/**
 * Lays an element of a plot over a stretch of time, or hides it.
 * @param {HTMLElement} cover
 * @param {{from: number, to: number} | null} stretch
 */
function layOver(cover, stretch) {
  cover.hidden = !stretch;
  if (!stretch) return;
  cover.style.left = `${100 * across(stretch.from)}%`;
  cover.style.width = `${100 * (across(stretch.to) - across(stretch.from))}%`;
}

/** @param {HTMLElement} frame */
const showRange = frame => layOver(all(".selection", frame)[0], hasRange() ? selectedSteps(plots.get(frame)?.span ?? 1) : null);

/**
 * Points at one step, and gives its figures.
 * @param {HTMLElement} frame
 * @param {Plot} plot
 * @param {number} step
 */
function pointAt(frame, plot, step) {
  const stretch = { from: timeAt(step * plot.span), to: timeAt((step + 1) * plot.span) };
  const bands = plot.bands.filter(band => band.span === plot.span && band.values[step] > 0).reverse();
  const layers = bands.filter(band => band.style === "layer");
  const line = (/** @type {Band} */ band) => ({ name: band.name, colour: band.colour, value: plot.format(band.values[step]) });
  const total = layers.length > 1 ? [{ name: "Total", value: plot.format(sum(layers.map(band => band.values[step]))) }] : [];
  const [cursor] = all(".cursor", frame);
  layOver(cursor, stretch);
  const others = bands.filter(band => band.style !== "layer");
  showTip(tooltipBody(stretchText(stretch), [...layers.map(line), ...total, ...others.map(line)]), cursor.getBoundingClientRect(), frame);
}

/** @param {HTMLElement} frame */
function listenToPlot(frame) {
  const plot = () => /** @type {Plot} */ (plots.get(frame));
  const within = (/** @type {number} */ step, /** @type {number} */ last) => Math.min(Math.max(step, 0), last);
  /** The place of the pointer, in steps. */
  const stepsAt = (/** @type {PointerEvent} */ event) => {
    const { left, width } = all(".over", frame)[0].getBoundingClientRect();
    const share = (event.clientX - left) / width;
    return share >= 0.999 ? stepCount(plot().span) : share * (data.time.end - data.time.start) / (data.time.step * plot().span);
  };
  /** The time between two edges of steps, and at least one step. */
  const between = (/** @type {number[]} */ edges) => {
    const steps = stepCount(plot().span);
    const first = within(Math.min(...edges), steps - 1);
    return { from: timeAt(first * plot().span), to: timeAt(Math.max(Math.max(...edges), first + 1) * plot().span) };
  };
  let cursor = -1;
  const moveTo = (/** @type {number} */ step) => {
    cursor = within(Math.floor(step), stepCount(plot().span) - 1);
    pointAt(frame, plot(), cursor);
  };

  frame.onpointermove = event => {
    if (event.buttons === 0) moveTo(stepsAt(event));
  };
  frame.onpointerleave = event => {
    if (event.pointerType === "mouse") hideTip();
  };
  frame.onpointerdown = down => {
    if (down.button !== 0) return;
    const leastDrag = down.pointerType === "mouse" ? 4 : 12;
    /** @param {PointerEvent} now */
    const dragged = now => (Math.abs(now.clientX - down.clientX) < leastDrag ? null : between([down, now].map(end => Math.round(stepsAt(end)))));
    const drag = new AbortController();
    addEventListener("pointermove", move => (dragged(move) ? layOver(all(".selection", frame)[0], dragged(move)) : showRange(frame)), drag);
    addEventListener("pointercancel", () => { drag.abort(); showRange(frame); }, drag);
    addEventListener("pointerup", up => {
      drag.abort();
      frame.focus({ preventScroll: true });
      const stretch = dragged(up);
      if (stretch) choose(stretch);
      else moveTo(stepsAt(up)); // a tap asks for the figures, and leaves the range
    }, drag);
  };

  /** The step from which Shift extends the range, or -1. */
  let anchor = -1;
  frame.tabIndex = 0;
  frame.onkeydown = event => {
    const target = { ArrowLeft: cursor - 1, ArrowRight: cursor + 1, Home: 0, End: Infinity, Enter: cursor }[event.key];
    if (target === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const extending = event.shiftKey && anchor >= 0;
    if (!extending) anchor = event.shiftKey ? Math.max(cursor, 0) : -1;
    cursor = within(target, stepCount(plot().span) - 1);
    const ends = [cursor, event.shiftKey ? anchor : cursor];
    if (event.shiftKey || event.key === "Enter") choose(between([Math.min(...ends), Math.max(...ends) + 1]), extending);
    moveTo(cursor);
  };
}

/**
 * A line for each direction. They differ in more than colour.
 * @param {BothWays} values
 * @param {number} span
 * @returns {Band[]}
 */
const directionBands = (values, span) => [
  { name: "to client", colour: "soft", style: "area", span, values: values.down },
  { name: "to server", colour: "ink", style: "dotted", span, values: values.up },
];
