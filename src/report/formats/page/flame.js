// The flame graph, outermost region on top. Only the levels in view are drawn.

const FRAME_HEIGHT = 24;
const MOST_LEVELS_IN_VIEW = 14;
const NARROWEST_FRAME = 2;
const ZOOM_MILLISECONDS = 180;

// Threads can give children more than their parent has, so a frame is as wide as its contents.
function frameWidths(metric, totalOf, selfOf) {
  const widths = new Float64Array(metric.size);
  for (let row = metric.size - 1; row > 0; row--) {
    if (metric.isMarked(row, "holdsFrees")) widths[row] = 0;
    else widths[row] = Math.max(totalOf(row), widths[row] + Math.max(selfOf(row), 0));
    widths[metric.parent[row]] += widths[row];
  }
  return widths;
}

// Ratios and readings do not add up, so their frames borrow their widths.
function chooseWidths(state) {
  const { metric } = state;
  if (metric.addsUp) {
    const widths = frameWidths(
      metric,
      (row) => metric.total(row),
      (row) => metric.self[row],
    );
    return {
      widths,
      basis: metric.isThreaded
        ? `${metric.name}, including other threads' work inside a region`
        : metric.name,
    };
  }
  if (state.names.includes("wall_clock")) {
    const clock = state.metricAt(state.names.indexOf("wall_clock"));
    const rows = metric.rowsIn(clock);
    if (!rows.includes(-1) && new Set(rows).size === rows.length) {
      const widths = frameWidths(
        metric,
        (row) => clock.total(rows[row]),
        (row) => clock.self[rows[row]],
      );
      return { widths, basis: "wall_clock" };
    }
  }
  return {
    widths: frameWidths(
      metric,
      () => 1,
      () => 0,
    ),
    basis: "the number of innermost regions",
  };
}

class FlameGraph {
  constructor(state) {
    this.state = state;
    this.card = find("#flame");
    this.canvas = find("canvas", this.card);
    const box = find(".scroller", this.card);
    this.scroller = new Scroller(box, FRAME_HEIGHT, 0, () => this.draw());
    find(".reset", this.card).onclick = () => {
      state.zoom(0);
      box.focus();
    };
    this.canvas.onclick = (event) => {
      const row = this.rowAt(event);
      if (row === undefined) return;
      state.select(row);
      state.zoom(row);
    };
    offerTooltip(this.canvas, (event) => {
      const row = this.rowAt(event);
      return row === undefined ? null : [state.metric.title(row), state.metric.summary(row)];
    });
    onKeys(box, {
      ArrowUp: () => this.moveTo(state.metric.parent[state.selected]),
      ArrowDown: () => this.moveTo(this.widestChild(state.selected)),
      ArrowLeft: () => this.moveTo(this.neighbour(-1)),
      ArrowRight: () => this.moveTo(this.neighbour(1)),
      Enter: () => state.zoom(state.selected),
    });
  }

  onMetric() {
    const { metric } = this.state;
    Object.assign(this, chooseWidths(this.state));
    this.lefts = new Float64Array(metric.size);
    const filled = new Float64Array(metric.size);
    this.coldest = Infinity;
    this.hottest = -Infinity;
    for (let row = 1; row < metric.size; row++) {
      const parent = metric.parent[row];
      this.lefts[row] = this.lefts[parent] + filled[parent];
      filled[parent] += this.widths[row];
      this.coldest = Math.min(this.coldest, metric.main(row) ?? Infinity);
      this.hottest = Math.max(this.hottest, metric.main(row) ?? -Infinity);
    }
    this.scroller.setHeight(Math.min(metric.levels, MOST_LEVELS_IN_VIEW));
    this.scroller.setLines(metric.levels);
    this.scroller.box.scrollTop = 0;
    this.range = null;
    this.onZoom();
    this.onTheme();
  }

  onTheme() {
    const { metric, palette } = this.state;
    const note = find(".note", this.card);
    note.textContent =
      this.widths[0] > 0 ? `Widths are ${this.basis}.` : "No region has an amount above zero.";
    if (metric.levels > MOST_LEVELS_IN_VIEW)
      note.append(` Scroll for all ${counted(metric.levels - 1, "level")}.`);
    if (!metric.addsUp && this.coldest < this.hottest)
      note.append(
        " Colours: ",
        ...palette.heat.legend(metric.readable(this.coldest), metric.readable(this.hottest)),
      );
    this.draw();
  }

  onSearch() {
    this.draw();
  }

  onSelect() {
    this.scroller.reveal(this.state.metric.level[this.state.selected]);
    this.draw();
  }

  onZoom() {
    const { metric } = this.state;
    let row = this.state.zoomed;
    find(".reset", this.card).disabled = !row;
    while (row && !(this.widths[row] > 0)) row = metric.parent[row];
    const target = { left: this.lefts[row], width: this.widths[row] };
    const from = matchMedia("(prefers-reduced-motion)").matches ? target : (this.range ?? target);
    const level = metric.level[row];
    this.scroller.reveal(Math.min(level + MOST_LEVELS_IN_VIEW / 2, metric.levels - 1));
    this.scroller.reveal(Math.max(level - 1, 0));
    cancelAnimationFrame(this.animation);
    const start = performance.now();
    const step = () => {
      const toGo =
        from === target ? 0 : Math.max(1 - (performance.now() - start) / ZOOM_MILLISECONDS, 0);
      const between = (key) => target[key] + (from[key] - target[key]) * toGo ** 3;
      this.range = { left: between("left"), width: between("width") };
      this.draw();
      if (toGo > 0) this.animation = requestAnimationFrame(step);
    };
    step();
  }

  moveTo(row) {
    const { metric } = this.state;
    if (!row) return;
    if (!metric.contains(this.state.zoomed, row)) this.state.zoom(row);
    this.state.select(row);
    announce(`${metric.title(row)}: ${metric.summary(row)}`);
  }

  widestChild(parent) {
    const wider = (best, row) => (!best || this.widths[row] > this.widths[best] ? row : best);
    return this.state.metric.children(parent).reduce(wider, 0);
  }

  neighbour(step) {
    const { metric, selected } = this.state;
    for (let row = selected + step; row > 0 && row < metric.size; row += step)
      if (metric.level[row] === metric.level[selected]) return row;
    return 0;
  }

  rowAt({ offsetX, offsetY }) {
    const { metric } = this.state;
    const level = Math.floor((offsetY + this.scroller.offset) / FRAME_HEIGHT);
    const at = this.range.left + (offsetX / this.canvas.clientWidth) * this.range.width;
    for (let row = 0; row < metric.size; ) {
      if (at < this.lefts[row] || at >= this.lefts[row] + this.widths[row]) row = metric.end[row];
      else if (metric.level[row] === level) return row;
      else row++;
    }
    return undefined;
  }

  draw() {
    const { metric, palette, selected, matches } = this.state;
    const { pen, width } = beginDrawing(this.canvas, palette, 12);
    if (!(this.range.width > 0)) return;
    const { firstLine, endLine, offset } = this.scroller;
    const xOf = (amount) =>
      clamp(((amount - this.range.left) / this.range.width) * width, 0, width + 1);
    const topOf = (row) => metric.level[row] * FRAME_HEIGHT - offset;
    const paintedUpTo = []; // by level, so that slivers cost a stroke for each pixel at most
    for (let row = 0; row < metric.size; ) {
      const level = metric.level[row];
      const [left, right] = [xOf(this.lefts[row]), xOf(this.lefts[row] + this.widths[row])];
      const isWide = right - left >= NARROWEST_FRAME;
      if (level >= firstLine && level < endLine && right > left) {
        if (isWide) {
          this.drawFrame(pen, row, left, topOf(row), right - left - 1);
        } else if (!(left < paintedUpTo[level]) || matches?.[row]) {
          pen.fillStyle = matches?.[row] ? palette.accent : palette.neutral;
          pen.fillRect(
            Math.floor(left),
            topOf(row),
            Math.ceil(right) - Math.floor(left),
            FRAME_HEIGHT - 2,
          );
          paintedUpTo[level] = Math.ceil(right);
        }
      }
      row = right > left && level < endLine && (isWide || matches) ? row + 1 : metric.end[row];
    }
    const [left, right] = [
      xOf(this.lefts[selected]),
      xOf(this.lefts[selected] + this.widths[selected]),
    ];
    if (right > left)
      outlineBox(pen, palette.text, left, topOf(selected), right - left - 1, FRAME_HEIGHT - 2);
  }

  coloursOf(row) {
    const { metric, palette, matches } = this.state;
    if (!row || (matches && !matches[row]) || metric.main(row) === null)
      return { fill: palette.neutral, ink: palette.faint };
    if (metric.addsUp) return { fill: palette.ofLabel(metric.label[row]), ink: palette.frameInk };
    return palette.heat.at((metric.main(row) - this.coldest) / (this.hottest - this.coldest));
  }

  drawFrame(pen, row, left, top, width) {
    const PADDING = 6;
    const { metric, zoomed } = this.state;
    const { fill, ink } = this.coloursOf(row);
    pen.globalAlpha = metric.level[row] < metric.level[zoomed] ? 0.55 : 1;
    fillBox(pen, fill, left, top, width, FRAME_HEIGHT - 2, 3);
    pen.globalAlpha = 1;
    const room = width - 2 * PADDING;
    if (room < 2 * PADDING) return;
    const names = shorterNames(metric.title(row));
    const title =
      names.find((name) => pen.measureText(name).width <= room) ?? fitText(pen, names.at(-1), room);
    pen.fillStyle = ink;
    pen.fillText(title, left + PADDING, top + FRAME_HEIGHT / 2 - 0.5);
    if (!row) return;
    const figure = metric.readableSoFar(row, metric.addsUp ? metric.total(row) : metric.main(row));
    const used = pen.measureText(title).width + PADDING + 2;
    pen.globalAlpha = 0.75;
    if (used + pen.measureText(figure).width <= room)
      pen.fillText(figure, left + PADDING + used, top + FRAME_HEIGHT / 2 - 0.5);
    pen.globalAlpha = 1;
  }
}
