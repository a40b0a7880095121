"""Starts the function profiler in each interpreter under `timemory run --python`.

Any Python may import this, however old, so it has no annotations and hence no functions.
"""

import os
import sys

_here = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [_entry for _entry in sys.path if os.path.abspath(_entry) != _here]
_path = list(sys.path)

# The interpreter's own package comes first, then the one that was installed with the command.
_site = os.path.join("lib", "python" + ".".join(map(str, sys.version_info[:2])), "site-packages")
for _levels in (3, 4):
    _above = os.path.normpath(os.path.join(_here, *[os.pardir] * _levels))
    for _home in (os.path.join(_above, _site), _above):
        if os.path.exists(os.path.join(_home, "timemory", "_native.pyi")):
            sys.path.append(_home)
try:
    from timemory import _native

    _native.suppress_wrappers(True)
    try:
        from timemory import profiler

        profiler._profile_main()
    finally:
        _native.suppress_wrappers(False)
except (ImportError, SyntaxError):
    pass  # the command says so, if no interpreter was profiled
finally:
    sys.path[:] = _path

# The module that this one hides. If there is none, `site` expects the error.
_self = sys.modules.pop("sitecustomize")
__import__("sitecustomize")
