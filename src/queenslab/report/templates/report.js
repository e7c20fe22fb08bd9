"use strict";

const { charts, datasets } = JSON.parse(document.getElementById("charts").textContent);
// Vega would warn of every choice that leaves a chart empty.
const ERRORS_ONLY = 1;
const views = new Map();

function applyControls(element) {
  const view = views.get(element);
  const own = charts[element.dataset.chart].spec.params?.map((parameter) => parameter.name) ?? [];
  for (const select of element.closest(".panel").querySelectorAll("select")) {
    if (own.includes(select.name)) view.signal(select.name, JSON.parse(select.value));
  }
  return view.resize().runAsync();
}

async function draw(element) {
  const chart = charts[element.dataset.chart];
  const own = Object.fromEntries(chart.datasets.map((name) => [name, datasets[name]]));
  // SVG, so that the style sheet can recolour the charts for the dark.
  const options = { renderer: "svg", actions: false, logLevel: ERRORS_ONLY };
  const { view } = await vegaEmbed(element, { ...chart.spec, datasets: own }, options);
  views.set(element, view);
  if (element.closest(".panel").dataset.changed) await applyControls(element);
}

async function drawAll() {
  for (const element of document.querySelectorAll(".chart")) {
    await draw(element).catch((error) => console.error(error));
    // Let the page scroll and answer between charts.
    await new Promise((resume) => setTimeout(resume));
  }
  document.body.dataset.drawn = "true";
}

document.addEventListener("change", ({ target }) => {
  const panel = target.closest(".panel");
  panel.dataset.changed = "true";
  for (const element of panel.querySelectorAll(".chart")) {
    if (views.has(element)) applyControls(element);
  }
});

for (const button of document.querySelectorAll(".copy")) {
  button.addEventListener("click", async () => {
    const command = button.previousElementSibling;
    getSelection().selectAllChildren(command);
    try {
      await navigator.clipboard.writeText(command.textContent);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
}

const root = document.documentElement;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
document.getElementById("theme").addEventListener("click", () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : systemIsDark.matches;
  root.dataset.theme = dark ? "light" : "dark";
});

drawAll();
