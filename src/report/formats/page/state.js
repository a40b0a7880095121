// What the views share. A view has a method for each change that it follows: onMetric, onSearch,
// onZoom, onSelect or onTheme.

class State {
  constructor() {
    this.run = JSON.parse(find("#run").textContent);
    this.sources = [...document.querySelectorAll("script[data-metric]")];
    this.names = this.sources.map((source) => source.dataset.metric);
    this.parsed = [];
    this.views = [];
    this.metric = null;
    this.selected = 0;
    this.zoomed = 0;
    this.query = "";
    this.matches = null; // a flag for each row, while there is a query
    this.palette = new Palette();
  }

  tell(change) {
    for (const view of this.views) view[change]?.();
  }

  metricAt(index) {
    const parse = () => JSON.parse(this.sources[index].textContent);
    return (this.parsed[index] ??= new Metric(this.names[index], parse(), this.run.labels));
  }

  showMetric(index) {
    const [earlier, metric] = [this.metric, this.metricAt(index)];
    this.metric = metric;
    this.zoomed = earlier ? metric.nearestTo(earlier, this.zoomed) : 0;
    this.selected = (earlier && metric.nearestTo(earlier, this.selected)) || this.hottestRow();
    this.findMatches();
    this.tell("onMetric");
  }

  hottestRow() {
    const { metric } = this;
    if (!metric.hasShares || metric.isSpan) return metric.largest[0] ?? 0;
    return metric.self.reduce(
      (best, self, row) => (!best || self > metric.self[best] ? row : best),
      0,
    );
  }

  findMatches() {
    const wanted = this.query.toLowerCase();
    this.matches = null;
    if (!wanted) return;
    this.searchable ??= this.run.labels.map((label) =>
      readableLabel(label, Infinity).toLowerCase(),
    );
    const labelMatches = this.searchable.map(
      (label, number) => number > 0 && label.includes(wanted),
    );
    this.matches = new Uint8Array(this.metric.size).map(
      (_, row) => labelMatches[this.metric.label[row]],
    );
  }

  search(query) {
    this.query = query;
    this.findMatches();
    this.tell("onSearch");
  }

  select(row) {
    if (!row) return;
    this.selected = row;
    const { metric, zoomed } = this;
    if (!metric.contains(zoomed, row) && !metric.contains(row, zoomed)) this.zoom(0);
    this.tell("onSelect");
  }

  zoom(row) {
    this.zoomed = row;
    this.tell("onZoom");
  }

  setTheme(theme) {
    document.documentElement.dataset.theme = theme;
    this.palette = new Palette();
    this.tell("onTheme");
  }
}
