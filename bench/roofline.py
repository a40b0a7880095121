"""Renews the table and the picture of docs/roofline.md. Run it on a quiet machine.

Usage: roofline.py BIN, the folder with `timemory` and the example `roofline`.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"


def main() -> None:
    programs = Path(sys.argv[1]).resolve()
    options = ["--declared", "--format", "svg", "-P", "960", "600", "62"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "roofline").symlink_to(programs / "roofline")
        table = subprocess.check_output(
            [str(programs / "timemory"), "roofline", *options, "--", "./roofline"],
            cwd=folder,
            env={**os.environ, "COLUMNS": "120"},
            text=True,
        )
        shutil.copy(Path(folder, "roofline.svg"), DOCS / "images")
    page = DOCS / "roofline.md"
    block = re.compile(r"(?<=\$ timemory roofline -- \./roofline\n).*?(?=^```)", re.M | re.S)
    page.write_text(block.sub(lambda _: table, page.read_text(), count=1))
    print(table, end="")


if __name__ == "__main__":
    main()
