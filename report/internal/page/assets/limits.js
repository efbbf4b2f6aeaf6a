// The reliable buffer over time, of the selected client or of whichever had most.

function drawDepth() {
  const frame = document.getElementById("depth-plot");
  if (!frame) return;
  const client = clients.get(chosen.client);
  const { limit } = data.depth;
  const bands = client ? directionBands(client.depth, client.span) : directionBands(data.depth, 1);
  const toScale = limit <= 2 * roomToSpare * Math.max(...bands.flatMap(band => band.values));
  drawPlot(frame, {
    title: "unacknowledged bunches", unit: 1, format: whole, span: client?.span ?? 1, bands,
    limit: toScale ? limit : 0, above: toScale ? "" : `↑ limit ${whole(limit)}`,
  });
  for (const text of all("[data-of-client]")) text.textContent = client ? " of " + client.id : "";
  byId("peak").hidden = Boolean(client);
  byId("client-peak").hidden = !client;
  if (client) byId("client-peak").replaceChildren(...peakOf(client));
}

function drawDepthNote() {
  const plot = plots.get(/** @type {HTMLElement} */ (document.getElementById("depth-plot")));
  if (!plot) return;
  const stretch = selectedSteps(plot.span);
  const deepest = Math.max(...plot.bands.flatMap(band => band.values.slice(stretch.first, stretch.end)));
  byId("depth-note").textContent = hasRange() ? `From ${stretchText(stretch)} it held ${whole(deepest)} at most.` : "";
}

/** @param {ConnectionData} client */
function peakOf({ id, peak }) {
  if (!peak) return [element("p", "empty", `The reliable buffer of ${id} was empty, or could not be measured.`)];
  const gauges = (peak.contents ?? []).map(part => {
    const fill = element("i", "");
    fill.style.width = `${100 * part.share}%`;
    fill.style.setProperty("--fill", `var(--${part.colour})`);
    const figure = element("span", "figure", part.figure + " ", element("b", "", percent(part.share)));
    return element("div", "gauge", element("div", "", nameOf(part), figure), element("div", "track", fill));
  });
  return [element("h3", "", "At its peak: " + peak.figure), element("p", "small", peak.note), element("h4", "later", "What was in it"), ...gauges];
}
