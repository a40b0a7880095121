"""The hardware counters, as `timemory avail -H` lists them."""


def get_info() -> list[tuple[str, bool, str]]:
    """The name, availability and summary of each. This version can read none."""
    return []
