"use strict";
// Helpers for every page. Figures are written as internal/units writes them.

/**
 * Makes an element. Strings among its children become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * Finds an element that the page must have.
 * @param {string} id
 */
function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/** @type {Intl.NumberFormat[]} */
const numberFormats = [];

/**
 * @param {number} value
 * @param {number} decimals
 */
function fixed(value, decimals) {
  if (!Number.isFinite(value)) return "-";
  numberFormats[decimals] ??= new Intl.NumberFormat("en-US",
    { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
  // toFixed rounds the binary value, as Go does; Intl alone would round its decimal form.
  return numberFormats[decimals].format(Number(value.toFixed(decimals)) || 0);
}

/** @param {number} value */
function decimal(value) {
  const size = Math.abs(value);
  if (size === 0 || size >= 99.95) return fixed(value, 0);
  if (size >= 0.995) return fixed(value, 1);
  return value > 0 && value < 0.005 ? "<0.01" : fixed(value, 2);
}

/**
 * Writes bits as kB, for a column whose heading has the unit.
 * @param {number} bits
 */
function kB(bits) {
  return bits > 0 && bits < 40 ? "<0.01" : fixed(bits / 8000, 2);
}

/**
 * Writes bits in bytes, scaled: "20 B", "52.3 kB".
 * @param {number} bits
 */
function byteSize(bits) {
  const bytes = bits / 8;
  if (Math.abs(bytes) < 999.5) return decimal(bytes).replace(/\.0$/, "") + " B";
  if (Math.abs(bytes) < 999.95e3) return fixed(bytes / 1e3, 1) + " kB";
  if (Math.abs(bytes) < 999.95e6) return fixed(bytes / 1e6, 1) + " MB";
  return fixed(bytes / 1e9, 1) + " GB";
}

/** @param {number} share of 1 */
function percent(share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  if (share < 1 && share >= 0.9995) return ">99.9%";
  return Number.isFinite(share) ? fixed(share * 100, 1) + "%" : "-";
}

/**
 * Writes a time from the start: "03:10", or with decimals "00:02.5".
 * @param {number} seconds
 */
function clock(seconds, decimals = 0) {
  const [whole, fraction] = Math.max(seconds, 0).toFixed(3).split(".");
  const s = Number(whole);
  const pad = (/** @type {number} */ n) => String(Math.floor(n)).padStart(2, "0");
  const hours = s < 3600 ? "" : Math.floor(s / 3600) + ":";
  return `${hours}${pad(s / 60 % 60)}:${pad(s % 60)}${decimals ? "." + fraction.slice(0, decimals) : ""}`;
}

/**
 * The value of a variable of the style sheet, such as "row0" or "ink".
 * @param {string} name
 */
function themed(name) {
  return getComputedStyle(document.documentElement).getPropertyValue("--" + name).trim();
}

/**
 * A square in a colour of the style sheet.
 * @param {string} colour
 */
function swatch(colour) {
  const made = element("span", "swatch");
  made.style.setProperty("--fill", `var(--${colour})`);
  return made;
}

/**
 * Puts the page in the system's colour scheme, now and whenever that changes.
 * Paper is always light.
 * @param {() => void} redraw is called after each change
 */
function followTheme(redraw) {
  const dark = matchMedia("screen and (prefers-color-scheme: dark)");
  const apply = () => { document.documentElement.dataset.theme = dark.matches ? "dark" : "light"; };
  dark.addEventListener("change", () => { apply(); redraw(); });
  apply();
}

/** An ECharts theme in the page's present colours. */
function chartTheme() {
  const text = { color: themed("faint"), fontSize: 12 };
  const axis = {
    axisLine: { lineStyle: { color: themed("line") } },
    axisTick: { lineStyle: { color: themed("line") } },
    splitLine: { lineStyle: { color: themed("line") } },
    axisLabel: text,
    nameTextStyle: text,
  };
  return {
    backgroundColor: "transparent",
    textStyle: { fontFamily: themed("sans") },
    valueAxis: axis,
    categoryAxis: axis,
    timeAxis: axis,
    tooltip: {
      confine: true, backgroundColor: themed("card"), borderColor: themed("line"),
      textStyle: { color: themed("ink"), fontSize: 13 },
    },
  };
}

/**
 * The body of a tooltip. A formatter that returns an element leaves ECharts no
 * string to read as HTML.
 * @param {string} title
 * @param {{name: string, value: string, colour?: string}[]} lines
 */
function tooltipBody(title, lines) {
  return element("div", "tip", element("strong", "", title), ...lines.map(line =>
    element("div", "", line.colour ? swatch(line.colour) : "", element("span", "", line.name), element("b", "", line.value))));
}
