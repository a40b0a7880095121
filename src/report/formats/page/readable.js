// Figures for people, by the rules of readable.c.

const UNKNOWN = "–";
const LONGEST_LABEL = 2000;

// A unit serves until a figure in it reaches the limit.
const TIME_UNITS = [
  ["ns", 1, 999.5],
  ["µs", 1e3, 999.5],
  ["ms", 1e6, 999.5],
  ["s", 1e9, 119.5],
  ["min", 60e9, 119.5],
  ["h", 3600e9, Infinity],
];
const MEMORY_UNITS = [
  ["B", 1, 999.5],
  ["KB", 1e3, 999.5],
  ["MB", 1e6, 999.5],
  ["GB", 1e9, 999.5],
  ["TB", 1e12, Infinity],
];

function threeDigits(figure) {
  return figure.toFixed(Math.abs(figure) < 9.995 ? 2 : Math.abs(figure) < 99.95 ? 1 : 0);
}

function inBestUnit(units, amount) {
  const [name, size] = units.find(([, size, limit]) => Math.abs(amount) / size < limit);
  return `${size === 1 ? Math.round(amount) : threeDigits(amount / size)} ${name}`;
}

function readableCount(count) {
  return count === null ? UNKNOWN : String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ",");
}

function counted(count, noun, plural = `${noun}s`) {
  return `${readableCount(count)} ${count === 1 ? noun : plural}`;
}

function readablePercent(fraction) {
  if (fraction === null) return UNKNOWN;
  const percent = 100 * fraction;
  if (percent > 0 && percent < 0.05) return "<0.1%";
  return `${percent.toFixed(Math.abs(percent) < 99.95 ? 1 : 0)}%`;
}

function readablePlain(figure) {
  const size = Math.abs(figure);
  if (size < 1e9 && (size >= 999.5 || Number.isInteger(size))) return readableCount(figure);
  return size >= 0.1 && size < 1e9 ? threeDigits(figure) : figure.toPrecision(3);
}

function readableInstant(nanoseconds) {
  return new Date(nanoseconds / 1e6).toLocaleString("sv"); // which is year-month-day
}

const READABLE_QUANTITY = {
  plain: readablePlain,
  time: (nanoseconds) => inBestUnit(TIME_UNITS, nanoseconds),
  memory: (bytes) => inBestUnit(MEMORY_UNITS, bytes),
  rate: (bytesPerNanosecond) => `${inBestUnit(MEMORY_UNITS, bytesPerNanosecond * 1e9)}/s`,
  fraction: readablePercent,
  instant: readableInstant,
};

// Ever shorter forms of a function's name: without parameters and template arguments, and then
// without its scopes. Any other label has only itself.
function shorterNames(name) {
  if (!name.includes("::") && !/\w\(.*\)( const)?$/.test(name)) return [name];
  let bare = name;
  for (let earlier; bare !== earlier; ) {
    earlier = bare;
    bare = bare.replace(/<[^<>]*>|\([^()]*\)( const)?/g, "");
  }
  const scopes = bare.split("::");
  return [name, bare, scopes.slice(-2).join("::"), scopes.at(-1)].filter(Boolean);
}

// Spells out the characters that are invisible, or that would reorder the figures after them.
function readableLabel(label, longest = LONGEST_LABEL) {
  const kept = label.length > longest ? `${label.slice(0, longest)}…` : label;
  return kept.replace(
    /[\0-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g,
    (found) => {
      const code = found.charCodeAt(0);
      if (found === "\n" || found === "\t") return found === "\n" ? "\\n" : "\\t";
      const [letter, digits] = code < 0x80 ? ["x", 2] : ["u", 4];
      return `\\${letter}${code.toString(16).padStart(digits, "0")}`;
    },
  );
}
