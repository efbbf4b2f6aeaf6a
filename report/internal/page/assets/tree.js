// The tables of costs, actors and exports: trees that sort and search.

/** How many lines a table opens with, and how many more one press shows. */
const firstLines = { cost: 50, actor: 12, export: 12 };
const moreLines = 200;

/**
 * A table's sort, as its column's key after a - if the largest come first.
 * @param {Tree} tree
 */
function sortOf({ id, keys }) {
  const sort = chosen.sort.get(id) ?? "";
  return ["name", ...keys].includes(sort.replace(/^-/, "")) ? sort : "-rate";
}

/**
 * What is left of a holder stays last.
 * @param {Found[]} nodes
 * @param {Tree} tree
 */
function sorted(nodes, tree) {
  const sort = sortOf(tree);
  const [sign, key] = sort.startsWith("-") ? [-1, sort.slice(1)] : [1, sort];
  const keyed = nodes.map(node => ({ node, last: Number(node.kind === "left"), figure: columns[key]?.value(node, tree.costs) ?? -1 }));
  keyed.sort((a, b) => a.last - b.last || sign * (key === "name" ? nameOrder.compare(a.node.name, b.node.name) : a.figure - b.figure));
  return keyed.map(({ node }) => node);
}

const nameOrder = new Intl.Collator("en", { numeric: true });

/**
 * A node's bits over all the time, with the selected part darker.
 * @param {CostNode} node
 * @param {Costs} costs
 */
function sparkline(node, { tracks, stretch }) {
  const track = tracks.get(node.track ?? 0);
  const steps = stepCount(stretch.span);
  if (!track || steps < 2) return "";
  // No more bars than it has pixels for.
  const perBar = Math.ceil(steps / 64);
  const bits = Array.from({ length: Math.ceil(steps / perBar) }, () => 0);
  track.bits.forEach((value, i) => { bits[Math.floor((track.first + i) / perBar)] += value; });
  const most = Math.max(...bits);
  const shape = (/** @type {string} */ tag, /** @type {Record<string, string>} */ attributes) => {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    return made;
  };
  const area = (/** @type {number} */ first, /** @type {number} */ end) =>
    `M${first} 20${bits.slice(first, end).map(value => `V${20 - Math.ceil(20 * value / most)}h1`).join("")}V20z`;
  const chart = shape("svg", { viewBox: `0 0 ${bits.length} 20`, preserveAspectRatio: "none", "aria-hidden": "true", fill: `var(--${node.colour})` });
  if (hasRange()) chart.append(shape("path", { d: area(0, bits.length), opacity: "0.3" }));
  chart.append(shape("path", { d: area(Math.floor(stretch.first / perBar), Math.ceil(stretch.end / perBar)) }));
  return chart;
}

/**
 * @param {CostNode} node
 * @param {Tree} tree
 */
function figureCells(node, { keys, costs }) {
  const figures = keys.map(key => {
    const value = columns[key].value(node, costs);
    return element("td", "", value === undefined ? "" : columns[key].format(value));
  });
  return [...figures, element("td", "spark", sparkline(node, costs))];
}

/**
 * A node's line, and if it is open the lines below it.
 * @param {Found} node
 * @param {Tree} tree
 * @returns {HTMLTableRowElement[]}
 */
function treeLines(node, tree, above = tree.id.toString(), depth = 0) {
  const path = `${above}~${node.name}`;
  const open = node.holdsMatch ? !chosen.shut.includes(path) : chosen.open.includes(path);
  const name = nameOf(node);
  if (kindTags[node.kind]) name.append(element("span", "tag", kindTags[node.kind]));
  if (node.note && (chosen.search || open || node.kind === "member")) name.append(" ", element("span", "small", node.note));
  name.title = node.note ?? "";
  const opener = element(node.children?.length ? "button" : "span", "");
  const branch = element("div", "branch", opener, swatch(node.colour), name);
  branch.style.setProperty("--depth", String(depth));
  if (node.children?.length) {
    Object.assign(opener, { className: "opener", ariaExpanded: String(open), ariaLabel: "What is in " + node.name });
    opener.dataset.focus = path;
    branch.classList.add("opens");
    branch.onclick = event => {
      const copying = event.target !== opener && !getSelection()?.isCollapsed;
      if (copying || closestTo(event.target, ".guess")) return;
      choose(node.holdsMatch ? { shut: toggled(chosen.shut, path) } : { open: toggled(chosen.open, path) });
    };
  }
  const line = element("tr", depth ? "inner" : "", element("td", "name", branch), ...figureCells(node, tree));
  line.dataset.bits = String(node.bits);
  const inside = open ? sorted(node.children ?? [], tree) : [];
  return [line, ...inside.flatMap(child => treeLines(child, tree, path, depth + 1))];
}

/** @param {Tree} tree */
function treeHead(tree) {
  const sort = sortOf(tree);
  const headings = ["name", ...tree.keys].map(key => {
    const button = element("button", "", columns[key]?.title ?? "Name");
    const [first, second] = key === "name" ? [key, "-" + key] : ["-" + key, key];
    button.title = columns[key]?.help ?? "";
    button.dataset.focus = key;
    button.onclick = () => choose({ sort: new Map(chosen.sort).set(tree.id, sort === first ? second : first) });
    const cell = element("th", "", button);
    if (sort === first || sort === second) cell.ariaSort = sort === key ? "ascending" : "descending";
    return cell;
  });
  return element("thead", "", element("tr", "", ...headings, element("th", "spark", stepCount(tree.costs.stretch.span) > 1 ? "Over time" : "")));
}

/**
 * The line that sums those which are not shown.
 * @param {CostNode[]} rest
 * @param {number} shown
 * @param {Tree} tree
 */
function restLine(rest, shown, tree) {
  const [line] = treeLines({ ...group(`${whole(rest.length)} more`, "rest", rest), colour: "rest", children: undefined }, tree);
  const button = element("button", "button", rest.length > moreLines ? `Show ${moreLines}` : "Show all");
  button.onclick = () => {
    choose({ shown: new Map(chosen.shown).set(tree.id, String(shown + moreLines)) });
    focusOn(all("tbody tr:not(.inner)", byId(tree.id + "-table"))[shown]);
  };
  line.querySelector(".branch")?.append(button);
  return line;
}

/**
 * @param {Tree["id"]} id
 * @param {Grouping} grouping
 * @param {Costs} costs
 */
function drawTree(id, grouping, costs) {
  const table = document.getElementById(id + "-table");
  if (!table) return;
  const tree = { id, costs, keys: columnKeys(grouping, costs) };
  const words = searchWords();
  const { ranked, added, total } = grouped(costs, grouping);
  const found = sorted(search(ranked, words), tree);
  const shown = found.slice(0, Math.max(Number(chosen.shown.get(id)) || 0, firstLines[id]));
  const lines = shown.flatMap(node => treeLines(node, tree));
  if (found.length > shown.length) lines.push(restLine(found.slice(shown.length), shown.length, tree));
  const kept = search(added, words);
  lines.push(...kept.flatMap(node => treeLines(node, tree)));

  const parts = [treeHead(tree), element("tbody", "", ...lines)];
  if (total && !words.length) {
    const summed = group(total, "total", [...ranked, ...added]);
    const foot = element("tr", "", element("td", "name", total), ...figureCells(summed, tree));
    foot.dataset.bits = String(summed.bits);
    parts.push(element("tfoot", "", foot));
  }
  const focus = table.contains(document.activeElement) ? /** @type {HTMLElement} */ (document.activeElement).dataset.focus : undefined;
  table.replaceChildren(...parts);
  if (focus) focusOn(all("[data-focus]", table).find(button => button.dataset.focus === focus));
  byId(id + "-note").replaceChildren(...(words.length ? [`${whole(found.length + kept.length)} found`] : treeNote(grouping, costs)));
}

/**
 * @param {Grouping} grouping
 * @param {Costs} costs
 * @returns {(string | Node)[]}
 */
function treeNote(grouping, costs) {
  const notes = [];
  if (grouping === "struct") notes.push("A struct is counted wherever it occurs, so structs overlap and do not add up. ");
  if (costs.lane !== data.lanes[chosen.direction]) notes.push("Exports go to the client, whichever direction is selected. ");
  if (!costs.narrowed || pointCount === 0) return notes;
  return [...notes, "The other columns are not kept by client and time. ", Object.assign(element("a", "", "The command that gives them"), { href: "#bound" })];
}
