// Finds nodes by name, kind, tag, type or source line.

/** @type {Record<string, string>} */
const kindTags = { fast_array: "fast array", rpc: "RPC" };

/** @type {Record<string, string>} */
const kindWords = { fast_array: "fast array fast_array fastarray", category: "overhead", left: "", rest: "", carrier: "" };

const searchWords = () => chosen.search.toLowerCase().split(/\s+/).filter(Boolean);

/**
 * Keeps the nodes that match, whole, and those that hold a match, cut down to it.
 * @param {CostNode[]} nodes
 * @param {string[]} words
 * @returns {Found[]}
 */
function search(nodes, words, above = "") {
  if (words.length === 0) return nodes;
  return nodes.flatMap(node => {
    const path = above + node.name.toLowerCase();
    const about = [kindWords[node.kind] ?? node.kind, node.note, node.words, guessOf(node)?.tag].join(" ").toLowerCase();
    if (words.every(word => path.includes(word) || about.includes(word))) return [node];
    const children = search(node.children ?? [], words, path + ".");
    return children.length ? [{ ...node, children, holdsMatch: true }] : [];
  });
}
