// Draws the figures, the findings and the table.

const mostPoints = 180;
const mostRows = 10;

/** @type {{moment?: Moment, points: Point[], direction: Direction}} */
const live = { points: [], direction: "down" };

/**
 * Leaves text that has not changed alone, so that it can be selected.
 * @param {string} id
 * @param {string} text
 */
function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/**
 * @param {string} tone
 * @param {string} text
 */
function setState(tone, text) {
  byId("state").className = "badge " + tone;
  setText("state", text);
}

/** @param {Moment} moment */
function drawFacts(moment) {
  const { depth, limit, where } = moment.deepest;
  setText("down", rateText(moment.down.rate));
  setText("up", rateText(moment.up.rate));
  setText("window", moment.waiting ? "" : `over the last ${fixed(Math.max(moment.window, 1), 0)} s`);
  setText("count", fixed(moment.clients.length, 0));
  setText("deepest", depth > 0 ? `${fixed(depth, 0)} of ${fixed(limit, 0)}` : "empty");
  if (byId("where").textContent !== where) byId("where").replaceChildren(...breakable(where));
  setText("packets", fixed(moment.packets, 0));
  setText("dropped", `${fixed(moment.dropped, 0)} dropped`);
  setText("waiting", moment.waiting);
  byId("deepest").className = depth === 0 || depth < limit / 2 ? "" : depth < 0.9 * limit ? "warning" : "error";
  byId("dropped").classList.toggle("error", moment.dropped > 0);
  byId("waiting").hidden = !moment.waiting;
}

/** @param {Finding[]} findings */
function drawFindings(findings) {
  const host = byId("findings");
  const lines = findings.map(finding => element("div", "finding",
    element("span", "badge " + finding.severity, finding.severity),
    element("div", "", element("h3", "", finding.subject, element("span", "tag", finding.id)),
      element("p", "", finding.message), element("p", "sub", finding.advice))));
  host.hidden = findings.length === 0;
  const gravest = ["error", "warning", "info"].flatMap(severity => findings.filter(finding => finding.severity === severity)).at(0);
  setText("found", gravest ? fixed(findings.length, 0) : "none");
  setText("gravest", gravest ? `${gravest.severity}: ${gravest.id}` : "");
  byId("found").className = gravest?.severity ?? "";
  if (lines.map(line => line.textContent).join("") !== host.textContent) host.replaceChildren(...lines);
}

/**
 * Lets a long name wrap after its dots.
 * @param {string} name
 */
const breakable = name => name.split(/(?<=\.)/).flatMap(part => [part, element("wbr", "")]);

/**
 * @param {Lane} lane
 * @param {Map<string, string>} coloured
 */
function drawRows(lane, coloured) {
  const shown = lane.rows.slice(0, mostRows);
  const others = lane.rows.slice(mostRows);
  const rest = others.reduce((sum, row) => sum + row.rate, lane.rest);
  const longest = Math.max(shown.at(0)?.rate ?? 0, rest, lane.unattributed, lane.overhead);
  /** @type {(name: string, colour: string, rate: number, row?: Row) => HTMLElement} */
  const line = (name, colour, rate, row) => {
    const bar = element("i", "");
    bar.style.width = `${100 * rate / longest}%`;
    bar.style.setProperty("--fill", `var(--${colour})`);
    return element("tr", row ? "" : "aside",
      element("td", "name", swatch(colour), ...breakable(name), row?.inferred ? element("span", "tag", "inferred") : "",
        row?.estimated ? element("span", "tag", "estimated") : ""),
      element("td", "bar wide", bar), element("td", "", kB(rate)), element("td", "", percent(rate / lane.rate)),
      element("td", "wide", row ? decimal(row.sends) : ""), element("td", "wide", row ? fixed(row.meanBits, 0) : ""));
  };
  const lines = shown.map(row => line(row.name, coloured.get(row.name) ?? "rest", row.rate, row));
  if (rest > 0) lines.push(line(`${fixed(others.length + lane.restRows, 0)} more`, "rest", rest));
  if (lane.unattributed > 0) lines.push(line(asideNames.unattributed, "unattributed", lane.unattributed));
  if (lane.overhead > 0) lines.push(line(asideNames.overhead, "overhead", lane.overhead));
  byId("rows").replaceChildren(...lines);
}

/**
 * Spells out what the marks in the table rest on. Its lines change too often to hold a tooltip.
 * @param {Row[]} rows
 * @param {Moment["parents"]} parents
 */
function drawGuesses(rows, parents) {
  const guesses = Object.entries(parents ?? {}).filter(([name]) => rows.some(row => row.inferred && row.name.startsWith(name + ".")))
    .map(([name, parent]) => `${name} as ${parent}`);
  const notes = [
    rows.some(row => row.inferred) && "Inferred: the schema or the capture lacks the class, so it is read as the one that fits its traffic"
      + (guesses.length > 0 ? `: ${guesses.join(", ")}.` : "."),
    rows.some(row => row.estimated) && "Estimated: where the value lies was worked out from other updates, since its layout is not known.",
  ].filter(Boolean);
  setText("guesses", notes.join(" "));
  byId("guesses").hidden = notes.length === 0;
}

function draw() {
  const { moment, points, direction } = live;
  if (!moment) return;
  assignColours(points, direction);
  drawFacts(moment);
  drawFindings(moment.findings);
  drawRows(moment[direction], colours[direction]);
  drawGuesses(moment[direction].rows.slice(0, mostRows), moment.parents);
  drawTimeline(points, direction);
  drawClients(moment.clients, direction);
  drawDepth(points, moment.deepest.limit);
}

for (const direction of /** @type {Direction[]} */ (["down", "up"])) {
  byId("show-" + direction).addEventListener("click", () => {
    live.direction = direction;
    for (const other of ["down", "up"]) byId("show-" + other).setAttribute("aria-pressed", String(other === direction));
    draw();
  });
}
followTheme(() => {
  discardCharts();
  draw();
});
addEventListener("resize", draw);
