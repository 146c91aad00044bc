"""Training batches, cut whole from resident features."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pytorch_lightning as lightning
import torch
from torch import Tensor

from urbansound_dl.models.learner import Examples
from urbansound_dl.models.neural.augment import Augment
from urbansound_dl.models.weighting import Weighting

Batch = tuple[Tensor, Tensor]  # inputs, and a share for each class

# An epoch draws from a long clip once for every so many windows that it spans.
_WINDOWS_PER_DRAW = 3
_SHARE_OF_GPU_FOR_FEATURES = 0.1


class Batches:
    """The features stay memory-mapped, shared by all workers, unless they fit easily on a GPU and move there."""

    def __init__(
        self,
        examples: Examples,
        projected: np.ndarray | None,
        window: int | None,
        batch_size: int,
        weighting: Weighting,
        augment: Augment,
    ) -> None:
        """`projected` stands in for the examples' rows, one clip after another, where they were scaled or reduced."""
        self.examples, self.projected, self.window, self.augment = examples, projected, window, augment
        counts = examples.features.counts
        draws = counts if window is None else -(-counts // (_WINDOWS_PER_DRAW * window))
        self.weights = weighting.of_clips(examples, draws)
        # Batch normalisation needs two examples.
        self.batch_size = max(min(batch_size, int(draws.sum())), 2)
        self.steps = max(int(draws.sum()) // self.batch_size, 1)

    def place(self, device: torch.device) -> None:
        features, rows = self.examples.features, self.projected
        size = rows.nbytes if rows is not None else 4 * features.width * int(features.counts.sum())
        resident = device.type == "cuda" and size < _SHARE_OF_GPU_FOR_FEATURES * torch.cuda.mem_get_info(device)[0]
        if rows is None and resident:
            rows = features.stacked()
        offsets = features.offsets if rows is None else np.cumsum(features.counts) - features.counts
        self.device, home = device, device if resident else torch.device("cpu")
        with warnings.catch_warnings(action="ignore"):  # the map is read-only, and is only read
            self.rows = torch.from_numpy(features.rows if rows is None else rows).to(home)
        self.offsets, self.counts = torch.tensor(offsets, device=home), torch.tensor(features.counts, device=home)
        self.labels = torch.tensor(self.examples.labels, device=device)
        self.one_hot = torch.eye(self.examples.classes, device=device)
        if self.window is not None:
            self.levels = torch.tensor([_mean_power(clip) for clip in features], device=device)

    def epoch(self, seed: int, epoch: int, epochs: int, rank: int = 0, ranks: int = 1) -> Iterator[Batch]:
        """One process's share of an epoch. It depends on nothing earlier, so a resumed fit sees the same batches."""
        rng, augment = np.random.default_rng([seed, epoch]), self.augment.at(epoch / epochs)
        # Evenly spaced points on the summed weights: each clip comes up as often as it should, to within one.
        total, bounds = self.steps * self.batch_size, np.cumsum(self.weights)
        drawn = rng.permutation(np.searchsorted(bounds, (np.arange(total) + rng.random()) / total * bounds[-1]))
        torch.manual_seed(int(rng.integers(2**62)) + rank)
        for clips in torch.from_numpy(drawn.reshape(self.steps, -1)[:, rank::ranks]).to(self.rows.device):
            yield self._batch(clips, augment)

    def _batch(self, clips: Tensor, augment: Augment) -> Batch:
        offsets, counts = self.offsets[clips], self.counts[clips]
        clips = clips.to(self.device)
        targets = self.one_hot[self.labels[clips]]
        if self.window is None:
            chosen = offsets + torch.randint_like(counts, 2**31) % counts
            return augment.vectors(self.rows.index_select(0, chosen).to(self.device), targets)
        chosen = offsets[:, None] + augment.crop(counts, self.window)
        windows = self.rows.index_select(0, chosen.flatten()).unflatten(0, chosen.shape).to(self.device)
        return augment.spectrograms(windows, self.levels[clips], targets)


def _mean_power(decibels: np.ndarray) -> float:
    peak = decibels.max()
    return float(peak + 10 * np.log10(np.exp((decibels - peak) * np.float32(np.log(10) / 10)).mean()))


class FoldData(lightning.LightningDataModule):
    """Serves one fold's batches. There is no DataLoader: collating clip by clip would cost more than the network."""

    def __init__(self, batches: Batches, seed: int) -> None:
        super().__init__()
        self.batches, self.seed = batches, seed

    def setup(self, stage: str) -> None:
        assert self.trainer
        self.batches.place(self.trainer.strategy.root_device)

    def train_dataloader(self) -> Any:
        return self

    def __len__(self) -> int:
        return self.batches.steps

    def __iter__(self) -> Iterator[Batch]:
        trainer = self.trainer
        assert trainer and trainer.max_epochs
        yield from self.batches.epoch(
            self.seed, trainer.current_epoch, trainer.max_epochs, trainer.global_rank, trainer.world_size
        )

    def transfer_batch_to_device(self, batch: Any, device: torch.device, dataloader_idx: int) -> Any:
        return batch
