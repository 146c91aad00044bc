"""Making folds that keep each recording together, and checking folds that were given."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from urbansound_dl.data.clips import Clips, short_names
from urbansound_dl.errors import bullets, require, require_count
from urbansound_dl.files import digest

SILENCE = "silence"  # the digest of a clip of zeros, which tells nothing about where it was recorded
_ROUNDING_SECONDS = 1e-6  # less than a sample; times that a program added up are rarely exact


def with_folds(clips: Clips, count: int, seed: int) -> Clips:
    """`clips` with its given folds checked, or with `count` new ones. Its table needs the audio's `digest`."""
    table = clips.table.copy()
    require(len(clips.classes) > 1, f"{clips.title} has only the class {clips.classes[0]}; it needs two or more.")
    ungrouped = table["group"] == ""
    files = table["clip"] if clips.arrays else pd.Series(short_names(table["path"]))
    table["group"] = table["group"].where(~ungrouped, files)

    if "fold" in table:
        notes = _check_given(table, clips)
        _refuse_overlaps_across("fold", table, clips)
    else:
        require_count("data.folds", count, least=2)
        table["group"] = _joined_by_identical_audio(table)
        _refuse_overlaps_across("group", table, clips)
        table["fold"] = make_folds(table["group"], table["label"], count, seed)
        by = "group" if not ungrouped.all() else "row" if clips.arrays else "source file"
        notes = [
            f"Made {count} stratified folds from {table['group'].nunique()} recordings, told apart by {by}; "
            "identical audio stays together."
        ]
        if ungrouped.all() and not table["group"].duplicated().any():
            setting = "a group key" if clips.arrays else "data.group_pattern= or a group column"
            notes.append(f"Each clip counts as its own recording. If some were cut from one, say so with {setting}.")
    return replace(clips, table=table, notes=[*clips.notes, *notes])


def make_folds(groups: pd.Series, labels: pd.Series, count: int, seed: int) -> np.ndarray:
    """A fold from 1 to `count` for each clip: largest recordings first, each to the fold that most lacks its classes.

    scikit-learn's StratifiedGroupKFold does much the same, but needs minutes for 100,000 recordings.
    """
    pairs = pd.DataFrame({"group": groups, "label": labels}).value_counts()
    recordings = pairs.groupby("label").size()
    scarce = [f"{label}: {n}" for label, n in recordings.items() if n < count]
    fewer = f", or use data.folds={recordings.min()}" if recordings.min() > 1 else ""
    require(
        not scarce,
        f"{count} folds need {count} recordings of each class, and these have fewer. Add recordings, "
        f"or merge or remove the class{fewer}:{bullets(scarce)}",
    )
    column = {label: index for index, label in enumerate(recordings.index)}
    contents: dict[str, dict[int, int]] = {}
    for (group, label), n in sorted(pairs.items()):
        contents.setdefault(group, {})[column[label]] = n
    totals = pairs.groupby("label").sum().to_numpy()

    filled, sizes, fold_of = np.zeros((count, len(column))), np.zeros(count), {}
    for group in sorted(contents, key=lambda name: (-sum(contents[name].values()), digest(seed, name))):
        classes, counts = list(contents[group]), np.array(list(contents[group].values()))
        crowding = filled[:, classes] @ (counts / totals[classes] ** 2)
        fold = np.lexsort((sizes, crowding))[0]
        filled[fold, classes] += counts
        sizes[fold] += counts.sum()
        fold_of[group] = fold + 1
    return groups.map(fold_of).to_numpy()


def identical_audio(table: pd.DataFrame) -> pd.DataFrame:
    """The clips whose audio another clip also has."""
    return table[table["digest"].duplicated(keep=False) & (table["digest"] != SILENCE)]


def _joined_by_identical_audio(table: pd.DataFrame) -> pd.Series:
    from scipy.cluster.hierarchy import DisjointSet

    copies = identical_audio(table)
    recordings = DisjointSet(copies["group"])
    for group, first in zip(copies["group"], copies.groupby("digest")["group"].transform("first")):
        recordings.merge(group, first)
    names = {group: name for subset in recordings.subsets() for name in [min(subset)] for group in subset}
    return table["group"].map(lambda group: names.get(group, group))


def _check_given(table: pd.DataFrame, clips: Clips) -> list[str]:
    require(table["fold"].nunique() > 1, f"{clips.title} has only one fold. Give more, or none to have them made.")
    # By recording and class, because UrbanSound8K itself has five recordings in two folds under different classes.
    split = [f"{group} ({label}): {where}" for (group, label), where in _across_folds(table, ["group", "label"])]
    copies = [where for _, where in _across_folds(identical_audio(table), ["digest"])]
    leaks = split + ([] if clips.curated else [f"identical audio: {where}" for where in copies])
    require(
        not leaks,
        f"The folds of {clips.title} would leak: these recordings are in more than one. Move each into one fold, "
        f"or leave the folds out to have them made:{bullets(leaks)}",
    )
    return [f"{len(copies)} sounds occur, sample for sample, in more than one of the given folds."] if copies else []


def _refuse_overlaps_across(column: str, table: pd.DataFrame, clips: Clips) -> None:
    """Stretches of one file that overlap share samples, whatever their labels and groups say."""
    if "row" in table:  # the rows of an .npz file share a path but no samples
        return
    stretches = table[table["path"].duplicated(keep=False)].rename(columns={column: "side"})
    overlaps: list[str] = []
    furthest: Any = None
    for stretch in stretches.sort_values(["path", "start"]).itertuples():
        is_new_file = furthest is None or stretch.path != furthest.path
        if not is_new_file and furthest.end - stretch.start > _ROUNDING_SECONDS and stretch.side != furthest.side:
            overlaps.append(f"{furthest.clip} ({furthest.side}) and {stretch.clip} ({stretch.side})")
        if is_new_file or stretch.end > furthest.end:
            furthest = stretch
    require(
        not overlaps,
        f"{clips.title} would leak: these stretches overlap but have different {column}s. "
        f"Give each pair one {column}, or shorten one of the two:{bullets(overlaps)}",
    )


def _across_folds(table: pd.DataFrame, keys: list[str]) -> list[tuple[tuple[str, ...], str]]:
    spread = table[table.groupby(keys)["fold"].transform("nunique") > 1].drop_duplicates([*keys, "fold"])
    places = spread["clip"] + " in fold " + spread["fold"].astype(str)
    return [(key, ", ".join(found)) for key, found in places.groupby([spread[name] for name in keys])]
