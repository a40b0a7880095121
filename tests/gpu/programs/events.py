"""Loads CUDA only after timemory has begun to measure, as `import torch` would."""

from ctypes import CDLL, byref, c_uint64, c_void_p, pointer

from timemory.component import CudaEvent

timer = CudaEvent("marked").push()
timer.start().stop()

runtime, driver = CDLL("libcudart.so.13"), CDLL("libcuda.so.1")
stream, kernel = c_void_p(), c_void_p()
assert runtime.cudaStreamCreateWithFlags(byref(stream), 1) == 0
assert driver.cuModuleGetFunction(byref(kernel), None, b"spin") == 0


def spin(ms):
    arguments = byref(pointer(c_uint64(ms * 1_000_000)))
    assert driver.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, arguments, None) == 0


timer.start().mark_begin(stream.value)
spin(2)
first = timer.mark_end(stream.value).stop().get_raw()
timer.start(stream.value)
spin(3)
print(first, timer.stop().get(), timer.laps())
timer.pop()
