"""Gives each Rust kernel the data of its C++ original, and times the two."""

from ctypes import Structure, c_size_t, c_void_p
from dataclasses import replace
from pathlib import Path

import own_cases
import torch
from case import Argument, Case
from driver import Kernel
from measure import errors, microseconds
from report import BASELINE, Row, Timing
from rust import KERNELS, ORIGINALS, REWRITTEN
from torch import Tensor

QUAD = 4
STENCIL_DEPTH = 32
# A kernel that can panic also takes its channel and its launch's number. docs/formats.md has both.
CHANNEL_BYTES = 1024
BEACON_OFFSET = 992


class Span(Structure):
    _fields_ = (("start", c_void_p), ("length", c_size_t))


def span(tensor: Argument, per_element: int = 1) -> Span:
    assert isinstance(tensor, Tensor)
    return Span(tensor.data_ptr(), tensor.numel() // per_element)


def number(argument: Argument) -> int:
    assert not isinstance(argument, Tensor | Structure)
    return int(argument.value)


def translated(name: str, case: Case) -> Case:
    """The same launch, with the arguments in the form that the Rust kernel takes."""
    first, second, third, *rest = case.arguments
    arguments: list[Argument]
    match name:
        case "saxpy":
            arguments = [span(first), span(second), third]
        case "reduce":
            arguments = [span(first), span(second)]
        case "scan":
            arguments = [span(first, QUAD), c_size_t(number(third)), span(second, QUAD)]
        case "softmax":
            arguments = [span(first), c_size_t(number(third)), span(second)]
        case "sgemm_shared":
            arguments = [span(first), c_size_t(number(rest[0])), span(second), span(third)]
        case "nbody":
            arguments = [span(first, QUAD), span(second, QUAD), rest[0]]
        case "min_hash":
            arguments = [span(first), span(second, QUAD), third]
        case _:
            n = number(third)
            arguments = [span(first), c_size_t(n * n), span(second), third, rest[1]]
            case = replace(case, grid=(n * n // 256, n // STENCIL_DEPTH), block=(256,))
    return replace(case, arguments=arguments)


def measure_kernel(code: Path, name: str) -> Row:
    torch.manual_seed(1)
    original: Case = getattr(own_cases, name)()
    rewritten = translated(name, original)
    channel, beacon = torch.zeros(CHANNEL_BYTES // 8, dtype=torch.int64), torch.zeros(6)
    channel[BEACON_OFFSET // 8] = beacon.data_ptr()
    rewritten.arguments.extend([channel, c_size_t(1)])
    kernels = {
        BASELINE: Kernel(code / BASELINE / f"{ORIGINALS[name].name}.cubin", name),
        "rust": Kernel(code / "rust" / f"{REWRITTEN.name}.cubin", name),
    }
    cases = {BASELINE: original, "rust": rewritten}
    launchers = {who: kernel.launcher(cases[who]) for who, kernel in kernels.items()}
    wrong_by, times = errors(original, launchers), microseconds(launchers)
    has_panicked = bool(beacon.view(torch.int32).any())
    timings = {
        who: Timing(
            times[who],
            kernel.registers(),
            wrong_by[who] <= original.tolerance and not has_panicked,
        )
        for who, kernel in kernels.items()
    }
    return Row(name, timings)


def measure(code: Path) -> tuple[str, list[Row]]:
    """The device's name, and a row for each kernel."""
    torch.set_default_device("cuda")
    return torch.cuda.get_device_name(), [measure_kernel(code, name) for name in KERNELS]
