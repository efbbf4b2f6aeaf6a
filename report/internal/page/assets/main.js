// Ties the selection to what is drawn.

/** The parts of the selection that make the costs, and those that only arrange a table. */
const costKeys = /** @type {const} */ (["client", "from", "to", "direction"]);
const treeKeys = /** @type {const} */ (["search", "sort", "shown", "open", "shut"]);

/**
 * Each view, with what it depends on. It is drawn again only when that changes.
 * One that names its table may wait while that lies below the window.
 * @type {View[]}
 */
const views = [
  { needs: [...costKeys, ...treeKeys, "grouping"], table: "cost", draw: costs => drawTree("cost", chosen.grouping, costs) },
  { needs: [...costKeys, ...treeKeys], table: "actor", draw: costs => drawTree("actor", "actor", costs) },
  { needs: [...costKeys, ...treeKeys], table: "export", draw: () => drawTree("export", "export", chosenCosts(firstDirection)) },
  { needs: [...costKeys, "grouping"], draw: drawRangeTable },
  { needs: [...costKeys], draw: drawStrip },
  { needs: [...costKeys, "sort", "open"], table: "connection", draw: drawConnections },
  { needs: ["client", "direction", "grouping", "scale"], draw: drawTimeline },
  { needs: [...costKeys, "grouping"], draw: drawRanking },
  { needs: [...costKeys, "grouping", "inside"], draw: drawTreemap },
  { needs: ["client"], draw: drawDepth },
  { needs: [...costKeys], draw: drawDepthNote },
  { needs: ["from", "to"], draw: () => plots.forEach((_, frame) => showRange(frame)) },
];

/** @param {boolean} [staying] the page will not scroll elsewhere, for which all must be in its place */
function drawChosen(staying) {
  const below = views.filter(({ table }) => staying && (document.getElementById(table + "-table")?.getBoundingClientRect().top ?? 0) > innerHeight);
  const costs = chosenCosts();
  hideTip();
  drawControls(costs);
  for (const view of views) {
    if (below.includes(view)) drawLater(view, () => drawView(view));
    else drawView(view);
  }
}

/** @param {View} view */
function drawView(view) {
  const needed = JSON.stringify(view.needs.map(key => chosen[key]), (_, value) => (value instanceof Map ? [...value] : value));
  if (needed !== view.drawn) view.draw(chosenCosts());
  view.drawn = needed;
}

listenToControls();
listenToConnections();
listenToAddress();
drawChosen();
listenToPackets();
followLink(); // only now, since the tables move whatever lies below them
document.documentElement.dataset.ready = "";
