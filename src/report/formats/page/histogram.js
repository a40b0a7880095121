// The laps of the selected row, in equal bins from its least to its largest.

class Histogram {
  constructor(state) {
    this.state = state;
    this.canvas = find("#histogram canvas");
    this.caption = find("#histogram figcaption");
    onResize(this.canvas, () => this.draw());
    offerTooltip(this.canvas, ({ offsetX }) =>
      this.describe(
        clamp(
          Math.floor((offsetX / this.canvas.clientWidth) * this.bins.length),
          0,
          this.bins.length - 1,
        ),
      ),
    );
    onKeys(this.canvas, {
      ArrowLeft: () => this.moveCursor(-1),
      ArrowRight: () => this.moveCursor(1),
      Home: () => this.moveCursor(-Infinity),
      End: () => this.moveCursor(Infinity),
    });
    this.canvas.onblur = () => this.onSelect();
  }

  onMetric() {
    this.onSelect();
  }

  onTheme() {
    this.draw();
  }

  onSelect() {
    const { metric, selected: row } = this.state;
    this.bins = metric.bins?.[row] || [];
    this.isLogarithmic = metric.isMarked(row, "logarithmicBins");
    this.cursor = -1;
    this.canvas.hidden = this.bins.length === 0;
    this.caption.textContent = this.captionOf(metric, row);
    this.draw();
  }

  captionOf(metric, row) {
    if (this.bins.length)
      return `Histogram of ${counted(metric.count[row], "lap")}${this.isLogarithmic ? ", log scale" : ""}`;
    if (metric.kind === "sampled") return "Samples have no histogram.";
    if (!metric.count[row]) return "No finished lap, so no histogram.";
    if (metric.min[row] !== null && metric.min[row] === metric.max[row])
      return `${metric.count[row] > 1 ? "Every" : "The only"} lap is ${metric.readable(metric.min[row])}.`;
    return metric.isSpan
      ? "Histograms cover only the whole run."
      : "The profile has no histogram of this row.";
  }

  amountAt(fraction) {
    const { metric, selected } = this.state;
    const [min, max] = [metric.min[selected], metric.max[selected]];
    return this.isLogarithmic ? min * (max / min) ** fraction : min + (max - min) * fraction;
  }

  fractionOf(amount) {
    const [min, max] = [this.amountAt(0), this.amountAt(1)];
    return this.isLogarithmic
      ? Math.log(amount / min) / Math.log(max / min)
      : (amount - min) / (max - min);
  }

  describe(bin) {
    const edge = (at) => this.state.metric.readable(this.amountAt(at / this.bins.length));
    return [counted(this.bins[bin], "lap"), `from ${edge(bin)} to ${edge(bin + 1)}`];
  }

  moveCursor(step) {
    this.cursor = clamp(this.cursor + step, 0, this.bins.length - 1);
    this.caption.textContent = this.describe(this.cursor).join(" ");
    announce(this.caption.textContent);
    this.draw();
  }

  draw() {
    const [HEADROOM, AXIS_HEIGHT, LOWEST_BAR] = [28, 20, 2];
    const { metric, selected, palette } = this.state;
    if (this.canvas.hidden) return;
    const { pen, width, height } = beginDrawing(this.canvas, palette, 11);
    const [floor, step, most] = [
      height - AXIS_HEIGHT,
      width / this.bins.length,
      Math.max(...this.bins),
    ];
    this.bins.forEach((laps, bin) => {
      const tall = laps && Math.max((laps / most) * (floor - HEADROOM), LOWEST_BAR);
      if (bin === this.cursor)
        fillBox(pen, palette.neutral, bin * step, HEADROOM, step, floor - HEADROOM);
      fillBox(
        pen,
        bin === this.cursor ? palette.text : palette.chartStrong,
        bin * step + 0.5,
        floor - tall,
        step - 1,
        tall,
        [2, 2, 0, 0],
      );
    });
    fillBox(pen, palette.line, 0, floor, width, 1);
    ["p50", "p99"].forEach((key, line) => {
      const x = Math.round(clamp(this.fractionOf(metric[key][selected]) * width, 0, width - 1));
      const y = (line + 0.5) * (HEADROOM / 2 - 1);
      const length = pen.measureText(FIGURES[key].title).width + 4;
      const isOnLeft = key === "p50" ? x >= length : x + length > width;
      fillBox(pen, palette.faint, x, y + 1, 1, floor - y - 1);
      pen.fillText(FIGURES[key].title, isOnLeft ? x - length : x + 5, y + 1);
    });
    const ticks = [0, 1 / 3, 2 / 3, 1].map((at) => ({
      x: at * width,
      text: metric.readable(this.amountAt(at)),
    }));
    drawAxis(pen, palette, ticks, width, floor + AXIS_HEIGHT / 2 + 2);
  }
}
