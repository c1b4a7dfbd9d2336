"""Compiles the suite with gpu-build and with nvcc. This half needs no GPU."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

from suite import HERE, MODULES, REPOSITORY, Module

BUILD_SCRIPT = ["cargo", "run", "-q", "--package", "build-tests", "--bin", "build-script", "--"]

# From a kernel's first line to its closing brace. Inline assembly can put other braces in
# the first column, but those are followed by more of the body.
ENTRY = re.compile(
    r"^(?:\.visible |\.weak )?\.entry (\w+)\(.*?^\}\n"
    r"(?=\s*(?://[^\n]*\s*)*(?:\Z|\.(?!reg|pragma)))",
    re.MULTILINE | re.DOTALL,
)


def cuda_tool(name: str) -> Path:
    folders = [os.environ.get("CUDA_PATH", "/usr/local/cuda") + "/bin", os.environ["PATH"]]
    found = shutil.which(name, path=os.pathsep.join(folders))
    if found is None:
        raise SystemExit(f"{name} was not found: put it on PATH, or set CUDA_PATH")
    return Path(found)


@cache
def llvm_tool(name: str) -> Path:
    """From the LLVM of the clang that gpu-build chooses."""
    names = [os.environ.get("GPU_BUILD_CLANG"), *(f"clang-{v}" for v in range(40, 18, -1)), "clang"]
    clang = next(filter(None, map(shutil.which, filter(None, names))), None)
    if clang is None or not (tool := Path(clang).resolve().with_name(name)).exists():
        raise SystemExit(f"{name} was not found beside clang: install LLVM's tools")
    return tool


def unpack_lz4(block: bytes) -> bytes:
    output, at = bytearray(), 0

    def length(nibble: int) -> int:
        nonlocal at
        more = nibble == 15
        while more:
            nibble, more, at = nibble + block[at], block[at] == 255, at + 1
        return nibble

    while True:
        token, at = block[at], at + 1
        literals = length(token >> 4)
        output += block[at : at + literals]
        at += literals + 2
        if at > len(block):
            return bytes(output)
        distance = int.from_bytes(block[at - 2 : at], "little")
        repeated = length(token & 15) + 4
        start = len(output) - distance
        output += (output[start : start + repeated] * (repeated // distance + 1))[:repeated]


def run_build_script(
    folder: Path, target: str, tables: Sequence[str], environment: Mapping[str, str] | None
) -> list[Any]:
    """Builds the modules that these lines of gpu.toml name, and returns their descriptions."""
    folder.mkdir(parents=True, exist_ok=True)
    used, unused = ("nvptx", "amdgcn") if target.startswith("sm_") else ("amdgcn", "nvptx")
    lines = ["sources = []", f'targets = {{ {used} = ["{target}"], {unused} = [], cpu = false }}']
    (folder / "gpu.toml").write_text("\n".join([*lines, *tables]) + "\n")
    subprocess.run(
        [*BUILD_SCRIPT, folder / "gpu.toml", folder],
        check=True,
        cwd=REPOSITORY,
        # ptxas runs later, as it does for nvcc's PTX.
        env={
            **os.environ,
            "GPU_BUILD_TARGETS": target,
            "GPU_BUILD_PTXAS": "none",
            **(environment or {}),
        },
        stdout=subprocess.DEVNULL,
    )
    return list(json.loads((folder / "kernels/descriptor.json").read_text())["modules"])


def first_image(folder: Path, described: Any) -> bytes:
    code = described["images"][0]["code"]
    blob = code.get("ptx") or code["code_object"]
    stored: bytes = (folder / "kernels" / blob["file"]).read_bytes()
    return unpack_lz4(stored) if blob["unpacked_size"] else stored


def our_images(
    folder: Path,
    target: str,
    environment: Mapping[str, str] | None = None,
    modules: Sequence[Module] = MODULES,
) -> dict[str, bytes]:
    """Each module's PTX or code object, made by a build script with the default settings."""
    tables = []
    for module in modules:
        tables += [
            f"[modules.{module.name}]",
            f"source = {json.dumps(str(module.source()))}",
            f"include = [{json.dumps(str(module.include()))}]",
        ]
    described = run_build_script(folder, target, tables, environment)
    return {it["name"]: first_image(folder, it) for it in described}


def nvcc_ptx(module: Module, arch: str) -> str:
    options = ["-O3", "-std=c++17", "--expt-relaxed-constexpr", "-w", f"-arch={arch}"]
    with tempfile.NamedTemporaryFile(suffix=".ptx") as output:
        files = [f"-I{module.include()}", str(module.source()), "-o", output.name]
        subprocess.run([cuda_tool("nvcc"), *options, "--ptx", *files], check=True)
        return Path(output.name).read_text()


def keep_kernels(ptx: str, kernels: Sequence[str]) -> str:
    """Drops the others, since the crates' files hold hundreds and each takes ptxas time."""
    return ENTRY.sub(lambda entry: entry[0] if entry[1] in kernels else "", ptx)


def assemble(ptx: str, module: Module, arch: str, cubins: Path) -> None:
    """Runs ptxas as nvcc and gpu-build both do. The PTX stays beside the cubin."""
    cubins.mkdir(parents=True, exist_ok=True)
    source = cubins / f"{module.name}.ptx"
    source.write_text(keep_kernels(ptx, module.kernels) if module.kernels else ptx)
    cubin = source.with_suffix(".cubin")
    subprocess.run([cuda_tool("ptxas"), f"-arch={arch}", source, "-o", cubin], check=True)


def build(folder: Path, arch: str, distinct: bool, modules: Sequence[Module]) -> None:
    """Fills `folder`/code with a subfolder for each contender."""
    code = folder / "code"
    shutil.rmtree(code, ignore_errors=True)
    (code / "ours-ptx").mkdir(parents=True)
    contenders = {"ours": our_images(folder / "work" / arch, arch, modules=modules)}
    if distinct:
        environment = {
            "GPU_BUILD_CLANG": str(HERE / "distinct-clang"),
            "GPU_BUILD_CACHE": str(folder / "work/distinct/cache"),
            "LLVM_BIN": str(llvm_tool("llvm-dis").parent),
        }
        work = folder / "work/distinct"
        contenders["ours-distinct"] = our_images(work, arch, environment, modules)

    def build_module(module: Module) -> None:
        assemble(nvcc_ptx(module, arch), module, arch, code / "nvcc")
        for name, images in contenders.items():
            assemble(images[module.name].decode(), module, arch, code / name)
        shutil.copy(code / "ours" / f"{module.name}.ptx", code / "ours-ptx")

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(build_module, modules))
