// The figures that tables and tooltips give of a node.

/** @param {number} value */
const whole = value => fixed(value, 0);

/**
 * Most of a game's rows are too small for two decimals.
 * @param {number} bits
 */
const fineKB = bits => (bits > 0 && bits < 4 ? "<0.001" : fixed(bits / 8000, 3));

/** @param {number} bits */
const wholeBytes = bits => (bits > 0 && bits < 4 ? "<1 B" : byteSize(Math.round(bits / 8) * 8));

/** @param {number} bits a second */
const rateText = bits => byteSize(bits) + "/s";

/**
 * @param {number | undefined} amount
 * @param {number | undefined} among
 */
const each = (amount, among) => (among && amount !== undefined ? amount / among : undefined);

/**
 * A client sends for the one instance that it owns, however many it sees.
 * @param {{instances?: number}} node
 */
const senders = node => (chosen.direction === "up" ? Math.min(node.instances ?? 0, 1) : node.instances);

/** @type {Record<string, Column>} */
const columns = {
  rate: { title: "kB/s", help: data.rate + ", joins included", narrows: true, format: fineKB, value: (n, c) => ratio(n.bits, c.seconds) },
  share: { title: "Share", help: "of this direction's UDP payload", narrows: true, format: percent, value: (n, c) => ratio(n.bits, c.bits) },
  sends: { title: "Sends/s", help: "sends a second, per client", narrows: true, format: decimal, value: (n, c) => n.count && ratio(n.count, c.seconds) },
  mean: { title: "Mean bits", help: "of one send", narrows: true, format: whole, value: n => each(n.bits, n.count) },
  value: { title: "Value bits", help: "of one send, without handles and lengths", format: whole, value: n => each(n.valueBits, n.count) },
  framing: { title: "Framing bits", help: "handles and lengths in one send", format: whole, value: n => each(n.valueBits && n.bits - n.valueBits, n.count) },
  p99: { title: "p99 bits", help: "99 in 100 sends are no larger", format: whole, value: n => n.p99Bits },
  max: { title: "Max bits", help: "the largest send", format: whole, value: n => n.maxBits },
  instances: { title: "Instances", help: "objects of the class that a client has, on average", format: decimal, value: n => n.instances },
  each: { title: "Per instance", help: "the rate of one instance", format: rateText, value: (n, c) => each(ratio(n.bits, c.seconds), senders(n)) },
  overhead: { title: "Overhead", help: "the part of it that is headers, exports, spawns and resends", narrows: true, format: percent,
    value: n => (n.kind === "actor" && n.children ? ratio(bitsOf(n.children.filter(child => child.kind === "overhead")), n.bits) : undefined) },
  opens: { title: "Opened", help: "channels opened for them, over all clients", format: whole, value: n => n.opens },
  sent: { title: "Sent", help: "times, over all selected clients", narrows: true, format: whole, value: n => n.count },
  repeats: { title: "Repeats", help: "times that it went to a client which was sent it before", format: whole, value: n => n.repeats },
  repeated: { title: "Repeated", help: "the part of its bits that are repeats", format: percent, value: n => each(n.repeatBits, n.bits) },
  join: { title: "At join", help: "sent to one client during its warm-up", format: wholeBytes,
    value: n => (n.joinBits < 0 || data.lacksJoins ? undefined : ratio(n.joinBits, data.clients)) },
  steady: { title: "Steady kB/s", help: data.rate + ", after the warm-up", format: fineKB,
    value: n => (n.joinBits < 0 || data.clientSeconds <= data.joinSeconds ? undefined : (n.bits - n.joinBits) / (data.clientSeconds - data.joinSeconds)) },
  size: { title: "Size", help: "all that was sent in the selection", narrows: true, format: wholeBytes, value: n => n.bits },
};

/**
 * The keys of a grouping's columns. A selection has only those that are kept by client and time.
 * @param {Grouping} grouping
 * @param {Costs} costs
 */
function columnKeys(grouping, costs) {
  const sizes = data.replay && !costs.narrowed ? ["value", "framing"] : ["mean"];
  const own = grouping === "actor" ? ["overhead", "instances", "each", "opens"]
    : grouping === "export" ? ["sent", "repeats", "repeated"] : ["sends", ...sizes, "p99", "max", "instances"];
  const keys = ["rate", "share", ...own];
  return costs.narrowed ? [...keys.filter(key => columns[key].narrows), "size"] : [...keys, "join", "steady"];
}

/**
 * @param {CostNode} node
 * @param {Costs} costs
 */
function costTooltip(node, costs) {
  const known = columnKeys(chosen.grouping, costs).flatMap(key => {
    const value = columns[key].value(node, costs);
    return value === undefined ? [] : [{ name: columns[key].title, value: columns[key].format(value) }];
  });
  const notes = [node.note, guessOf(node)?.text].flatMap(name => (name ? [{ name, value: "" }] : []));
  return tooltipBody(markedName(node), [...notes, ...known]);
}
