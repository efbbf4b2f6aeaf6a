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
 * The charts that are out of sight.
 * @type {Set<Element>}
 */
const unseen = new Set();
const chartSight = new IntersectionObserver(entries => {
  for (const { target, isIntersecting } of entries) unseen[isIntersecting ? "delete" : "add"](target);
});

/**
 * Draws a chart, and again whenever its width or the theme changes.
 * @param {HTMLElement} host
 * @param {ChartOption} built
 * @param {(option: ChartOption, chart: EChart) => void} complete adds data, formatters and listeners
 * @param {() => void} [after] is called once it is drawn
 */
function drawChart(host, built, complete, after) {
  const redraw = () => {
    behind.delete(host);
    const old = echarts.getInstanceByDom(host);
    // On paper an element is as high as its drawing, so an empty one has no height to give.
    const height = matchMedia("print").matches ? old?.getHeight() ?? paperHeight : undefined;
    old?.dispose();
    const chart = echarts.init(host, chartTheme(), { renderer: "svg", height });
    const option = withColours(built);
    complete(option, chart);
    chart.setOption(option);
    after?.();
    // With a view box the drawing can be scaled to paper.
    host.querySelector("svg")?.setAttribute("viewBox", `0 0 ${chart.getWidth()} ${chart.getHeight()}`);
    redraws.set(host, { width: host.clientWidth, redraw });
  };
  const drawn = redraws.get(host);
  if (drawn && unseen.has(host)) {
    drawn.redraw = redraw;
    drawLater(host, redraw);
    return;
  }
  redraw();
  chartSizes.observe(host);
  chartSight.observe(host);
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
 * Shows a tooltip for whatever lies under the pointer or a finger.
 * @param {HTMLElement} host
 * @param {(x: number, y: number) => HTMLElement | undefined} bodyAt takes pixels within the host
 */
function tipOver(host, bodyAt) {
  host.onpointermove = host.onpointerup = event => {
    const { left, top } = host.getBoundingClientRect();
    const body = bodyAt(event.clientX - left, event.clientY - top);
    if (body) showTip(body, { left: event.clientX, right: event.clientX, top: event.clientY, bottom: event.clientY }, host);
    else hideTip();
  };
  host.onpointerleave = event => {
    if (event.pointerType === "mouse") hideTip();
  };
}
