// A chart with a strip for each of a few large rows, over columns that they share. It follows the
// search and the zoom, and adds the selected row.

const MOST_STRIPS = 12;
const NEARLY_ALL = 0.9;
const LONGEST_STRIP_TITLE = 24;

// `plot` has:
//   cellsOf(slot)            the figures of the metric's largest[slot], or nothing
//   edges                    of the columns, from 0 to 1
//   ticks(width)             for the axis
//   paint(drawing, strip)    a strip has `row`, `slot`, `cells`, those `known`, `low` and `high`
//   readable(figure), describe(strip, column), remark(strip)
class Strips {
  constructor(state, card) {
    Object.assign(this, { state, card, chart: find(".chart", card), strips: [], cursor: 0 });
    onResize(this.chart, () => this.draw());
    this.chart.onfocus = this.chart.onblur = () => this.draw();
    offerTooltip(this.chart, (event) => {
      const strip = this.strips.find(({ canvas }) => canvas === event.target);
      return (
        strip && [state.metric.title(strip.row), this.plot.describe(strip, this.columnAt(event))]
      );
    });
    this.chart.onclick = (event) => {
      const strip = this.strips.find(({ line }) => line.contains(event.target));
      if (event.target === strip?.canvas) this.cursor = this.columnAt(event);
      if (strip) state.select(strip.row);
    };
    onKeys(this.chart, {
      ArrowUp: () => this.move(-1, 0),
      ArrowDown: () => this.move(1, 0),
      ArrowLeft: () => this.move(0, -1),
      ArrowRight: () => this.move(0, 1),
      Home: () => this.move(0, -Infinity),
      End: () => this.move(0, Infinity),
      Enter: () => state.zoom(state.selected),
    });
  }

  show(plot) {
    this.plot = plot;
    this.card.hidden = !plot;
    this.cursor = 0;
    this.update();
  }

  onSearch() {
    this.update();
  }

  onZoom() {
    this.update();
  }

  onSelect() {
    this.update();
  }

  onTheme() {
    this.draw();
  }

  // Less for a row that has nothing to compare, or that only repeats a child.
  interestOf({ row, known, low, high }) {
    const { metric } = this.state;
    const repeats = (other) =>
      metric.parent[other] === row && metric.total(other) >= NEARLY_ALL * metric.total(row);
    if ((low === 0 && high === 0) || (metric.kind === "sampled" && metric.largest.some(repeats)))
      return 0;
    return known.length > 1 ? 2 : 1;
  }

  chooseStrips() {
    const { metric, matches, zoomed, selected } = this.state;
    const all = metric.largest.flatMap((row, slot) => {
      const cells = this.plot.cellsOf(slot) ?? [];
      const known = cells.filter((cell) => cell !== null);
      return known.length
        ? { row, slot, cells, known, low: Math.min(...known), high: Math.max(...known) }
        : [];
    });
    const wanted = all.filter(
      ({ row }) => metric.contains(zoomed, row) && (!matches || matches[row]),
    );
    for (const strip of wanted) strip.interest = this.interestOf(strip);
    wanted.sort((a, b) => b.interest - a.interest);
    const chosen = new Set(wanted.slice(0, MOST_STRIPS));
    return all
      .filter((strip) => chosen.has(strip) || strip.row === selected)
      .sort((a, b) => a.row - b.row);
  }

  update() {
    const { metric } = this.state;
    this.strips = this.plot ? this.chooseStrips() : [];
    for (const strip of this.strips) {
      const [title, parent] = [metric.title(strip.row), metric.parent[strip.row]];
      const hasNamesake = this.strips.some(
        ({ row }) => row !== strip.row && metric.label[row] === metric.label[strip.row],
      );
      const within = parent ? ` in ${metric.title(parent)}` : "";
      const names = shorterNames(title);
      const name = names.find(({ length }) => length <= LONGEST_STRIP_TITLE) ?? names.at(-1);
      strip.canvas = element("canvas");
      strip.line = element(
        "div",
        { class: "strip" },
        element(
          "span",
          { title: title + within },
          name,
          hasNamesake && element("small", {}, within),
        ),
        strip.canvas,
        element("span", {}, this.plot.readable(strip.high)),
      );
    }
    this.axis = element("canvas", { class: "axis" });
    const peakTitle = element("span", { class: "peak-title" }, "largest");
    this.chart.replaceChildren(...this.strips.map(({ line }) => line), this.axis, peakTitle);
    this.chart.hidden = this.strips.length === 0;
    this.draw();
  }

  columnAt({ offsetX, target }) {
    const { edges } = this.plot;
    return clamp(
      edges.findLastIndex((edge) => edge <= offsetX / target.clientWidth),
      0,
      edges.length - 2,
    );
  }

  move(lines, columns) {
    const line = this.strips.findIndex(({ row }) => row === this.state.selected);
    const { row } = this.strips[clamp(line + lines, 0, this.strips.length - 1)];
    this.cursor = clamp(this.cursor + columns, 0, this.plot.edges.length - 2);
    this.state.select(row);
    announce(find(".readout", this.card).textContent);
  }

  draw() {
    const { palette, selected } = this.state;
    if (!this.plot) return;
    const hasCursor = document.activeElement === this.chart;
    for (const strip of this.strips) {
      const drawing = beginDrawing(strip.canvas, palette, 11);
      const [left, right] = this.plot.edges.slice(this.cursor).map((edge) => edge * drawing.width);
      strip.line.classList.toggle("selected", strip.row === selected);
      this.plot.paint(drawing, strip);
      if (hasCursor && strip.row === selected)
        outlineBox(drawing.pen, palette.accent, left, 0, right - left, drawing.height);
    }
    const { pen, width, height } = beginDrawing(this.axis, palette, 11);
    drawAxis(pen, palette, this.plot.ticks(width), width, height / 2 + 1);
    find(".readout", this.card).textContent = this.readout(hasCursor);
  }

  readout(hasCursor) {
    const { metric, selected } = this.state;
    const strip = this.strips.find(({ row }) => row === selected);
    const title = metric.title(selected, 80);
    if (strip)
      return `${title}: ${hasCursor ? this.plot.describe(strip, this.cursor) : this.plot.remark(strip)}`;
    if (metric.largest.includes(selected)) return `${title} has no figures for this chart.`;
    return `${title} is not among the ${metric.largest.length} largest rows, which alone have this chart.`;
  }
}
