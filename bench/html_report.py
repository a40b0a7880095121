#!/usr/bin/env python3
"""How long the HTML report takes to write, and to open in headless Chromium.

Usage: html_report.py PATH_OF_TIMEMORY [ROWS]

Every row has a label of its own and five laps. Opening lasts from the start of the navigation
until the frame after the one that shows the table. Times are medians of five, each in a new tab.
"""

import ctypes
import multiprocessing
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import BrowserContext, sync_playwright

CHILDREN = 10
LAPS = 5
ROUNDS = 5
OFFLINE = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-background-networking"]
PAINTED = "await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
ACTIONS = {
    "expand all": "find('.expand').click()",
    "sort": "find('[data-key=self] button').click()",
    "search": "find('#search').value = '77'; find('#search').dispatchEvent(new Event('input'))",
}


def record(library: Path, output: Path, rows: int) -> None:
    os.environ.update(TIMEMORY_OUTPUT_PATH=str(output), TIMEMORY_AUTO_OUTPUT="off")
    timemory = ctypes.CDLL(str(library))

    def visit(row: int) -> None:
        label = b"solver::kernel_%d" % row
        timemory.timemory_push_region(label)
        for child in range(CHILDREN * row + 1, min(CHILDREN * (row + 1) + 1, rows)):
            visit(child)
        timemory.timemory_pop_region(label)

    for _ in range(LAPS):
        visit(0)
    timemory.timemory_finalize_library()


def write(command: Path, output: Path, file: Path) -> None:
    words = [str(command), "report", str(output), "--format", "html", "-o", str(file)]
    start = time.monotonic()
    _, status, usage = os.wait4(os.posix_spawn(command, words, os.environ), 0)
    if status:
        sys.exit("the report failed")
    print(
        f"  write       {time.monotonic() - start:5.2f} s, in {usage.ru_maxrss / 1000:.0f} MB of "
        f"memory, for a page of {file.stat().st_size / 1e6:.1f} MB"
    )


def use(context: BrowserContext, file: Path, rows: int) -> dict[str, float]:
    page = context.new_page()
    page.goto(file.as_uri(), timeout=120_000)
    times = {"open": page.evaluate(f"async () => {{ {PAINTED}; return performance.now(); }}")}
    if f"{rows:,} rows" not in page.inner_text("#table .note"):
        sys.exit("the page lacks its rows")
    for name, action in ACTIONS.items():
        times[name] = page.evaluate(
            f"""async () => {{
                const find = (selector) => document.querySelector(selector);
                const start = performance.now();
                {action}; {PAINTED};
                return performance.now() - start;
            }}"""
        )
    page.close()
    return times


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    command = Path(sys.argv[1]).resolve()
    rows = int(sys.argv[2]) if len(sys.argv) > 2 else 100_000
    chromium = shutil.which("chromium")
    if not chromium:
        sys.exit("this needs chromium")
    print(f"The HTML report of {rows:,} rows")
    with tempfile.TemporaryDirectory() as folder:
        output, file = Path(folder, "out"), Path(folder, "report.html")
        library = command.parent.parent / "lib" / "libtimemory.so"
        recorder = multiprocessing.Process(target=record, args=(library, output, rows))
        recorder.start()
        recorder.join()
        write(command, output, file)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
            context = browser.new_context(offline=True, viewport={"width": 1400, "height": 1000})
            rounds = [use(context, file, rows) for _ in range(ROUNDS)]
    for name in rounds[0]:
        remark = "  (required: 2 s)" if (name, rows) == ("open", 100_000) else ""
        median = statistics.median(times[name] for times in rounds) / 1000
        print(f"  {name:12}{median:5.2f} s{remark}")


if __name__ == "__main__":
    main()
