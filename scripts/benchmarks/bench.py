"""Timing whole commands, and keeping the table of results."""

import contextlib
import json
import os
import subprocess
import sys
import time
from argparse import Namespace
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import psutil

from urbansound_dl.runs.folder import RunFolder

SCRIPTS = Path(__file__).resolve().parents[1]
ROOT = SCRIPTS.parent


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_gib: float  # resident, of the largest process
    output: str

    @property
    def reported(self) -> Any:
        """What a peer printed as JSON on its last line."""
        return json.loads(self.output.splitlines()[-1])

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.peak_gib:.2f} GiB"


class Bench:
    def __init__(self, options: Namespace, scratch: Path) -> None:
        self.options, self.scratch, self.audio = options, scratch, options.audio.resolve()
        self.output = options.output.resolve()
        self.output.mkdir(parents=True, exist_ok=True)
        self.lines = ["| Measure | Ours | Against | Result | Target |", "|---|---|---|---|---|"]

    def row(self, measure: str, ours: object, against: object, result: str, target: str = "") -> None:
        self.lines.append(f"| {measure} | {ours} | {against} | {result} | {target} |")
        print(self.lines[-1], flush=True)
        (self.output / "table.md").write_text("\n".join(self.lines) + "\n", encoding="utf-8")

    def faster(self, measure: str, ours: Timing, theirs: Timing, target: str = "") -> None:
        self.row(measure, ours, theirs, f"{theirs.seconds / ours.seconds:.2f}× as fast", target)

    def timed(self, *command: object, folder: Path | None = None, status: int = 0) -> Timing:
        log, peak = self.scratch / "output.txt", 0
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (ROOT, SCRIPTS)))}
        with log.open("w") as out, log.with_stem("errors").open("w") as errors:
            started = time.perf_counter()
            process = psutil.Popen(
                list(map(str, command)), stdout=out, stderr=errors, cwd=folder or self.scratch, env=environment
            )
            while process.poll() is None:
                with contextlib.suppress(psutil.Error, subprocess.TimeoutExpired):
                    peak = max(peak, *(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
                    process.wait(0.25)
            seconds = time.perf_counter() - started
        if process.returncode != status:
            sys.exit(f"{command} failed:\n{log.with_stem('errors').read_text()[-3000:]}")
        return Timing(seconds, peak / 2**30, log.read_text())

    def peer(self, name: str, *arguments: object) -> Timing:
        return self.timed(sys.executable, "-m", f"benchmarks.peers.{name}", *arguments)

    def urbansound(self, *arguments: object) -> Timing:
        return self.timed(sys.executable, "-c", "from urbansound_dl.cli.main import main; main()", *arguments)

    def train(self, run: str, *settings: object, cache: str | None = None) -> Timing:
        """The cache is cold unless `cache` names one that an earlier call filled."""
        places = f"run_dir={self.scratch / run}", f"cache_dir={self.scratch / f'cache-{cache or run}'}"
        return self.timed(sys.executable, ROOT / "train.py", *settings, *places)

    def summary(self, run: str) -> Any:
        return json.loads((self.scratch / run / "summary.json").read_text())

    def fits(self, run: str) -> list[Any]:
        return list(RunFolder(self.scratch / run).results().values())

    @cached_property
    def yardstick(self) -> Timing:
        timing = self.peer("librosa_loops", "forest", self.audio)
        self.row("Yardstick: librosa loop and forests", "", timing, f"{timing.reported['accuracy']:.1%}")
        return timing
