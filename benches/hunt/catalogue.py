"""The programs whose kernels are timed."""

import hashlib
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from suite import unpacked

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Program:
    """One `.cu` file with a `main`. README.md describes the fields."""

    name: str
    source: Path
    crate: str | None = None
    include: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    fast_math: bool = False
    libraries: tuple[str, ...] = ()
    runs: tuple[str, ...] = ("",)
    every_instance: bool = False

    @property
    def slug(self) -> str:
        return self.name.replace("/", "+")

    @property
    def is_held_out(self) -> bool:
        """A third of the names, which nobody picks."""
        return int(hashlib.sha256(self.name.encode()).hexdigest(), 16) % 3 == 0

    def include_folders(self) -> list[Path]:
        root = unpacked(self.crate) if self.crate else self.source.parent
        return [root / folder for folder in self.include]


def read(lists: Iterable[Path]) -> list[Program]:
    programs = []
    for file in lists:
        for name, table in tomllib.loads(file.read_text()).items():
            fields: dict[str, Any] = {
                key.replace("-", "_"): tuple(value) if isinstance(value, list) else value
                for key, value in table.items()
            }
            fields["source"] = (file.parent / fields["source"]).resolve()
            programs.append(Program(name, **fields))
    return programs
