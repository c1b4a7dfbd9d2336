"""Inputs and expected results for kernels/tiles.cu. A function has its kernel's name."""

from ctypes import c_int

import torch
from case import Argument, Case


def byte_tile() -> Case:
    n = 8192
    image = torch.randint(256, (n // 64, 64, n), dtype=torch.uint8)
    out = torch.zeros_like(image)
    return Case((n // 64,) * 2, (256,), [out, image, c_int(n)], [(out, image.flip(1))], 0)


def wmma_cast_bf16() -> Case:
    """The factors are small integers, so that the sums are exact."""
    n = 2048
    a, b = (torch.randint(-2, 3, (n, n)).bfloat16() for _ in range(2))
    c = torch.zeros(n, n)
    return Case((n // 64,) * 2, (128,), [c, a, b, c_int(n)], [(c, a.double() @ b.double().T)], 0)


def bounded(n: int, depth: int) -> Case:
    a, b, c = torch.randn(n, depth), torch.randn(n, depth), torch.zeros(n, n)
    arguments: list[Argument] = [c, a, b, c_int(n), c_int(depth)]
    return Case((n // 128,) * 2, (16, 16), arguments, [(c, a.double() @ b.double().T)], 1e-4)


def sgemm_bounded() -> Case:
    return bounded(4096, 192)


def sgemm_bounded_shared() -> Case:
    return bounded(4096, 768)


def dynamic_tile() -> Case:
    rows, width, length, threads = 16384, 2048, 2000, 128
    x, out = torch.randn(rows, length), torch.zeros(rows, threads)
    tile = torch.nn.functional.pad(x.double(), (0, width - length))
    expected = tile.view(rows, -1, threads, 2, 2).prod(4).sum((1, 3))
    arguments: list[Argument] = [out, x, c_int(width), c_int(length)]
    return Case((rows,), (threads,), arguments, [(out, expected)], 1e-4, 4 * width)
