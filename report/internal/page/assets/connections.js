// The table of connections: its order, each one's rate in the range, and what each opens.

const connectionLines = all("[data-connection]").map(opener => ({
  opener, body: /** @type {HTMLTableSectionElement} */ (opener.closest("tbody")), connection: data.connections[Number(opener.dataset.connection)],
  cells: [.../** @type {HTMLTableRowElement} */ (opener.closest("tr")).cells], rate: 0, open: false,
}));

/** @param {ConnectionData} connection */
const connectionPath = connection => "connection~" + connection.id;

function drawConnections() {
  if (connectionLines.length === 0) return;
  const stretch = selectedSteps(connectionLines[0].connection.span);
  const toward = chosen.direction === "up" ? "to the server" : "to the client";
  byId("connection-note").textContent = hasRange() ? `The range is ${stretchText(stretch)}, ${toward}, joins included.` : "";
  const ranged = all("#connection-table .ranged");
  if (ranged[0].hidden === hasRange()) {
    for (const cell of ranged) cell.hidden = !hasRange();
    for (const { cells } of connectionLines) cells[1].replaceChildren();
  }
  // There may be a thousand, so only what changes is touched.
  for (const line of connectionLines) {
    const { opener, body, connection, cells } = line;
    const seconds = connection.flag ? connectedSeconds(stretch, connection) : 0;
    const rate = seconds > 0 ? sum(connection.bits[chosen.direction].slice(stretch.first, stretch.end)) / seconds : notMeasured;
    if (hasRange() && (rate !== line.rate || !cells[1].firstChild)) {
      cells[1].textContent = rate < 0 ? "-" : kB(rate);
      line.rate = rate;
    }
    body.classList.toggle("chosen", connection.id === chosen.client);
    const open = chosen.open.includes(connectionPath(connection));
    if (open === line.open) continue;
    line.open = open;
    opener.ariaExpanded = String(open);
    if (open && body.rows.length === 1) body.append(/** @type {HTMLTemplateElement} */ (byId("connection-detail")).content.cloneNode(true));
    body.rows[1]?.toggleAttribute("hidden", !open);
  }
  sortConnections();
  for (const { open, body, connection } of connectionLines) if (open) drawConnection(body, connection);
}

/** Without a sort the worst come first, or in a range the busiest. Folded lines are put in order only on request. */
function sortConnections(foldedToo = false) {
  const mostShown = 10;
  const table = /** @type {HTMLTableElement} */ (byId("connection-table"));
  const sort = chosen.sort.get("connection") ?? "-range";
  const [sign, key] = sort.startsWith("-") ? [-1, sort.slice(1)] : [1, sort];
  let column = 0;
  for (const button of all("[data-sort]", table)) {
    const heading = /** @type {HTMLTableCellElement} */ (button.parentElement);
    const sorts = button.dataset.sort === key && !heading.hidden;
    heading.ariaSort = sorts ? (sign > 0 ? "ascending" : "descending") : null;
    if (sorts) column = heading.cellIndex;
  }
  const lines = connectionLines.map(line => ({ ...line, value: column === 1 ? line.rate : Number(line.cells[column].dataset.value ?? 0) }))
    .sort((a, b) => sign * (a.value - b.value));
  const folds = Boolean(table.closest("[data-folds]")?.querySelector(".unfold"));
  lines.forEach(({ open, body, connection }, i) =>
    body.toggleAttribute("data-folded", folds && i >= mostShown && connection.id !== chosen.client && !open));
  const bodies = lines.map(({ body }) => body).filter(body => foldedToo || !body.hasAttribute("data-folded"));
  const present = [...table.tBodies];
  if (bodies.some((body, i) => present[i] !== body)) table.tHead?.after(...bodies);
}

/**
 * @param {HTMLElement} body
 * @param {ConnectionData} connection
 */
function drawConnection(body, connection) {
  const { id, flag, span, bits } = connection;
  /** @type {[Direction, string, number][]} */
  const tables = [["down", "To this client", 6], ["up", "From this client", 3]];
  all(".rows", body)[0].replaceChildren(...tables.filter(([direction]) => flag && data.lanes[direction]).map(([direction, title, most]) => {
    const costs = chosenCosts(direction, id);
    const time = hasRange() ? stretchText(costs.stretch) : "join included";
    return element("table", "", ...shortRanking(`${title}, ${time}`, shortList(costs, "row", most).filter(node => !("inner" in node)), costs));
  }));
  Object.assign(all(".detail .button", body)[0], {
    hidden: !flag || clients.size < 2,
    textContent: id === chosen.client ? "Select all clients" : `Select only ${id}`,
    onclick: () => choose({ client: id === chosen.client ? "" : id }),
  });
  const [frame] = all(".plot", body);
  if (plots.has(frame)) return;
  const rates = { down: ratesOf(bits.down, span, true), up: ratesOf(bits.up, span, true) };
  drawPlot(frame, { title: "kB/s", unit: 8000, format: rateText, span, bands: directionBands(rates, span) });
}

function listenToConnections() {
  all("#connections .unfold")[0]?.addEventListener("click", () => sortConnections(true), { capture: true });
  for (const { body, connection } of connectionLines) body.rows[0].onclick = () => choose({ open: toggled(chosen.open, connectionPath(connection)) });
  for (const button of all("#connection-table [data-sort]")) {
    const key = button.dataset.sort ?? "";
    button.onclick = () => choose({ sort: new Map(chosen.sort).set("connection", button.parentElement?.ariaSort === "descending" ? key : "-" + key) });
  }
}
