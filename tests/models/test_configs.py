import numpy as np
import pytest
from support import ROOT, TINY_DEMO, TRAIN, command

import urbansound_dl
from urbansound_dl.errors import UserError
from urbansound_dl.files import read_json
from urbansound_dl.models.learner import Workspace, build_learner
from urbansound_dl.models.saved import SavedModel

ELSEWHERE = {"neural", "classical", "plain_network", "pretrained", "finetune", "frozen_pair"}
CONFIGS = [
    f"{group}={path.stem}"
    for group in ("model", "experiment")
    for path in sorted((ROOT / "conf" / group).glob("*.yaml"))
    if path.stem not in ELSEWHERE
]


@pytest.mark.parametrize("config", CONFIGS)
def test_every_config_fits_and_its_saved_model_gives_the_same_answers(tmp_path, plan, config):
    planned = plan(*TINY_DEMO, config, "trainer.max_epochs=1")
    training, held_out = planned.examples.split([1])
    classifier = build_learner(planned.learner).fit(training, Workspace(tmp_path, tmp_path, tmp_path / "progress"))
    SavedModel(classifier, planned.clips.classes, planned.features, True).save(tmp_path / "model")
    expected = classifier.predict_proba(held_out.features)
    np.testing.assert_allclose(expected.sum(1), np.ones(20), atol=1e-5)
    np.testing.assert_allclose(
        SavedModel.load(tmp_path / "model").classifier.predict_proba(held_out.features), expected, atol=1e-6
    )


@pytest.mark.parametrize(
    "model", ["cnn", "bilstm", "ffnn", "naive", "logistic", "knn", "random_forest", "svm", "ensemble"]
)
def test_every_default_search_space_is_valid(plan, model):
    assert len(plan(*TINY_DEMO, f"model={model}", "search=grid").pending_jobs()) == 3


@pytest.mark.parametrize(
    ("model", "features"),
    [("svm", "logmel"), ("cnn", "mfcc_stats"), ("nyc_bilstm", "mfcc_stats"), ("finetune", "logmel")],
)
def test_a_model_and_features_that_do_not_fit_are_both_named(train, model, features):
    with pytest.raises(UserError, match=f"model={model} does not fit features={features}"):
        train(*TINY_DEMO, model=model, features=features)


def test_the_ensemble_is_the_mean_of_its_members_trained_alone(tmp_path, plan):
    answers = []
    for model in ("ensemble", "cnn", "bilstm", "ffnn"):
        as_narrow_as_the_cnn = ["model.network.channels=[32,48,64,96]"] if model == "bilstm" else []
        planned = plan(*TINY_DEMO, f"model={model}", "trainer.max_epochs=2", *as_narrow_as_the_cnn)
        training, held_out = planned.examples.split([1])
        fitted = build_learner(planned.learner).fit(training, Workspace(tmp_path / model, tmp_path, tmp_path / "p"))
        answers.append(fitted.predict_proba(held_out.features))
    np.testing.assert_allclose(answers[0], np.mean(answers[1:], axis=0), atol=1e-6)


def test_pca_is_reported_and_shared_between_models(tmp_path, train):
    settings = *TINY_DEMO, "features=mel_image", "model.preprocess.pca=5", f"cache_dir={tmp_path}"
    kept = [train(*settings, model=model, fold=1).summary["folds"][0]["explained_variance"] for model in ("knn", "svm")]
    assert 0.3 < kept[0] == kept[1] < 1
    assert len(list(tmp_path.glob("projections/*.npz"))) == 1


def blocks(page, language):
    return [part.partition("```")[0] for part in (ROOT / "docs" / page).read_text().split(f"```{language}\n")[1:]]


def test_the_docs_own_classifier_and_network_work_as_written(tmp_path, common, urbansound):
    for block in blocks("models.md", "yaml") + blocks("models.md", "python"):
        path = tmp_path / block.splitlines()[0].removeprefix("# ")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(block)
    settings = *TINY_DEMO, *common, "fold=1", "trainer.max_epochs=1", "--config-dir", "my"
    done = command(*TRAIN, "-m", "model=extra_trees,tiny_gru", *settings)
    assert done.returncode == 0, done.stderr
    (run,) = tmp_path.glob("runs/demo-tiny_gru-*")

    with pytest.raises(UserError, match=r"--trust my_networks\.TinyGru"):
        urbansound_dl.load(run)
    assert urbansound("export", run, "--trust", "my_networks.TinyGru")[0] == 0

    with (tmp_path / "my_networks.py").open("a") as file:
        file.write("\nCHANGED = True\n")
    refused = command(*TRAIN, "model=tiny_gru", f"run_dir={run}", *settings)
    assert "holds a different run" in refused.stderr
    assert read_json(run / "summary.json")["model"] == "tiny_gru"
