"""Inputs and expected results for kernels/cub.cu. A function has its kernel's name."""

from ctypes import c_int

import torch
from case import Case
from torch import Tensor

THREADS = 256
ROWS = 1 << 17
TILES = 1 << 13
# Enough blocks of a grid-stride loop to fill any current chip several times.
STRIDED = (4096,)


def integers(limit: int, *shape: int) -> Tensor:
    return torch.randint(-limit, limit, shape, dtype=torch.int32)


def over_rows(x: Tensor, expected: Tensor) -> Case:
    out = torch.zeros_like(expected, dtype=x.dtype)
    tolerance = 1e-5 if x.is_floating_point() else 0
    return Case(STRIDED, (THREADS,), [out, x, c_int(ROWS)], [(out, expected)], tolerance)


def row_sums(x: Tensor) -> Case:
    return over_rows(x, x.double().sum(1))


def row_scans(x: Tensor) -> Case:
    return over_rows(x, x.double().cumsum(1) - x)


def sorted_tiles(x: Tensor, expected: Tensor) -> Case:
    out = torch.zeros_like(x, dtype=torch.int32)
    return Case((TILES,), (THREADS,), [out, x], [(out, expected)], 0)


def cub_reduce() -> Case:
    return row_sums(torch.randn(ROWS, THREADS))


def cub_reduce_integers() -> Case:
    return row_sums(integers(1000, ROWS, THREADS))


cub_reduce_raking = cub_reduce


def cub_argmax() -> Case:
    width = 200
    x, out = torch.randn(ROWS, width), torch.zeros(ROWS, dtype=torch.int32)
    return Case((ROWS,), (THREADS,), [out, x, c_int(width)], [(out, x.argmax(1))], 0)


def cub_scan() -> Case:
    return row_scans(integers(1000, ROWS, THREADS))


def cub_scan_warps() -> Case:
    return row_scans(torch.randn(ROWS, THREADS))


def cub_scan_tiles() -> Case:
    rows, width = 4096, 10000
    x = integers(1000, rows, width)
    out = torch.zeros_like(x)
    return Case((rows,), (THREADS,), [out, x, c_int(width)], [(out, x.cumsum(1))], 0)


def cub_radix_sort() -> Case:
    x = integers((1 << 31) - 1, TILES, THREADS * 16)
    return sorted_tiles(x, x.sort(1).values)


def cub_radix_argsort() -> Case:
    x = torch.randn(TILES, THREADS * 4)
    return sorted_tiles(x, x.sort(dim=1, descending=True, stable=True).indices)


def cub_merge_sort() -> Case:
    x = integers((1 << 31) - 1, TILES, THREADS * 7)
    return sorted_tiles(x, x.sort(1).values)
