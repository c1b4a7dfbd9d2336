"""Runs one kernel of the suite under PoCL, for cpu-bench.

Usage: pocl.py FOLDER KERNEL N GRID_X GRID_Y BLOCK_X BLOCK_Y
FOLDER holds the arrays `a`, `b` and `out`. Each line on standard input asks for one run and names
a clock, and is answered with its seconds. At the end of the input, `out` is written back.
"""

import re
import sys
import time
from pathlib import Path

import numpy as np
import pyopencl as cl

QUERIES = {
    "threadIdx": "get_local_id",
    "blockIdx": "get_group_id",
    "blockDim": "get_local_size",
    "gridDim": "get_num_groups",
}


def with_opencl_indices(cuda: str) -> str:
    """Spells the indices as an OpenCL author would, so that PoCL's vectoriser knows them."""
    pattern = rf"({'|'.join(QUERIES)})\.([xyz])"
    return re.sub(pattern, lambda m: f"{QUERIES[m[1]]}({'xyz'.index(m[2])})", cuda)


def main() -> None:
    folder, name = Path(sys.argv[1]), sys.argv[2]
    n, grid_x, grid_y, block_x, block_y = map(int, sys.argv[3:])
    platform = next(p for p in cl.get_platforms() if "Portable" in p.name)
    context = cl.Context(platform.get_devices()[:1])
    queue = cl.CommandQueue(context)
    kernels = Path(__file__).parent / "kernels"
    source = (kernels / "suite.cl").read_text()
    source += with_opencl_indices((kernels / "suite.cu").read_text())
    kernel = cl.Kernel(cl.Program(context, source).build(), name)

    arrays = [np.fromfile(folder / array, np.float32) for array in ("out", "a", "b")]
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    buffers = [cl.Buffer(context, flags, hostbuf=array) for array in arrays]
    kernel.set_args(*buffers, np.int32(n))
    threads = (grid_x * block_x, grid_y * block_y)
    for line in sys.stdin:
        clock = {"Wall": time.perf_counter, "Cpu": time.process_time}[line.strip()]
        start = clock()
        cl.enqueue_nd_range_kernel(queue, kernel, threads, (block_x, block_y))
        queue.finish()
        print(clock() - start, flush=True)
    cl.enqueue_copy(queue, arrays[0], buffers[0])
    arrays[0].tofile(folder / "out")


if __name__ == "__main__":
    main()
