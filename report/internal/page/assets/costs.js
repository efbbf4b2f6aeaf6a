// The costs that follow from the selection, in each grouping.

/** @type {Map<string, Costs>} */
const recentCosts = new Map();

/**
 * The costs of the selected time: by default of the selected client and direction too.
 * @returns {Costs}
 */
function chosenCosts(direction = chosen.direction, client = chosen.client) {
  const mostRecent = 16;
  const key = JSON.stringify([direction, client, chosen.from, chosen.to]);
  if (recentCosts.size > mostRecent) recentCosts.clear();
  const costs = recentCosts.get(key) ?? measure(data.lanes[direction], client);
  recentCosts.set(key, costs);
  return costs;
}

/**
 * @param {Lane} lane
 * @param {string} client
 * @returns {Costs}
 */
function measure(lane, client) {
  const packed = lane.tracks[client];
  const [tracks, cut, stretch] = [unpack(packed), Boolean(packed.cut), selectedSteps(packed.span)];
  const shared = { lane, client, tracks, cut, stretch, seconds: connectedSeconds(stretch, clients.get(client)) };
  if (!client && !hasRange()) {
    const { rows, unattributed, overhead, actors, unowned, exports, structs } = lane;
    const bits = bitsOf([...rows, ...unattributed, overhead]);
    return { ...shared, narrowed: false, rows, unattributed, remainder: [overhead], actors, unowned, exports, structs, bits };
  }

  /**
   * @param {Track | undefined} track
   * @param {"bits" | "count"} figure
   */
  const within = (track, figure) => sum(track?.[figure]?.slice(Math.max(stretch.first - track.first, 0), Math.max(stretch.end - track.first, 0)) ?? []);
  /**
   * A node with only what is known of it in the selection.
   * @param {CostNode} node
   * @returns {CostNode}
   */
  const narrow = (node, bits = within(tracks.get(node.track ?? 0), "bits")) => {
    const { name, owner, property, kind, colour, note, words, guess, track } = node;
    const count = within(tracks.get(track ?? 0), "count") || undefined;
    const made = { name, owner, property, kind, colour, note, words, guess, track, bits, count, joinBits: notMeasured };
    const parts = bits > 0 ? node.children?.filter(child => child.kind !== "left") ?? [] : [];
    const followed = parts.filter(part => part.track);
    const kept = followed.filter(part => tracks.has(part.track ?? 0));
    if (followed.length === 0 || (cut && kept.length === 0)) return made;
    const tooSmall = cut && kept.length < followed.length ? ", and parts too small to keep" : "";
    return { ...made, children: withLeft(made, narrowAll(kept), `(${leftName(node, followed.length < parts.length)}${tooSmall})`) };
  };
  /** @param {CostNode[]} nodes */
  const narrowAll = nodes => largestFirst(nodes.filter(node => tracks.has(node.track ?? 0)).map(node => narrow(node)).filter(node => node.bits > 0));

  const bits = within(tracks.get(totalTrack), "bits");
  const [rows, unattributed, overhead, actors] = [lane.rows, lane.unattributed, [lane.overhead], lane.actors].map(narrowAll);
  const smallName = tracks.has(lane.overhead.track ?? 0) ? "rows too small to keep" : "overhead, and rows too small to keep";
  const small = { name: smallName, kind: "rest", colour: "rest", bits: bits - bitsOf([...rows, ...unattributed, ...overhead]), joinBits: notMeasured };
  const unowned = narrow(lane.unowned, bits - bitsOf(actors));
  if (cut && lane.actors.some(actor => !tracks.has(actor.track ?? 0))) unowned.name = "(no actor, and actors too small to keep)";
  return {
    ...shared, narrowed: true, rows, unattributed, remainder: [...(small.bits > 0 ? [small] : []), ...overhead],
    actors, unowned, exports: narrowAll(lane.exports), structs: narrowAll(lane.structs), bits,
  };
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
    ...measured, name, kind, colour, children: largestFirst(children), bits, joinBits: joinBitsOf(children),
    valueBits: sum(children.map(child => child.valueBits ?? 0)),
  };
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
  /** @param {CostNode[]} nodes */
  const byName = nodes => new Map(nodes.map(node => {
    const { name, kind, colour, note, guess } = node;
    return [name, costs.narrowed ? { name, kind, colour, note, guess, bits: 0, joinBits: 0 } : node];
  }));
  if (costs.classes) return costs.classes;
  const [classes, properties] = [costs.lane.classes, costs.lane.properties].map(byName);
  costs.classes = largestFirst(groupBy([...costs.rows, ...costs.unattributed], row => row.owner ?? "").map(([owner, rows]) => {
    const fields = groupBy(rows.map(row => below(row, owner)), row => row.property ?? "").flatMap(([property, members]) =>
      property
        ? [below(group(property, "property", members.map(row => below(row, property)), properties.get(`${owner}.${property}`)), "")]
        : members);
    return group(owner || "(no class)", "class", fields, classes.get(owner));
  }));
  return costs.classes;
}

/**
 * What a grouping ranks, what must be added to that, and the name of their sum, if they have one.
 * @param {Costs} costs
 * @param {Grouping} grouping
 * @returns {{ranked: CostNode[], added: CostNode[], total: string}}
 */
function grouped(costs, grouping) {
  switch (grouping) {
    case "struct": return { ranked: largestFirst(costs.structs), added: [], total: "" };
    case "class": return { ranked: byClass(costs), added: costs.remainder, total: "Total" };
    case "actor": return { ranked: costs.actors, added: [costs.unowned], total: "Total" };
    case "export": return { ranked: costs.exports, added: smallExports(costs), total: "All exports" };
    default: return { ranked: costs.rows, added: notRows(costs), total: "Total" };
  }
}

/**
 * Finds the category of GUID exports.
 * @param {CostNode[]} nodes that hold the overhead
 */
const exportCategory = nodes => nodes.flatMap(node => node.children ?? []).find(node => node.words === "export");

/**
 * What the listed exports leave of their category.
 * @param {Costs} costs
 */
function smallExports(costs) {
  const category = exportCategory(costs.remainder);
  return category ? withLeft(category, costs.exports, "(smaller ones)").filter(node => node.kind === "left") : [];
}

/**
 * Everything that is not a named row. It stays in view, so that shares add up to 100%.
 * @param {Costs} costs
 */
function notRows(costs) {
  return [{ ...group("unattributed", "unattributed", costs.unattributed), colour: "unattributed" }, ...costs.remainder];
}
