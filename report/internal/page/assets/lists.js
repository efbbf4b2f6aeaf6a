"use strict";
// What needs no data: long lists that fold, tables that sort, commands that copy.

/** @param {string} selector */
function all(selector, within = document.body) {
  return /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
}

/** @param {HTMLElement} list */
function unfold(list) {
  for (const item of all("[data-folded]", list)) delete item.dataset.folded;
  list.querySelector(".unfold")?.remove();
}

/** Shows what the address links to, even if it is folded or closed. */
function followLink() {
  const target = document.getElementById(location.hash.slice(1) || "-");
  if (!target) return;
  if ("folded" in target.dataset) unfold(/** @type {HTMLElement} */ (target.closest("[data-folds]")));
  if (target instanceof HTMLDetailsElement) target.open = true;
  target.scrollIntoView();
}

/**
 * Sorts a table whose lines are each a tbody.
 * @param {HTMLTableCellElement} heading
 */
function sortBodies(heading) {
  const sortable = /** @type {HTMLTableElement} */ (heading.closest("table"));
  const sign = heading.ariaSort === "descending" ? 1 : -1;
  for (const other of all("[aria-sort]", sortable)) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const value = (/** @type {HTMLTableSectionElement} */ body) => Number(body.rows[0].cells[heading.cellIndex].dataset.value);
  const bodies = [...sortable.tBodies].sort((a, b) => sign * (value(a) - value(b)));
  const shown = bodies.filter(body => !("folded" in body.dataset)).length;
  bodies.forEach((body, i) => body.toggleAttribute("data-folded", i >= shown));
  sortable.append(...bodies);
}

/** @param {HTMLElement} button */
async function copyCommand(button) {
  const code = /** @type {HTMLElement} */ (button.previousElementSibling);
  try {
    await navigator.clipboard.writeText(code.textContent ?? "");
    button.textContent = "Copied";
  } catch {
    getSelection()?.selectAllChildren(code); // the browser refuses, so the reader must copy it
    button.textContent = "Selected";
  }
  setTimeout(() => { button.textContent = "Copy"; }, 1500);
}

for (const list of all("[data-folds]")) {
  const folded = all("[data-folded]", list).length;
  if (folded === 0) continue;
  const button = element("button", "button unfold", `Show ${fixed(folded, 0)} more`);
  button.onclick = () => unfold(list);
  list.append(button);
}
for (const button of all("[data-sortable] thead button")) {
  button.onclick = () => sortBodies(/** @type {HTMLTableCellElement} */ (button.parentElement));
}
for (const button of all("[data-copy]")) button.onclick = () => copyCommand(button);
addEventListener("hashchange", followLink);
