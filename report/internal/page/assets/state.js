// What the reader has chosen, and the costs that follow from it.

/** @type {PageData} */
const data = JSON.parse(byId("data").textContent ?? "");

const chosen = {
  direction: /** @type {Direction} */ (data.lanes.down ? "down" : "up"),
  grouping: /** @type {Grouping} */ ("row"),
  /** The first point of time, and the one past the last. */
  range: /** @type {[number, number] | null} */ (null),
  scale: data.lanes.down?.crowded ? "full" : "fit",
};

const lane = () => data.lanes[chosen.direction];

/** @param {number[]} values */
const sum = values => values.reduce((a, b) => a + b, 0);

/** @param {CostNode[]} nodes */
const bitsOf = nodes => sum(nodes.map(node => node.bits));

/** @param {CostNode[]} nodes */
const largestFirst = nodes => [...nodes].sort((a, b) => b.bits - a.bits);

/**
 * @param {number} part
 * @param {number} whole
 */
const ratio = (part, whole) => (whole > 0 ? part / whole : 0);

/**
 * The time at which a point begins.
 * @param {number} point
 */
function timeAt(point) {
  return point >= data.time.clientSeconds.length ? data.time.end : data.time.start + point * data.time.step;
}

/** @returns {Costs} */
function chosenCosts() {
  const { rows, unattributed, overhead, rest } = lane();
  const range = chosen.range;
  if (!range) {
    return { rows, unattributed, remainder: [overhead], bits: bitsOf([...rows, ...unattributed, overhead]), seconds: data.clientSeconds };
  }
  /** @param {CostNode[]} nodes */
  const within = nodes => largestFirst(nodes
    .map(node => ({ ...node, children: undefined, bits: sum(node.series?.slice(...range) ?? []) }))
    .filter(node => node.bits > 0));
  const small = { name: "rows too small to keep by time", kind: "rest", colour: "rest", bits: 0, joinBits: 0, series: rest };
  const parts = { rows: within(rows), unattributed: within(unattributed), remainder: [...within([small]), ...within([overhead])] };
  return { ...parts, bits: bitsOf(Object.values(parts).flat()), seconds: sum(data.time.clientSeconds.slice(...range)) };
}

/**
 * A node that sums others.
 * @param {string} name
 * @param {string} kind
 * @param {CostNode[]} children
 * @param {CostNode} [measured] has the figures that cannot be summed
 * @returns {CostNode}
 */
function group(name, kind, children, measured) {
  const bits = bitsOf(children);
  // It takes a row's colour only where it is nearly all that row.
  const [colour] = groupBy(children, child => child.colour).find(([, same]) => bitsOf(same) >= 0.9 * bits) ?? ["rest"];
  return {
    ...measured, name, kind, colour, children: largestFirst(children),
    bits, joinBits: sum(children.map(child => child.joinBits)),
    valueBits: sum(children.map(child => child.valueBits ?? 0)), inferred: children.some(child => child.inferred),
  };
}

/**
 * @param {CostNode[]} nodes
 * @param {(node: CostNode) => string} keyOf
 */
function groupBy(nodes, keyOf) {
  /** @type {Map<string, CostNode[]>} */
  const groups = new Map();
  for (const node of nodes) {
    const list = groups.get(keyOf(node));
    if (list) list.push(node);
    else groups.set(keyOf(node), [node]);
  }
  return [...groups];
}

/**
 * A row under a shorter name, for where its holder is shown.
 * @param {CostNode} row
 * @param {string} holder
 * @returns {CostNode}
 */
function below(row, holder) {
  const name = row.name.startsWith(holder) ? row.name.slice(holder.length).replace(/^[. ]/, "") : "";
  return { ...row, name: name || row.name, owner: undefined };
}

/**
 * The tree from class to property to member.
 * @param {Costs} costs
 */
function byClass(costs) {
  const classes = new Map(lane().classes.map(node => [node.name, node]));
  const properties = new Map(lane().properties.map(node => [node.name, node]));
  return largestFirst(groupBy([...costs.rows, ...costs.unattributed], row => row.owner ?? "").map(([owner, rows]) => {
    const fields = groupBy(rows.map(row => below(row, owner)), row => row.property ?? "").flatMap(([property, members]) =>
      property
        ? [below(group(property, "property", members.map(row => below(row, property)), properties.get(`${owner}.${property}`)), "")]
        : members);
    return group(owner || "(no class)", "class", fields, classes.get(owner));
  }));
}

/**
 * What the grouping ranks, and what must be added to that to make the whole.
 * @param {Costs} costs
 */
function grouped(costs) {
  if (chosen.grouping === "struct") return { ranked: largestFirst(lane().structs), fixed: [] };
  if (chosen.grouping === "class") return { ranked: byClass(costs), fixed: costs.remainder };
  return { ranked: costs.rows, fixed: notRows(costs) };
}

/**
 * Everything that is not a named row. It stays in view, so that shares add up to 100%.
 * @param {Costs} costs
 */
function notRows(costs) {
  return [{ ...group("unattributed", "unattributed", costs.unattributed), colour: "unattributed" }, ...costs.remainder];
}
