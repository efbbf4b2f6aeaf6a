// The timeline, and the range that is dragged across it.

function drawTimeline() {
  const { timeline, limit, ceiling, peak } = lane();
  const fitted = chosen.scale === "fit";
  const toLimit = limit > 0 && !fitted;
  const hasBusiest = timeline.series?.some((/** @type {ChartOption} */ series) => series.id === "busiest");
  byId("scales").hidden = limit === 0 && ceiling === 0;
  byId("full-scale").textContent = limit > 0 ? "Show the limit" : "Show the peak";
  byId("busiest-key").hidden = !toLimit || !hasBusiest;
  byId("peak-note").textContent = fitted && ceiling > 0 ? `The start peaks at ${rateText(peak)}, above this scale.` : "";
  byId("limit-note").textContent = fitted && limit > (ceiling || peak) ? `↑ limit ${rateText(limit)}` : "";

  drawChart(byId("timeline-chart"), timeline, (option, chart) => {
    // On paper the chart is scaled, and the marks above it must follow.
    byId("timeline").style.setProperty("--pixel", `${100 / chart.getWidth()}%`);
    if (fitted && ceiling > 0) option.yAxis[0].max = Number(ceiling.toPrecision(2));
    option.series = (option.series ?? []).filter((/** @type {ChartOption} */ series) => toLimit || series.id !== "busiest");
    // An unseen point just above the limit brings it into the scale, with room for its label.
    if (toLimit) option.series.push({ type: "line", symbol: "none", data: [[millis(data.time.start), limit * 1.05]], tooltip: { show: false } });
    completeTimeChart(option, chart, data.time, rateText);
  });
}

/**
 * A small table of names, rates and shares.
 * @param {string} title
 * @param {{name: string, owner?: string, colour: string, rate: number, share: number}[]} rows
 */
function shortRanking(title, rows) {
  return [
    element("thead", "", element("tr", "", ...[title, "kB/s", "Share"].map(text => element("th", "", text)))),
    element("tbody", "", ...rows.map(row => {
      const [owner, field] = splitName(row);
      const name = element("div", "branch", swatch(row.colour), element("span", "owner", owner), element("span", "", field));
      name.title = row.name;
      return element("tr", "", element("td", "short", name), element("td", "", kB(row.rate)), element("td", "", percent(row.share)));
    })),
  ];
}

/**
 * Ranks the range beside the chart, whose legend it also is.
 * @param {Costs} costs
 */
function drawRange(costs) {
  const most = 8;
  const others = [...costs.rows.slice(most), ...costs.remainder.filter(node => node.kind === "rest")];
  const nodes = [...costs.rows.slice(0, most), { ...group("other rows", "rest", others), colour: "rest" },
    ...notRows(costs).filter(node => node.kind !== "rest")];
  byId("range-table").replaceChildren(...shortRanking("", nodes.filter(node => node.bits > 0)
    .map(node => ({ ...node, rate: ratio(node.bits, costs.seconds), share: ratio(node.bits, costs.bits) }))));

  const [from, to] = (chosen.range ?? [0, Infinity]).map(timeAt);
  const decimals = Number(data.time.step < 1);
  for (const text of document.querySelectorAll("[data-range-text]")) {
    text.textContent = chosen.range ? `${clock(from, decimals)} to ${clock(to, decimals)}` : `the whole ${data.replay ? "replay" : "capture"}`;
  }
  for (const button of all("[data-clear-range]")) button.hidden = !chosen.range;
  rangeInputs()[0].value = String(Number(from.toFixed(2)));
  rangeInputs()[1].value = String(Number(to.toFixed(2)));
  showSelection(chosen.range);
}

const rangeInputs = () => /** @type {HTMLInputElement[]} */ ([byId("range-from"), byId("range-to")]);

/** @param {[number, number] | null} range */
function showSelection(range) {
  const selection = byId("selection");
  selection.hidden = !range;
  if (!range) return;
  const [from, to] = range.map(point => 100 * ratio(timeAt(point) - data.time.start, data.time.end - data.time.start));
  selection.style.left = from + "%";
  selection.style.width = to - from + "%";
}

/**
 * The points between two times, to the nearest edge, and at least one.
 * @param {number[]} times
 * @returns {[number, number] | null} null for all of them
 */
function rangeBetween(times) {
  const points = data.time.clientSeconds.length;
  const [from, to] = times.map(seconds => (seconds >= data.time.end ? points : Math.round(ratio(seconds - data.time.start, data.time.step))))
    .map(point => Math.min(Math.max(point, 0), points)).sort((a, b) => a - b);
  if (from === 0 && to === points) return null;
  return from === points ? [from - 1, to] : [from, Math.max(to, from + 1)];
}

/** @param {(range: [number, number] | null) => void} choose */
function listenForRange(choose) {
  const frame = /** @type {HTMLElement} */ (byId("selection").parentElement);
  const plot = /** @type {HTMLElement} */ (frame.parentElement);
  const leastDrag = 4;
  /** @param {PointerEvent[]} ends */
  const dragged = ends => {
    if (Math.abs(ends[0].clientX - ends[1].clientX) < leastDrag) return null;
    const box = frame.getBoundingClientRect();
    return rangeBetween(ends.map(end => data.time.start + (end.clientX - box.left) / box.width * (data.time.end - data.time.start)));
  };
  plot.onpointerdown = down => {
    if (down.button !== 0) return;
    const drag = new AbortController();
    addEventListener("pointermove", move => showSelection(dragged([down, move])), drag);
    addEventListener("pointercancel", () => { drag.abort(); showSelection(chosen.range); }, drag);
    addEventListener("pointerup", up => { drag.abort(); choose(dragged([down, up])); }, drag);
  };
  for (const input of rangeInputs()) input.onchange = () => choose(rangeBetween(rangeInputs().map(each => Number(each.value))));
  for (const button of all("[data-clear-range]")) button.onclick = () => choose(null);
}
