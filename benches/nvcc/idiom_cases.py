"""Inputs and expected results for kernels/idioms.cu. A function has its kernel's name."""

from ctypes import Structure, c_int, c_size_t, c_uint32

import torch
from case import Argument, Case, blocks
from own_cases import sgemm
from torch import Tensor

# Python's integers are the reference for long arithmetic, and too slow for every element.
SAMPLE = slice(0, None, 1021)


def sgemm_plain() -> Case:
    return sgemm(4096, 128, (256,))


def channel_softmax() -> Case:
    pixels, channels = 1 << 21, 21
    x, out = torch.randn(channels, pixels), torch.zeros(channels, pixels)
    arguments: list[Argument] = [out, x, c_int(pixels), c_int(channels)]
    return Case(blocks(pixels), (256,), arguments, [(out, x.double().softmax(0))])


class Layout(Structure):
    _fields_ = (("rank", c_int), ("sizes", c_int * 16), ("strides", c_int * 16))


def permute() -> Case:
    x = torch.randn(16, 1024, 24, 64)
    view, out = x.transpose(1, 2), torch.zeros(x.numel())
    layout = Layout(view.dim(), tuple(view.shape), view.stride())
    return Case(blocks(x.numel()), (256,), [out, x, layout], [(out, view)], 0)


def gather_records() -> Case:
    n = 1 << 19
    x, out, order = torch.randn(n, 40), torch.zeros(n, 40), torch.randperm(n)
    return Case(blocks(n), (256,), [out, x, order.int()], [(out, x[order])], 0)


def random_limbs(n: int, limbs: int, top_bits: int) -> Tensor:
    numbers = torch.randint(1 << 32, (n, limbs))
    numbers[:, -1] >>= 32 - top_bits
    return numbers.int()


def from_limbs(numbers: Tensor) -> list[int]:
    rows = numbers.tolist()
    return [sum(limb % (1 << 32) << 32 * at for at, limb in enumerate(row)) for row in rows]


def to_limbs(number: int, limbs: int) -> tuple[int, ...]:
    return tuple((number >> 32 * at) % (1 << 32) for at in range(limbs))


def power_mod() -> Case:
    n, exponent, modulus = 1 << 20, 0xB5AD4ECE, (1 << 62) - 57
    bases = random_limbs(n, 2, 29)
    out = torch.zeros_like(bases)
    powers = [to_limbs(pow(base, exponent, modulus), 2) for base in from_limbs(bases[SAMPLE])]
    arguments: list[Argument] = [out, bases, c_size_t(exponent), c_size_t(modulus)]
    return Case(blocks(n), (256,), arguments, [(out[SAMPLE], torch.tensor(powers).int())], 0)


def spin() -> Case:
    n, steps = 1 << 21, 64
    turns, out = torch.nn.functional.normalize(torch.randn(n, 4)), torch.zeros(n, 4)
    real, axis = turns[:, :1].double(), turns[:, 1:].double()
    length = axis.norm(dim=1, keepdim=True)
    power = torch.complex(real, length) ** steps
    expected = torch.cat([power.real, power.imag * axis / length], 1)
    return Case(blocks(n), (256,), [out, turns, c_int(steps)], [(out, expected)], 1e-4)


class Residue(Structure):
    _fields_ = (("limbs", c_uint32 * 8),)


def montgomery() -> Case:
    n, squarings, modulus, radix = 1 << 19, 32, (1 << 253) - 0x9E3779B97F4A7C15F39CC061, 1 << 256
    inverse = -pow(modulus, -1, radix) % radix
    x = random_limbs(n, 8, 28)
    out, numbers = torch.zeros_like(x), from_limbs(x[SAMPLE])
    for _ in range(squarings):
        numbers = [(a * a + a * a * inverse % radix * modulus) // radix for a in numbers]
    expected = torch.tensor([to_limbs(number, 8) for number in numbers]).int()
    constants: list[Argument] = [Residue(to_limbs(modulus, 8)), c_int(inverse), c_int(squarings)]
    return Case(blocks(n), (256,), [out, x, *constants], [(out[SAMPLE], expected)], 0)


def conv_layer() -> Case:
    n, channels, side = 256, 32, 3
    x, out = torch.randn(channels, n, n), torch.zeros(channels, n, n)
    weights = torch.randn(channels, channels, side, side)
    patches = torch.nn.functional.unfold(x.double(), side, padding=side // 2)
    expected = weights.double().flatten(1) @ patches
    arguments: list[Argument] = [out, x, weights, c_int(n), c_int(channels), c_int(side)]
    return Case((n // 128, n, channels), (128,), arguments, [(out, expected)], 1e-4)


def solve_pivoted() -> Case:
    count, n = 1 << 21, 5
    # One large element in each row and column makes a system well conditioned.
    large = 6 * torch.eye(n)[torch.rand(count, n).argsort(1)]
    matrices, solutions = torch.rand(count, n, n) + large, torch.randn(count, n)
    sides = (matrices.double() * solutions[:, None]).sum(2, keepdim=True).float()
    systems, out = torch.cat([matrices, sides], 2).permute(1, 2, 0), torch.zeros(n, count)
    arguments: list[Argument] = [out, systems.contiguous(), c_int(count)]
    return Case(blocks(count), (256,), arguments, [(out, solutions.T)], 1e-4)
