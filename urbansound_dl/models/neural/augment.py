"""Augmentation of whole batches, on their device. It imitates other recordings, which are what models fail on."""

import math
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from urbansound_dl.errors import require

_NEPERS_PER_DB = math.log(10) / 10
_EQUALISER_CURVES = 8


@dataclass(frozen=True)
class Augment:
    """Zero turns each one off. Only `mixup` applies to vectors."""

    mixup: float = 0.0  # both parameters of the Beta distribution of mixing weights
    mixup_share: float = 1.0  # of the examples
    tempo: float = 0.0  # speed changes by a factor of up to exp(tempo)
    band_shift: float = 0.0  # in bands
    band_stretch: float = 0.0  # the band axis stretches by a factor of up to exp(band_stretch)
    equaliser: float = 0.0  # the size in dB of a random smooth frequency response
    band_mask: int = 0  # the widest masked run of bands
    time_mask: int = 0  # the longest masked run of frames
    gentle_end: float = 0.0  # the share of the epochs, at the end, with no mixing or masks and the rest at half size

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            require(isinstance(value, int | float) and value >= 0, f"model.augment.{name}={value} must be 0 or more.")
        require(self.gentle_end <= 1, f"model.augment.gentle_end={self.gentle_end} must be a share from 0 to 1.")

    def at(self, progress: float) -> Self:
        """What applies to an epoch that starts `progress` of the way through the training."""
        if progress < 1 - self.gentle_end:
            return self
        halved = {name: getattr(self, name) / 2 for name in ("tempo", "band_shift", "band_stretch", "equaliser")}
        return type(self)(**halved)

    def crop(self, lengths: Tensor, window: int) -> Tensor:
        """(batch, window) frame numbers of a random crop of each clip, looping those that are too short."""
        lengths = lengths[:, None]
        speed = (_between(self.tempo, lengths)).exp()
        spare = lengths - window * speed
        start = torch.rand_like(speed) * torch.where(spare > 0, spare, lengths)
        return (start + torch.arange(window, device=lengths.device) * speed).long() % lengths

    def spectrograms(self, windows: Tensor, levels: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        """`windows` is (batch, frames, bands) in dB, and `levels` each whole clip's mean power in dB."""
        _, frames, bands = windows.shape
        levels, band = levels[:, None, None], torch.arange(bands, device=windows.device)
        if self.band_shift or self.band_stretch:
            source = band * _between(self.band_stretch, levels).exp() + _between(self.band_shift, levels)
            windows = windows.gather(2, source.round().long().clamp(0, bands - 1).expand_as(windows))
        if self.equaliser:
            order = torch.arange(1, _EQUALISER_CURVES + 1, device=windows.device)[:, None]
            curves = torch.cos(order * band * (math.pi / max(bands - 1, 1))) * (self.equaliser / 2 / order.sqrt())
            windows = windows + torch.randn(len(windows), 1, _EQUALISER_CURVES, device=windows.device) @ curves
        if self.mixup:
            # Sounds add in power, not in dB. Both come to one loudness first, so that the weight says what is heard.
            weight, targets = self._mixed_targets(targets)
            weight, power = weight[..., None], (windows - levels).mul_(_NEPERS_PER_DB).exp_()
            mixed = (power.roll(1, 0) * (1 - weight).square()).addcmul_(power, weight.square())
            windows = mixed.clamp_min_(1e-30).log_().div_(_NEPERS_PER_DB).add_(levels)
        if self.band_mask:
            masked = _random_runs(bands, self.band_mask, levels)
            windows = torch.lerp(windows, windows.mean((1, 2), keepdim=True), masked)
        if self.time_mask:
            masked = _random_runs(frames, self.time_mask, levels).transpose(1, 2)
            windows = torch.lerp(windows, windows.mean(1, keepdim=True), masked)
        return windows, targets

    def vectors(self, vectors: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        if not self.mixup:
            return vectors, targets
        weight, targets = self._mixed_targets(targets)
        return torch.lerp(vectors.roll(1, 0), vectors, weight), targets

    def _mixed_targets(self, targets: Tensor) -> tuple[Tensor, Tensor]:
        shape = torch.full_like(targets[:, :1], self.mixup)
        weight = torch.distributions.Beta(shape, shape, validate_args=False).sample()
        weight = torch.maximum(weight, 1 - weight).masked_fill(torch.rand_like(weight) >= self.mixup_share, 1)
        return weight, torch.lerp(targets.roll(1, 0), targets, weight)


def _between(limit: float, like: Tensor) -> Tensor:
    return torch.empty_like(like, dtype=torch.float32).uniform_(-limit, limit)


def _random_runs(size: int, longest: int, like: Tensor) -> Tensor:
    position = torch.arange(size, device=like.device) - torch.rand_like(like) * size
    return ((position >= 0) & (position < torch.rand_like(like) * longest)).float()
