"""`python -m timemory.roofline` is the command `timemory roofline`."""

import os
import signal
import sys

from ._layout import command


def main() -> None:
    # Python ignores these, and the measured program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(command(), ["timemory", "roofline", *sys.argv[1:]])


if __name__ == "__main__":
    main()
