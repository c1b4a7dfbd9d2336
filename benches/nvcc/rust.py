"""Kernels that are written again in Rust, beside nvcc's build of the C++."""

import json
import shutil
from pathlib import Path

import build
from report import BASELINE
from suite import HERE, MODULES, Module

KERNELS = ("saxpy", "reduce", "scan", "stencil", "softmax", "sgemm_shared", "nbody", "min_hash")
REWRITTEN = Module("rewritten", None, "kernels/rewritten.rs", KERNELS)
ORIGINALS = {name: it for it in MODULES for name in it.kernels if name in KERNELS}


def build_both(folder: Path, arch: str) -> None:
    """Fills `folder`/code with nvcc's build of the C++, and ours of the Rust."""
    code, work = folder / "code", folder / "work/rust"
    shutil.rmtree(code, ignore_errors=True)
    for module in set(ORIGINALS.values()):
        build.assemble(build.nvcc_ptx(module, arch), module, arch, code / BASELINE)
    table = [f"[modules.{REWRITTEN.name}]", f"source = {json.dumps(str(HERE / REWRITTEN.path))}"]
    [described] = build.run_build_script(work, arch, table, None)
    build.assemble(build.first_image(work, described).decode(), REWRITTEN, arch, code / "rust")
