"""What a chart holds: which regions, in which order, under which labels."""

from dataclasses import dataclass

from .._analysis_commands import printable
from .._report_rows import Row, add_up

Path = tuple[str, ...]

MOST_REGIONS = 50
_WIDEST_LABEL = 56
_DEEPEST_INDENT = 12
_SCALES = {
    "sec": {"s": 1.0, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9},
    "MB": {"TB": 1e6, "GB": 1e3, "MB": 1.0, "KB": 1e-3, "B": 1e-6},
    "MB/sec": {"GB/s": 1e3, "MB/s": 1.0, "KB/s": 1e-3, "B/s": 1e-6},
}


@dataclass
class Series:
    """One metric of one input."""

    name: str
    rows: dict[Path, Row]

    @classmethod
    def of(cls, name: str, rows: list[Row]) -> "Series":
        return cls(name, {tuple(row["path"]): row for row in add_up(rows)})

    def figure(self, path: Path, key: str) -> float | None:
        figure: float | None = self.rows.get(path, {}).get(key)
        return figure


class Chart:
    def __init__(self, title: str, metric: str, series: list[Series], least_percent: float) -> None:
        self.title = shortened(printable(title), 100)
        self.metric = printable(metric)
        self.series = series
        rows = [row for each in series for row in each.rows.values()]
        self.unit: str = printable(rows[0]["unit"])
        self.is_ratio = self.unit == "%" or "/" in self.unit
        self.is_reading = rows[0]["component"] == "current_peak_rss"  # its sum means nothing
        self.key = "mean" if self.is_reading else "sum"
        sizes: dict[Path, float] = {}
        for row in rows:
            path = tuple(row["path"])
            sizes[path] = max(sizes.get(path, 0), abs(row[self.key] or 0))
        self.paths = _choose(sizes, least_percent)
        self.left_out = len(sizes.keys() - set(self.paths))

    def labels(self) -> list[str]:
        """With the lines of a tree."""
        last_children = set({path[:-1]: path for path in self.paths}.values())
        labels = []
        for path in self.paths:
            lines = ["  " if path[:end] in last_children else "│ " for end in range(2, len(path))]
            if len(path) > 1:
                lines.append("└─" if path in last_children else "├─")
            if len(lines) > _DEEPEST_INDENT:
                lines = [*lines[: _DEEPEST_INDENT - 2], f"[{len(path) - 1}] "]
            indent = "".join(lines)
            labels.append(indent + shortened(printable(path[-1]), _WIDEST_LABEL - len(indent)))
        return labels

    def readable(self, figure: float | None) -> str:
        if figure is None:
            return "-"
        scales = _SCALES.get(self.unit, {self.unit: 1.0})
        fitting = (unit for unit, size in scales.items() if abs(figure) >= 0.9995 * size)
        unit = next(fitting, list(scales)[-1])
        number = figure / scales[unit]
        digits = f"{number:,.0f}" if 999.5 <= abs(number) < 1e12 else f"{number:.3g}"
        return f"{digits} {unit}".strip() if figure else "0"


def shortened(text: str, width: int) -> str:
    half = (width - 1) // 2
    return text if len(text) <= width else f"{text[:half]}…{text[-half:]}"


def _choose(sizes: dict[Path, float], least_percent: float) -> list[Path]:
    """The largest regions and the paths to them, in pre-order."""
    least = least_percent / 100 * max(sizes.values())
    chosen: set[Path] = set()
    for path in sorted(sizes, key=sizes.__getitem__, reverse=True):
        if sizes[path] < least or len(chosen) == MOST_REGIONS:
            break
        if path in chosen or len(path) > MOST_REGIONS:
            continue
        grown = chosen | {path[:end] for end in range(1, len(path) + 1)}
        chosen = grown if len(grown) <= MOST_REGIONS else chosen
    order = {path: place for place, path in enumerate(sizes)}

    def places(path: Path) -> list[tuple[int, str]]:
        return [(order.get(path[: end + 1], 0), label) for end, label in enumerate(path)]

    return sorted(chosen, key=places)
