// What the page holds, made whole: every node's children add up to it.

/** @type {PageData} */
const data = JSON.parse(byId("data").textContent ?? "");

const firstDirection = /** @type {Direction} */ (data.lanes.down ? "down" : "up");

/** The clients that can be selected, by id. */
const clients = new Map(data.connections.filter(connection => connection.flag).map(connection => [connection.id, connection]));

/** Stands for a figure that the profile lacks. */
const notMeasured = -1;

/** @param {number[]} values */
const sum = values => values.reduce((a, b) => a + b, 0);

/** @param {CostNode[]} nodes */
const bitsOf = nodes => sum(nodes.map(node => node.bits));

/** @param {CostNode[]} nodes */
const joinBitsOf = nodes => (nodes.some(node => node.joinBits < 0) ? notMeasured : sum(nodes.map(node => node.joinBits)));

/** @param {CostNode[]} nodes */
const largestFirst = nodes => [...nodes].sort((a, b) => b.bits - a.bits);

/**
 * @param {number} part
 * @param {number} whole
 */
const ratio = (part, whole) => (whole > 0 ? part / whole : 0);

/**
 * @template T
 * @param {T[]} list
 * @param {(item: T) => string} keyOf
 */
function groupBy(list, keyOf) {
  /** @type {Map<string, T[]>} */
  const groups = new Map();
  for (const item of list) {
    const same = groups.get(keyOf(item));
    if (same) same.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return [...groups];
}

/**
 * A node's children, largest first, and then what they leave of it.
 * @param {CostNode} node
 * @param {CostNode[]} children
 * @param {string} name of what is left
 * @returns {CostNode[]}
 */
function withLeft(node, children, name) {
  const [bits, joined] = [node.bits - bitsOf(children), joinBitsOf(children)];
  const joinBits = Math.min(joined, node.joinBits) < 0 ? notMeasured : Math.max(node.joinBits - joined, 0);
  return [...largestFirst(children), ...(bits > 0 ? [{ name, kind: "left", colour: node.colour, bits, joinBits }] : [])];
}

/**
 * What children leave of each kind of node: in all, and where those that it shares cannot be followed.
 * @type {Record<string, [string, string]>}
 */
const leftNames = {
  actor: ["other rows", "rows that other actors send too"],
  overhead: ["other paths", "paths that other actors carry too"],
  category: ["no actor", "no actor"],
  export: ["other channels", "other channels"],
  unowned: ["the rest", "the rest"],
};

/** @param {CostNode} node */
const leftName = (node, shared = false) => leftNames[node.kind]?.[Number(shared)] ?? "framing";

/** @param {Lane} lane */
function completeLane(lane) {
  /** @type {Map<number | undefined, CostNode>} */
  const byTrack = new Map();
  /**
   * @param {CostNode} node
   * @returns {CostNode}
   */
  const complete = node => {
    const same = byTrack.get(node.same);
    if (node.same && same) {
      const { name, owner, kind, colour, note, guess, words } = same;
      return same.bits === node.bits ? same : { ...node, name, owner, kind, colour, note, guess, words };
    }
    return node.children ? { ...node, children: withLeft(node, node.children.map(complete), `(${leftName(node)})`) } : node;
  };
  for (const list of /** @type {const} */ (["rows", "unattributed", "exports", "structs", "actors"])) {
    lane[list] = lane[list].map(complete);
    for (const node of lane[list]) if (node.track) byTrack.set(node.track, node);
  }
  lane.unowned = complete(lane.unowned);
  // Each category of overhead opens to the actors that cause it.
  lane.overhead.children = largestFirst(lane.overhead.children ?? []).map(overhead => {
    const category = { ...overhead, kind: "category" };
    const owners = lane.actors.flatMap(({ name, guess, children = [] }) =>
      children.filter(child => child.kind === "overhead" && child.name === category.name).map(child => ({ ...child, name, guess, words: "" })));
    return owners.length ? { ...category, children: withLeft(category, owners, `(${leftName(category)})`) } : category;
  });
}

Object.values(data.lanes).forEach(completeLane);
