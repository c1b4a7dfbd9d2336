"""Reads the suite's code for AMD GPUs, for want of one to time it on."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import build
from report import markdown
from suite import MODULES

TARGETS = ("gfx942", "gfx1100")


@dataclass(frozen=True)
class Reading:
    registers: int
    scratch_bytes: int
    flat_accesses: int
    widest_load: int

    def faults(self, widest_on_nvidia: int) -> list[str]:
        found = {
            f"{self.scratch_bytes} bytes of scratch": self.scratch_bytes > 0,
            f"{self.flat_accesses} flat accesses": self.flat_accesses > 0,
            f"loads of at most {self.widest_load} bytes": self.widest_load < widest_on_nvidia,
        }
        return [fault for fault, present in found.items() if present]


def load_bytes(suffix: str) -> int:
    """From the end of a load's name, such as `dwordx4`, `ushort` or `b128`."""
    if words := re.match(r"dword(?:x(\d+))?", suffix):
        return 4 * int(words[1] or 1)
    if bits := re.search(r"[bui](\d+)$", suffix):
        return int(bits[1]) // 8
    return 2 if "short" in suffix else 1


def read(code_object: Path, kernel: str) -> Reading:
    def run(tool: str, option: str) -> str:
        return subprocess.check_output([build.llvm_tool(tool), option, code_object], text=True)

    entries = run("llvm-readelf", "--notes").split("\n  - ")
    fields = (dict(re.findall(r"^    \.(\w+): +(\S+)$", text, re.MULTILINE)) for text in entries)
    notes = next(entry for entry in fields if entry.get("name") == kernel)
    code = run("llvm-objdump", f"--disassemble-symbols={kernel}")
    return Reading(
        registers=int(notes["vgpr_count"]),
        scratch_bytes=int(notes["private_segment_fixed_size"]),
        flat_accesses=len(re.findall(r"\bflat_(?:load|store|atomic)", code)),
        widest_load=max(map(load_bytes, re.findall(r"\bglobal_load_(\w+)", code)), default=0),
    )


def widest_vector_load(ptx: str, kernel: str) -> int:
    """0 if every load is of one number, which AMD may leave to its scalar unit."""
    body = next(entry[0] for entry in build.ENTRY.finditer(ptx) if entry[1] == kernel)
    # The wide loads of a loop's aligned twin are NVIDIA's alone.
    if "activemask" in body and "vote.sync.all" in body:
        return 0
    loads = re.findall(r"\bld\.global(?:\.nc)?\.v(\d)\.[a-z](\d+)", body)
    return max((int(lanes) * int(bits) // 8 for lanes, bits in loads), default=0)


def review(folder: Path, arch: str) -> None:
    """Prints the registers and loads, and fails on what would slow a kernel down."""
    work = folder / "work"
    images = {target: build.our_images(work / target, target) for target in (arch, *TARGETS)}
    rows, faults = [], []
    for module in MODULES:
        for target in TARGETS:
            (work / f"{target}.hsaco").write_bytes(images[target][module.name])
        for kernel in module.kernels:
            readings = [read(work / f"{target}.hsaco", kernel) for target in TARGETS]
            widest = widest_vector_load(images[arch][module.name].decode(), kernel)
            widths = [widest or "-", *(reading.widest_load for reading in readings)]
            registers = [str(reading.registers) for reading in readings]
            rows.append([f"`{module.label(kernel)}`", *registers, " / ".join(map(str, widths))])
            for target, reading in zip(TARGETS, readings, strict=True):
                faults += [f"{kernel} on {target} has {fault}" for fault in reading.faults(widest)]
    loads = f"Widest load in bytes: {arch} (vectors only) / " + " / ".join(TARGETS)
    print(markdown(["Kernel", *(f"Registers, {target}" for target in TARGETS), loads], rows))
    if faults:
        raise SystemExit("\n".join(faults))
    print("\nNo kernel uses scratch memory or flat accesses, or has narrower loads than on NVIDIA.")
