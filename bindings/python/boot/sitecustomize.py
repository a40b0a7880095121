"""Starts the function profiler in each interpreter under `timemory run --python`."""
