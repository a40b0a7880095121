// The files of this folder are joined in the order of their names into one module, so a class
// can extend only one from an earlier file. Nothing starts until all are loaded.

function gatherWarnings() {
  for (const mark of document.querySelectorAll("#facts b"))
    if (mark.textContent === "!") find("#warnings").append(mark.parentNode);
}

function start() {
  gatherWarnings();
  const state = new State();
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  prefersDark.onchange = () => state.setTheme(prefersDark.matches ? "dark" : "light");
  prefersDark.onchange();
  find("#no-regions").hidden = state.names.length > 0;
  find("main").hidden = state.names.length === 0;
  if (state.names.length === 0) return;
  const views = [Toolbar, Details, Histogram, FlameGraph, Table, HeatMap, HistoryChart, Roofline];
  state.views = views.map((View) => new View(state));
  state.showMetric(0);
}

document.addEventListener("DOMContentLoaded", start);
