#!/usr/bin/env python3
"""Derives the tables with which the random generators skip ahead. Needs clang-format.

A step of each generator is a linear map M. If P is its characteristic polynomial, then M^n is
(x^n mod P) evaluated at M, so a few coefficients stand for a whole matrix.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TypeAlias

HEADER = Path(__file__).resolve().parents[1] / "gpu-build/include/gpu/detail/random/jumps.h"
WORD = (1 << 32) - 1

XORWOW_BITS = 160
XORWOW_SUBSEQUENCE = 1 << 67

# Each component's modulus, and the weights of its last three values, oldest first.
MRG_COMPONENTS = (
    ((1 << 32) - 209, (-810728, 1403580, 0)),
    ((1 << 32) - 22853, (-1370589, 0, 527612)),
)
# Sequences lie 2^127 apart, and their count has 64 bits.
MRG_POWERS = 127 + 64

Table: TypeAlias = "int | list[Table]"


def xorwow_low_bits() -> Iterator[int]:
    """The lowest bit of each word that Marsaglia's shift register makes."""
    window = [1, 0, 0, 0, 0]
    while True:
        old, new = window[0] ^ window[0] >> 2, window[4]
        window = [*window[1:], (new ^ new << 4 ^ old ^ old << 1) & WORD]
        yield window[4] & 1


def minimal_polynomial(bits: list[int]) -> int:
    """By Berlekamp and Massey. Bit i of the result is the coefficient of x^i."""
    current, previous, length, gap, history = 1, 1, 0, 1, 0
    for count, bit in enumerate(bits):
        history = history << 1 | bit
        if (history & current).bit_count() % 2:
            mended = current ^ previous << gap
            if 2 * length <= count:
                previous, length, gap = current, count + 1 - length, 0
            current = mended
        gap += 1
    return int(f"{current:0{length + 1}b}"[::-1], 2)


def binary_power_of_x(exponent: int, modulus: int) -> int:
    """x^exponent modulo a polynomial over GF(2)."""
    power = 1
    for bit in f"{exponent:b}":
        # Squaring spreads the coefficients out.
        power = int("0".join(f"{power:b}"), 2) << int(bit)
        while (excess := power.bit_length() - modulus.bit_length()) >= 0:
            power ^= modulus << excess
    return power


def xorwow_table(unit: int) -> Table:
    """For each hexadecimal place and each digit but 0, the jump by that many units."""
    modulus = minimal_polynomial(list(islice(xorwow_low_bits(), 2 * XORWOW_BITS)))
    if modulus.bit_length() != XORWOW_BITS + 1:
        raise SystemExit("the recurrence does not have the full degree")

    def words(steps: int) -> Table:
        power = binary_power_of_x(steps, modulus)
        return [power >> at & WORD for at in range(0, XORWOW_BITS, 32)]

    return [[words(unit * digit << 4 * place) for digit in range(1, 16)] for place in range(16)]


def mrg_powers(modulus: int, weights: tuple[int, int, int]) -> Iterator[Table]:
    """x^(2^k) for k = 0, 1, ..., modulo x^3 less the weighted lower powers."""
    power = [0, 1, 0]
    while True:
        yield list(power)
        square = [0] * 5
        for i, a in enumerate(power):
            for j, b in enumerate(power):
                square[i + j] += a * b
        for top in (4, 3):
            for i, weight in enumerate(weights):
                square[top - 3 + i] += square[top] * weight
        power = [coefficient % modulus for coefficient in square[:3]]


def mrg_table() -> Table:
    rows = zip(*(mrg_powers(*component) for component in MRG_COMPONENTS), strict=True)
    return [list(row) for row in islice(rows, MRG_POWERS)]


def braces(table: Table) -> str:
    if isinstance(table, int):
        return f"0x{table:08x}"
    return "{" + ", ".join(map(braces, table)) + "}"


def accessor(comment: str, signature: str, shape: str, table: Table, entry: str) -> str:
    return (
        f"// {comment}\n__GPU_INLINE const u32* {signature} {{\n"
        f"static constexpr u32 table{shape} = {braces(table)};\nreturn table{entry};\n}}"
    )


def derive() -> str:
    """The formatted header."""
    xorwow = [
        accessor(
            f"The 160 coefficients of the jump by `digit` * 16^`place` {name}s, lowest first.",
            f"xorwow_{name}_jump(u32 place, u32 digit)",
            "[16][15][5]",
            xorwow_table(unit),
            "[place][digit - 1]",
        )
        for name, unit in (("step", 1), ("subsequence", XORWOW_SUBSEQUENCE))
    ]
    mrg = accessor(
        "The three coefficients of a component's jump by 2^`power` steps, lowest first.",
        "mrg_jump(u32 power, u32 component)",
        f"[{MRG_POWERS}][2][3]",
        mrg_table(),
        "[power][component]",
    )
    opening = "// Written by scripts/jump_tables.py. Do not edit.\n#pragma once"
    namespace = "namespace __gpu::random"
    text = "\n\n".join([opening, namespace + " {", *xorwow, mrg, "}  // " + namespace]) + "\n"
    command = [os.environ.get("CLANG_FORMAT", "clang-format-22"), f"--assume-filename={HEADER}"]
    return subprocess.check_output(command, input=text, text=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="compare, and write nothing")
    if not parser.parse_args().check:
        HEADER.write_text(derive())
    elif HEADER.read_text() != derive():
        print(f"{HEADER} is not what this script derives", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
