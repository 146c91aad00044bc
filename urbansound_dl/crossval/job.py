"""One fit: train, score, save. The same code runs in a local worker and in a SLURM job."""

import contextlib
import os
import sys
import time
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from urbansound_dl import machine
from urbansound_dl.errors import explain, require
from urbansound_dl.files import write_json
from urbansound_dl.models.learner import Examples, Workspace, build_learner
from urbansound_dl.models.saved import SavedModel
from urbansound_dl.runs.folder import FitFolder
from urbansound_dl.runs.spreadsheet import probability_columns, write_csv
from urbansound_dl.specs import Spec, flatten

_TRAINING_CLIPS_SCORED = 500


@dataclass(frozen=True)
class Job:
    name: str
    folder: FitFolder
    learner: Spec
    features: Spec
    classes: list[str]
    hears_audio: bool
    training: Examples
    tests: dict[str, Examples]
    held_out: pd.DataFrame | None  # the first columns of the predictions of tests["held_out"], if they are wanted
    keep_model: bool
    shared: Path
    accelerator: str
    threads: int

    @property
    def trains_a_network(self) -> bool:
        return any(key.endswith("trainer.accelerator") for key in flatten(self.learner))


def run_job(job: Job, slot: int = 0) -> str | None:
    """Do the job unless another command has, and return why it failed, if it did."""
    with job.folder.lock(), _output_to(job.folder.log):
        try:
            if not job.folder.is_done():
                job.folder.failure.unlink(missing_ok=True)
                _fit_and_score(job, slot)
            return None
        except Exception as error:
            reason = explain(error) or f"{type(error).__name__}: {str(error).strip()[-300:]} (see {job.folder.log})"
            with contextlib.suppress(OSError):  # the disk may be what failed
                traceback.print_exc()
                write_json(job.folder.failure, reason)
            return reason


def _fit_and_score(job: Job, slot: int) -> None:
    learner = build_learner(job.learner)
    machine.use_threads(job.threads)
    started = time.perf_counter()
    workspace = Workspace(job.folder.path, job.shared, job.folder.progress, _device(job, slot), job.threads)
    print(
        f"{time.strftime('%F %T')} {job.name}: {len(job.training)} clips, {workspace.device}, {job.threads} thread(s)"
    )
    classifier = learner.fit(job.training, workspace)
    fit_seconds = round(time.perf_counter() - started, 2)

    sample = np.linspace(0, len(job.training) - 1, min(len(job.training), _TRAINING_CLIPS_SCORED)).astype(int)
    accuracy = {}
    for part, examples in {"train": job.training.take(sample), **job.tests}.items():
        probabilities = classifier.predict_proba(examples.features)
        require(bool(np.isfinite(probabilities).all()), "The model diverged: it predicts NaN. Lower its learning rate.")
        accuracy[part] = float(np.mean(probabilities.argmax(1) == examples.labels))
        if part == "held_out" and job.held_out is not None:
            columns = [job.held_out.reset_index(drop=True), probability_columns(probabilities, job.classes)]
            write_csv(job.folder.predictions, pd.concat(columns, axis=1))
    if job.keep_model:
        SavedModel(classifier, job.classes, job.features, job.hears_audio).save(job.folder.model)
    job.folder.record(
        {
            "accuracy": accuracy,
            "seconds": round(time.perf_counter() - started, 2),
            "fit_seconds": fit_seconds,
            "device": workspace.device,
            "threads": job.threads,
            "details": classifier.details,
        }
    )
    for leftover in [*job.folder.path.rglob("*.ckpt"), job.folder.progress]:
        leftover.unlink(missing_ok=True)


def _device(job: Job, slot: int) -> str:
    if not job.trains_a_network or job.accelerator in ("cpu", "mps"):
        return job.accelerator if job.trains_a_network else "cpu"
    import torch

    gpus = torch.cuda.device_count()
    require(gpus > 0 or job.accelerator == "auto", f"trainer.accelerator={job.accelerator}, but torch finds no GPU.")
    return f"cuda:{slot % gpus}" if gpus else "cpu"


@contextlib.contextmanager
def _output_to(path: Path) -> Iterator[None]:
    """At the level of file descriptors, which catches libraries' own handlers and DDP's processes too."""
    streams = {1: sys.stdout, 2: sys.stderr}
    originals = {descriptor: os.dup(descriptor) for descriptor in streams}
    with path.open("ab") as log:
        try:
            for descriptor in streams:
                os.dup2(log.fileno(), descriptor)
            yield
        finally:
            for descriptor, stream in streams.items():
                with contextlib.suppress(OSError):
                    stream.flush()
                os.dup2(originals[descriptor], descriptor)
                os.close(originals[descriptor])
