// What needs no data: long lists that fold, links that open them, commands that copy.

/** @param {string} selector */
function all(selector, within = document.body) {
  return /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
}

/**
 * Gives the keyboard to something that has just come into view, whether or not it is a control.
 * @param {HTMLElement | undefined} target
 */
function focusOn(target) {
  if (target && target.tabIndex < 0) target.tabIndex = -1;
  target?.focus({ preventScroll: true });
}

/** @param {HTMLElement} list */
function unfold(list) {
  const folded = all("[data-folded]", list);
  for (const item of folded) delete item.dataset.folded;
  list.querySelector(".unfold")?.remove();
  return folded;
}

/** The address after its #: the id of a place on the page, then a ? and the selection. */
function addressParts(hash = location.hash) {
  const [place, ...query] = hash.slice(1).split("?");
  return { place, query: new URLSearchParams(query.join("?")) };
}

/** Shows the place that the address names, even if it is folded or closed. */
function followLink() {
  const target = document.getElementById(addressParts().place || "-");
  for (const old of all(".target")) old.classList.remove("target");
  if (!target) return;
  target.classList.add("target");
  if ("folded" in target.dataset) unfold(/** @type {HTMLElement} */ (target.closest("[data-folds]")));
  if (target instanceof HTMLDetailsElement) target.open = true;
  target.scrollIntoView();
  focusOn(target);
}

/**
 * @param {HTMLElement} button
 * @param {string} text
 * @param {Element | null} shown where the reader can copy it by hand, if the browser refuses
 */
async function copy(button, text, shown) {
  const label = button.dataset.label ??= button.textContent ?? "";
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
  } catch {
    if (shown) getSelection()?.selectAllChildren(shown);
    button.textContent = shown ? "Selected" : "Copy the address bar";
  }
  setTimeout(() => { button.textContent = label; }, 1500);
}

for (const list of all("[data-folds]")) {
  const folded = all("[data-folded]", list).length;
  if (folded === 0) continue;
  const button = element("button", "button unfold", `Show ${fixed(folded, 0)} more`);
  button.onclick = () => focusOn(unfold(list)[0]);
  list.append(button);
}
for (const button of all("[data-copy]")) {
  button.onclick = () => copy(button, button.previousElementSibling?.textContent ?? "", button.previousElementSibling);
}
