"""Compares kernels compiled by gpu-build with the same sources compiled by nvcc -O3."""

import argparse
from pathlib import Path

import amd
import build
import report
import rust
from suite import COMPARED, LIBRARY_TESTS, MODULES, REPOSITORY


def run(folder: Path, in_rust: bool) -> None:
    # Only this step needs PyTorch.
    import measure
    import rust_cases

    device, rows = (rust_cases.measure if in_rust else measure.measure)(folder / "code")
    print(f"{device}\n\n{report.table(rows)}")
    wrong = [
        f"{row.kernel} ({name})"
        for row in rows
        for name, timing in row.timings.items()
        if not timing.correct
    ]
    if wrong:
        raise SystemExit("wrong results from " + ", ".join(wrong))


def agree(folder: Path) -> None:
    from agreement import compare

    differences, digests = compare(folder / "code")
    (LIBRARY_TESTS / "cccl_sweep/nvcc.txt").write_text("\n".join(sorted(digests)) + "\n")
    if differences:
        raise SystemExit("\n".join(differences))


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
    selection = parser.add_mutually_exclusive_group()
    names = [module.name for module in MODULES]
    selection.add_argument(
        "--only", nargs="+", choices=names, default=names, metavar="MODULE", help="to build"
    )
    selection.add_argument(
        "--agreement",
        action="store_true",
        help="time nothing, but compare our CUB's and Thrust's results with the real ones'",
    )
    selection.add_argument(
        "--rust", action="store_true", help="time the kernels that are written again in Rust"
    )
    options = parser.parse_args()
    timed = tuple(module for module in MODULES if module.name in options.only)
    folder = options.folder.resolve()
    if options.step == "amd":
        amd.review(folder, options.arch)
    if options.step in (None, "build") and options.rust:
        rust.build_both(folder, options.arch)
    elif options.step in (None, "build"):
        build.build(
            folder, options.arch, options.distinct, COMPARED if options.agreement else timed
        )
    if options.step in (None, "run") and options.agreement:
        agree(folder)
    elif options.step in (None, "run"):
        run(folder, options.rust)


main()
