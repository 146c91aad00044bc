"""The networks. Each maps log-Mel windows of (batch, frames, bands) in dB to a score per class."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from urbansound_dl.errors import require
from urbansound_dl.models.neural.texture import texture

# Typical spreads in dB, which bring the two views of a window to about unit size.
_LEVEL_SPREAD, _CHANGE_SPREAD = 15.0, 6.0


def _views(window: Tensor) -> tuple[Tensor, Tensor]:
    """The window less its mean, which ignores gain, and each band less its mean, which ignores the microphone too."""
    spectrum = window.mean(1, keepdim=True)
    return (window - spectrum.mean(2, keepdim=True)) / _LEVEL_SPREAD, (window - spectrum) / _CHANGE_SPREAD


class _TimeLastConvolution(nn.Conv2d):
    """Reads (batch, channels, bands, frames), though its kernel and strides are stored as (time, band).

    CPU kernels work along the last axis, and are faster on time than on the few bands that the strides leave.
    """

    def forward(self, maps: Tensor) -> Tensor:
        return functional.conv2d(maps, self.weight.mT, None, self.stride[::-1], self.padding)


class _Convolutions(nn.Module):
    """(batch, frames, bands) -> (batch, steps, `width`). Strides, not pooling, so nothing computed is thrown away."""

    def __init__(self, bands: int, channels: Sequence[int], strides: Sequence[Sequence[int]]) -> None:
        super().__init__()
        require(
            len(channels) == len(strides), "model.network needs one [time, band] pair of strides for each channels."
        )
        self.layers = nn.Sequential()
        before = 2
        for index, (after, (time_stride, band_stride)) in enumerate(zip(channels, strides)):
            size = 3 if index else 5
            self.layers.append(
                _TimeLastConvolution(before, after, size, (time_stride, band_stride), size // 2, bias=False)
            )
            self.layers.extend(nn.Sequential(nn.BatchNorm2d(after), nn.ReLU(inplace=True)))
            before, bands = after, -(-bands // band_stride)
        self.width = before * bands

    def forward(self, window: Tensor) -> Tensor:
        channels_last = torch.stack([view.mT for view in _views(window)], -1).movedim(-1, 1)
        return self.layers(channels_last).permute(0, 3, 2, 1).flatten(2)


class _PooledHead(nn.Module):
    """The mean over time suits steady sounds and the maximum suits brief ones, so it reads both."""

    def __init__(self, width: int, classes: int, dropout: float) -> None:
        super().__init__()
        self.dropout, self.linear = nn.Dropout(dropout), nn.Linear(2 * width, classes)

    def forward(self, steps: Tensor) -> Tensor:
        # Pooling's gradient costs less than half of amax's.
        peaks = functional.max_pool2d(steps[:, None].movedim(-1, 1), (1, steps.shape[1])).flatten(1)
        return self.linear(self.dropout(torch.cat([steps.mean(1), peaks], 1)))


class _SteadyDropout(nn.Dropout):
    """Drops the same units at every step of (batch, steps, units). A mask for each step takes long to draw."""

    def forward(self, steps: Tensor) -> Tensor:
        return steps * super().forward(torch.ones_like(steps[:, :1]))


class Cnn(nn.Sequential):
    def __init__(
        self, inputs: int, classes: int, channels: Sequence[int], strides: Sequence[Sequence[int]], dropout: float
    ) -> None:
        convolutions = _Convolutions(inputs, channels, strides)
        super().__init__(convolutions, _PooledHead(convolutions.width, classes, dropout))


class BiLstm(nn.Module):
    def __init__(
        self,
        inputs: int,
        classes: int,
        channels: Sequence[int],
        strides: Sequence[Sequence[int]],
        hidden: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.stem = _Convolutions(inputs, channels, strides)
        self.narrow = nn.Sequential(
            _SteadyDropout(dropout), nn.Linear(self.stem.width, 2 * hidden, bias=False), nn.LayerNorm(2 * hidden)
        )
        self.lstm = nn.LSTM(2 * hidden, hidden, batch_first=True, bidirectional=True)
        self.head = _PooledHead(2 * hidden, classes, dropout)

    def forward(self, window: Tensor) -> Tensor:
        return self.head(self.lstm(self.narrow(self.stem(window)))[0])


class Ffnn(nn.Module):
    """Dense layers, on a vector as it is or on the texture statistics of a window."""

    def __init__(self, inputs: int, classes: int, hidden: Sequence[int], dropout: float, frames: bool) -> None:
        super().__init__()
        self.frames = frames
        before = texture(*_views(torch.zeros(1, 8, inputs))).shape[1] if frames else inputs
        self.layers = nn.Sequential(nn.BatchNorm1d(before))
        for after in hidden:
            self.layers.extend(
                nn.Sequential(
                    nn.Linear(before, after, bias=False), nn.BatchNorm1d(after), nn.ReLU(), nn.Dropout(dropout)
                )
            )
            before = after
        self.layers.append(nn.Linear(before, classes))

    def forward(self, inputs: Tensor) -> Tensor:
        return self.layers(texture(*_views(inputs)) if self.frames else inputs)
