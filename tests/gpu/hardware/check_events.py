"""cuda_event and cuda_profiler."""

from frame import check


@check()
def known_kernel(gpu):
    """Without timemory. If this fails, the other checks have nothing to go by."""
    done = gpu.run(gpu.compile("events.cu"), "known_kernel")
    gpu.close(done.printed["seconds"], 0.05, 0.02, "CUDA's events against the kernel's length")
