// The treemap. It shows two levels, and a click makes a tile the whole map.

/** The names of the tiles that the reader has gone inside. */
let trail = /** @type {string[]} */ ([]);

/** A tile with less than this share of the map is too small to click. */
const leastTile = 0.004;

/**
 * Joins the smallest tiles in one that can be gone inside.
 * @param {CostNode[]} nodes
 * @param {number} whole the bits of the map
 */
function joinSmall(nodes, whole) {
  const mostTiles = 40;
  const sorted = largestFirst(nodes).filter(node => node.bits > 0);
  const cut = sorted.findIndex((node, i) => i >= mostTiles || (i > 0 && node.bits < whole * leastTile));
  if (cut < 0 || cut === sorted.length - 1) return sorted;
  return [...sorted.slice(0, cut), group(`${fixed(sorted.length - cut, 0)} smaller`, "rest", sorted.slice(cut))];
}

/** @param {Costs} costs */
function drawTreemap(costs) {
  const classes = costs.rows.length ? byClass(costs) : [...byClass(costs), ...costs.remainder];
  const top = chosen.grouping === "struct" ? lane().structs : classes;
  let tiles = joinSmall(top, bitsOf(top));
  for (const [depth, name] of trail.entries()) {
    const inside = tiles.find(node => node.name === name);
    if (!inside?.children?.length) {
      trail = trail.slice(0, depth);
      break;
    }
    tiles = joinSmall(inside.children, inside.bits);
  }
  drawCrumbs(costs);

  const whole = bitsOf(tiles);
  /** @type {{node: CostNode, holder: CostNode}[]} */
  const drawn = [];
  /**
   * @param {CostNode} node
   * @param {CostNode} holder the tile that a click goes inside
   * @returns {ChartOption}
   */
  const tile = (node, holder) => {
    const made = { name: node.name, value: node.bits, id: String(drawn.push({ node, holder }) - 1) };
    const roomForHeading = 0.03;
    if (node === holder && node.children?.length && node.kind !== "rest" && node.bits >= whole * roomForHeading) {
      return { ...made, children: joinSmall(node.children, whole).map(child => tile(child, holder)) };
    }
    return { ...made, itemStyle: { color: themed(node.colour) }, label: { color: themed(node.colour === "overhead" ? "ink" : "on-row") } };
  };
  const tree = tiles.map(node => tile(node, node));

  drawChart(byId("treemap-chart"), data.charts.treemap, (option, chart) => {
    const series = option.series[0];
    Object.assign(series, { data: tree, nodeClick: false, breadcrumb: { show: false }, emphasis: { disabled: true }, visibleMin: 0, animation: false });
    /** @param {{data: {id?: string}}} event */
    const at = event => drawn[Number(event.data?.id)];
    /** @type {Map<number, Size>} */
    const sizes = new Map();
    series.label.formatter = (/** @type {{data: {id: string}, dataIndex: number}} */ event) =>
      (at(event) ? tileLabel(at(event).node, costs, sizes.get(event.dataIndex)) : "");
    series.label.padding = 4;
    series.upperLabel.formatter = (/** @type {{name: string}} */ { name }) => name;
    series.labelLayout = (/** @type {{dataIndex: number, rect: Size}} */ { dataIndex, rect }) => {
      sizes.set(dataIndex, rect);
      // A label cut to a letter or two is noise.
      return rect.width < 46 || rect.height < 20 ? { fontSize: 0.01 } : {};
    };
    option.tooltip.formatter = (/** @type {{data: {id: string}}} */ event) => (at(event) ? costTooltip(at(event).node, costs) : "");
    chart.on("click", event => {
      const holder = at(/** @type {any} */ (event))?.holder;
      if (!holder?.children?.length) return;
      trail.push(holder.name);
      setTimeout(() => drawTreemap(costs)); // the chart must outlive its own event
    });
    chart.setOption(option); // only a first drawing tells the tiles' sizes, by which their names wrap
  });
}

/**
 * @param {CostNode} node
 * @param {Costs} costs
 * @param {Size} [size] of its tile
 */
function tileLabel(node, costs, size = { width: 0, height: 0 }) {
  const [padding, lineHeight] = [8, 16];
  const mostLines = Math.floor((size.height - padding) / lineHeight) - 1;
  return [...wrapName(node.name, size.width - padding - 2, mostLines, "12px"), percent(ratio(node.bits, costs.bits))].join("\n");
}

/** @param {Costs} costs */
function drawCrumbs(costs) {
  const names = [chosen.grouping === "struct" ? "All structs" : "All classes", ...trail];
  byId("crumbs").replaceChildren(...names.flatMap((name, depth) => {
    if (depth === trail.length) return [element("span", "", name)];
    const back = element("button", "", name);
    back.onclick = () => {
      trail = trail.slice(0, depth);
      drawTreemap(costs);
    };
    return [back, element("i", "", "/")];
  }));
}
