// What a connection opens: its own series and its largest rows.

/** @param {HTMLElement} opener */
function toggleConnection(opener) {
  const body = /** @type {HTMLTableSectionElement} */ (opener.closest("tbody"));
  const open = opener.ariaExpanded !== "true";
  opener.ariaExpanded = String(open);
  if (body.rows.length === 1) body.append(/** @type {HTMLTemplateElement} */ (byId("connection-detail")).content.cloneNode(true));
  body.rows[1].hidden = !open;
  if (!open) return;

  const connection = data.connections[Number(opener.dataset.connection)];
  body.querySelector(".rows")?.replaceChildren(...[["down", "To this client"], ["up", "From this client"]].flatMap(([direction, title]) => {
    const rows = connection.rows.filter(row => row.direction === direction);
    return rows.length ? [element("table", "", ...shortRanking(title + ", join included", rows))] : [];
  }));
  drawChart(/** @type {HTMLElement} */ (body.querySelector(".chart")), data.charts.connection, (option, chart) => {
    for (const [i, rates] of [connection.down, connection.up].entries()) {
      const points = rates.map((rate, point) => [millis(connection.start + point * connection.step), rate]);
      option.series[i].data = [...points, [millis(connection.end), rates.at(-1) ?? 0]];
    }
    completeTimeChart(option, chart, connection, rateText);
  });
}

function listenToConnections() {
  for (const opener of all("[data-connection]")) {
    /** @type {HTMLElement} */ (opener.closest("tr")).onclick = () => toggleConnection(opener);
  }
}
