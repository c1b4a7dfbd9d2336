"""Compares kernels compiled by gpu-build with the same sources compiled by nvcc -O3."""

import argparse
from pathlib import Path

import amd
import build
import report
from suite import REPOSITORY


def run(folder: Path) -> None:
    # Only this step needs PyTorch.
    from measure import measure

    device, rows = measure(folder / "code")
    print(f"{device}\n\n{report.table(rows)}")
    wrong = [
        f"{row.kernel} ({name})"
        for row in rows
        for name, timing in row.timings.items()
        if not timing.correct
    ]
    if wrong:
        raise SystemExit("wrong results from " + ", ".join(wrong))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 benches/nvcc", description=__doc__)
    parser.add_argument(
        "step",
        nargs="?",
        choices=["build", "run", "amd"],
        help="by default build, then run; run needs only FOLDER/code from build; "
        "amd reads the code for AMD GPUs",
    )
    parser.add_argument("--arch", default="sm_90", help="of the GPU that will run the kernels")
    parser.add_argument("--folder", type=Path, default=REPOSITORY / "target/nvcc-bench")
    parser.add_argument(
        "--distinct",
        action="store_true",
        help="also build on the assumption that buffers are aligned and never overlap",
    )
    options = parser.parse_args()
    folder = options.folder.resolve()
    if options.step == "amd":
        amd.review(folder, options.arch)
    if options.step in (None, "build"):
        build.build(folder, options.arch, options.distinct)
    if options.step in (None, "run"):
        run(folder)


main()
