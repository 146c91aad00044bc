"""What happens around the training steps: validation, logging, progress and the checkpoint to resume from."""

import copy
import time
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pytorch_lightning as lightning
from pytorch_lightning.callbacks import Checkpoint

from urbansound_dl.machine import use_threads
from urbansound_dl.models.learner import Examples, Workspace
from urbansound_dl.models.neural.classifier import NeuralClassifier
from urbansound_dl.workers import tune_allocation

_REPORT_SECONDS = 0.5


class Validation(Checkpoint):
    """Scores whole clips of the validation folds after each epoch. With `patience`, stops early and keeps the best.

    This and the others are `Checkpoint`s only so that Lightning calls them after the module has closed its epoch.
    """

    def __init__(self, classifier: NeuralClassifier, examples: Examples, patience: int | None) -> None:
        self.classifier, self.examples, self.patience = classifier, examples, patience
        self.best_weights: dict[str, Any] = {}

    def on_train_epoch_end(self, trainer: lightning.Trainer, module: Any) -> None:
        probabilities, labels = self.classifier.predict_proba(self.examples.features), self.examples.labels
        module.network.train()
        loss = -np.log(probabilities[np.arange(len(labels)), labels].clip(1e-9)).mean()
        scores = {
            "validation/loss": float(loss),
            "validation/accuracy": float(np.mean(probabilities.argmax(1) == labels)),
        }
        module.history[-1] |= trainer.strategy.broadcast(scores)
        if self.patience is not None:
            epochs_since_best = np.argmin([epoch["validation/loss"] for epoch in module.history[::-1]])
            if epochs_since_best == 0:
                self.best_weights = copy.deepcopy(module.network.state_dict())
            trainer.should_stop |= bool(epochs_since_best >= self.patience)
        if trainer.current_epoch + 1 == trainer.max_epochs:
            self._restore_best(module)  # before the last checkpoint, from which a fit resumes without training

    def on_train_end(self, trainer: lightning.Trainer, module: Any) -> None:
        self._restore_best(module)

    def _restore_best(self, module: Any) -> None:
        if self.best_weights:
            module.network.load_state_dict(self.best_weights)

    def state_dict(self) -> dict[str, Any]:
        return self.best_weights

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.best_weights = state_dict


class Reporting(Checkpoint):
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.reported_at = workspace, 0.0

    def on_train_start(self, trainer: lightning.Trainer, module: Any) -> None:
        if trainer.world_size > 1:  # DDP's processes start afresh
            use_threads(self.workspace.threads)
            tune_allocation()

    def on_train_batch_end(self, trainer: lightning.Trainer, *_: Any) -> None:
        if time.monotonic() - self.reported_at > _REPORT_SECONDS and trainer.is_global_zero:
            self.workspace.report(trainer.global_step / trainer.estimated_stepping_batches)
            self.reported_at = time.monotonic()

    def on_train_epoch_end(self, trainer: lightning.Trainer, module: Any) -> None:
        for logger in trainer.loggers:
            logger.log_metrics(module.history[-1], len(module.history))


class Resume(Checkpoint):
    """Saves at the end of an epoch once `seconds` have passed, and at the end of the last."""

    def __init__(self, folder: Path, seconds: float) -> None:
        self.path, self.seconds, self.saved_at = folder / "resume.ckpt", seconds, time.monotonic()

    def intact(self) -> Path | None:
        """The checkpoint, unless it is absent or damaged; the fit then starts again, to the same result."""
        try:
            with zipfile.ZipFile(self.path) as archive:
                return None if archive.testzip() else self.path
        except (OSError, ValueError, EOFError, NotImplementedError, zipfile.BadZipFile):
            return None

    def on_train_epoch_end(self, trainer: lightning.Trainer, module: Any) -> None:
        is_due = time.monotonic() - self.saved_at >= self.seconds or trainer.current_epoch + 1 == trainer.max_epochs
        if trainer.strategy.broadcast(is_due) and not trainer.should_stop:
            scratch = self.path.with_name("partial.ckpt")
            trainer.save_checkpoint(scratch, weights_only=False)
            if trainer.is_global_zero:
                scratch.replace(self.path)
            self.saved_at = time.monotonic()
