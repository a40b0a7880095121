// What can be said of a row, for the table's columns and for the details.

const FIGURES = (() => {
  const amount = (title, meaning, of) => ({
    title,
    meaning,
    of,
    text: (metric, row) => metric.readable(of(metric, row)),
  });
  const soFar = (title, meaning, of) => ({
    title,
    meaning,
    of,
    text: (metric, row) => metric.readableSoFar(row, of(metric, row)),
  });
  const count = (title, meaning, of) => ({
    title,
    meaning,
    of,
    text: (metric, row) => readableCount(of(metric, row)),
  });
  const column = (key) => (metric, row) => metric[key][row];
  const measured = (key) => (metric, row) => metric.ifMeasured(row, metric[key][row]);
  const total = (metric, row) => metric.total(row);
  return {
    count: count("laps", "Finished laps, on all threads", column("count")),
    threads: count("threads", "How many threads the row adds up", column("threads")),
    total: soFar("total", "The sum of the laps, on all threads", total),
    overall: amount("overall", "The ratio over all laps", total),
    slowest: soFar("slowest", "The largest total of one thread", measured("slowest")),
    self: soFar("self", "The total, less the children on the same thread", measured("self")),
    share: {
      title: "share",
      meaning: "Of the elapsed time, or of all that was measured; by the slowest thread",
      of: (metric, row) => metric.share(row),
      text: (metric, row) => readablePercent(metric.share(row)),
    },
    mean: amount("mean", "The mean lap", column("mean")),
    stddev: amount("std dev", "The standard deviation of the laps", column("stddev")),
    min: amount("min", "The smallest lap", column("min")),
    p50: amount("median", "The median lap, within 2%", column("p50")),
    p90: amount("p90", "The 90th percentile of the laps, within 2%", column("p90")),
    p99: amount("p99", "The 99th percentile of the laps, within 2%", column("p99")),
    max: amount("max", "The largest lap", column("max")),
    first: amount("first", "The earliest lap", column("min")),
    last: amount("last", "The latest lap", column("max")),
    ranks: count("ranks", "How many ranks ran it", column("ranks")),
    rankMin: amount("least rank", "The smallest total of one rank", column("rankMin")),
    rankMean: amount("mean rank", "The mean of the ranks' totals", column("rankMean")),
    rankMax: {
      title: "largest rank",
      meaning: "The largest total of one rank, and that rank",
      of: column("rankMax"),
      text: (metric, row) =>
        metric.readable(metric.rankMax[row]) +
        (metric.ranks[row] ? ` #${metric.slowestRank[row]}` : ""),
    },
  };
})();

// `columns` are in the order shown. A narrow table gives up those in `spare`, from its start.
function figuresOf(metric) {
  const laps = ["min", "p50", "max", "mean", "p90", "p99", "stddev"];
  const byKind = {
    amount: metric.isThreaded
      ? {
          columns: ["count", "slowest", "share", "threads", "total", "self", "p50", "p99"],
          spare: ["threads", "p99", "p50", "total", "count", "self", "share"],
          details: ["slowest", "share", "threads", "total", "self", "count", ...laps],
        }
      : {
          columns: ["count", "total", "share", "self", "mean", "p50", "p99"],
          spare: ["mean", "p99", "p50", "count", "self", "share"],
          details: ["total", "share", "self", ...laps, "count"],
        },
    sampled: {
      columns: ["total", "share", "self"],
      spare: ["share", "self"],
      details: ["total", "share", "self", "threads", "slowest"],
    },
    tally: {
      columns: ["count", "total", "mean", "p50", "p99"],
      spare: ["mean", "p99", "p50", "count"],
      details: ["total", "count", "threads", ...laps],
    },
    ratio: {
      columns: ["count", "overall", "self", "p50", "p99"],
      spare: ["p99", "p50", "count", "self"],
      details: ["overall", "self", "count", ...laps, "threads"],
    },
    level: {
      columns: ["count", "min", "mean", "max", "p50", "p99"],
      spare: ["p99", "p50", "count", "min", "mean"],
      details: [...laps, "count", "threads"],
    },
    instant: {
      columns: ["count", "first", "last"],
      spare: ["last", "count"],
      details: ["first", "last", "count"],
    },
  };
  const chosen = byKind[metric.kind];
  if (metric.ranks && metric.kind !== "instant")
    chosen.details.push("ranks", "rankMin", "rankMean", "rankMax");
  return chosen;
}
