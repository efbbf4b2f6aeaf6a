// The events that stand above the timeline.

/** @type {Record<string, string>} */
const markNames = { join: "join", leave: "disconnect", map: "map", error: "error", warning: "warning", info: "info" };

/**
 * Draws the selected client's events, one mark for those of a kind that lie close together.
 * @returns {HTMLElement[]} the key to them
 */
function drawMarks() {
  const [width, mostTexts] = [0.04, 6];
  /** @type {Mark[][]} */
  const groups = [];
  for (const mark of data.marks.filter(({ client }) => !client || !chosen.client || client === chosen.client)) {
    // Findings share a line, and the gravest has come first.
    const near = groups.find(([first]) => (mark.link ? first.link : first.kind === mark.kind)
      && Math.abs(across(first.seconds) - across(mark.seconds)) < (mark.link ? 1.5 : 1) * width);
    if (near) near.push(mark);
    else groups.push([mark]);
  }
  byId("marks").replaceChildren(...groups.sort(([a], [b]) => a.seconds - b.seconds).map(marks => {
    const [{ kind, seconds, link }] = marks;
    const texts = marks.slice(0, mostTexts).map(mark => `${clock(mark.seconds)} ${mark.text}`);
    if (marks.length > mostTexts) texts.push(`and ${whole(marks.length - mostTexts)} more`);
    const made = link ? Object.assign(element("a", ""), { href: link }) : element("button", "");
    made.append(element("i", "mark " + kind));
    made.style.left = `${100 * across(seconds)}%`;
    made.ariaLabel = made.dataset.tip = texts.join("\n");
    return made;
  }));
  return Object.entries(markNames).filter(([kind]) => groups.some(([first]) => first.kind === kind))
    .map(([kind, name]) => element("span", "", element("i", "mark " + kind), name));
}
