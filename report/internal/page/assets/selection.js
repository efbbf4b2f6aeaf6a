// The one selection that the page follows. It lives in the address, so links, reloads and Back restore it.

/** @type {Grouping[]} */
const groupings = ["row", "class", "actor", "export", "struct"];

/**
 * Whether a direction has anything to group so.
 * @param {Grouping} grouping
 * @param {Direction} direction
 */
function canGroup(grouping, direction) {
  const { rows, actors, exports, structs } = data.lanes[direction];
  return grouping === "row" || { class: rows, actor: actors, export: exports, struct: structs }[grouping].length > 0;
}

/**
 * Reads a time as the page prints it, 01:30.5, or as the command takes it, 1m30.5s. A bare number is seconds.
 * @param {string} text
 * @returns {number | null}
 */
function parseTime(text) {
  const number = String.raw`(\d+(?:\.\d*)?|\.\d+)`;
  const plain = text.replace(/\s/g, "").toLowerCase();
  const parts = plain.match(`^(?:(?:(\\d+):)?(\\d+):)?${number}$`) ?? plain.match(`^(?=.)(?:${number}h)?(?:${number}m)?(?:${number}s)?(?:${number}ms)?$`);
  return parts && sum([3600, 60, 1, 0.001].map((unit, i) => unit * Number(parts[i + 1] ?? 0)));
}

/**
 * Whatever the address holds that does not fit this page is left at its default.
 * @param {URLSearchParams} query
 * @returns {Chosen}
 */
function readSelection(query) {
  const direction = query.get("dir") === "up" && data.lanes.up ? "up" : firstDirection;
  const [from, to] = ["from", "to"].map(key => parseTime(query.get(key) ?? ""));
  const { start, end } = data.time;
  const sound = (from ?? start) < Math.min(to ?? end, end) && (to ?? end) > start;
  /** @param {string} key */
  const byTable = key => new Map(query.getAll(key).map(pair => /** @type {[string, string]} */ (pair.split("~", 2))));
  return {
    client: clients.has(query.get("client") ?? "") ? query.get("client") ?? "" : "",
    from: sound && from !== null && from > start ? from : null,
    to: sound && to !== null && to < end ? to : null,
    direction,
    grouping: groupings.find(grouping => grouping === query.get("by") && canGroup(grouping, direction)) ?? "row",
    scale: ["fit", "full"].find(scale => scale === query.get("scale")) ?? "",
    search: query.get("q") ?? "",
    sort: byTable("sort"),
    shown: byTable("show"),
    open: query.getAll("open"),
    shut: query.getAll("shut"),
    inside: query.getAll("in"),
  };
}

/** @param {Chosen} selection */
function writeSelection(selection) {
  const { client, from, to, direction, grouping, scale, search, sort, shown, open, shut, inside } = selection;
  const seconds = (/** @type {number | null} */ time) => (time === null ? "" : secondsText(time));
  const byTable = (/** @type {Map<string, string>} */ values) => [...values].map(pair => pair.join("~"));
  const keys = {
    client, from: seconds(from), to: seconds(to), dir: direction === firstDirection ? "" : direction, by: grouping === "row" ? "" : grouping,
    scale, q: search, sort: byTable(sort), show: byTable(shown), open, shut, in: inside,
  };
  const pairs = Object.entries(keys).flatMap(([key, values]) => [values].flat().filter(Boolean).map(value => [key, value]));
  return String(new URLSearchParams(pairs)).replaceAll("%7E", "~").replaceAll("%2F", "/");
}

/** @param {number} seconds */
const secondsText = seconds => String(Number(seconds.toFixed(6)));

let chosen = readSelection(addressParts().query);

const hasRange = () => chosen.from !== null || chosen.to !== null;

const isNarrowed = () => chosen.client !== "" || hasRange();

/** The section that the reader is working in, or else looking at. */
function presentSection() {
  const inView = all("section").filter(section => {
    const { top, bottom } = section.getBoundingClientRect();
    return bottom > innerHeight / 4 && top < innerHeight;
  });
  return inView.find(section => section.contains(document.activeElement)) ?? inView.at(0);
}

/**
 * @param {string} place
 * @param {string} query
 * @param {boolean} replace it is no new step for Back
 */
function go(place, query, replace) {
  const hash = "#" + place + (query && "?" + query);
  if (hash !== location.hash) history[replace ? "replaceState" : "pushState"](null, "", hash);
  chosen = readSelection(new URLSearchParams(query));
}

/**
 * Changes the selection, and keeps in its place what the reader is looking at.
 * @param {Partial<Chosen>} change
 */
function choose(change, replace = false) {
  const query = writeSelection(readSelection(new URLSearchParams(writeSelection({ ...chosen, ...change }))));
  const section = presentSection();
  const before = section?.getBoundingClientRect().top ?? 0;
  go(section?.id ?? "", query, replace || query === writeSelection(chosen));
  drawChosen(true);
  scrollBy(0, (section?.getBoundingClientRect().top ?? 0) - before);
}

/**
 * A list with an item if it lacks it, and without if it has it.
 * @param {string[]} list
 * @param {string} item
 */
const toggled = (list, item) => (list.includes(item) ? list.filter(other => other !== item) : [...list, item]);

function listenToAddress() {
  // A link to a place keeps the selection, unless it brings its own.
  addEventListener("click", event => {
    const link = closestTo(event.target, "a[href^='#']");
    if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const { place, query } = addressParts(link.getAttribute("href") ?? "");
    go(place, String(query) || writeSelection(chosen), false);
    drawChosen();
    followLink();
  });
  addEventListener("hashchange", () => {
    chosen = readSelection(addressParts().query);
    drawChosen();
    if (addressParts().place !== presentSection()?.id) followLink();
  });
}
