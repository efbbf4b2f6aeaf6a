// The cost table: a tree that sorts and searches.

const firstRows = 50;

const table = {
  sortBy: "kB/s",
  ascending: false,
  showAll: false,
  /** The paths of the lines that the reader has opened or closed. */
  toggled: /** @type {Set<string>} */ (new Set()),
};

/** @param {number} value */
const whole = value => fixed(value, 0);

/**
 * Most of a game's rows are too small for two decimals.
 * @param {number} bits
 */
const fineKB = bits => (bits > 0 && bits < 4 ? "<0.001" : fixed(bits / 8000, 3));

/** @param {number} bits */
const wholeBytes = bits => (bits > 0 && bits < 4 ? "<1 B" : byteSize(Math.round(bits / 8) * 8));

/**
 * @param {number | undefined} bits
 * @param {CostNode} node
 */
const perSend = (bits, node) => (node.count && bits !== undefined ? bits / node.count : undefined);

/** @type {Column[]} */
const allColumns = [
  { title: "kB/s", help: data.rate + ", joins included", ranged: true, format: fineKB, value: (n, c) => ratio(n.bits, c.seconds) },
  { title: "Share", help: "of this direction's UDP payload", ranged: true, format: percent, value: (n, c) => ratio(n.bits, c.bits) },
  { title: "Sends/s", help: "sends a second, per client", format: decimal, value: (n, c) => n.count && ratio(n.count, c.seconds) },
  { title: "Mean bits", help: "of one send", only: "capture", format: whole, value: n => perSend(n.bits, n) },
  { title: "Value bits", help: "of one send, without handles and lengths", only: "replay", format: whole, value: n => perSend(n.valueBits, n) },
  { title: "Framing bits", help: "handles and lengths in one send", only: "replay", format: whole,
    value: n => perSend(n.valueBits && n.bits - n.valueBits, n) },
  { title: "p99 bits", help: "99 in 100 sends are no larger", format: whole, value: n => n.p99Bits },
  { title: "Max bits", help: "the largest send", format: whole, value: n => n.maxBits },
  { title: "Instances", help: "objects of the class that a client has, on average", format: decimal, value: n => n.instances },
  { title: "At join", help: "sent to one client during its warm-up", format: wholeBytes, value: n => ratio(n.joinBits, data.clients) },
  { title: "Steady kB/s", help: data.rate + ", after the warm-up", format: fineKB,
    value: n => (data.clientSeconds > data.joinSeconds ? (n.bits - n.joinBits) / (data.clientSeconds - data.joinSeconds) : undefined) },
];

function costColumns() {
  const source = data.replay ? "replay" : "capture";
  return allColumns.filter(column => (column.only ?? source) === source && (column.ranged || !chosen.range));
}

/**
 * Parts a name into its class, with the dot, and the rest.
 * @param {{name: string, owner?: string}} node
 */
function splitName({ name, owner = "" }) {
  const prefix = owner && name.startsWith(owner + ".") ? owner + "." : "";
  return [prefix, name.slice(prefix.length)];
}

/**
 * A name with its class set back. It wraps after the class if it can, else between words.
 * @param {{name: string, owner?: string}} node
 */
function nameOf(node) {
  const [owner, field] = splitName(node);
  const words = wordsOf(field).flatMap(word => [word, element("wbr", "")]);
  return element("span", "", element("span", "owner", owner), element("span", "whole", ...words));
}

/**
 * Keeps the nodes that match, whole, and those that hold a match, cut down to it.
 * @param {CostNode[]} nodes
 * @param {string[]} words
 * @returns {(CostNode & {holdsMatch?: boolean})[]}
 */
function search(nodes, words, above = "") {
  return nodes.flatMap(node => {
    const path = above + node.name.toLowerCase();
    if (words.every(word => path.includes(word))) return [node];
    const children = search(node.children ?? [], words, path + ".");
    return children.length ? [{ ...node, children, holdsMatch: true }] : [];
  });
}

/**
 * @param {CostNode[]} nodes
 * @param {Costs} costs
 */
function sorted(nodes, costs) {
  const sign = table.ascending ? 1 : -1;
  if (table.sortBy === "Name") return [...nodes].sort((a, b) => sign * a.name.localeCompare(b.name));
  const { value } = costColumns().find(column => column.title === table.sortBy) ?? allColumns[0];
  return [...nodes].sort((a, b) => sign * ((value(a, costs) ?? -1) - (value(b, costs) ?? -1)));
}

/**
 * @param {CostNode} node
 * @param {Costs} costs
 */
function figureCells(node, costs) {
  return costColumns().map(column => {
    const value = column.value(node, costs);
    return element("td", "", value === undefined ? "" : column.format(value));
  });
}

/** @type {Record<string, string>} */
const kindTags = { fast_array: "fast array", rpc: "RPC" };

/**
 * A node's line, and if it is open the lines below it.
 * @param {CostNode & {holdsMatch?: boolean}} node
 * @param {Costs} costs
 * @returns {HTMLTableRowElement[]}
 */
function costLines(node, costs, above = "", depth = 0) {
  const path = `${above}/${node.kind} ${node.name}`;
  const open = table.toggled.has(path) !== Boolean(node.holdsMatch);
  /** @type {HTMLElement} */
  let opener = element("span", "");
  if (node.children?.length) {
    opener = element("button", "opener");
    opener.ariaExpanded = String(open);
    opener.ariaLabel = "What is in " + node.name;
    opener.dataset.focus = path;
  }
  const name = nameOf(node);
  if (kindTags[node.kind]) name.append(element("span", "tag", kindTags[node.kind]));
  if (node.inferred) name.append(element("span", "tag", "inferred"));
  if (node.note && depth > 0) name.append(" ", element("span", "small wide", node.note));
  name.title = node.note ?? "";
  const branch = element("div", "branch", opener, swatch(node.colour), name);
  branch.style.setProperty("--depth", String(depth));
  if (node.children?.length) {
    branch.style.cursor = "pointer";
    branch.onclick = () => {
      if (!getSelection()?.isCollapsed) return; // the reader is copying the name
      if (!table.toggled.delete(path)) table.toggled.add(path);
      drawTable(costs);
    };
  }
  const line = element("tr", depth ? "inner" : "", element("td", "name", branch), ...figureCells(node, costs));
  const inside = open ? sorted(node.children ?? [], costs) : [];
  return [line, ...inside.flatMap(child => costLines(child, costs, path, depth + 1))];
}

/** @param {Costs} costs */
function tableHead(costs) {
  return element("thead", "", element("tr", "", ...[{ title: "Name", help: "" }, ...costColumns()].map(({ title, help }) => {
    const button = element("button", "", title);
    button.title = help;
    button.dataset.focus = title;
    button.onclick = () => {
      table.ascending = table.sortBy === title ? !table.ascending : title === "Name";
      table.sortBy = title;
      drawTable(costs);
    };
    const cell = element("th", "", button);
    if (table.sortBy === title) cell.ariaSort = table.ascending ? "ascending" : "descending";
    return cell;
  })));
}

/**
 * The line that sums the rows which are not shown.
 * @param {CostNode[]} rest
 * @param {Costs} costs
 */
function restLine(rest, costs) {
  const others = group(`${fixed(rest.length, 0)} more`, "rest", rest);
  const [line] = costLines({ ...others, colour: "rest", inferred: false, children: undefined }, costs);
  const button = element("button", "button", "Show all");
  button.onclick = () => {
    table.showAll = true;
    drawTable(costs);
  };
  line.querySelector(".branch")?.append(button);
  return line;
}

/** @param {Costs} costs */
function drawTable(costs) {
  const words = /** @type {HTMLInputElement} */ (byId("search")).value.toLowerCase().split(/\s+/).filter(Boolean);
  const { ranked, fixed: remainder } = grouped(costs);
  const found = sorted(search(ranked, words), costs);
  const shown = table.showAll ? found : found.slice(0, firstRows);
  const lines = shown.flatMap(node => costLines(node, costs));
  if (found.length > shown.length) lines.push(restLine(found.slice(shown.length), costs));
  const kept = search(remainder, words);
  lines.push(...kept.flatMap(node => costLines(node, costs)));

  const parts = [tableHead(costs), element("tbody", "", ...lines)];
  if (!words.length && chosen.grouping !== "struct") {
    const total = group("Total", "total", [...ranked, ...remainder]);
    parts.push(element("tfoot", "", element("tr", "", element("td", "", total.name), ...figureCells(total, costs))));
  }
  const focus = document.activeElement instanceof HTMLElement ? document.activeElement.dataset.focus : undefined;
  byId("cost-table").replaceChildren(...parts);
  for (const button of byId("cost-table").querySelectorAll("button")) {
    if (focus && button.dataset.focus === focus) button.focus({ preventScroll: true });
  }
  byId("table-note").textContent = words.length ? `${fixed(found.length + kept.length, 0)} found` : tableNote(costs);
}

/** @param {Costs} costs */
function tableNote(costs) {
  if (chosen.grouping === "struct") return "A struct is counted wherever it occurs, so structs overlap and do not add up.";
  if (chosen.range) return "Sizes and members are known only for the whole time.";
  return costs.rows.some(row => row.inferred) ? data.inferredNote : "";
}
