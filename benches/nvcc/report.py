"""The results, as a Markdown table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import geometric_mean

BASELINE = "nvcc"


@dataclass(frozen=True)
class Timing:
    microseconds: float
    registers: int
    correct: bool


@dataclass(frozen=True)
class Row:
    kernel: str
    timings: dict[str, Timing]

    def ratio(self, contender: str) -> float:
        return self.timings[contender].microseconds / self.timings[BASELINE].microseconds


def markdown(header: Sequence[str], body: Iterable[Sequence[str]]) -> str:
    rule = "|---|" + "--:|" * (len(header) - 1)
    lines = ["| " + " | ".join(cells) + " |" for cells in [header, *body]]
    return "\n".join([lines[0], rule, *lines[1:]])


def table(rows: Sequence[Row]) -> str:
    others = [name for name in rows[0].timings if name != BASELINE]
    body = [
        [
            f"`{row.kernel}`",
            f"{row.timings[BASELINE].microseconds:.1f}",
            *(f"{row.ratio(name):.3f}" for name in others),
            " / ".join(str(row.timings[name].registers) for name in (BASELINE, others[0])),
        ]
        for row in rows
    ]
    ratios = [[row.ratio(name) for row in rows] for name in others]
    body.append(["**Geometric mean**", "", *(f"**{geometric_mean(r):.3f}**" for r in ratios), ""])
    body.append(["**Worst**", "", *(f"**{max(r):.3f}**" for r in ratios), ""])
    return markdown(["Kernel", "nvcc, us", *others, f"Registers, nvcc / {others[0]}"], body)
