// A packet as nested bars, and as a list of its parts.

/**
 * @param {Part[]} parts
 * @param {number} pixelsPerBit
 * @param {string} holder the name on the bar above, which need not be repeated
 * @returns {HTMLElement}
 */
function partBars(parts, pixelsPerBit, holder = "") {
  return element("div", "parts", ...parts.map(part => {
    const roomForName = 48;
    const named = part.bits * pixelsPerBit >= roomForName;
    const [, name] = splitName({ name: part.name, owner: holder });
    const bar = element("div", ["sunk", "overhead"].includes(part.colour) ? "part plain" : "part", named ? element("span", "", markedName({ ...part, name })) : "");
    bar.style.setProperty("--fill", `var(--${part.colour})`);
    bar.dataset.tip = `${markedName(part)}: ${fixed(part.bits, 0)} bits`;
    const column = element("div", "", bar, part.parts ? partBars(part.parts, pixelsPerBit, part.name) : "");
    column.style.flexGrow = String(part.bits);
    return column;
  }));
}

/**
 * @param {Part[]} parts
 * @returns {HTMLElement[]}
 */
function partLines(parts, offset = 0, depth = 0) {
  return parts.flatMap(part => {
    const name = element("div", "branch", swatch(part.colour), nameOf(part));
    name.style.setProperty("--depth", String(depth));
    const line = element("tr", "", element("td", "name", name), element("td", "", fixed(offset, 0)), element("td", "", fixed(part.bits, 0)));
    const inside = partLines(part.parts ?? [], offset, depth + 1);
    offset += part.bits;
    return [line, ...inside];
  });
}

/** @param {Part[]} parts */
function partsView(parts) {
  const head = element("thead", "", element("tr", "", ...["Part", "At bit", "Bits"].map(title => element("th", "", title))));
  return [partBars(parts, ratio(byId("packets").clientWidth, sum(parts.map(part => part.bits)))),
    element("div", "listing", element("table", "", head, element("tbody", "", ...partLines(parts))))];
}

/** Each packet is drawn when it is first opened. */
function listenToPackets() {
  for (const details of /** @type {HTMLDetailsElement[]} */ (all("[data-packet]"))) {
    const draw = () => {
      if (!details.open || details.children.length > 1) return;
      const packet = data.packets[Number(details.dataset.packet)];
      details.append(...partsView(packet.parts));
      for (const bunch of packet.joined ?? []) {
        const title = element("span", "opener", `It completes a bunch of ${fixed(bunch.bits, 0)} bits: ${markedName(bunch)}`);
        details.append(element("details", "joined", element("summary", "", title), ...partsView([bunch])));
      }
    };
    details.ontoggle = draw;
    draw();
  }
}
