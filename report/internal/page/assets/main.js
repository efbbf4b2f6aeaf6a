// Ties the reader's choices to what is drawn.

/** @param {{timeline: boolean}} also */
function drawChosen(also) {
  // Structs are not kept by time, and a schema may declare none.
  const noStructs = chosen.range !== null || lane().structs.length === 0;
  if (noStructs && chosen.grouping === "struct") chosen.grouping = "row";
  for (const button of all("[data-grouping=struct]")) button.toggleAttribute("disabled", noStructs);
  for (const choice of /** @type {const} */ (["direction", "grouping", "scale"])) {
    for (const button of all(`[data-${choice}]`)) button.ariaPressed = String(button.dataset[choice] === chosen[choice]);
  }

  // The table above the timeline changes height, which must not move what the reader is pointing at.
  const before = byId("timeline").getBoundingClientRect().top;
  const costs = chosenCosts();
  drawTable(costs);
  drawRange(costs);
  drawStrip(costs);
  drawRanking(costs);
  drawTreemap(costs);
  if (also.timeline) drawTimeline();
  if (byId("timeline").matches(":hover, :focus-within")) scrollBy(0, byId("timeline").getBoundingClientRect().top - before);
}

function start() {
  for (const choice of ["direction", "grouping", "scale"]) {
    for (const button of all(`[data-${choice}]`)) {
      button.onclick = () => {
        Object.assign(chosen, { [choice]: button.dataset[choice] });
        drawChosen({ timeline: choice !== "grouping" });
      };
    }
  }
  byId("search").oninput = () => {
    table.toggled.clear();
    drawTable(chosenCosts());
  };
  listenForRange(range => {
    if (String(range) === String(chosen.range)) return;
    chosen.range = range;
    drawChosen({ timeline: false });
  });
  listenToConnections();

  drawChosen({ timeline: true });
  for (const host of all("#depth-chart")) {
    drawChart(host, data.charts.depth, (option, chart) => completeTimeChart(option, chart, data.time, whole));
  }
  listenToPackets();
  addEventListener("retheme", () => drawChosen({ timeline: false }));
  followLink(); // the table has moved whatever lies below it
  document.documentElement.dataset.ready = "";
}

start();
