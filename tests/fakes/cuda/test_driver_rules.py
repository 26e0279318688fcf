"""The test driver is of use only if it refuses what a real one would."""

import sys

import pytest
from harness import BUILD, execute, fake_gpu

# Loads the 16x32 tile and defines launch(), which multiplies 4x4 matrices unless told otherwise.
PRELUDE = f"""
from ctypes import *
cuda = CDLL("libcuda.so.1")
context, module, kernel, memory = c_void_p(), c_void_p(), c_void_p(), c_uint64()
image = open("{BUILD}/generated/flopcheck-cuda/tiled_16x32.fatbin", "rb").read()
def start():
    cuda.cuInit(0)
    cuda.cuDevicePrimaryCtxRetain(byref(context), 0)
    cuda.cuCtxSetCurrent(context)
    cuda.cuMemAlloc_v2(byref(memory), c_size_t(192))
    cuda.cuMemcpyHtoD_v2(memory, bytes(192), c_size_t(192))
    return (cuda.cuModuleLoadDataEx(byref(module), image, 0, None, None)
            or cuda.cuModuleGetFunction(byref(kernel), module, b"gemm_tiled"))
def launch(m=4, threads=32, shared=0, skew=0):
    values = [c_int(n) for n in (m, 4, 4, 1)]
    values += [c_uint64(memory.value + n) for n in (0, 64, 128 + skew)]
    addresses = (c_void_p * 7)(*map(addressof, values))
    return cuda.cuLaunchKernel(kernel, 1, 1, 1, threads, 1, 1, shared, None, addresses, None)
def read(size=192):
    return cuda.cuMemcpyDtoH_v2(create_string_buffer(size), memory, c_size_t(size))
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "calls, settings, codes",
    [
        ("start(), launch(), read()", {}, "0 0 0"),
        ("cuda.cuDeviceGetCount(byref(c_int()))", {}, "3"),
        ("cuda.cuInit(0), cuda.cuMemAlloc_v2(byref(memory), 4)", {}, "0 201"),
        ("start(), launch(threads=64), launch(shared=49152)", {}, "0 1 1"),
        ("start(), read(193)", {}, "0 1"),
        ("start(), launch(m=5), read(), cuda.cuCtxSynchronize()", {}, "0 0 700 700"),
        ("start(), launch(m=1, skew=4), read()", {}, "0 0 716"),
        ("start(), cuda.cuModuleUnload(module), launch()", {}, "0 0 400"),
        ("start()", {"devices": 37}, "209"),
    ],
)
def test_calls_return(calls, settings, codes):
    done = execute([sys.executable, "-c", f"{PRELUDE}\nprint({calls})"], fake_gpu(**settings))
    assert done.stdout.strip() == codes, done.stderr
