from .. import _profiler_command
from . import Tracer, config


def main(words: list[str] | None = None) -> None:
    _profiler_command.main(Tracer, config, "Measures each line of Python source.", words)


if __name__ == "__main__":
    main()
