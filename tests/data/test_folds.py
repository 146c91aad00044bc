import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from urbansound_dl.data.clips import Clips, published_name
from urbansound_dl.data.folds import with_folds
from urbansound_dl.data.manifest import read_manifest
from urbansound_dl.errors import UserError


def clips_of(rows, **columns):
    table = pd.DataFrame(rows, columns=["path", "label", "group", "digest"])
    return Clips("test", table.assign(**columns))


@st.composite
def data_sets(draw):
    """Rows and a fold count. Each class has enough recordings; further clips share recordings and audio at random."""
    folds, classes = draw(st.integers(2, 6)), draw(st.integers(2, 4))
    rows = [
        (f"c{label}", f"own{label}-{take}", None)
        for label in range(classes)
        for take in range(folds)
        for _ in range(draw(st.integers(1, 5)))
    ]
    extra = st.tuples(st.integers(0, classes - 1), st.integers(0, 8), st.integers(0, 30))
    rows += [
        (f"c{label}", f"shared{group}", f"same{audio}") for label, group, audio in draw(st.lists(extra, max_size=30))
    ]
    return [(f"{i}.wav", label, group, audio or str(i)) for i, (label, group, audio) in enumerate(rows)], folds


@given(data_sets(), st.randoms(use_true_random=False))
def test_made_folds_hold_every_clip_once_split_nothing_and_ignore_the_order(data, random):
    rows, count = data
    table = with_folds(clips_of(rows), count, 0).table
    assert sorted(table["clip"]) == sorted(row[0] for row in rows)
    given_groups = table["clip"].map({row[0]: row[2] for row in rows})
    assert table["fold"].groupby(given_groups).nunique().max() == 1
    assert table.groupby("digest")["fold"].nunique().max() == 1
    assert sorted(table["fold"].unique()) == list(range(1, count + 1))
    assert with_folds(clips_of(random.sample(rows, len(rows))), count, 0).table.equals(table)


def test_made_folds_are_stratified():
    rows = [(f"{i}.wav", "rare" if i < 10 else "common", "", str(i)) for i in range(100)]
    table = with_folds(clips_of(rows), 5, 0).table
    assert pd.crosstab(table["fold"], table["label"]).values.tolist() == [[18, 2]] * 5


def test_stretches_of_one_file_stay_together():
    rows = [(f"{i // 3}.wav", f"c{i % 2}", "", str(i)) for i in range(30)]
    table = with_folds(clips_of(rows, start=range(30), end=range(1, 31)), 3, 0).table
    assert table.groupby("path")["fold"].nunique().max() == 1


@pytest.mark.parametrize("column", ["group", "fold"])
@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 12), st.integers(1, 5), st.integers(1, 2)), max_size=6))
def test_stretches_are_refused_exactly_when_they_overlap_across_groups_or_folds(column, stretches):
    # Each stretch is of a class that the others lack, so that only its samples can give it away.
    apart = [(f"{i}-{side}.wav", f"c{i}", 0, 1, side) for i in range(7) for side in (1, 2)]
    rows = [(f"long{file}.wav", f"c{i}", at, at + span, side) for i, (file, at, span, side) in enumerate(stretches)]
    table = pd.DataFrame(apart + rows, columns=["path", "label", "start", "end", column])
    if column == "group":
        table["group"] = table["path"] + table["group"].astype(str)
    clips = Clips("test", table.assign(digest=table.index.astype(str)))
    if any(a[0] == b[0] and a[4] != b[4] and a[2] <= b[2] < a[3] for a in rows for b in rows):
        with pytest.raises(UserError, match=rf"(?s)overlap but have different {column}s.*long\d\.wav@"):
            with_folds(clips, 2, 0)
    else:
        assert len(with_folds(clips, 2, 0).table) == len(table)


def test_stretches_that_only_touch_may_be_in_different_folds():
    rows = [("long.wav", "x", "monday", "1"), ("long.wav", "y", "tuesday", "2")]
    assert with_folds(clips_of(rows, start=[0, 0.3], end=[0.1 + 0.2, 1], fold=[1, 2]), 2, 0).folds == [1, 2]


def test_a_class_with_too_few_recordings_says_what_to_do():
    rows = [(f"{i}.wav", "rare" if i < 3 else "common", "", str(i)) for i in range(20)]
    with pytest.raises(UserError, match=r"(?s)data\.folds=3.*rare: 3"):
        with_folds(clips_of(rows), 5, 0)


@pytest.mark.parametrize("second", [("b.wav", "x", "street", "2"), ("b.wav", "x", "park", "1")])
def test_given_folds_that_leak_are_refused_by_name(second):
    rows = [("a.wav", "x", "street", "1"), second, ("c.wav", "y", "road", "3")]
    with pytest.raises(UserError, match=r"a\.wav in fold 1, b\.wav in fold 2"):
        with_folds(clips_of(rows, fold=[1, 2, 2]), 5, 0)


@pytest.mark.parametrize(
    ("name", "title", "columns"),
    [
        ("UrbanSound8K.csv", "UrbanSound8K", {"path": "slice_file_name", "label": "class", "group": "fsID"}),
        ("esc50.csv", "ESC-50", {"path": "filename", "label": "category", "group": "src_file"}),
    ],
)
def test_the_official_metadata_passes_the_split_checks(real_data, name, title, columns):
    table = read_manifest(real_data / "metadata" / name, columns | {"fold": "fold"})
    checked = with_folds(Clips(name, table.assign(digest=table["path"])), 5, 0).table
    assert published_name(checked) == title
    assert published_name(checked.iloc[1:]) is None
