"""Measure speed, memory and accuracy against the targets. docs/benchmark.md gives the method.

python scripts/benchmark.py --audio DIR [SECTION...]
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks import accuracy, inference, speed
from benchmarks.bench import Bench

SECTIONS = {
    "forest": speed.forest,
    "startup": speed.startup,
    "training": speed.training,
    "loop": speed.loop,
    "cache": speed.cache,
    "scale": speed.scale,
    "predict": inference.predict,
    "whisper": inference.whisper,
    "accuracy": accuracy.recipes,
    "gpu": speed.gpu,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sections", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)}; all but gpu by default"
    )
    parser.add_argument("--audio", type=Path, required=True, help="a data set in UrbanSound8K's layout")
    parser.add_argument("--full-size", type=Path, help="the same at full size in WAV, for the cache section")
    parser.add_argument("--arrays", type=Path, help="spectrograms for data=arrays, for scale and accuracy")
    parser.add_argument("--autrainer", type=Path, help="the autrainer command, in an environment of its own")
    parser.add_argument("--epochs", type=int, help="for the training section, in place of the default schedule")
    parser.add_argument("--output", type=Path, default=Path("runs/benchmark"))
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no section {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        for name in options.sections or [name for name in SECTIONS if name != "gpu"]:
            SECTIONS[name](bench)


if __name__ == "__main__":
    main()
