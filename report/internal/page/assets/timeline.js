// The timeline, and the ranking beside it that is its legend too.

/** A scale more than this many times the data flattens it. */
const roomToSpare = 4;

/**
 * Stacks the coloured parts of the grouping, and then all that is left.
 * @param {Costs} costs
 * @returns {Band[]}
 */
function timelineLayers({ lane, tracks, client, stretch: { span } }) {
  /** @param {(CostNode | undefined)[]} nodes */
  const bitsOver = nodes => {
    const bits = everyStep(undefined, span);
    for (const track of nodes.map(node => tracks.get(node?.track ?? 0))) track?.bits.forEach((value, i) => { bits[track.first + i] += value; });
    return bits;
  };
  const parts = chosen.grouping === "actor" ? lane.actors : chosen.grouping === "export" ? lane.exports : lane.rows;
  const coloured = parts.filter(node => node.colour !== "rest").map(node => ({ name: markedName(node), colour: node.colour, bits: bitsOver([node]) }));
  const total = chosen.grouping === "export" ? bitsOver([exportCategory([lane.overhead])]) : everyStep(tracks.get(totalTrack), span);
  let leftOver = { name: "other rows", colour: "rest" };
  /** @type {typeof coloured} */
  let top = [];
  if (chosen.grouping === "actor") {
    coloured.push({ name: "other actors", colour: "rest", bits: bitsOver(parts.filter(node => node.colour === "rest")) });
    leftOver = lane.unowned;
  } else if (chosen.grouping === "export") {
    leftOver.name = "other exports";
  } else {
    top = [{ name: "unattributed", colour: "unattributed", bits: bitsOver(lane.unattributed) }, { ...lane.overhead, bits: bitsOver([lane.overhead]) }];
  }
  const left = total.map((bits, step) => Math.max(bits - sum([...coloured, ...top].map(layer => layer.bits[step])), 0));
  return [...coloured, { ...leftOver, bits: left }, ...top].filter(layer => layer.bits.some(Boolean))
    .map(({ name, colour, bits }) => ({ name, colour, style: "layer", span, values: ratesOf(bits, span, client !== "") }));
}

/**
 * Rounds up to one significant digit in kB/s, to end a scale on.
 * @param {number} rate
 */
function roundUp(rate) {
  const unit = 8000 * 10 ** Math.floor(Math.log10(rate / 8000));
  return Math.ceil(rate / unit) * unit;
}

const chosenScale = () => chosen.scale || (data.lanes[chosen.direction].crowded ? "full" : "fit");

/** @param {Costs} costs */
function drawTimeline(costs) {
  const { lane, stretch: { span } } = costs;
  const client = clients.get(costs.client);
  const bands = timelineLayers(costs);
  const totals = everyStep(undefined, span).map((_, step) => sum(bands.map(band => band.values[step])));
  const ofAll = chosen.grouping !== "export";
  const limit = ofAll && lane.limit ? client?.limit || lane.limit : 0;
  // The first joins can be so much more than the rest that they would flatten it.
  const settled = (client?.start ?? data.time.start) + data.warmup;
  const [peak, steady] = [Math.max(...totals), Math.max(0, ...totals.filter((_, step) => timeAt(step * span) >= settled))];
  const ceiling = steady > 0 && peak > roomToSpare * steady ? roundUp(2 * steady) : 0;
  const fitted = chosenScale() === "fit";

  /** @type {Band | undefined} */
  let line;
  if (ofAll && client && client.span < span) {
    line = { name: "its total, in shorter steps", colour: "ink", style: "line", span: client.span, values: ratesOf(client.bits[chosen.direction], client.span, true) };
  } else if (limit && !client && !fitted && lane.busiest) {
    line = { name: "busiest client", colour: "ink", style: "line", span: 1, values: ratesOf(lane.busiest, 1, true) };
  }
  byId("scales").hidden = limit === 0 && ceiling === 0;
  byId("full-scale").textContent = limit > 0 ? "Show the limit" : "Show the peak";
  byId("timeline-key").replaceChildren(...drawMarks(), line ? element("span", "", element("i", "stroke"), line.name) : "",
    fitted && ceiling ? element("span", "", `The start peaks at ${rateText(peak)}, above this scale.`) : "");
  drawPlot(byId("timeline-plot"), {
    title: client ? `kB/s of ${client.id}` : data.rate, unit: 8000, format: rateText, span, bands: line ? [...bands, line] : bands,
    limit: fitted ? 0 : limit, ceiling: fitted ? ceiling : 0, above: fitted && limit > (ceiling || peak) ? `↑ limit ${rateText(limit)}` : "",
  });
}

/**
 * A small table of names, rates and shares.
 * @param {string} title
 * @param {(CostNode & {inner?: boolean})[]} nodes
 * @param {Costs} costs
 */
function shortRanking(title, nodes, costs) {
  const head = element("thead", "", element("tr", "", ...[title, "kB/s", "Share"].map(text => element("th", "", text))));
  return [head, element("tbody", "", ...nodes.filter(node => node.bits > 0).map(node => {
    const [owner, field] = splitName(node);
    const name = element("div", "branch", node.inner ? "" : swatch(node.colour), element("span", "owner", owner), element("span", "", field), guessTag(node, true));
    name.title = node.name;
    return element("tr", node.inner ? "inner" : "", element("td", "short", name),
      element("td", "", kB(ratio(node.bits, costs.seconds))), element("td", "", percent(ratio(node.bits, costs.bits))));
  }))];
}

/**
 * The largest of a grouping, then what adds up to the whole, with the largest kinds of overhead under their sum.
 * @param {Costs} costs
 * @param {Grouping} grouping
 * @param {number} most
 */
function shortList(costs, grouping, most) {
  const { ranked, added } = grouped(costs, grouping);
  const [small, kept] = [true, false].map(isSmall => added.filter(node => ["rest", "left"].includes(node.kind) === isSmall));
  const others = { ...group(`other ${grouping}s`, "rest", [...ranked.slice(most), ...small]), colour: "rest" };
  const kinds = (/** @type {CostNode} */ node) => (node.kind === "overhead" ? node.children ?? [] : []).slice(0, 3).map(kind => ({ ...kind, inner: true }));
  return [...ranked.slice(0, most), others, ...kept.flatMap(node => [node, ...kinds(node)])];
}

/** @param {Costs} costs */
function drawRangeTable(costs) {
  const grouping = chosen.grouping === "actor" || chosen.grouping === "export" ? chosen.grouping : "row";
  byId("range-table").replaceChildren(...shortRanking("", shortList(costs, grouping, 8), costs));
}
