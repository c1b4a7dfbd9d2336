"""Inputs and expected results for kernels/tensor.cu. A function has its kernel's name."""

from ctypes import c_double, c_float, c_int

import torch
from case import Argument, Case


def direct(stored: torch.dtype, result: torch.dtype, side: int, tolerance: float) -> Case:
    n = 2048
    a, b = (torch.randn(n, n).to(stored) for _ in range(2))
    c, number = torch.randn(n, n, dtype=result), c_double if result == torch.float64 else c_float
    arguments: list[Argument] = [c, a, b, c_int(n), number(2), number(0.5)]
    expected = 2 * a.double() @ b.double().T + c.double() / 2
    return Case((n // (4 * side),) * 2, (128, 4), arguments, [(c, expected)], tolerance)


def wmma_direct_f16() -> Case:
    return direct(torch.float16, torch.float32, 16, 1e-4)


def wmma_direct_tf32() -> Case:
    return direct(torch.float32, torch.float32, 16, 5e-3)


def wmma_direct_f64() -> Case:
    return direct(torch.float64, torch.float64, 8, 1e-12)


def staged(stored: torch.dtype, result: torch.dtype) -> Case:
    """The factors are small integers, so that even sums of halves are exact."""
    n = 4096
    a, b = (torch.randint(-2, 3, (n, n)).to(stored) for _ in range(2))
    c = torch.zeros(n, n, dtype=result)
    return Case((n // 128,) * 2, (256,), [c, a, b, c_int(n)], [(c, a.double() @ b.double().T)], 0)


def wmma_staged_f16() -> Case:
    return staged(torch.float16, torch.float16)


def wmma_staged_bf16() -> Case:
    return staged(torch.bfloat16, torch.float32)


def wmma_staged_s8() -> Case:
    return staged(torch.int8, torch.int32)


def wmma_skinny() -> Case:
    rows, inputs, outputs = 128, 4096, 8192
    x, weights = torch.randn(rows, inputs).half(), torch.randn(inputs, outputs).half()
    out = torch.zeros(rows, outputs, dtype=torch.float16)
    arguments: list[Argument] = [out, x, weights, c_int(inputs), c_int(outputs)]
    expected = (x.double() @ weights.double()).relu()
    grid, shared_bytes = (outputs // 128, rows // 8), 2 * 32 * 136 * 2
    return Case(grid, (128,), arguments, [(out, expected)], 1e-3, shared_bytes)
