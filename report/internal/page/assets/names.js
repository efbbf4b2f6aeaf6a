// How a name is written, with the mark of what was guessed about it.

/** @param {Named} node */
const guessOf = node => (node.guess ? data.guesses[node.guess - 1] : undefined);

/**
 * A name for where there is only room for text.
 * @param {Named} node
 */
const markedName = node => (node.guess ? node.name + " ~" : node.name);

/**
 * The mark of a guess, which opens it.
 * @param {Named} node
 */
function guessTag(node, short = false) {
  const guess = guessOf(node);
  if (!guess) return "";
  const tag = element("button", "tag guess", short ? "~" : guess.tag);
  tag.ariaLabel = guess.tag;
  tag.dataset.tip = guess.text;
  return tag;
}

/**
 * Parts a name into what holds it, a class or a folder, and the rest.
 * @param {Named} node
 */
function splitName({ name, owner = "", kind }) {
  const folder = kind === "export" ? name.slice(0, name.lastIndexOf("/") + 1) : "";
  const prefix = owner && name.startsWith(owner + ".") ? owner + "." : folder;
  return [prefix, name.slice(prefix.length)];
}

/**
 * Parts a name where it may wrap: after a dot, a slash, a space or an underscore, and before a capital.
 * @param {string} name
 */
const wordsOf = name => name.split(/(?<=[._ /])|(?<=[a-z])(?<!\bb)(?=[A-Z])/);

/** @param {string} name */
const wrappable = name => wordsOf(name).flatMap(word => [word, element("wbr", "")]);

/**
 * A name with its class set back. It wraps after the class if it can, else between words.
 * @param {Named} node
 */
function nameOf(node) {
  const [owner, field] = splitName(node);
  return element("span", "", owner && element("span", "owner", ...wrappable(owner)), element("span", "whole", ...wrappable(field)), guessTag(node));
}

const ruler = document.createElement("canvas").getContext("2d");

/** @param {string} font its size */
function rulerFor(font) {
  if (ruler) ruler.font = `${font} ${themed("sans")}`;
  return (/** @type {string} */ text) => ruler?.measureText(text).width ?? text.length * 7;
}

/**
 * Cuts the middle out of a name until it fits, since class and field both matter.
 * @param {string} name
 * @param {number} width in pixels
 * @param {(text: string) => number} widthOf
 */
function fitName(name, width, widthOf) {
  const letters = [...name];
  let text = name;
  for (let keep = Math.min(letters.length - 1, Math.floor(width / 4)); keep > 0 && widthOf(text) > width; keep--) {
    const head = Math.floor(keep * 0.3);
    text = letters.slice(0, head).join("") + "…" + letters.slice(head - keep).join("");
  }
  return text;
}

/**
 * Wraps a name between its words. The last line takes all that is left.
 * @param {string} name
 * @param {number} width in pixels
 * @param {number} mostLines
 * @param {(text: string) => number} widthOf
 */
function wrapName(name, width, mostLines, widthOf) {
  const [first, ...words] = wordsOf(name);
  const lines = [first];
  for (const word of words) {
    if (lines.length < mostLines && widthOf(lines.at(-1) + word) > width) lines.push(word);
    else lines[lines.length - 1] += word;
  }
  return lines;
}
