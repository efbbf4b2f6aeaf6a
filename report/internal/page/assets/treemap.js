// The treemap. It shows two levels, and a click makes a tile the whole map.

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

/**
 * The tiles of the map that the reader has gone inside, and the names on the way there.
 * @param {Costs} costs
 */
function chosenTiles(costs) {
  const classes = costs.rows.length ? byClass(costs) : [...byClass(costs), ...costs.remainder];
  const top = chosen.grouping === "row" || chosen.grouping === "class" ? classes : grouped(costs, chosen.grouping).ranked;
  let tiles = joinSmall(top, bitsOf(top));
  /** @type {CostNode[]} */
  const trail = [];
  for (const name of chosen.inside) {
    const inside = tiles.find(node => node.name === name);
    if (!inside?.children?.length) break;
    trail.push(inside);
    tiles = joinSmall(inside.children, inside.bits);
  }
  return { tiles, trail };
}

/** @param {Costs} costs */
function drawTreemap(costs) {
  const { tiles, trail } = chosenTiles(costs);
  drawCrumbs(trail);

  const whole = bitsOf(tiles);
  /** @type {Leaf[]} */
  const leaves = [];
  /**
   * @param {CostNode} node
   * @param {CostNode} holder
   * @returns {ChartOption}
   */
  const tile = (node, holder) => {
    const made = { name: (node.guess ? "~" : "") + node.name, value: node.bits };
    const roomForHeading = 0.03;
    if (node === holder && node.children?.length && node.kind !== "rest" && node.bits >= whole * roomForHeading) {
      return { ...made, children: joinSmall(node.children, whole).map(child => tile(child, holder)) };
    }
    const label = { color: themed(node.colour === "overhead" ? "ink" : "on-row") };
    return { ...made, id: "leaf" + (leaves.push({ node, holder }) - 1), itemStyle: { color: themed(node.colour) }, label };
  };

  drawChart(byId("treemap-chart"), data.charts.treemap, (option, chart) => {
    leaves.length = 0;
    const series = option.series[0];
    Object.assign(series, { data: tiles.map(node => tile(node, node)), nodeClick: false, breadcrumb: { show: false }, silent: true, visibleMin: 0, animation: false });
    const widthOf = rulerFor("12px");
    /** @type {Map<number, Leaf>} */
    const byIndex = new Map();
    series.label.formatter = (/** @type {{data: {id?: string}, dataIndex: number}} */ event) => {
      const leaf = leaves[Number(event.data.id?.slice("leaf".length))];
      if (leaf) byIndex.set(event.dataIndex, leaf);
      return leaf ? tileLabel(leaf, costs, widthOf) : "";
    };
    series.label.padding = 4;
    series.upperLabel.formatter = (/** @type {{name: string}} */ { name }) => name;
    series.labelLayout = (/** @type {{dataIndex: number, rect: Box}} */ { dataIndex, rect }) => {
      Object.assign(byIndex.get(dataIndex) ?? {}, { box: rect });
      // A label cut to a letter or two is noise.
      return rect.width < 46 || rect.height < 20 ? { fontSize: 0.01 } : {};
    };
    chart.setOption(option); // only a first drawing tells the tiles' sizes, by which their names wrap
  }, () => coverTiles(tiles, leaves, trail, costs));
}

/**
 * Lays a button over each tile, for the pointer and the keyboard alike.
 * @param {CostNode[]} tiles
 * @param {Leaf[]} leaves
 * @param {CostNode[]} trail
 * @param {Costs} costs
 */
function coverTiles(tiles, leaves, trail, costs) {
  const [host, heading] = [byId("tiles"), 22];
  const covered = tiles.flatMap(node => {
    const own = leaves.filter(leaf => leaf.holder === node);
    const boxes = own.flatMap(leaf => leaf.box ?? []);
    if (boxes.length === 0) return [];
    const [x, y] = [Math.min(...boxes.map(box => box.x)), Math.min(...boxes.map(box => box.y)) - (own[0].node === node ? 0 : heading)];
    const [right, bottom] = [Math.max(...boxes.map(box => box.x + box.width)), Math.max(...boxes.map(box => box.y + box.height))];
    return [{ node, box: { x, y, width: right - x, height: bottom - y } }];
  });
  const focused = all("button", host).findIndex(button => button === document.activeElement);
  host.replaceChildren(...covered.map(({ node, box }) => {
    const button = element("button", node.children?.length ? "opens" : "");
    button.ariaLabel = `${markedName(node)}, ${percent(ratio(node.bits, costs.bits))}`;
    Object.assign(button.style, { left: box.x + "px", top: box.y + "px", width: box.width + "px", height: box.height + "px" });
    button.onfocus = () => {
      if (button.matches(":focus-visible")) showTip(costTooltip(node, costs), button.getBoundingClientRect(), host);
    };
    if (node.children?.length) button.onclick = () => goInside([...trail, node]);
    return button;
  }));
  focusOn(all("button", host)[focused]);
  tipOver(host, (x, y) => {
    const under = [...leaves, ...covered].find(({ box }) => box && x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height);
    return under && costTooltip(under.node, costs);
  });
}

/** @param {CostNode[]} trail */
function goInside(trail) {
  choose({ inside: trail.map(node => node.name) });
  focusOn(all("#tiles button")[0]);
}

/**
 * @param {Leaf} leaf
 * @param {Costs} costs
 * @param {(text: string) => number} widthOf
 */
function tileLabel({ node, box }, costs, widthOf) {
  if (!box) return " ";
  const [padding, lineHeight] = [8, 16];
  const mostLines = Math.floor((box.height - padding) / lineHeight) - 1;
  const name = node.kind === "export" ? splitName(node)[1] : node.name;
  // The mark comes first, where a name that is cut keeps it.
  return [...wrapName((node.guess ? "~" : "") + name, box.width - padding - 2, mostLines, widthOf), percent(ratio(node.bits, costs.bits))].join("\n");
}

/** @param {CostNode[]} trail */
function drawCrumbs(trail) {
  const top = { row: "classes", class: "classes", actor: "actors", export: "exports", struct: "structs" }[chosen.grouping];
  byId("crumbs").replaceChildren(...["All " + top, ...trail.map(markedName)].flatMap((name, depth) => {
    if (depth === trail.length) return [element("span", "", name)];
    const back = element("button", "", name);
    back.onclick = () => goInside(trail.slice(0, depth));
    return [back, element("i", "", "/")];
  }));
}
