"""3.3's other name for timemory.bundle."""

from .bundle import auto_timer, auto_tuple, marker, rss_usage, timer

__all__ = ["auto_timer", "auto_tuple", "marker", "rss_usage", "timer"]
