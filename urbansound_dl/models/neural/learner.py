"""Fitting a network with Lightning."""

import inspect
import os
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pytorch_lightning as lightning
import torch
from hydra.utils import get_object
from pytorch_lightning.loggers import TensorBoardLogger
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.strategies import DDPStrategy
from pytorch_lightning.utilities.exceptions import MisconfigurationException

from urbansound_dl.errors import UserError, require, require_count, suggest
from urbansound_dl.features.extractor import Kind
from urbansound_dl.machine import has_fast_bfloat16
from urbansound_dl.models.learner import Classifier, Examples, Learner, Misfit, Workspace
from urbansound_dl.models.neural.augment import Augment
from urbansound_dl.models.neural.batches import Batches, FoldData
from urbansound_dl.models.neural.callbacks import Reporting, Resume, Validation
from urbansound_dl.models.neural.classifier import NeuralClassifier, new_network
from urbansound_dl.models.neural.module import Schedule, TrainedNetwork, new_optimizer
from urbansound_dl.models.projection import Preprocessing, Projection
from urbansound_dl.models.weighting import Weighting
from urbansound_dl.specs import Spec, build

_QUIET: dict[str, Any] = {"enable_progress_bar": False, "enable_model_summary": False, "use_distributed_sampler": False}


@dataclass
class Neural(Learner):
    network: Spec
    window: int
    batch_size: int
    optimizer: Spec
    schedule: dict[str, Any]
    seed: int
    label_smoothing: float = 0.0
    weighting: dict[str, Any] = field(default_factory=dict)
    augment: dict[str, Any] = field(default_factory=dict)
    preprocess: dict[str, Any] = field(default_factory=dict)
    validation_folds: int = 0
    patience: int | None = None
    checkpoint_seconds: float = 10.0
    trainer: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        require_count("model.window", self.window)
        require_count("model.batch_size", self.batch_size, least=2)
        require_count("model.validation_folds", self.validation_folds, least=0)
        if self.patience is not None:
            require_count("model.patience", self.patience)
            require(self.validation_folds > 0, "model.patience stops on validation: set model.validation_folds=1 too.")
        if self.trainer.get("max_epochs") is not None:
            require_count("trainer.max_epochs", self.trainer["max_epochs"])
        known = inspect.signature(lightning.Trainer).parameters
        for name in self.trainer:
            require(name in known, f"trainer.{name} is not an argument of Lightning's Trainer.{suggest(name, known)}")
        self._schedule, self._weighting = Schedule(**self.schedule), Weighting(**self.weighting)
        self._augment, self._preprocess = Augment(**self.augment), Preprocessing(**self.preprocess)

    def check(self, kind: Kind, width: int) -> None:
        if kind == "frames" and self._preprocess.pca:
            raise Misfit("its PCA needs a vector per clip, as features=mel_image gives, not a spectrogram")
        width = min(width, self._preprocess.pca or width)
        network = new_network(self._network_spec(kind, width, classes=2)).eval()
        new_optimizer(self.optimizer, network)
        inputs = torch.zeros((3, self.window, width) if kind == "frames" else (3, width))
        try:
            with torch.no_grad():
                shape = tuple(network(inputs).shape)
        except (RuntimeError, IndexError, ValueError) as error:
            if kind == "vectors":
                raise Misfit("it cannot read a vector per clip; try a spectrogram, as features=logmel gives") from error
            raise Misfit(f"it cannot read windows of {self.window} frames × {width} bands ({error})") from error
        if shape != (3, 2):
            raise Misfit(f"from {tuple(inputs.shape)} it returns {shape}, not a score per class for each example")

    def fit(self, training: Examples, workspace: Workspace) -> Classifier:
        training, validation = self._set_aside_validation(training)
        projection, projected, window = Projection({}), None, self.window if training.kind == "frames" else None
        if window is None and self._preprocess != Preprocessing():
            projection, projected = self._preprocess.fit(training.features, workspace.shared)
        width = training.features.width if projected is None else projected.shape[1]
        torch.manual_seed(self.seed)
        classifier = NeuralClassifier(self._network_spec(training.kind, width, training.classes), window, projection)
        batches = Batches(training, projected, window, self.batch_size, self._weighting, self._augment)
        module = TrainedNetwork(classifier.network.train(), self.optimizer, self._schedule, self.label_smoothing)

        resume = Resume(workspace.folder, self.checkpoint_seconds)
        callbacks = [Validation(classifier, validation, self.patience)] if validation else []
        trainer = self._new_trainer(workspace, batches.steps, [*callbacks, Reporting(workspace), resume])
        require(
            batches.batch_size >= 2 * trainer.world_size, "model.batch_size must be at least twice trainer.devices."
        )
        trainer.fit(module, datamodule=FoldData(batches, self.seed), ckpt_path=resume.intact(), weights_only=True)
        classifier.network.to(trainer.strategy.root_device)
        classifier.details |= {
            "history": module.history,
            "precision": trainer.precision,
            "clips_seen": trainer.global_step * trainer.accumulate_grad_batches * batches.batch_size,
        }
        return classifier

    def _network_spec(self, kind: Kind, width: int, classes: int) -> Spec:
        try:
            wanted = inspect.signature(get_object(self.network["_target_"])).parameters
        except ImportError as error:
            raise UserError(f"Cannot import {self.network['_target_']}: {error.__cause__}.") from error
        return (
            self.network
            | {"inputs": width, "classes": classes}
            | ({"frames": kind == "frames"} if "frames" in wanted else {})
        )

    def _set_aside_validation(self, examples: Examples) -> tuple[Examples, Examples | None]:
        if not self.validation_folds:
            return examples, None
        folds = np.unique(examples.folds)
        require(
            self.validation_folds < len(folds),
            f"model.validation_folds={self.validation_folds} leaves none of the {len(folds)} training folds.",
        )
        return examples.split(folds[-self.validation_folds :])

    def _new_trainer(self, workspace: Workspace, steps_per_epoch: int, callbacks: list[Any]) -> lightning.Trainer:
        arguments = {name: _built(value) for name, value in self.trainer.items() if value is not None}
        device = torch.device(workspace.device)
        arguments.setdefault("max_epochs", self._schedule.epochs_at(steps_per_epoch))
        arguments["accelerator"] = device.type
        if device.type == "cpu":
            # Lightning sets this, and torch's optimisers then search for NVIDIA's library again at every step.
            os.environ.pop("PYTORCH_NVML_BASED_CUDA_CHECK", None)
        if arguments.get("devices", 1) == 1:
            arguments["devices"] = 1 if device.index is None else [device.index]
        elif arguments.get("strategy", "auto") in ("auto", "ddp"):
            # Plain "ddp" would start the whole command again in each process.
            arguments["strategy"] = DDPStrategy(start_method="spawn")
        if arguments.get("precision", "auto") == "auto":
            fallback = "16-mixed" if device.type == "cuda" else "32-true"
            arguments["precision"] = "bf16-mixed" if has_fast_bfloat16(device.type) else fallback
        arguments.setdefault("logger", TensorBoardLogger(workspace.folder, "", "", default_hp_metric=False))
        arguments["callbacks"] = [*arguments.get("callbacks", []), *callbacks]
        # Named, or under SLURM Lightning would take over the job's signals and requeueing.
        arguments["plugins"] = [*arguments.get("plugins", []), LightningEnvironment()]
        arguments.setdefault("default_root_dir", workspace.folder)
        try:
            return lightning.Trainer(**_QUIET | arguments)
        except (MisconfigurationException, ValueError, TypeError) as error:
            raise UserError(f"Lightning refuses the trainer.* settings: {error}") from error


def _built(value: Any) -> Any:
    if isinstance(value, list):
        return [_built(item) for item in value]
    return build(value) if isinstance(value, dict) and "_target_" in value else value
