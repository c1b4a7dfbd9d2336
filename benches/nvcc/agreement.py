"""Runs the kernels that test CUB and Thrust as we build them and as nvcc does, and compares them.

It also records digests of nvcc's results, against which the conformance suite checks other devices.
"""

import ctypes
import math
import re
from pathlib import Path

import torch
from case import Case
from driver import Kernel
from report import BASELINE
from torch import Tensor

WORDS = 1 << 16
WORD = 0xFFFFFFFF
SIZES = (1, 2, 7, 15)
# Zeros, infinities and NaNs, in the leading bits of each float format.
SPECIAL = (0, 0x7F800000, 0x7C000000, 0x7FFF0000)
# For `thrust::complex`, whose functions have no exact results.
TOLERANCE = 1e-4


def scrambled() -> Tensor:
    """This, `inputs` and `digest` have twins in the suite's cccl_sweep.rs."""
    words = torch.arange(1, WORDS + 1) * 2654435761 & WORD
    words = (words ^ words >> 15) * 1103515245 & WORD
    return words ^ words >> 13


def inputs() -> Tensor:
    words = scrambled()
    special = torch.tensor(SPECIAL)[words % len(SPECIAL)] | words & 1 << 31
    return torch.where((words >> 8) % 4 == 0, special, words).int()


def digest(results: Tensor) -> int:
    return int((results * (scrambled() | 1) & WORD).sum()) & WORD


def run(cubin: Path, name: str, block: tuple[int, ...], size: int) -> Tensor:
    words, results = inputs(), torch.zeros(WORDS, dtype=torch.int32)
    # Zeros would make every complex operand's parts the same.
    words = scrambled().int() if "complex" in name else words
    Kernel(cubin, name).launcher(Case((1,), block, [words, results, ctypes.c_int(size)], []))()
    torch.cuda.synchronize()
    return results


def differing(name: str, ours: Tensor, theirs: Tensor) -> list[int]:
    if "complex" in name:
        same = ours.view(torch.cfloat).isclose(theirs.view(torch.cfloat), TOLERANCE)
    else:
        same = ours == theirs
    return (~same).nonzero().flatten().tolist()


def compare(code: Path) -> tuple[list[str], list[str]]:
    """The differences, and a line of digests for each kernel of the sweeps."""
    torch.set_default_device("cuda")
    differences, digests = [], []
    for ptx in sorted((code / BASELINE).glob("*.ptx")):
        cubin = f"{ptx.stem}.cubin"
        kernels = re.findall(r"\.entry (\w+_(\d[\dx]*))\(", ptx.read_text())
        for name, shape in kernels:
            block = tuple(map(int, shape.split("x")))
            threads, line = math.prod(block), [name]
            # The sweeps' kernels take any number of valid threads.
            wider = (threads - 1 or 1, threads) if "sweep" in cubin else ()
            for size in sorted({*SIZES, *wider}):
                ours, theirs = (
                    run(code / it / cubin, name, block, size) for it in ("ours", BASELINE)
                )
                if places := differing(name, ours, theirs):
                    rows = sorted({place // threads for place in places})
                    differences.append(f"{name}, given {size}, differs in rows {rows[:20]}")
                if not theirs.any():
                    differences.append(f"{name}, given {size}, wrote nothing")
                line.append(f"{size}:{digest(theirs):08x}")
            if "sweep" in cubin:
                digests.append(" ".join(line))
        print(f"{ptx.stem}: compared {len(kernels)} kernels", flush=True)
    return differences, digests
