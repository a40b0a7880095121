// One value of one component, from the columns of html_metric.c. Rows are in pre-order from the
// root's 0, so those below a row follow it, up to its `end`. Trees can be 65,535 deep: nothing
// here or in a view may recurse.

const MARKS = { partial: 1, switchedOff: 2, holdsFrees: 4, logarithmicBins: 8 };
const SHARE_WITH_OVERHANG = 1.05;

class Metric {
  constructor(name, columns, labels) {
    Object.assign(this, columns, { name, labels, size: columns.level.length });
    this.parent = new Uint32Array(this.size);
    this.end = new Uint32Array(this.size);
    const latestAt = [0];
    for (let row = 1; row < this.size; row++) {
      this.parent[row] = latestAt[this.level[row] - 1];
      latestAt[this.level[row]] = row;
    }
    for (let row = this.size - 1; row >= 0; row--) {
      this.end[row] ||= row + 1;
      this.end[this.parent[row]] ||= this.end[row];
    }
    this.levels = latestAt.length;
    this.addsUp = ["amount", "sampled", "tally"].includes(this.kind);
    this.hasShares = this.kind === "amount" || this.kind === "sampled";
    this.isThreaded = this.kind === "amount" && this.threads.some((count) => count > 1);
  }

  children(row) {
    const found = [];
    for (let child = row + 1; child < this.end[row]; child = this.end[child]) found.push(child);
    return found;
  }

  hasChildren(row) {
    return this.end[row] > row + 1;
  }

  contains(outer, row) {
    return outer <= row && row < this.end[outer];
  }

  // From the outermost region down to the row.
  path(row) {
    const rows = [];
    for (; row; row = this.parent[row]) rows.push(row);
    return rows.reverse();
  }

  // For each row, that of `other` with the same path, or -1.
  rowsIn(other) {
    const key = (parent, label) => parent * this.labels.length + label;
    const byPath = new Map();
    for (let row = other.size - 1; row > 0; row--)
      byPath.set(key(other.parent[row], other.label[row]), row);
    const rows = new Int32Array(this.size);
    for (let row = 1; row < this.size; row++)
      rows[row] = byPath.get(key(rows[this.parent[row]], this.label[row])) ?? -1;
    return rows;
  }

  // The row with the same path as one of `other`, or with as much of its start as there is.
  nearestTo(other, otherRow) {
    let row = 0;
    for (const step of other.path(otherRow)) {
      const child = this.children(row).find((found) => this.label[found] === other.label[step]);
      if (!child) break;
      row = child;
    }
    return row;
  }

  title(row, longest) {
    return readableLabel(this.labels[this.label[row]], longest);
  }

  isMarked(row, mark) {
    return (this.marks[row] & MARKS[mark]) !== 0;
  }

  isRunning(row) {
    return this.isElapsed && this.open[row] > 0;
  }

  ifMeasured(row, amount) {
    return this.count[row] > 0 || this.isRunning(row) ? amount : null;
  }

  total(row) {
    return this.ifMeasured(
      row,
      this.sum[row] === null ? null : this.sum[row] + this.openAtLeast[row],
    );
  }

  // The one figure that stands for a row.
  main(row) {
    if (this.kind === "level") return this.max[row];
    if (this.kind === "instant") return this.min[row];
    const slowest = this.kind === "amount" ? this.slowest[row] : null;
    return this.ifMeasured(row, slowest ?? this.total(row));
  }

  share(row) {
    const part = this.main(row);
    if (!this.hasShares || part === null || part < 0 || !(this.whole > 0)) return null;
    const outlastsSpan = this.isSpan && this.isElapsed && part > SHARE_WITH_OVERHANG * this.whole;
    return outlastsSpan ? null : part / this.whole;
  }

  readable(amount) {
    return amount === null ? UNKNOWN : READABLE_QUANTITY[this.quantity](amount);
  }

  // For a figure that includes the row's open laps.
  readableSoFar(row, amount) {
    return (amount !== null && this.isRunning(row) ? "≥ " : "") + this.readable(amount);
  }

  summary(row) {
    if (row === 0) return counted(this.size - 1, "row");
    const main = this.readableSoFar(row, this.main(row));
    return [
      this.isThreaded && this.threads[row] > 1
        ? `${main} on the slowest of ${this.threads[row]} threads`
        : main,
      this.share(row) !== null && readablePercent(this.share(row)),
      this.hasShares && `self ${this.readableSoFar(row, this.ifMeasured(row, this.self[row]))}`,
      this.kind !== "sampled" && counted(this.count[row], "lap"),
    ]
      .filter(Boolean)
      .join(" · ");
  }
}
