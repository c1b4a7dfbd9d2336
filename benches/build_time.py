#!/usr/bin/env python3
"""Measures what building kernels costs, in CPU time, beside `nvcc --ptx`.

Our build script is compiled as cargo compiles one by default, without optimisation. Every
first build starts from an empty cache, and no cubins are made.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
# nvcc and we take turns, and the medians count.
ROUNDS = 3
EDITS = 5
MANY_FILES = 100
CANDLE_FILES = "affine binary cast conv fill indexing quantized reduce sort ternary unary"


@dataclass(frozen=True, order=True)
class Cost:
    """The CPU time of a process and its children, and the memory of the largest."""

    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Corpus:
    """The kernels of a published crate."""

    crate: str
    version: str
    arch: str
    sources: Sequence[str]
    include: str
    edited: str


DFDX = Corpus("dfdx", "0.13.0", "sm_80", ["src/**/*.cu"], "src/tensor_ops/utilities", "relu.cu")
CANDLE = Corpus(
    "candle-kernels",
    "0.11.1",
    "sm_90",
    [f"src/{name}.cu" for name in CANDLE_FILES.split()],
    "src",
    "affine.cu",
)
MISTRALRS = Corpus("mistralrs-quant", "0.8.1", "sm_90", [], "kernels", "")
LARGE_FILES = [
    replace(MISTRALRS, sources=["kernels/gptq/q_gemm.cu"]),
    replace(CANDLE, sources=["src/quantized.cu"]),
]
MATRIX_FILES = [
    replace(MISTRALRS, sources=["kernels/marlin/marlin_matmul_bf16.cu"]),
    replace(CANDLE, sources=["src/mmq_gguf/mmq_instance_q4_0.cu"]),
]
TARGETS = {
    "sm_90": {"nvptx": "'sm_90'"},
    "gfx942": {"amdgcn": "'gfx942'"},
    "gfx1100": {"amdgcn": "'gfx1100'"},
    "cpu": {"cpu": "true"},
    "sim": {"sim": "true"},
}


def measure(command: Sequence[str | Path], folder: Path, **variables: str) -> Cost:
    """Runs a command that must succeed, with none of the caller's build settings but clang."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name == "GPU_BUILD_CLANG" or not name.startswith(("GPU_BUILD_", "CARGO_TARGET_DIR"))
    }
    environment: Mapping[str, str] = {**inherited, "GPU_BUILD_PTXAS": "none", **variables}
    with tempfile.TemporaryFile() as log:
        child = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0:
            log.seek(0)
            sys.exit(f"{command[0]} failed:\n{log.read().decode(errors='replace')}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def program(name: str, scratch: Path) -> Path:
    """A copy of one of the repository's programs, which no later build can change."""
    packages = ["-p", "build-tests", "-p", "cargo-kernels"]
    command = ["cargo", "build", "--quiet", "--message-format=json", *packages]
    output = subprocess.run(command, cwd=REPOSITORY, check=True, stdout=subprocess.PIPE).stdout
    paths = (json.loads(line).get("executable") for line in output.splitlines())
    built = next(path for path in paths if path and Path(path).name == name)
    return Path(shutil.copy(built, scratch))


def download(corpus: Corpus, scratch: Path) -> Path:
    """A copy of the crate, fetched by cargo."""
    measure(["cargo", "info", f"{corpus.crate}@{corpus.version}"], scratch)
    home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    unpacked = next(home.glob(f"registry/src/*/{corpus.crate}-{corpus.version}"))
    return Path(shutil.copytree(unpacked, scratch / corpus.crate))


def row(label: str, cost: Cost, remark: str = "") -> None:
    seconds = f"{cost.seconds:.{2 if cost.seconds < 1 else 1}f}"
    print(f"| {label} | {seconds} | {cost.megabytes:.0f} | {remark} |", flush=True)


def beside_nvcc(corpus: Corpus, scratch: Path, nvcc: str, *, all_targets: bool) -> None:
    script = program("build-script", scratch)
    root = download(corpus, scratch)
    files = sorted(path for pattern in corpus.sources for path in root.glob(pattern))
    arguments = ["--ptx", "-O3", "-std=c++17", "--expt-relaxed-constexpr", f"-arch={corpus.arch}"]

    def with_nvcc() -> Cost:
        # As many at once as we run, since cores that share a cache slow each other.
        command = [nvcc, *arguments, "-I", corpus.include]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            runs = list(
                pool.map(lambda file: measure([*command, "-o", f"{file}.ptx", file], root), files)
            )
        return Cost(sum(run.seconds for run in runs), max(run.megabytes for run in runs))

    def ours(targets: str, *, is_first: bool) -> Cost:
        manifest = f"sources = {list(corpus.sources)}\ninclude = '{corpus.include}'\n"
        (root / "gpu.toml").write_text(f"{manifest}[targets]\n{targets}\n")
        if is_first:
            shutil.rmtree(scratch / "out", ignore_errors=True)
        return measure([script, "gpu.toml", scratch / "out"], root)

    def report(label: str, targets: str, first: Cost, peer: Cost) -> None:
        row(f"{corpus.crate}: ours, {label}", first, f"{first.seconds / peer.seconds:.2f} of nvcc")
        with next(file for file in files if file.name == corpus.edited).open("a") as file:
            file.write("// An edit.\n")
        row(f"the same after editing `{corpus.edited}`", ours(targets, is_first=False))
        row("the same with everything cached", ours(targets, is_first=False))

    one_arch = f"nvptx = '{corpus.arch}'\namdgcn = false\ncpu = false"
    rounds = [(with_nvcc(), ours(one_arch, is_first=True)) for _ in range(ROUNDS)]
    peer, first = (sorted(costs)[ROUNDS // 2] for costs in zip(*rounds, strict=True))
    row(f"{corpus.crate}, {len(files)} files: nvcc, {corpus.arch}", peer)
    report(corpus.arch, one_arch, first, peer)
    if all_targets:
        report("the default targets", "", ours("", is_first=True), peer)


def create(name: str, scratch: Path) -> Path:
    """A project from `cargo kernels new`, with its dependencies downloaded."""
    root = scratch / name
    measure([program("cargo-kernels", scratch), "new", root], scratch)
    # Our crates come by path here. Cargo never compiles those of a registry incrementally.
    (root / ".cargo").mkdir()
    (root / ".cargo/config.toml").write_text('[profile.dev.package."*"]\nincremental = false\n')
    measure(["cargo", "fetch"], root)
    return root


def after_edits(kernel: Path, root: Path, **variables: str) -> Cost:
    """The median `cargo build` after an edit that changes a kernel's code."""
    measure(["cargo", "build"], root, **variables)
    costs = []
    for _ in range(EDITS):
        kernel.write_text(kernel.read_text().replace("= ", "= 1 + ", 1))
        costs.append(measure(["cargo", "build"], root, **variables))
    return sorted(costs)[EDITS // 2]


def by_target(files: Sequence[Corpus], scratch: Path) -> None:
    """Each target by itself, for single large files."""
    script = program("build-script", scratch)
    for corpus in files:
        root, nvidia = download(corpus, scratch), None
        for target, keys in TARGETS.items():
            switches = {"nvptx": "false", "amdgcn": "false", "cpu": "false", **keys}
            table = "".join(f"{key} = {value}\n" for key, value in switches.items())
            (root / "gpu.toml").write_text(f"sources = {list(corpus.sources)}\n[targets]\n{table}")
            shutil.rmtree(scratch / "out", ignore_errors=True)
            cost = measure([script, "gpu.toml", scratch / "out"], root)
            nvidia = nvidia or cost
            remark = f"{cost.seconds / nvidia.seconds:.2f} of sm_90"
            row(f"`{Path(corpus.sources[0]).name}`, {target}", cost, remark)


def new_project(scratch: Path, _nvcc: str) -> None:
    root = create("demo", scratch)
    row("a new project's first `cargo build`", measure(["cargo", "build"], root))
    for label, targets in [
        ("as it was made, for this machine", ""),
        ("`sm_90,cpu`", "sm_90,cpu"),
        ("the default targets", "all"),
    ]:
        cost = after_edits(root / "kernels/blas.cu", root, GPU_BUILD_TARGETS=targets)
        row(f"the same after editing its kernel, {label}", cost)
    scaling(root)


def prebuilt(scratch: Path, _nvcc: str) -> None:
    """The first build of a crate that ships its kernels, with no default features."""
    root = create("shipped", scratch)
    (root / "gpu.toml").write_text("sources = 'kernels'\nprebuilt = 'prebuilt'\n")
    command = [program("build-script", scratch), root / "gpu.toml", scratch / "out"]
    measure(command, root, CARGO_PKG_NAME="shipped", GPU_BUILD_WRITE_PREBUILT="shipped")
    manifest = root / "Cargo.toml"
    manifest.write_text(manifest.read_text().replace("{ ", "{ default-features = false, "))
    row("the first `cargo build` with prebuilt kernels", measure(["cargo", "build"], root))


def scaling(root: Path) -> None:
    """All of `cargo build` after the dependencies, so rustc's share counts."""
    (root / "gpu.toml").write_text("sources = 'kernels'\n[targets]\nnvptx = 'sm_90'\namdgcn = []\n")
    # A library keeps every stub, where a program would drop those that it does not call.
    (root / "src/main.rs").unlink()
    (root / "src/lib.rs").write_text("pub mod kernels { gpu_runtime::include_kernels!(); }\n")
    measure(["cargo", "build"], root, CARGO_INCREMENTAL="0")
    for sizes in [[(10, 1), (MANY_FILES, 1)], [(1, 100), (1, 1000)]]:
        costs = []
        for files, kernels in sizes:
            shutil.rmtree(root / "kernels")
            (root / "kernels").mkdir()
            for file in range(files):
                text = "".join(
                    f"__global__ void k{index}(float* y, int n) "
                    f"{{ if (threadIdx.x < n) y[threadIdx.x] *= {files}.{file}{index}f; }}\n"
                    for index in range(kernels)
                )
                (root / f"kernels/m{file}.cu").write_text(text)
            costs.append(measure(["cargo", "build"], root, CARGO_INCREMENTAL="0"))
            time, memory = (
                costs[-1].seconds / costs[0].seconds,
                costs[-1].megabytes / costs[0].megabytes,
            )
            growth = f"{time:.1f} times the time, {memory:.1f} the memory" if costs[1:] else ""
            row(f"{files} x {kernels} (files x kernels), `sm_90,cpu`", costs[-1], growth)
            if files == MANY_FILES:
                cost = after_edits(root / "kernels/m0.cu", root)
                row("the same after editing one file", cost)


PARTS: dict[str, Callable[[Path, str], None]] = {
    "dfdx": lambda scratch, nvcc: beside_nvcc(DFDX, scratch, nvcc, all_targets=True),
    "candle": lambda scratch, nvcc: beside_nvcc(CANDLE, scratch, nvcc, all_targets=False),
    "large": lambda scratch, _nvcc: by_target(LARGE_FILES, scratch),
    "matrix": lambda scratch, _nvcc: by_target(MATRIX_FILES, scratch),
    "project": new_project,
    "prebuilt": prebuilt,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=PARTS, help="default: all of them")
    parser.add_argument("--nvcc", default="nvcc", help="the nvcc to compare with")
    options = parser.parse_args()
    parts = options.part or list(PARTS)
    if {"dfdx", "candle"} & set(parts) and not shutil.which(options.nvcc):
        parser.error(f"{options.nvcc} was not found; name one with --nvcc")
    print("| Build | CPU seconds | Peak MiB | |\n|---|--:|--:|---|", flush=True)
    for part in parts:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](Path(scratch), options.nvcc)


if __name__ == "__main__":
    main()
