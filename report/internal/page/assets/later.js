// What is out of sight follows the selection after what the reader can see, one part to a frame.

/** @type {Map<object, () => void>} */
const behind = new Map();

/**
 * @param {object} part replaces what was waiting for the same
 * @param {() => void} draw
 */
function drawLater(part, draw) {
  if (behind.size === 0) catchUp();
  behind.set(part, draw);
}

function catchUp() {
  requestAnimationFrame(() => setTimeout(() => {
    for (const [part, draw] of [...behind].slice(0, 1)) {
      behind.delete(part);
      draw();
    }
    if (behind.size > 0) catchUp();
  }));
}
