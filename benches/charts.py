#!/usr/bin/env python3
"""Draws the charts of docs/performance.md from its tables, so that each figure is written once.

With --check, fails if a chart is out of date.
"""

import argparse
import html
import math
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
WIDTH, TOP, PITCH = 720, 36, 16
FASTER, SLOWER = "#2166ac", "#b2182b"

Row = list[str]
Bar = tuple[str, float]


@dataclass(frozen=True)
class Chart:
    """Bars that start at 1, on a logarithmic scale, from the table that has `heading`."""

    name: str
    title: str
    heading: str
    bars: Callable[[Row], Sequence[Bar]]


def number(cell: str) -> float:
    return float(cell.replace("*", ""))


def column(index: int, *, inverse: bool = False) -> Callable[[Row], Sequence[Bar]]:
    return lambda row: [(row[0], number(row[index]) ** (-1 if inverse else 1))]


def math_bars(row: Row) -> Sequence[Bar]:
    return [(row[0], max(number(row[index]) for index in (2, 3, 5, 6)))]


def copy_bars(row: Row) -> Sequence[Bar]:
    kinds = {"upload": 1, "download": 3, "to_vec": 5}
    return [(f"{row[0]}, {kind}", number(row[i]) / number(row[i + 1])) for kind, i in kinds.items()]


def cpu_bars(row: Row) -> Sequence[Bar]:
    return [(f"{row[0]} / PoCL", number(row[4])), (f"{row[0]} / rayon", number(row[6]))]


CHARTS = [
    Chart("nvcc", "Our time over nvcc's", "Registers, nvcc / ours", column(2)),
    Chart("app", "Our time over nvcc's", "nvcc, ms", column(3)),
    Chart("math", "Our time over libdevice's, in the worst case", "f32 calls/ns", math_bars),
    Chart("cpu", "Our time over PoCL's and rayon's", "Ours / PoCL", cpu_bars),
    Chart("decode", "Our time over numpy's", "Ours / numpy", column(3)),
    Chart("elementwise", "Our time over PyTorch's", "Ours / PyTorch", column(5, inverse=True)),
    Chart("copies", "Our time over cudarc's", "Download to a slice", copy_bars),
    Chart("simulator", "The simulator's time over the CPU's", "`sim` / `cpu`", column(3)),
    Chart("build", "Our CPU time over that of nvcc --ptx", "With all cached", column(3)),
]


def rows_under(heading: str, page: str) -> Iterator[Row]:
    tables = (table.splitlines() for table in re.findall(r"(?:^\|.*\n)+", page, re.MULTILINE))
    for line in next(table for table in tables if heading in table[0])[2:]:
        yield [cell.strip() for cell in line.strip("|").split("|")]


def draw(title: str, bars: Sequence[Bar]) -> str:
    ratios = [0.9, 1.1, *(ratio for _, ratio in bars)]
    low, high = math.log(min(ratios)), math.log(max(ratios))
    bottom = TOP + PITCH * len(bars)

    def x(ratio: float) -> float:
        return round(360 + 320 * (math.log(ratio) - low) / (high - low), 1)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 10}" '
        f'width="{WIDTH}" font-family="sans-serif" font-size="11">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{WIDTH // 2}" y="20" text-anchor="middle" font-size="13">'
        f"{title}; lower is faster</text>",
    ]
    for index, (label, ratio) in enumerate(bars):
        y, (left, right) = TOP + PITCH * index, sorted([x(ratio), x(1)])
        colour, side, at = (SLOWER, "start", right + 4) if ratio > 1 else (FASTER, "end", left - 4)
        weight = ' font-weight="bold"' if label.startswith("**") else ""
        name = html.escape(label.strip("*").replace("`", ""))
        parts.append(
            f'<text x="320" y="{y + 10}" text-anchor="end"{weight}>{name}</text>'
            f'<rect x="{left}" y="{y}" width="{right - left:.1f}" height="12" fill="{colour}"/>'
            f'<text x="{at:.1f}" y="{y + 10}" text-anchor="{side}"{weight}>{ratio:.2f}</text>'
        )
    parts.append(f'<path d="M{x(1)} {TOP - 4}V{bottom}" stroke="black"/></svg>')
    return "\n".join(parts) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    is_check = parser.parse_args().check
    page = (DOCS / "performance.md").read_text()
    for chart in CHARTS:
        bars = [bar for row in rows_under(chart.heading, page) for bar in chart.bars(row)]
        path, picture = DOCS / f"images/{chart.name}.svg", draw(chart.title, bars)
        if not is_check:
            path.write_text(picture)
        elif not path.exists() or path.read_text() != picture:
            sys.exit(f"{path} differs from its table; run benches/charts.py")


if __name__ == "__main__":
    main()
