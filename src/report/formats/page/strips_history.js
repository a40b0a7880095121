// The history over intervals. Bars start from zero, so that noise looks flat.

// Intervals differ in length, so what adds up is shown as a rate.
const HISTORY_FIGURES = {
  "mean lap": {
    suits: (metric) => metric.kind !== "sampled",
    of: (history, interval) => history.mean[interval],
    readable: (metric, figure) => metric.readable(figure),
  },
  "total/s": {
    suits: (metric) => metric.addsUp,
    of: (history, interval, seconds) =>
      history.sum[interval] === null ? null : history.sum[interval] / seconds,
    readable: (metric, figure) => `${metric.readable(figure)}/s`,
  },
  "laps/s": {
    suits: (metric) => metric.kind !== "sampled",
    of: (history, interval, seconds) => history.count[interval] / seconds,
    readable: (metric, figure) => `${readablePlain(figure)}/s`,
  },
};

function roundSteps(from, to, most) {
  const least = (to - from) / most;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
  const steps = [];
  for (let count = Math.ceil(from / step); count * step <= to; count++)
    steps.push(Number((count * step).toPrecision(12)));
  return steps;
}

class HistoryChart extends Strips {
  constructor(state) {
    super(state, find("#history"));
  }

  onMetric() {
    const { metric } = this.state;
    if (!metric.histories || metric.kind === "instant") return this.show(null);
    const names = Object.keys(HISTORY_FIGURES).filter((name) =>
      HISTORY_FIGURES[name].suits(metric),
    );
    const choose = (name) => {
      this.figureName = names.includes(name) ? name : names[0];
      this.show(this.plotOf(HISTORY_FIGURES[this.figureName]));
    };
    choose(this.figureName);
    offerChoices(find(".choices", this.card), names, this.figureName, choose);
    find(".note", this.card).textContent = counted(this.plot.edges.length - 1, "interval");
  }

  plotOf(figure) {
    const TICK_SPACING = 64;
    const { metric, run } = this.state;
    const { edges: seconds, length } = run.intervals;
    const [start, end] = [seconds[0], seconds.at(-1)];
    const placeOf = (second) => (second - start) / (end - start);
    const moment = (edge) =>
      `${seconds[edge].toFixed(clamp(Math.ceil(1 - Math.log10(length)), 0, 3))} s`;
    const readable = (cell) => figure.readable(metric, cell);
    return {
      readable,
      edges: seconds.map(placeOf),
      cellsOf: (slot) =>
        metric.histories[slot]?.count.map((_, at) =>
          figure.of(metric.histories[slot], at, seconds[at + 1] - seconds[at]),
        ),
      ticks: (width) =>
        roundSteps(start, end, Math.max(width / TICK_SPACING, 1)).map((second) => ({
          x: placeOf(second) * width,
          text: `${second} s`,
        })),
      paint: (drawing, strip) => this.paint(drawing, strip),
      describe: ({ slot }, at) => {
        const { count, sum, mean } = metric.histories[slot];
        const figures = [
          metric.kind !== "sampled" && counted(count[at], "lap"),
          metric.kind !== "sampled" && count[at] > 0 && `mean ${metric.readable(mean[at])}`,
          metric.addsUp && `total ${metric.readable(sum[at])}`,
        ];
        return `${moment(at)} to ${moment(at + 1)}: ${figures.filter(Boolean).join(", ")}`;
      },
      remark: (strip) => {
        const change = this.changeOf(strip);
        if (!change)
          return `${this.figureName} from ${readable(strip.low)} to ${readable(strip.high)}`;
        const verbs = metric.quantity === "time" ? ["sped up", "slowed down"] : ["fell", "rose"];
        return (
          `${verbs[Number(change.after > change.before)]} at about ${moment(change.edge)}: ` +
          `mean lap ${metric.readable(change.before)} before, ${metric.readable(change.after)} after`
        );
      },
    };
  }

  changeOf({ slot }) {
    const { metric } = this.state;
    return metric.kind === "sampled" ? undefined : metric.histories[slot].change;
  }

  paint({ pen, width, height }, strip) {
    const { palette, selected } = this.state;
    const xOf = (edge) => Math.round(this.plot.edges[edge] * width);
    const [low, high] = [Math.min(strip.low, 0), Math.max(strip.high, 0)];
    const yOf = (figure) => height - 1 - ((figure - low) / (high - low || 1)) * (height - 3);
    fillBox(pen, palette.line, 0, yOf(0), width, 1);
    strip.cells.forEach((cell, at) => {
      const span = xOf(at + 1) - xOf(at);
      if (cell)
        fillBox(
          pen,
          strip.row === selected ? palette.chartStrong : palette.chart,
          xOf(at),
          Math.min(yOf(cell), yOf(0)),
          span > 4 ? span - 1 : Math.max(span, 1),
          Math.max(Math.abs(yOf(cell) - yOf(0)), 1),
        );
    });
    const change = this.changeOf(strip);
    if (change) fillBox(pen, palette.warning, xOf(change.edge) - 1, 0, 2, height);
  }
}
