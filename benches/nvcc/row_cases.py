"""Inputs and expected results for kernels/rows.cu. A function has its kernel's name."""

from ctypes import c_int, c_size_t

import torch
from case import Argument, Case, blocks, uniform


def dot_rows() -> Case:
    tokens, inputs, outputs = 1024, 768, 1536
    x, weights = torch.randn(tokens, inputs), torch.randn(outputs, inputs)
    out, expected = torch.zeros(tokens, outputs), x.double() @ weights.double().T
    arguments: list[Argument] = [out, x, weights, c_int(inputs), c_int(outputs)]
    return Case((tokens // 32, outputs // 32), (32, 32), arguments, [(out, expected)], 1e-4)


def normalise_rows() -> Case:
    rows, columns = 32768, 768
    x, gains, out = torch.randn(rows, columns), torch.randn(columns), torch.zeros(rows, columns)
    expected = x.double() * x.double().square().mean(1, keepdim=True).rsqrt() * gains
    return Case(blocks(rows, 128), (128,), [out, x, gains, c_int(columns)], [(out, expected)])


def column_sum() -> Case:
    rows, columns = 8192, 3072
    x, sums = torch.randn(rows, columns).bfloat16(), torch.zeros(columns)
    arguments: list[Argument] = [sums, x, c_int(rows), c_int(columns)]
    return Case((columns,), (512,), arguments, [(sums, x.double().sum(0))], 1e-4)


def padded_rows() -> Case:
    rows, columns = 16384, 2047
    x, gains, sums = torch.randn(rows, columns + 1), torch.randn(rows), torch.zeros(rows)
    arguments: list[Argument] = [c_size_t(0), sums, x, gains, c_int(columns)]
    return Case((rows,), (32,), arguments, [(sums, x[:, :-1].double().sum(1) * gains)], 1e-4)


def least_by_class() -> Case:
    rows, columns = 1 << 17, 256
    x, least = torch.randint(1 << 20, (columns, rows)), torch.zeros(8, rows).int()
    expected = torch.full((8, rows), 1 << 30).scatter_reduce(0, x % 8, x, "amin")
    return Case(blocks(rows), (256,), [least, x.int(), c_int(columns)], [(least, expected)], 0)


def repeated_powers() -> Case:
    n = 1 << 23
    t, out = uniform(1, 9, n, dtype=torch.float64), torch.zeros(n, dtype=torch.float64)
    power, decay = (t / 3) ** -0.2 / (1 + (t / 7) ** 0.7), (-2 / t).exp()
    expected = power * decay / torch.where(t > 2, 1 + decay, 1) + t.sqrt() * power
    return Case(blocks(n), (256,), [out, t], [(out, expected)], 1e-12)
