"use strict";
// The page's one tooltip, and the guess that a mark opens.

const narrowScreen = matchMedia("screen and (max-width: 640px)");

/**
 * Shows the tooltip beside something. On a narrow screen it stands clear of the whole chart.
 * @param {HTMLElement} body
 * @param {{left: number, right: number, top: number, bottom: number}} beside
 * @param {Element} [chart]
 */
function showTip(body, beside, chart) {
  const tip = byId("tip");
  const gap = 10;
  tip.replaceChildren(...body.childNodes);
  tip.style.left = tip.style.top = "0";
  tip.hidden = false;
  const { width, height } = tip.getBoundingClientRect();
  const { clientWidth, clientHeight } = document.documentElement;
  let left = beside.right + gap + width < clientWidth ? beside.right + gap : beside.left - gap - width;
  let top = Math.min(beside.top, clientHeight - height - gap);
  if (!chart || narrowScreen.matches) {
    const clear = chart?.getBoundingClientRect() ?? beside;
    const fitsOnlyAbove = clear.bottom + height > clientHeight && clear.top - height > gap;
    left = beside.left - width / 2;
    top = fitsOnlyAbove ? clear.top - height - gap / 2 : clear.bottom + gap / 2;
  }
  tip.style.left = `${scrollX + Math.max(Math.min(left, clientWidth - width - gap), gap)}px`;
  tip.style.top = `${scrollY + top}px`;
}

function hideTip() {
  byId("tip").hidden = true;
  for (const cursor of document.querySelectorAll(".cursor")) cursor.toggleAttribute("hidden", true);
}

/**
 * @param {EventTarget | null} target
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
const closestTo = (target, selector) => (target instanceof Element ? target.closest(selector) : null);

// Whatever has a data-tip shows it to the pointer, a finger and the keyboard alike.
for (const type of ["pointerover", "focusin", "click"]) {
  addEventListener(type, event => {
    const owner = closestTo(event.target, "[data-tip]");
    if (!owner) return;
    showTip(element("div", "", element("p", "", owner.dataset.tip ?? "")), owner.getBoundingClientRect());
    if (type === "click" && owner.matches(".guess")) event.preventDefault(); // it may lie in a summary
  });
}
addEventListener("pointerout", event => {
  if (event.pointerType === "mouse" && closestTo(event.target, "[data-tip]")) hideTip();
});
addEventListener("pointerdown", hideTip, { capture: true });
addEventListener("focusout", hideTip);
addEventListener("keydown", event => {
  if (event.key === "Escape") hideTip();
});
