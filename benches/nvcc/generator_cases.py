"""Inputs and expected results for kernels/generators.cu. A function has its kernel's name."""

import math
from collections.abc import Callable, Iterator
from ctypes import c_size_t
from itertools import count, islice
from typing import TypeAlias

import torch
from case import Case, blocks
from torch import Tensor

THREADS = 1 << 20
DRAWS = 256
SEED = 1234
WORD = (1 << 32) - 1
# The references follow only these threads.
SAMPLE = slice(0, None, 4099)

# Each item holds the next number of every sampled thread.
Draws: TypeAlias = Iterator[Tensor]


def unit(words: Tensor) -> Tensor:
    return (words.float() * 2.0**-32 + 2.0**-33).double()


def normals(uniform: Draws) -> Draws:
    for size in uniform:
        radius, angle = (-2 * size.log()).sqrt(), 2 * math.pi * next(uniform)
        yield from (radius * angle.sin(), radius * angle.cos())


def total(draws: Draws) -> Tensor:
    return torch.stack(list(islice(draws, DRAWS))).sum(0)


def shifted(register: list[Tensor]) -> list[Tensor]:
    old, new = register[0] ^ register[0] >> 2, register[4]
    return [*register[1:], (new ^ new << 4 ^ old ^ old << 1) & WORD]


def xorwow(state: Tensor) -> Draws:
    counter, *register = state.T[:6]
    for step in count(1):
        register = shifted(register)
        yield unit(register[4] + counter + 362437 * step & WORD)


def mrg(state: Tensor) -> Draws:
    first, second = 4294967087, 4294944443
    x, y = list(state.T[:3]), list(state.T[3:6])
    while True:
        x = [*x[1:], (1403580 * x[1] - 810728 * x[0]) % first]
        y = [*y[1:], (527612 * y[2] - 1370589 * y[0]) % second]
        yield (((x[2] - y[2] - 1) % first + 1).double() / (first + 1)).float().double()


def philox() -> Draws:
    thread = torch.arange(THREADS)[SAMPLE]
    for block in count():
        a, b, c, d = thread * 0 + block, thread * 0, thread, thread * 0
        for turn in range(10):
            p, q = a * 0xD2511F53, c * 0xCD9E8D57
            a, b = (q >> 32 ^ b ^ SEED + turn * 0x9E3779B9) & WORD, q & WORD
            c, d = (p >> 32 ^ d ^ turn * 0xBB67AE85) & WORD, p & WORD
        yield from map(unit, (a, b, c, d))


def from_states(draws: Callable[[Tensor], Draws]) -> Case:
    # Both kinds of state are six words of the generator, and six for a spare normal number.
    states = torch.zeros(THREADS, 12, dtype=torch.int32)
    states[:, :6] = torch.randint(1, 1 << 31, (THREADS, 6))
    sums = torch.zeros(THREADS)
    expected = total(draws(states[SAMPLE].long()))
    return Case(
        blocks(THREADS), (256,), [sums, states, states.clone()], [(sums[SAMPLE], expected)], 1e-4
    )


def from_seed(draws: Draws) -> Case:
    sums = torch.zeros(THREADS)
    results = [(sums[SAMPLE], total(draws))]
    return Case(blocks(THREADS), (256,), [sums, c_size_t(SEED), c_size_t(0)], results, 1e-4)


def xorwow_uniform() -> Case:
    return from_states(xorwow)


def xorwow_normal() -> Case:
    return from_states(lambda state: normals(xorwow(state)))


def mrg_uniform() -> Case:
    return from_states(mrg)


def mrg_normal() -> Case:
    return from_states(lambda state: normals(mrg(state)))


def philox_uniform() -> Case:
    return from_seed(philox())


def philox_uniform4() -> Case:
    return from_seed(philox())


def philox_normal4() -> Case:
    return from_seed(normals(philox()))


def xorwow_start() -> Case:
    threads = 1 << 17
    place = 1 << torch.arange(32)

    def to_bits(words: Tensor) -> Tensor:
        return (words[..., None] & place != 0).flatten(-2).double()

    def to_words(bits: Tensor) -> Tensor:
        return (bits.long().unflatten(-1, (5, 32)) * place).sum(-1)

    # A step is a matrix over GF(2), and subsequences lie 2^67 steps apart.
    jump = to_bits(torch.stack(shifted(list(to_words(torch.eye(160)).T)), -1))
    for _ in range(67):
        jump = jump @ jump % 2
    low, high = (SEED ^ 0xAAD26B49) * 1099087573 & WORD, 0xF7DCEFDD * 2591861531 & WORD
    seeded = [123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low]
    registers = to_bits(torch.tensor([seeded]))
    while len(registers) < threads:
        registers, jump = torch.cat([registers, registers @ jump % 2]), jump @ jump % 2
    states = torch.zeros(threads, 12, dtype=torch.int32)
    results = [(states[:, 1:6], to_words(registers).int())]
    return Case(blocks(threads), (256,), [states, c_size_t(SEED)], results, 0)
