// The chart and its table arrive as markup. This ties them to the selection and the search.

class Roofline {
  constructor(state) {
    this.state = state;
    const section = find("#roofline");
    this.paths = section ? JSON.parse(find("script", section).textContent) : [];
    this.marks = [...document.querySelectorAll("#roofline [data-point]")];
    if (section) find(".split").before(section);
    for (const mark of this.marks) {
      const select = () => state.select(this.rowOf(this.paths[mark.dataset.point]));
      mark.addEventListener("click", select);
      onKeys(mark, { Enter: select });
    }
  }

  labelOf(row) {
    return this.state.metric.labels[this.state.metric.label[row]];
  }

  // 0 if the metric lacks the region.
  rowOf(path) {
    const { metric } = this.state;
    let row = 0;
    for (const label of path) {
      row = metric.children(row).find((child) => this.labelOf(child) === label);
      if (!row) return 0;
    }
    return row;
  }

  markWhere(name, applies) {
    for (const mark of this.marks)
      mark.classList.toggle(name, applies(this.paths[mark.dataset.point]));
  }

  onMetric() {
    this.onSelect();
  }

  onSelect() {
    const rows = this.marks.length ? this.state.metric.path(this.state.selected) : [];
    const isSelected = (path) =>
      path.length === rows.length && rows.every((row, at) => this.labelOf(row) === path[at]);
    this.markWhere("selected", isSelected);
  }

  onSearch() {
    const wanted = this.state.query.toLowerCase();
    const matches = (path) => readableLabel(path.at(-1), Infinity).toLowerCase().includes(wanted);
    this.markWhere("dimmed", (path) => !matches(path));
  }
}
