"""Which kernels the benchmark holds, and where their sources are."""

import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parents[1]
CANDLE = "candle-kernels@0.11.1"
DFDX = "dfdx@0.13.0"


@dataclass(frozen=True)
class Module:
    """A source file, of this folder or of a published crate, and the kernels taken from it."""

    name: str
    crate: str | None
    path: str
    kernels: tuple[str, ...]

    def source(self) -> Path:
        return (unpacked(self.crate) if self.crate else HERE) / self.path

    def include(self) -> Path:
        if self.crate == DFDX:
            return unpacked(DFDX) / "src/tensor_ops/utilities"
        return self.source().parent

    def label(self, kernel: str) -> str:
        return f"{self.crate.split('@')[0].split('-')[0]} {kernel}" if self.crate else kernel


def own(name: str, *kernels: str) -> Module:
    return Module(name, None, f"kernels/{name}.cu", kernels)


def candle(name: str, *kernels: str) -> Module:
    return Module(f"candle_{name}", CANDLE, f"src/{name}.cu", kernels)


def dfdx(name: str, *kernels: str) -> Module:
    return Module(f"dfdx_{name}", DFDX, f"src/tensor_ops/{name}/{name}.cu", kernels)


MODULES = (
    own("memory", "saxpy", "triad", "transpose", "stencil", "convolve", "spmv"),
    own("collective", "reduce", "scan", "histogram", "softmax", "layer_norm"),
    own(
        "compute",
        "sgemm_shared",
        "sgemm_registers",
        "nbody",
        "black_scholes",
        "damped_waves",
        "box_muller",
        "min_hash",
    ),
    own("narrow", "hgemv", "swiglu"),
    own(
        "idioms",
        "sgemm_plain",
        "channel_softmax",
        "permute",
        "gather_records",
        "power_mod",
        "spin",
        "montgomery",
        "conv_layer",
        "solve_pivoted",
    ),
    own(
        "rows",
        "dot_rows",
        "normalise_rows",
        "column_sum",
        "padded_rows",
        "least_by_class",
        "repeated_powers",
    ),
    own(
        "tiles",
        "byte_tile",
        "wmma_cast_bf16",
        "sgemm_bounded",
        "sgemm_bounded_shared",
        "dynamic_tile",
    ),
    own(
        "generators",
        "xorwow_start",
        "xorwow_uniform",
        "xorwow_normal",
        "mrg_uniform",
        "mrg_normal",
        "philox_uniform",
        "philox_uniform4",
        "philox_normal4",
    ),
    own(
        "tensor",
        "wmma_direct_f16",
        "wmma_direct_tf32",
        "wmma_direct_f64",
        "wmma_staged_f16",
        "wmma_staged_bf16",
        "wmma_staged_s8",
        "wmma_skinny",
    ),
    own(
        "cub",
        "cub_reduce",
        "cub_reduce_integers",
        "cub_reduce_raking",
        "cub_argmax",
        "cub_scan",
        "cub_scan_warps",
        "cub_scan_tiles",
        "cub_radix_sort",
        "cub_radix_argsort",
        "cub_merge_sort",
    ),
    candle(
        "quantized",
        "mul_mat_vec_q4_K_q8_1_cuda1",
        "mul_mat_vec_q8_0_q8_1_cuda1",
        "dequantize_mul_mat_vec_q4_0_cuda",
        "mul_mat_q4_0",
    ),
    candle("reduce", "softmax_f32", "rmsnorm_bf16", "fast_sum_f32"),
    candle("sort", "asort_asc_f32"),
    candle("binary", "badd_f32"),
    candle("unary", "ugelu_f16"),
    candle("conv", "im2col_f32"),
    dfdx("adam", "adam_update_f32"),
    dfdx("sum_to", "sum_to_fwd_f32"),
)


LIBRARY_TESTS = REPOSITORY / "tests/conformance/libraries/kernels"
# Compared with nvcc's build for their results, and not timed. They keep all their kernels.
COMPARED = tuple(
    Module(source.stem, None, str(source), ())
    for folder in ("cub", "thrust", "cccl_sweep")
    for source in sorted((LIBRARY_TESTS / folder).glob("*.cu"))
)


def unpacked(crate: str) -> Path:
    """The folder of `name@version` in cargo's cache, downloaded if need be."""
    home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    pattern = f"registry/src/*/{crate.replace('@', '-')}"
    if not any(home.glob(pattern)):
        subprocess.run(
            ["cargo", "info", crate],
            check=True,
            cwd=tempfile.gettempdir(),
            stdout=subprocess.DEVNULL,
        )
    return min(home.glob(pattern))
