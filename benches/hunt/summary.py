"""Judges the trials' outputs, and puts their times in tables."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from catalogue import Program
from report import BASELINE, markdown
from trials import RESULTS

OURS = "ours"
# The builds may fuse and approximate differently.
TOLERANCES = {"f16": 1e-2, "bf16": 4e-2, "f32": 1e-3, "f64": 1e-5}
# From best to worst. The third is for a kernel that, built by nvcc, disagrees with itself.
AGREEMENTS = SAME, CLOSE, VARYING, DIFFERENT = "same bytes", "close", "vary by run", "DIFFERENT"


@dataclass(frozen=True)
class Row:
    program: Program
    kernel: str
    microseconds: float
    ratio: float
    registers: tuple[int, int]
    agreement: str


def float_types(parameter: Any) -> list[str]:
    """What a parameter of this type may point to. Integers must be the same."""
    pointee = parameter.get("pointer", {}).get("pointee") if isinstance(parameter, dict) else None
    if isinstance(pointee, dict):
        element = pointee.get("scalar") or pointee.get("vector", {}).get("element")
        # A vector of integers is how kernels move any type in bulk.
        if element in TOLERANCES or "scalar" in pointee:
            return [element] * (element in TOLERANCES)
    return list(TOLERANCES)


def agreement(builds: Any, contender: str, parameters: Sequence[Any]) -> str:
    unsteady = {it["region"] for it in builds[BASELINE]["differences"]}

    def judge(difference: Any) -> str:
        place = difference["parameter"]
        types = float_types(parameters[place] if place >= 0 else None)
        if any(difference["errors"][name] <= TOLERANCES[name] for name in types):
            return CLOSE
        return VARYING if difference["region"] in unsteady else DIFFERENT

    return max(map(judge, builds[contender]["differences"]), key=AGREEMENTS.index, default=SAME)


def read(program: Program, folder: Path, contender: str = OURS) -> tuple[list[Row], list[str]]:
    """A row for each kernel that was timed, and the faults of our build."""
    own = folder / program.slug
    types = json.loads((own / f"{contender}.types").read_text())
    trials = map(json.loads, (own / RESULTS).read_text().splitlines())
    rows, faults = [], []
    for kernel, trial in {it["kernel"]: it for it in trials if "builds" in it}.items():
        builds = trial["builds"]
        if contender not in builds:
            faults.append(f"{program.name}: {kernel}: {trial['faults']}")
        # With nothing written, nothing shows that the builds did the same work.
        elif trial["written_bytes"]:
            theirs, ours = builds[BASELINE], builds[contender]
            time = min(theirs["microseconds"])
            ratio = min(ours["microseconds"]) / time
            registers = theirs["registers"], ours["registers"]
            outputs = agreement(builds, contender, types[ours["symbol"]])
            rows.append(Row(program, kernel, time, ratio, registers, outputs))
            if outputs == DIFFERENT:
                faults.append(f"{program.name}: {kernel}: the outputs differ")
    return rows, faults


def each_kernel(rows: Sequence[Row]) -> str:
    header = ["Program", "Kernel", "nvcc, us", "Ours / nvcc", "Registers, nvcc / ours", "Outputs"]
    body = [
        [
            row.program.name,
            f"`{row.kernel.split('(')[0][:60]}`",
            f"{row.microseconds:.1f}",
            f"{row.ratio:.3f}",
            " / ".join(map(str, row.registers)),
            row.agreement,
        ]
        for row in sorted(rows, key=lambda row: -row.ratio)
    ]
    return markdown(header, body)


def totals(parts: Mapping[str, Sequence[Row]]) -> str:
    header = [
        "Part",
        "Kernels",
        "Geometric mean",
        "Below 0.95",
        "Above 1.05",
        "Above 1.10",
        "Worst",
    ]
    body = []
    for name, rows in parts.items():
        if ratios := [row.ratio for row in rows]:
            counts = [sum(it < 0.95 for it in ratios)]
            counts += [sum(it > limit for it in ratios) for limit in (1.05, 1.10)]
            mean, worst = f"{geometric_mean(ratios):.3f}", f"{max(ratios):.2f}"
            body.append([name, str(len(ratios)), mean, *map(str, counts), worst])
    return markdown(header, body)
