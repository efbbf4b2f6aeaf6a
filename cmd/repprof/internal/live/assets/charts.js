// The three charts. Each is given all of its data on every update.

/** The names of what is not a row, as in every other view. */
const asideNames = { rest: "others", unattributed: "unattributed", overhead: "headers, spawns, resends" };
const rowColours = [0, 1, 2, 3, 4, 5, 6, 7].map(i => "row" + i);
const mostClients = 40;

/** @type {Record<Direction, Map<string, string>>} */
const colours = { down: new Map(), up: new Map() };

/**
 * Gives the largest rows of the history a colour. A row keeps its own for as long
 * as it is among them.
 * @param {Point[]} points
 * @param {Direction} direction
 */
function assignColours(points, direction) {
  /** @type {Map<string, number>} */
  const sums = new Map();
  for (const row of points.flatMap(point => point[direction].rows)) sums.set(row.name, (sums.get(row.name) ?? 0) + row.rate);
  const largest = [...sums].sort((a, b) => b[1] - a[1]).slice(0, rowColours.length).map(([name]) => name);
  const held = colours[direction];
  for (const name of held.keys()) if (!largest.includes(name)) held.delete(name);
  const free = rowColours.filter(colour => ![...held.values()].includes(colour));
  for (const name of largest) if (!held.has(name)) held.set(name, free.shift() ?? "rest");
}

/**
 * @param {string} id
 * @param {object} option
 */
function drawChart(id, option) {
  const host = byId(id);
  const chart = echarts.getInstanceByDom(host) ?? echarts.init(host, chartTheme(), { renderer: "svg" });
  chart.resize();
  // Merging all but the series keeps an open tooltip open.
  chart.setOption({ animation: false, grid: { left: 44, right: 20, top: 30, bottom: 42 }, ...option }, { replaceMerge: ["series"] });
}

/** A theme is fixed when a chart is made. */
function discardCharts() {
  for (const id of ["timeline", "clients", "depth"]) echarts.getInstanceByDom(byId(id))?.dispose();
}

/** @param {string} name */
const valueAxis = name => ({ type: "value", name, nameTextStyle: { align: "left", padding: [0, 0, 0, -44] } });

/** @param {number} bits */
const rateText = bits => byteSize(bits) + "/s";

/**
 * @param {string} id
 * @param {Point[]} points
 * @param {Band[]} bands
 * @param {{axis: object, scale: number, format: (value: number) => string}} y
 */
function drawOverTime(id, points, bands, y) {
  const start = points.at(0)?.seconds ?? 0;
  const end = Math.max(points.at(-1)?.seconds ?? 0, start + 20);
  const least = (end - start) / Math.max(byId(id).clientWidth / 90, 1);
  const step = [2, 5, 10, 15, 30, 60, 120, 300].find(s => s >= least) ?? Math.ceil(least / 600) * 600;
  const ticks = [];
  for (let n = Math.ceil(start / step); n * step <= end; n++) ticks.push(n * step);
  drawChart(id, {
    xAxis: {
      type: "value", name: "time (min:s)", nameLocation: "middle", nameGap: 26, min: start, max: end, splitLine: { show: false },
      axisTick: { customValues: ticks }, axisLabel: { customValues: ticks, formatter: (/** @type {number} */ s) => clock(s) },
    },
    yAxis: y.axis,
    tooltip: {
      trigger: "axis",
      formatter: (/** @type {{dataIndex: number}[]} */ [{ dataIndex }]) => tooltipBody(clock(points[dataIndex].seconds), bands
        .filter(band => band.value(points[dataIndex]) > 0).reverse()
        .map(band => ({ name: band.name, colour: band.colour, value: y.format(band.value(points[dataIndex])) }))),
    },
    // Between two value axes ECharts would stack the times, so each band is drawn
    // from the ground up to its running total, behind those below it.
    series: bands.map((band, i) => ({
      type: "line", name: band.name, z: 2 + bands.length - i, symbol: "none", silent: true, emphasis: { disabled: true },
      color: themed(band.colour), lineStyle: { opacity: 0 }, areaStyle: { opacity: 1 },
      data: points.map(point => [point.seconds, bands.slice(0, i + 1).reduce((total, below) => total + below.value(point), 0) / y.scale]),
    })),
  });
}

/**
 * @param {Point[]} points
 * @param {Direction} direction
 */
function drawTimeline(points, direction) {
  const coloured = colours[direction];
  const guessed = new Set(points.flatMap(point => point[direction].rows).filter(row => row.inferred || row.estimated).map(row => row.name));
  const sum = (/** @type {Point} */ point, /** @type {(row: Row) => boolean} */ keep) =>
    point[direction].rows.filter(keep).reduce((total, row) => total + row.rate, 0);
  /** @type {Band[]} */
  const bands = [...coloured].map(([name, colour]) => ({
    name: guessed.has(name) ? name + " ~" : name, colour, value: point => sum(point, row => row.name === name),
  }));
  bands.push(
    { name: asideNames.rest, colour: "rest", value: point => point[direction].rest + sum(point, row => !coloured.has(row.name)) },
    { name: asideNames.unattributed, colour: "unattributed", value: point => point[direction].unattributed },
    { name: asideNames.overhead, colour: "overhead", value: point => point[direction].overhead });
  drawOverTime("timeline", points, bands, { axis: valueAxis("kB/s per client"), scale: 8000, format: rateText });
}

/**
 * @param {Point[]} points
 * @param {number} limit
 */
function drawDepth(points, limit) {
  const near = points.some(point => point.depth > 0 && point.depth >= limit / 2);
  const axis = { ...valueAxis("unacknowledged bunches"), minInterval: 1, max: near ? Math.max(limit, ...points.map(point => point.depth)) : null };
  drawOverTime("depth", points, [{ name: "bunches", colour: near ? "error" : "rest", value: point => point.depth }],
    { axis, scale: 1, format: depth => `${fixed(depth, 0)} of ${fixed(limit, 0)}` });
  byId("depth-note").textContent = limit > 0 ? `a client is disconnected at ${fixed(limit, 0)}` : "";
}

/**
 * @param {Client[]} all
 * @param {Direction} direction
 */
function drawClients(all, direction) {
  const clients = [...all].sort((a, b) => b[direction] - a[direction]).slice(0, mostClients)
    .sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  drawChart("clients", {
    xAxis: { type: "category", data: clients.map(client => client.name.split(" ")[0]), splitLine: { show: false } },
    yAxis: valueAxis(direction === "down" ? "kB/s to the client" : "kB/s to the server"),
    tooltip: {
      trigger: "axis",
      formatter: (/** @type {{dataIndex: number}[]} */ [{ dataIndex }]) => tooltipBody(clients[dataIndex].name, [
        { name: "to the client", value: rateText(clients[dataIndex].down) },
        { name: "to the server", value: rateText(clients[dataIndex].up) },
        { name: "limit", value: rateText(clients[dataIndex].limit) },
        { name: "reliable buffer", value: fixed(clients[dataIndex].depth, 0) }]),
    },
    series: [{ type: "bar", barMaxWidth: 32, color: themed("rest"), data: clients.map(client => client[direction] / 8000) }],
  });
  const notes = all.length > mostClients ? [`the ${mostClients} busiest of ${fixed(all.length, 0)}`] : [];
  if (all.length > 0) notes.push("limit " + rateText(Math.min(...all.map(client => client.limit))));
  byId("clients-note").textContent = notes.join("; ");
}
