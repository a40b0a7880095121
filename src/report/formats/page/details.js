// Every figure of the selected row.

const MOST_STEPS_OF_PATH = 4;
const LONGEST_STEP = 40;

class Details {
  constructor(state) {
    this.state = state;
    this.card = find("#details");
  }

  onMetric() {
    this.onSelect();
  }

  onSelect() {
    const { metric, selected: row } = this.state;
    this.card.hidden = !row;
    const above = metric.path(row).slice(0, -1);
    const steps = above.slice(-MOST_STEPS_OF_PATH).map((step) => metric.title(step, LONGEST_STEP));
    if (above.length > steps.length)
      steps.unshift(`${readableCount(above.length - steps.length)} more`);
    const title = find("h2", this.card);
    title.textContent = title.title = metric.title(row);
    find(".path", this.card).textContent = steps.length
      ? `in ${steps.join(" › ")}`
      : "An outermost region";
    find(".caveats", this.card).textContent = this.caveats(metric, row).join(" ");
    find("dl", this.card).replaceChildren(
      ...figuresOf(metric).details.map((key) =>
        element(
          "div",
          { title: FIGURES[key].meaning, "data-key": key },
          element("dt", {}, FIGURES[key].title),
          element("dd", {}, FIGURES[key].text(metric, row)),
        ),
      ),
    );
  }

  caveats(metric, row) {
    const open = metric.open[row];
    const isOff = metric.isMarked(row, "switchedOff");
    return [
      open > 0 && `${counted(open, "lap has", "laps have")} not ended.`,
      metric.isRunning(row) && "Totals include open laps up to the last event seen.",
      isOff && "This function was switched off: its later calls are in its caller's self.",
      !isOff &&
        metric.isMarked(row, "partial") &&
        "A function above was switched off: later laps are in a row beside that one.",
      metric.isMarked(row, "holdsFrees") && "This row is no part of those above it.",
      metric.count[row] === null && "The recorder had no memory for this row's history.",
    ].filter(Boolean);
  }
}
