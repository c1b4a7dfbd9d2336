"""Checks and times the compiled suite. This half needs a GPU and PyTorch, and no compiler."""

import statistics
from collections.abc import Callable
from pathlib import Path

import crate_cases
import cub_cases
import generator_cases
import idiom_cases
import own_cases
import row_cases
import tensor_cases
import tile_cases
import torch
from case import Case
from driver import Kernel
from report import BASELINE, Row, Timing
from suite import MODULES, Module

ROUNDS = 21
LAUNCHES = 3
# The modules whose cases have a file to themselves.
CASES = {
    "idioms": idiom_cases,
    "rows": row_cases,
    "tiles": tile_cases,
    "tensor": tensor_cases,
    "generators": generator_cases,
    "cub": cub_cases,
}


def errors(case: Case, launchers: dict[str, Callable[[], None]]) -> dict[str, float]:
    """Runs each contender once, from the same state."""
    initial = [written.clone() for written, _ in case.results]
    found = {}
    for name, launch in launchers.items():
        launch()
        found[name] = case.error()
        for (written, _), contents in zip(case.results, initial, strict=True):
            written.copy_(contents)
    return found


def microseconds(launchers: dict[str, Callable[[], None]]) -> dict[str, float]:
    """Median times. The order rotates, so that a drifting clock rate favours nobody."""
    names, samples = list(launchers), []
    for turn in range(ROUNDS):
        for place in range(len(names)):
            name = names[(turn + place) % len(names)]
            start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
            # An untimed launch loads the code and keeps the queue from running dry.
            launchers[name]()
            start.record()
            for _ in range(LAUNCHES):
                launchers[name]()
            end.record()
            samples.append((name, start, end))
    torch.cuda.synchronize()
    return {
        name: statistics.median(a.elapsed_time(b) for who, a, b in samples if who == name)
        * (1000 / LAUNCHES)
        for name in names
    }


def image(contender: Path, module: Module) -> Path:
    cubin = contender / f"{module.name}.cubin"
    return cubin if cubin.exists() else cubin.with_suffix(".ptx")


def measure_kernel(contenders: list[Path], module: Module, name: str) -> Row:
    torch.manual_seed(1)
    own = CASES.get(module.name, own_cases)
    case: Case = getattr(crate_cases if module.crate else own, name.lower())()
    kernels = {folder.name: Kernel(image(folder, module), name) for folder in contenders}
    launchers = {who: kernel.launcher(case) for who, kernel in kernels.items()}
    wrong_by, times = errors(case, launchers), microseconds(launchers)
    timings = {
        who: Timing(times[who], kernel.registers(), wrong_by[who] <= case.tolerance)
        for who, kernel in kernels.items()
    }
    return Row(module.label(name), timings)


def measure(code: Path) -> tuple[str, list[Row]]:
    """The device's name, and a row for each kernel. Every subfolder of `code` is a contender."""
    torch.set_default_device("cuda")
    contenders = sorted(code.iterdir(), key=lambda folder: (folder.name != BASELINE, folder.name))
    built = [module for module in MODULES if image(contenders[0], module).exists()]
    rows = [measure_kernel(contenders, module, name) for module in built for name in module.kernels]
    return torch.cuda.get_device_name(), rows
