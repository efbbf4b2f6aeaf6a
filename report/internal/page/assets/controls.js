// The controls of the selection, and the words that say what it is.

const rangeInputs = /** @type {HTMLInputElement[]} */ ([byId("range-from"), byId("range-to")]);
const searchInputs = /** @type {HTMLInputElement[]} */ (all("[data-search]"));
const clientList = /** @type {HTMLSelectElement | null} */ (document.getElementById("client"));

/** @param {Costs} costs */
function drawControls(costs) {
  const pressed = { direction: chosen.direction, grouping: chosen.grouping, scale: chosenScale() };
  for (const [choice, value] of Object.entries(pressed)) {
    for (const button of all(`[data-${choice}]`)) button.ariaPressed = String(button.dataset[choice] === value);
  }
  for (const grouping of groupings) {
    for (const button of all(`[data-grouping=${grouping}]`)) button.toggleAttribute("disabled", !canGroup(grouping, chosen.direction));
  }
  if (clientList) clientList.value = chosen.client;
  [chosen.from ?? data.time.start, chosen.to ?? data.time.end].forEach((seconds, i) => {
    const text = timeText(seconds, [chosen.from, chosen.to][i] === null ? 1 : 3);
    if (rangeInputs[i].value !== text) rangeInputs[i].value = text;
    rangeInputs[i].ariaInvalid = null;
  });
  for (const input of searchInputs) if (input.value !== chosen.search) input.value = chosen.search;
  byId("range-error").hidden = true;
  byId("clear").hidden = !isNarrowed() && !chosen.search;
  byId("bar").classList.toggle("narrowed", isNarrowed());
  for (const note of all("[data-if-narrowed]")) note.hidden = !isNarrowed();
  for (const text of all("[data-range-text]")) text.textContent = selectionText(costs);
  for (const placed of all("[data-seconds]")) placed.classList.toggle("outside", isNarrowed() && !isSelected(placed.dataset, costs.stretch));
  drawBound(costs);
}

/**
 * @param {DOMStringMap} place of a packet
 * @param {Stretch} stretch
 */
function isSelected({ client, seconds, way }, { from, to }) {
  return (!chosen.client || client === chosen.client) && way === chosen.direction && (!hasRange() || (Number(seconds) >= from && Number(seconds) <= to));
}

/** @param {Costs} costs */
function selectionText({ stretch }) {
  const time = hasRange() ? stretchText(stretch) : `the whole ${data.replay ? "replay" : "capture"}`;
  return chosen.client ? `${chosen.client}, ${time}` : time;
}

/**
 * Says what the profile does not keep of the selection, and gives the command that measures it.
 * @param {Costs} costs
 */
function drawBound({ stretch, cut, seconds }) {
  const bound = byId("bound");
  bound.hidden = !isNarrowed();
  const [from, to] = [chosen.from ?? data.time.start, chosen.to ?? data.time.end];
  const widened = Math.abs(from - stretch.from) + Math.abs(to - stretch.to) > 1e-5;
  const kept = stepCount(stretch.span) > 1 ? `is kept in steps of ${secondsText(stretch.span * data.time.step)} s` : "is not kept by time";
  const limits = [
    seconds === 0 && `${chosen.client || "No client"} was ${chosen.client ? "not " : ""}connected then.`,
    widened && `${chosen.client ? "One client's traffic" : "Traffic"} ${kept}, so these figures are for ${stretchText(stretch)}.`,
    cut && "The smallest parts of this selection were not kept, and are shown together.",
  ].filter(Boolean);
  bound.classList.toggle("warning", limits.length > 0);
  const [said, command] = all("p", bound);
  const cure = `This command measures ${limits.length ? "all of it exactly" : "the same, with sizes and instances"}:`;
  said.textContent = [...limits, data.command.analyze ? cure : "This is a sum of runs: the report of one run has more."].join(" ");
  command.hidden = !data.command.analyze;

  const until = chosen.to ?? data.command.until;
  const words = [data.command.analyze, clients.get(chosen.client)?.flag ?? data.command.client, from > 0 && `--from ${secondsText(from)}s`,
    until && `--until ${secondsText(until)}s`, !["row", "struct"].includes(chosen.grouping) && `--by ${chosen.grouping}`];
  all("code", bound)[0].replaceChildren(...words.flatMap((word, i) => (word ? [i ? " " : "", element("span", "whole", word)] : [])));
}

/**
 * Takes a typed time. One that passes the other end opens that end, which the reader is likely to type next.
 * @param {HTMLInputElement} input
 */
function takeTime(input) {
  const { start, end } = data.time;
  const isFrom = input === rangeInputs[0];
  const seconds = input.value.trim() === "" ? (isFrom ? start : end) : parseTime(input.value);
  if (seconds === null || (isFrom ? seconds >= end : seconds <= start)) {
    input.ariaInvalid = "true";
    byId("range-error").hidden = false;
    byId("range-error").textContent = seconds === null ? "Write a time as 90, 01:30 or 1m30s." : `The traffic runs from ${stretchText({ from: start, to: end })}.`;
  } else if (isFrom) {
    choose({ from: seconds, to: seconds < (chosen.to ?? end) ? chosen.to : null });
  } else {
    choose({ from: seconds > (chosen.from ?? start) ? chosen.from : null, to: seconds });
  }
}

function listenToControls() {
  for (const choice of ["direction", "grouping", "scale"]) {
    for (const button of all(`[data-${choice}]`)) button.onclick = () => choose({ [choice]: button.dataset[choice], ...(choice !== "scale" && { inside: [] }) });
  }
  if (clientList) {
    clientList.append(new Option("All", ""), ...[...clients.keys()].sort(nameOrder.compare).map(id => new Option(id, id)));
    clientList.onchange = () => choose({ client: clientList.value });
  }
  for (const input of rangeInputs) {
    input.onfocus = () => input.select();
    input.onchange = () => takeTime(input);
  }
  // A whole search is one step for Back, however many keys it takes.
  for (const input of searchInputs) input.oninput = () => choose({ search: input.value, shut: [] }, chosen.search !== "" && input.value !== "");
  byId("bar").onsubmit = event => event.preventDefault();
  byId("clear").onclick = () => {
    choose({ client: "", from: null, to: null, search: "", shut: [] });
    focusOn(byId("bar"));
  };
  byId("copy-link").onclick = () => copy(byId("copy-link"), location.href, null);
}
