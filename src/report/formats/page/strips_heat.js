// The heat map over ranks, processes or threads. Colours are distances from a row's mean, so an
// even load looks calm.

const FULL_COLOUR_DISTANCE = 0.5;
const NARROWEST_CELL_WITH_TEXT = 56;

// All that a summarized job keeps of its ranks.
function summaryOfRanks(metric) {
  return {
    over: "ranks",
    isSummary: true,
    columns: ["least", "mean", "largest"],
    cells: metric.largest.map((row) => [
      metric.rankMin[row],
      metric.rankMean[row],
      metric.rankMax[row],
    ]),
  };
}

class HeatMap extends Strips {
  constructor(state) {
    super(state, find("#heat"));
  }

  onMetric() {
    const { metric } = this.state;
    const maps =
      metric.heatMaps.length || !metric.ranks ? metric.heatMaps : [summaryOfRanks(metric)];
    const choose = (over) => {
      this.map =
        metric.kind === "instant" ? undefined : (maps.find((map) => map.over === over) ?? maps[0]);
      this.show(this.map && this.plotOf(this.map));
      this.onTheme();
    };
    choose(this.map?.over);
    offerChoices(
      find(".choices", this.card),
      maps.map((map) => map.over),
      this.map?.over,
      choose,
    );
  }

  onTheme() {
    if (!this.map) return;
    const { over, perColumn, isSummary } = this.map;
    find("h2", this.card).textContent = `Over the ${over}`;
    find(".note", this.card).replaceChildren(
      isSummary
        ? "The job kept only a summary. "
        : perColumn > 1
          ? `A column is the largest of ${perColumn}. `
          : "",
      ...this.state.palette.balance.legend("−50%", "+50% from a row's mean"),
    );
    this.draw();
  }

  plotOf({ columns, cells, over, isSummary }) {
    const { metric } = this.state;
    const readable = (cell) => metric.readable(cell);
    return {
      readable,
      cellsOf: (slot) => cells[slot],
      edges: [...columns.keys(), columns.length].map((column) => column / columns.length),
      ticks: (width) =>
        columns.map((name, column) => ({
          x: ((column + 0.5) / columns.length) * width,
          text: name.split(" to ")[0],
        })),
      paint: (drawing, strip) => this.paint(drawing, strip),
      describe: (strip, column) =>
        `${columns[column]}: ${strip.cells[column] === null ? "did not run it" : readable(strip.cells[column])}`,
      remark: (strip) => {
        const owner = isSummary
          ? `rank ${metric.slowestRank[strip.row]}`
          : columns[strip.cells.indexOf(strip.high)];
        if (strip.low < strip.high)
          return `from ${readable(strip.low)} to ${readable(strip.high)}, the largest on ${owner}`;
        const isAlone = strip.known.length === 1 || (isSummary && metric.ranks[strip.row] === 1);
        return `${readable(strip.high)} on ${isAlone ? `${owner} alone` : `all the ${over} that ran it`}`;
      },
    };
  }

  paint({ pen, width, height }, { cells, known }) {
    const { metric, palette } = this.state;
    const step = width / cells.length;
    const gap = step > 8 ? 2 : 0;
    const mean = this.map.isSummary
      ? cells[1]
      : known.reduce((sum, cell) => sum + cell) / known.length;
    const distanceOf = (cell) => (cell === mean ? 0 : (cell - mean) / Math.abs(mean));
    pen.textAlign = "center";
    cells.forEach((cell, column) => {
      if (cell === null) return;
      const [left, right] = [Math.round(column * step), Math.round((column + 1) * step) - gap];
      const { fill, ink } = palette.balance.at((1 + distanceOf(cell) / FULL_COLOUR_DISTANCE) / 2);
      fillBox(pen, fill, left, 0, right - left, height, gap * 1.5);
      if (step < NARROWEST_CELL_WITH_TEXT) return;
      pen.fillStyle = ink;
      pen.fillText(metric.readable(cell), (left + right) / 2, height / 2 + 0.5, right - left);
    });
  }
}
