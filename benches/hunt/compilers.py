"""Builds each program with nvcc, and its device code with gpu-build too. This needs no GPU."""

import json
import subprocess
from collections.abc import Mapping
from pathlib import Path

from build import cuda_tool, first_image, run_build_script
from catalogue import HERE, Program

INTERPOSER = "libhunt.so"
EXECUTABLE = "program"


def nvcc(arch: str, *arguments: str | Path) -> None:
    tool = cuda_tool("nvcc")
    options = ["-O3", "-std=c++17", "--expt-relaxed-constexpr", "--extended-lambda", "-w"]
    options += [f"-gencode=arch={arch.replace('sm', 'compute')},code={arch}", "-cudart=shared"]
    options += [f"-Xlinker=-rpath,{tool.resolve().parents[1] / name}" for name in ("lib64", "lib")]
    subprocess.run([tool, *options, *arguments], check=True)


def build_interposer(folder: Path, arch: str) -> None:
    sources = [file for file in sorted((HERE / "interposer").iterdir()) if file.suffix != ".h"]
    nvcc(arch, "-shared", "-Xcompiler=-fPIC", *sources, "-ldl", "-o", folder / INTERPOSER)


def build_executable(program: Program, folder: Path, arch: str) -> None:
    options = [f"-I{path}" for path in program.include_folders()]
    options += [f"-D{macro}" for macro in program.defines]
    options += [f"-l{library}" for library in program.libraries]
    options += ["--use_fast_math"] * program.fast_math
    # A crate's host functions may call into the rest of its library, which is not built.
    options += ["-Xcompiler=-ffunction-sections", "-Xlinker=--gc-sections"]
    nvcc(arch, *options, program.source, "-o", folder / EXECUTABLE)


def build_ptx(
    program: Program,
    output: Path,
    work: Path,
    arch: str,
    environment: Mapping[str, str] | None = None,
) -> None:
    """Writes `output`.ptx, with its symbols and its kernels' parameters beside it."""
    table = [
        "[modules.program]",
        f"source = {json.dumps(str(program.source))}",
        f"include = {json.dumps(list(map(str, program.include_folders())))}",
        f"defines = {json.dumps(program.defines)}",
        f"fast-math = {json.dumps(program.fast_math)}",
    ]
    (module,) = run_build_script(work, arch, table, environment)
    output.with_suffix(".ptx").write_bytes(first_image(work, module))
    symbols = [item["symbol"] for item in module["kernels"] + module["variables"]]
    output.with_suffix(".symbols").write_text("\n".join(symbols))
    types = {it["symbol"]: [each["ty"] for each in it["params"]] for it in module["kernels"]}
    output.with_suffix(".types").write_text(json.dumps(types))


def assemble(ptx: Path, arch: str) -> None:
    cubin = ptx.with_suffix(".cubin")
    subprocess.run([cuda_tool("ptxas"), f"-arch={arch}", ptx, "-o", cubin], check=True)


def build_program(program: Program, folder: Path, arch: str) -> None:
    own = folder / program.slug
    own.mkdir(parents=True, exist_ok=True)
    build_executable(program, own, arch)
    cache = {"GPU_BUILD_CACHE": str(folder / "work/cache")}
    build_ptx(program, own / "ours", folder / "work" / program.slug, arch, cache)
    assemble(own / "ours.ptx", arch)
