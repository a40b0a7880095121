"""Profiles through Hatchet: `python -m timemory.analyze`, or `timemory-analyze`."""
