from .. import _profiler_command
from . import Profiler, config


def main(words: list[str] | None = None) -> None:
    _profiler_command.main(Profiler, config, "Measures each call of a Python function.", words)


if __name__ == "__main__":
    main()
