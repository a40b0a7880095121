"""Bar charts of profiles: `python -m timemory.plotting`, or `timemory-plotter`."""
