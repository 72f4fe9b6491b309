const specs = JSON.parse(document.getElementById("charts").textContent);
const views = new Map();
let drawnWidth = 0;

function draw() {
  const holders = [...document.querySelectorAll(".chart")];
  const width = Math.max(holders[0].clientWidth, 260);
  if (width === drawnWidth) return;
  drawnWidth = width;
  const narrow = width < 520;
  for (const holder of holders) {
    const name = holder.dataset.chart;
    const spec = structuredClone(specs[name]);
    // The caption stands below the chart, where it can wrap.
    delete spec.title.subtitle;
    spec.width = width;
    spec.autosize = { type: "fit-x", contains: "padding" };
    spec.params.find((param) => param.name === "narrow").value = narrow;
    if (name === "network") spec.height = width * 0.54;
    if (name === "coverage" && narrow) spec.height = Math.min(spec.height, width * 0.75);
    views.get(name)?.then((result) => result.finalize());
    views.set(name, vegaEmbed(holder, spec, { actions: false, renderer: "svg" }));
  }
}

draw();
let pending;
addEventListener("resize", () => {
  clearTimeout(pending);
  pending = setTimeout(draw, 200);
});
