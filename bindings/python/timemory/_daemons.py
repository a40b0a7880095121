"""For Python 3.10, in which a daemon thread that waits for the GIL can wake in the freed
interpreter and crash. That takes a process that lives on for a moment, as ours does to write its
files. So such threads get the GIL as the modules are cleared, which ends them."""

from __future__ import annotations

import _thread
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Farewell:
    def __del__(self, threads: Any = _thread._count, sleep: Any = time.sleep) -> None:
        if threads():
            sleep(0.015)


_farewell = _Farewell()
