"""Each family of backbone: how its input is prepared, shortened to our window, and pooled into one vector."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from urbansound_dl.errors import UserError, require
from urbansound_dl.features.logmel import LogMel
from urbansound_dl.features.pretrained.hub import describe


class Backbone(nn.Module):
    """`forward` maps a batch of what `prepare` gives to (batch, width)."""

    sample_rate: int
    model: Any

    def __init__(self, name: str, revision: str | None, seconds: float, layers: int, depth: int | None) -> None:
        super().__init__()
        self.name, self.revision, self.seconds, self.layers, self.depth = name, revision, seconds, layers, depth
        self.load()

    def load(self) -> None:
        raise NotImplementedError

    def prepare(self, samples: np.ndarray) -> Tensor:
        """One window of `seconds` at `sample_rate`, as the model's own preprocessor would give it."""
        raise NotImplementedError

    def filled(self, samples: np.ndarray) -> np.ndarray:
        """At most one window of samples, ready for `prepare`."""
        return np.resize(samples, self.window)

    @property
    def window(self) -> int:
        return round(self.seconds * self.sample_rate)

    def _chosen(self, states: Sequence[Tensor]) -> list[Tensor]:
        """Evenly spaced layers that end with the last. Middle layers often transfer better than it does."""
        count = min(self.layers, len(states))
        return [states[(index + 1) * len(states) // count - 1].float() for index in range(count)]

    def _pooled(self, states: Sequence[Tensor], counted: Tensor | None = None) -> Tensor:
        """The mean and standard deviation of each (batch, tokens, width) state, over all tokens or the `counted`."""
        parts = []
        for state in self._chosen(states):
            shares = 1 / state.shape[1] if counted is None else (counted / counted.sum(1, keepdim=True))[..., None]
            mean = (state * shares).sum(1, keepdim=True)
            parts += [mean[:, 0], (((state - mean).square() * shares).sum(1) + 1e-6).sqrt()]
        return torch.cat(parts, 1)


class _Transformer(Backbone):
    _UNUSED_WEIGHTS: tuple[str, ...] = ()

    def _load(self, model_class: str, preprocessor_class: str, **overrides: Any) -> Any:
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        # Built-in classes, never the Auto ones, so no code from the repository can run.
        source = {"pretrained_model_name_or_path": self.name, "revision": self.revision}
        self.preprocessor = getattr(transformers, preprocessor_class).from_pretrained(**source)
        self.sample_rate = self.preprocessor.sampling_rate
        model, report = getattr(transformers, model_class).from_pretrained(
            **source, dtype=torch.float32, output_loading_info=True, **overrides
        )
        # The library fills in missing weights at random.
        missing = sorted(key for key in report["missing_keys"] if not key.startswith(self._UNUSED_WEIGHTS))
        require(not missing, f"The backbone {self.name} lacks {len(missing)} of its weights: {', '.join(missing[:3])}.")
        return model

    def _preprocess(self, samples: np.ndarray, key: str, **options: Any) -> Tensor:
        return self.preprocessor(samples, sampling_rate=self.sample_rate, return_tensors="pt", **options)[key][
            0
        ].float()

    def _require_within(self, seconds: float) -> None:
        require(self.seconds <= seconds, f"{self.name} hears at most {seconds:g} s at once. Lower features.seconds.")

    def forward(self, inputs: Tensor) -> Tensor:
        return self._pooled(self.model(inputs, output_hidden_states=True).hidden_states[1:])


class Whisper(_Transformer):
    """The encoder, with only as many positions as the window needs instead of 30 s of them.

    It learnt on clips followed by silence, and embeds better with a little of that than with a looped clip.
    """

    _SILENCE_SECONDS = 2
    _UNUSED_WEIGHTS = ("decoder.",)

    def load(self) -> None:
        self.model = self._load("WhisperModel", "WhisperFeatureExtractor").encoder
        self._require_within(self.preprocessor.chunk_length)
        samples = min(self.window + self._SILENCE_SECONDS * self.sample_rate, self.preprocessor.n_samples)
        self.positions = samples // self.preprocessor.hop_length // 2
        self.model.embed_positions = nn.Embedding.from_pretrained(
            self.model.embed_positions.weight[: self.positions].clone()
        )
        self.model.config.max_source_positions = self.positions
        self.model.layers = self.model.layers[: self.depth]

    def prepare(self, samples: np.ndarray) -> Tensor:
        return self._preprocess(samples, "input_features", max_length=2 * self.positions * self.preprocessor.hop_length)

    def filled(self, samples: np.ndarray) -> np.ndarray:
        return samples

    def forward(self, inputs: Tensor) -> Tensor:
        # The padding lies at the preprocessor's floor, and is not pooled. The first token always is, for silent clips.
        heard = (inputs.amax(1) > inputs.amin((1, 2))[:, None])[:, ::2].clone()
        heard[:, 0] = True
        return self._pooled(self.model(inputs, output_hidden_states=True).hidden_states[1:], heard)


class Ast(_Transformer):
    """With the position embeddings of only the first patches in time, instead of padding to 10 s."""

    def load(self) -> None:
        self.model = self._load("ASTModel", "ASTFeatureExtractor")
        config, embeddings = self.model.config, self.model.embeddings
        self._require_within(config.max_length / 100)
        full_grid = embeddings.get_shape(config)
        # Kaldi's frames are 25 ms long and 10 ms apart.
        config.max_length = self.preprocessor.max_length = max(round(100 * self.seconds) - 2, config.patch_size)
        special, patches = embeddings.position_embeddings.detach().tensor_split([2], dim=1)
        patches = patches.unflatten(1, full_grid)[:, :, : embeddings.get_shape(config)[1]].flatten(1, 2)
        embeddings.position_embeddings = nn.Parameter(torch.cat([special, patches], 1))
        if self.depth:
            self.model.layers = self.model.layers[: self.depth]

    def prepare(self, samples: np.ndarray) -> Tensor:
        return self._preprocess(samples, "input_values")


class Wav2Vec2(_Transformer):
    def load(self) -> None:
        # Dropped layers would change which states are pooled; the masks draw from numpy's unseeded generator.
        self.model = self._load("Wav2Vec2Model", "Wav2Vec2FeatureExtractor", layerdrop=0.0, mask_time_prob=0.0)
        self.model.encoder.layers = self.model.encoder.layers[: self.depth]

    def prepare(self, samples: np.ndarray) -> Tensor:
        return self._preprocess(samples, "input_values")


class Clap(_Transformer):
    """The audio tower. It folds 10 s into a square image, so it cannot be shortened; its preprocessor repeats."""

    def load(self) -> None:
        self.model = self._load("ClapModel", "ClapFeatureExtractor").audio_model
        self._require_within(self.preprocessor.max_length_s)

    def prepare(self, samples: np.ndarray) -> Tensor:
        return self._preprocess(samples, "input_features")

    def forward(self, inputs: Tensor) -> Tensor:
        is_longer = torch.zeros(len(inputs), 1, dtype=torch.bool, device=inputs.device)
        output = self.model(inputs, is_longer=is_longer, output_hidden_states=True)
        stages = [state.flatten(2).transpose(1, 2) for state in output.hidden_states[1:]]
        return torch.cat([self._pooled(stages), output.pooler_output.float()], 1)


class Timm(Backbone):
    """An image model that looks at two pictures, normalised as its own images were.

    One is the log-Mel spectrogram. The other has each band's mean removed, and with it the microphone's colouring.
    """

    sample_rate = 22_050

    def load(self) -> None:
        import timm

        source = (
            f"local-dir:{self.name}" if Path(self.name).is_dir() else f"hf-hub:{self.name}@{self.revision or 'main'}"
        )
        self.model = timm.create_model(source, pretrained=True, num_classes=0)
        require(hasattr(self.model, "forward_intermediates"), f"timm cannot give the inner layers of {self.name}.")
        self.model.to(memory_format=torch.channels_last)
        # Without the last stage, which is tuned to the classes of photographs and transfers worst to sound.
        self.stages = list(range(max(len(self.model.feature_info) - 1, 1)))[: self.depth]
        self.config = self.model.pretrained_cfg
        self.logmel = [LogMel(self.sample_rate, 1024, 512, 128)]  # in a list, so that it stays on the CPU in float32

    def prepare(self, samples: np.ndarray) -> Tensor:
        decibels = self.logmel[0](torch.from_numpy(samples)[None]).transpose(1, 2).flip(1)
        image = 1 + (decibels - decibels.max()) / self.logmel[0].top_db
        return torch.cat([image, (0.5 + 2 * (image - image.mean(2, keepdim=True))).clamp(0, 1)])

    def forward(self, inputs: Tensor) -> Tensor:
        clips, inputs = len(inputs), inputs.flatten(0, 1)[:, None]
        if self.config.get("fixed_input_size"):
            inputs = functional.interpolate(inputs, tuple(self.config["input_size"][1:]), mode="bilinear")
        mean, std = (inputs.new_tensor(self.config[key])[:, None, None] for key in ("mean", "std"))
        images = ((inputs - mean) / std).contiguous(memory_format=torch.channels_last)
        maps = self.model.forward_intermediates(
            images, indices=self.stages, stop_early=True, intermediates_only=True, output_fmt="NCHW"
        )
        return self._pooled([image.flatten(2).transpose(1, 2) for image in maps]).reshape(clips, -1)


_FAMILIES: dict[str, type[Backbone]] = {
    "whisper": Whisper,
    "audio-spectrogram-transformer": Ast,
    "wav2vec2": Wav2Vec2,
    "clap": Clap,
}


def load_backbone(name: str, revision: str | None, seconds: float, layers: int, depth: int | None) -> Backbone:
    config, _ = describe(name, revision)
    family = Timm if "pretrained_cfg" in config else _FAMILIES.get(config.get("model_type", ""))
    if family is None:
        raise UserError(f"{name} is a {config.get('model_type')} model. Use AST, CLAP, Whisper, wav2vec 2.0 or timm.")
    try:
        return family(name, revision, seconds, layers, depth).eval()
    except OSError as error:
        raise UserError(f"Cannot load the backbone {name}: {str(error).splitlines()[0]}") from error
