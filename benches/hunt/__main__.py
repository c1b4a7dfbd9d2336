"""Times other people's kernels beside nvcc's build of them, to find where we are slow."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "nvcc"))

import catalogue
import compilers
import summary
import trials
from catalogue import HERE, Program
from suite import REPOSITORY

# Programs prepare their inputs side by side, and take turns on the GPU.
RUNNING_AT_ONCE = 8
SECONDS_FOR_A_RUN = 120


def build(programs: Sequence[Program], folder: Path, arch: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    compilers.build_interposer(folder, arch)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda it: compilers.build_program(it, folder, arch), programs))


def run(programs: Sequence[Program], folder: Path) -> None:
    with ThreadPoolExecutor(RUNNING_AT_ONCE) as pool:
        endings = pool.map(lambda it: trials.run_program(it, folder, SECONDS_FOR_A_RUN), programs)
    rows, faults = [], list(filter(None, endings))
    for program in programs:
        timed, found = summary.read(program, folder)
        rows += timed
        faults += found if timed or found else [f"{program.name}: no kernel was timed"]
    parts = {
        name: [row for row in rows if row.program.is_held_out == is_held_out]
        for name, is_held_out in (("Open", False), ("Held out", True))
    }
    print(f"{summary.each_kernel(rows)}\n\n{summary.totals(parts)}")
    if faults:
        raise SystemExit("\n".join(faults))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 benches/hunt", description=__doc__)
    add = parser.add_argument
    add("step", nargs="?", choices=["build", "run"], help="by default both; only run needs a GPU")
    add("--arch", default="sm_90", help="of the GPU that will run the kernels")
    add("--folder", type=Path, default=REPOSITORY / "target/hunt")
    add("--extra", type=Path, nargs="+", default=[], metavar="FILE", help="more lists of programs")
    add("--only", default="", metavar="REGEX", help="to search for in the programs' names")
    add("--held-out", action="store_true", help="also take the third that is kept from tuning")
    options = parser.parse_args()
    programs = [
        program
        for program in catalogue.read([HERE / "programs.toml", *options.extra])
        if re.search(options.only, program.name) and (options.held_out or not program.is_held_out)
    ]
    if not programs:
        parser.error("no program is selected")
    if options.step != "run":
        build(programs, options.folder.resolve(), options.arch)
    if options.step != "build":
        run(programs, options.folder.resolve())


main()
