"""Speed and memory of features and training."""

import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.bench import ROOT, Bench, Timing
from urbansound_dl.machine import cores

# The peers' work: our network on random crops by AdamW, with no other augmentation.
_PLAIN = [
    "model/optimizer=adamw",
    "model.augment={mixup:0,tempo:0,band_shift:0,band_stretch:0,equaliser:0,band_mask:0,time_mask:0}",
]
_FOLDS = 10
# A shared machine drifts by more than the gap in a close comparison, so its two sides take turns; the median counts.
_ROUNDS = 3
_CLIP_FILES = "default"  # autrainer takes any other name for that of a preprocessing config


def forest(bench: Bench) -> None:
    yardstick, data = bench.yardstick, f"data.root={bench.audio}"
    ours = bench.train("forest", "experiment=blog_forest", data)
    result = f"{ours.seconds / yardstick.seconds:.2f} yardsticks, {bench.summary('forest')['accuracy']['mean']:.1%}"
    bench.row("`experiment=blog_forest`, cold", ours, yardstick, result, "0.75")
    features = _fill_cache_in_turns(bench, ["experiment=blog_forest", data], "features", bench.audio)
    bench.faster("Its features alone", *features, "3×")


def startup(bench: Bench) -> None:
    settings = "model=logistic", f"data.root={bench.audio}"
    first = bench.train("repeat", *settings)
    bench.row("Repeating a finished run", bench.train("repeat", *settings), first, "")
    torch = bench.timed(sys.executable, "-c", "import torch")
    for name, argument, status in (("`--help`", "--help", 0), ("A mistyped setting", "modle=cnn", 1)):
        bench.faster(
            f"{name}, against `import torch`",
            bench.timed(sys.executable, ROOT / "train.py", argument, status=status),
            torch,
        )


def training(bench: Bench) -> None:
    length = f"trainer.max_epochs={bench.options.epochs or 'null'}"
    settings = [f"data.root={bench.audio}", length, "trainer.accelerator=cpu", *_PLAIN]
    cold, warm = bench.train("cold", *settings), bench.train("warm", *settings, cache="cold")
    fits = bench.fits("warm")
    # The schedule gives a smaller training set more epochs. The peers get the fewest that any fold had.
    epochs = min(len(fit["details"]["history"]) for fit in fits)
    files = bench.scratch / _CLIP_FILES
    bench.peer("lightning_pipeline", "prepare", bench.audio, files)
    title = f"Ten folds of {epochs} epochs"

    def lightning(source: str, folds: int, precision: str) -> Timing:
        return _as_ten_folds(
            bench.peer("lightning_pipeline", source, bench.audio, files, epochs, folds, precision, "cpu")
        )

    bench.faster(
        f"{title}, warm, against Lightning on cached files", warm, lightning("cached", _FOLDS, "32-true"), "2×"
    )
    precision = fits[0]["details"]["precision"]
    if precision != "32-true":
        bench.faster(
            f"The same, with the peer in {precision} too (3 folds, scaled)", warm, lightning("cached", 3, precision)
        )
    bench.faster(
        f"{title}, cold, against Lightning decoding every epoch (2 folds, scaled)",
        cold,
        lightning("decode", 2, "32-true"),
        "10×",
    )
    if bench.options.autrainer:
        project = bench.scratch / "autrainer"
        bench.peer("autrainer_project", bench.audio, files, project, epochs)
        bench.faster(
            f"{title}, warm, against autrainer",
            warm,
            bench.timed(bench.options.autrainer, "train", folder=project),
            "2×",
        )


def loop(bench: Bench) -> None:
    """One fold on each core, then the bare loop for as long."""
    processes, rounds = min(cores(), _FOLDS), []
    settings = f"data.root={bench.audio}", f"fold={list(range(1, processes + 1))}", "trainer.accelerator=cpu", *_PLAIN
    for turn in range(_ROUNDS):
        bench.train(f"loop{turn}", *settings, cache="loop")
        fits = bench.fits(f"loop{turn}")
        seconds, precision = np.mean([fit["fit_seconds"] for fit in fits]), fits[0]["details"]["precision"]
        ours = np.mean([fit["details"]["clips_seen"] for fit in fits]) / seconds
        bare = bench.peer("bare_loop", processes, fits[0]["threads"], precision, seconds).reported
        rounds.append((ours / bare["clips_per_second"], ours, bare["clips_per_second"], bare["gflops"]))
    rounds.sort()
    share, ours, theirs, gflops = rounds[_ROUNDS // 2]
    result = f"{share:.0%} ({rounds[0][0]:.0%} to {rounds[-1][0]:.0%})"
    bench.row("Clips a second in each worker, against a bare loop", f"{ours:.0f}", f"{theirs:.0f}", result, "90%")
    bench.row(f"Matrix product in each worker ({precision})", "", f"{gflops:.0f} GFLOP/s", "")


def gpu(bench: Bench) -> None:
    data, files = f"data.root={bench.audio}", bench.scratch / _CLIP_FILES
    bench.urbansound("cache", "fill", data, "cache_dir=cache-gpu")
    ours = bench.train("gpu", data, "trainer.accelerator=gpu")
    bench.row(
        "Default CNN, ten folds, warm, GPU",
        ours,
        "",
        f"{bench.summary('gpu')['accuracy']['mean']:.1%}",
        "60 s on an H100",
    )
    epochs = len(bench.fits("gpu")[0]["details"]["history"])
    bench.peer("lightning_pipeline", "prepare", bench.audio, files)
    theirs = bench.peer("lightning_pipeline", "cached", bench.audio, files, epochs, 2, "32-true", "gpu")
    bench.faster("Against Lightning on cached files (2 folds, scaled)", ours, _as_ten_folds(theirs), "5×")


def cache(bench: Bench) -> None:
    if root := bench.options.full_size:
        for path in root.rglob("*.wav"):  # so that neither side pays for the disk
            path.read_bytes()
        timings = _fill_cache_in_turns(bench, [f"data.root={root.resolve()}"], "logmel", root.resolve())
        bench.faster("Cold log-Mel cache at full size, against librosa", *timings, "3×")


def scale(bench: Bench) -> None:
    if not bench.options.arrays:
        return
    timings = []
    for times in (1, 10):
        folder = bench.scratch / f"arrays{times}"
        folder.mkdir()
        for path in bench.options.arrays.glob("*.npz"):
            content = dict(np.load(path))
            for copy in range(times):
                # Each copy gets its own recordings and first frame, or the copies would be refused as leaks.
                content["x"][:, :8, 0] = np.random.default_rng([copy, int(content["fold"][0])]).integers(
                    0, 40, (len(content["x"]), 8)
                )
                renamed = {key: np.char.add(content[key].astype(str), f"-{copy}") for key in ("name", "group")}
                np.savez(folder / f"{path.stem}-{copy}.npz", allow_pickle=False, **content | renamed)
        timings.append(
            bench.train(f"scale{times}", "data=arrays", f"data.root={folder}", "fold=[1,2]", "trainer.max_epochs=1")
        )
        shutil.rmtree(folder)
    growth = f"{timings[1].seconds / timings[0].seconds:.1f}× the time"
    bench.row(
        "Ten times the clips, against once: cold, two folds, one epoch", timings[1], timings[0], growth, "10×, 6 GiB"
    )


def _fill_cache_in_turns(bench: Bench, settings: list[str], peer_task: str, root: Path) -> tuple[Timing, Timing]:
    """Our time and librosa's, from the round with the median ratio."""
    rounds = []
    for _ in range(_ROUNDS):
        ours = bench.urbansound("cache", "fill", *settings, "cache_dir=cold-cache")
        shutil.rmtree(bench.scratch / "cold-cache")
        rounds.append((ours, bench.peer("librosa_loops", peer_task, root)))
    return sorted(rounds, key=lambda pair: pair[0].seconds / pair[1].seconds)[_ROUNDS // 2]


def _as_ten_folds(timing: Timing) -> Timing:
    """Each fold that was not run counts as the mean of those after the first, which pays for warming up."""
    folds = timing.reported["fold_seconds"]
    return replace(timing, seconds=timing.seconds + (_FOLDS - len(folds)) * float(np.mean(folds[1:])))
