import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import SMALL_CNN, TINY_DEMO

from urbansound_dl.cli.compose import requests_from
from urbansound_dl.errors import UserError
from urbansound_dl.files import read_json
from urbansound_dl.models.learner import Examples, Workspace, build_learner
from urbansound_dl.models.neural.augment import Augment
from urbansound_dl.models.neural.batches import Batches
from urbansound_dl.models.neural.classifier import window_frames
from urbansound_dl.models.neural.networks import BiLstm, Cnn
from urbansound_dl.models.saved import SavedModel
from urbansound_dl.models.weighting import Weighting
from urbansound_dl.specs import build


@pytest.mark.parametrize(("name", "inputs", "count"), [("nyc_ffnn", 500, 431_910), ("nyc_bilstm", 128 * 87, 145_546)])
def test_study_bs_networks_have_its_parameter_counts(name, inputs, count):
    network = build(requests_from([f"experiment={name}"])[0].config["model"]["network"], inputs=inputs, classes=10)
    assert sum(parameter.numel() for parameter in network.parameters()) == count


@given(st.integers(1, 2000), st.integers(1, 200))
def test_windows_cover_every_frame(frames, window):
    assert set(window_frames(frames, window).flatten().tolist()) == set(range(frames))


@given(st.lists(st.integers(1, 5000), min_size=1, max_size=20), st.integers(1, 100))
def test_crops_stay_inside_their_clip(lengths, window):
    frames = Augment(tempo=0.5).crop(torch.tensor(lengths), window)
    assert ((frames >= 0) & (frames < torch.tensor(lengths)[:, None])).all()


def test_crops_reach_the_end_of_a_long_clip():
    torch.manual_seed(0)
    assert Augment().crop(torch.full((500,), 5000), 96).max() > 4900


def test_mixing_adds_power_and_labels_by_one_weight():
    torch.manual_seed(0)
    windows = torch.tensor([[[0.0, -200.0]], [[-200.0, 0.0]]])
    mixed, targets = Augment(mixup=5).spectrograms(windows, torch.zeros(2), torch.eye(2))
    assert 0.5 < targets[0, 0] < 1
    torch.testing.assert_close(10 ** (mixed[:, 0] / 20), targets)


@pytest.mark.parametrize("name", ["band_shift", "band_stretch", "equaliser", "band_mask", "time_mask"])
def test_each_augmentation_acts_only_when_set(name):
    torch.manual_seed(0)
    batch = torch.randn(16, 20, 12), torch.zeros(16), torch.eye(16)
    assert torch.equal(Augment().spectrograms(*batch)[0], batch[0])
    assert not torch.equal(Augment(**{name: 3}).spectrograms(*batch)[0], batch[0])


def test_weights_even_out_recordings_and_classes():
    examples = Examples(None, "frames", 2, np.array([0, 0, 0, 0, 1]), np.array([0, 0, 0, 1, 2]), None)
    np.testing.assert_allclose(Weighting().of_clips(examples, np.ones(5)), 1)
    np.testing.assert_allclose(Weighting(1, 0).of_clips(examples, np.ones(5)), [2 / 3, 2 / 3, 2 / 3, 2, 1])
    np.testing.assert_allclose(Weighting(0, 1).of_clips(examples, np.ones(5)), [5 / 8] * 4 + [5 / 2])


def test_an_epoch_holds_each_clip_once_across_processes(plan):
    examples = plan(*TINY_DEMO).examples
    batches = Batches(examples, None, 96, 10, Weighting(), Augment())
    batches.place(torch.device("cpu"))
    shares = [torch.cat([targets for _, targets in batches.epoch(0, 0, 1, rank, 2)]) for rank in (0, 1)]
    assert len(shares[0]) == len(shares[1]) == 30
    assert torch.cat(shares).sum(0).tolist() == [6] * 10


def test_only_the_last_epochs_are_augmented_gently(plan):
    batches = Batches(plan(*TINY_DEMO).examples, None, 96, 10, Weighting(), Augment(mixup=1, gentle_end=0.25))
    batches.place(torch.device("cpu"))
    is_mixed = [any(targets.amax(1).min() < 1 for _, targets in batches.epoch(0, epoch, 8)) for epoch in range(8)]
    assert is_mixed == [True] * 6 + [False] * 2
    assert Augment(equaliser=12, time_mask=4, gentle_end=0.25).at(0.75) == Augment(equaliser=6)


def test_early_stopping_validates_on_a_whole_training_fold_and_keeps_the_best_epoch(train, plan):
    settings = *TINY_DEMO, *SMALL_CNN, "model.validation_folds=1", "model.patience=1", "trainer.max_epochs=200"
    run = train(*settings, fold=1).run_dir
    details = read_json(run / "fold01/result.json")["details"]
    losses = [epoch["validation/loss"] for epoch in details["history"]]
    assert np.argmin(losses) == len(losses) - 2
    assert details["clips_seen"] == 16 * len(losses)  # two batches from fold 2 alone

    _, validation = plan(*settings).examples.split([3])
    kept = SavedModel.load(run / "fold01/model").classifier.predict_proba(validation.features)
    assert -np.log(kept[np.arange(20), validation.labels]).mean() == pytest.approx(min(losses), abs=1e-4)


@pytest.mark.parametrize(
    "settings", [["model=ensemble"], [*SMALL_CNN, "model.validation_folds=1", "model.patience=99"]]
)
def test_a_fit_killed_after_its_last_epoch_gives_the_same_model(tmp_path, plan, settings):
    planned = plan(*TINY_DEMO, *settings, "trainer.max_epochs=6")
    training, held_out = planned.examples.split([1])
    fits = [
        build_learner(planned.learner).fit(training, Workspace(tmp_path, tmp_path, tmp_path / "p")) for _ in range(2)
    ]
    assert np.array_equal(*(fit.predict_proba(held_out.features) for fit in fits))
    assert fits[0].details == fits[1].details


@pytest.mark.parametrize("optimizer", ["muon", "adamw"])
def test_lightnings_own_arguments_apply(tmp_path, plan, optimizer):
    planned = plan(
        *TINY_DEMO, *SMALL_CNN, f"model/optimizer={optimizer}", "trainer.gradient_clip_val=1", "trainer.max_steps=3"
    )
    fitted = build_learner(planned.learner).fit(planned.examples, Workspace(tmp_path, tmp_path, tmp_path / "p"))
    assert fitted.details["clips_seen"] == 3 * 8


def test_a_diverging_loss_names_the_remedy(train):
    with pytest.raises(UserError, match=r"diverged.*Lower model\.optimizer\.lr"):
        train(*TINY_DEMO, *SMALL_CNN, "model.optimizer.lr=1e9", "trainer.max_epochs=3", fold=1)


@pytest.mark.parametrize(("frames", "bands"), [(96, 64), (37, 21), (1, 5)])
def test_the_cnn_computes_what_plain_layers_do_with_its_weights(frames, bands):
    torch.manual_seed(0)
    strides = [[4, 2], [1, 3]]
    network, windows = Cnn(bands, 3, [4, 6], strides, dropout=0.5).eval(), 10 * torch.randn(2, frames, bands)
    level, change = windows - windows.mean((1, 2), keepdim=True), windows - windows.mean(1, keepdim=True)
    maps, layers = torch.stack([level / 15, change / 6], 1), network[0].layers
    for convolution, norm, stride, padding in zip(layers[::3], layers[1::3], strides, (2, 1)):
        maps = norm(torch.conv2d(maps, convolution.weight, None, stride, padding)).relu()
    steps = maps.permute(0, 2, 3, 1).flatten(2)
    torch.testing.assert_close(network(windows), network[1].linear(torch.cat([steps.mean(1), steps.amax(1)], 1)))


def test_the_bilstm_drops_the_same_units_at_every_step_and_only_in_training():
    torch.manual_seed(0)
    dropout, steps = BiLstm(8, 2, [4], [[1, 1]], hidden=4, dropout=0.5).narrow[0], torch.ones(2, 5, 32)
    dropped = dropout(steps)
    assert dropped.unique().tolist() == [0, 2]
    assert (dropped == dropped[:, :1]).all()
    assert not dropped[0].equal(dropped[1])
    assert dropout.eval()(steps).equal(steps)
