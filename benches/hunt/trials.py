"""Runs the programs under the interposer. This needs a GPU, and no compiler."""

import os
import subprocess
from pathlib import Path

from catalogue import Program
from compilers import EXECUTABLE, INTERPOSER

RESULTS = "results.jsonl"


def run_program(program: Program, folder: Path, seconds: float) -> str | None:
    """Leaves a line for each trial in the program's folder, and returns what went wrong."""
    own = folder / program.slug
    (own / RESULTS).write_text("")
    environment = {
        **os.environ,
        "LD_PRELOAD": f"libcuda.so.1 {folder / INTERPOSER}",
        "HUNT_CONTENDERS": str(own),
        "HUNT_RESULTS": str(own / RESULTS),
        "HUNT_LOCK": str(folder / "lock"),
        # A crate's program launches only those instances that differ in more than a type.
        **({"HUNT_EVERY_INSTANCE": "1"} if program.crate or program.every_instance else {}),
    }
    for arguments in program.runs:
        try:
            ended = subprocess.run(
                [own / EXECUTABLE, *arguments.split()],
                cwd=own,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                timeout=seconds,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return f"{program.name} was stopped after {seconds} s"
        if ended.returncode:
            last_words = "; ".join(ended.stderr.decode(errors="replace").splitlines()[-2:])
            return f"{program.name} ended with {ended.returncode}: {last_words}"
    return None
