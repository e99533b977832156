"""Logs that hold an episode in each list or row, as a table with one step to a row."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from psrviz.data.episodes import check_steps
from psrviz.data.logs.columns import USUAL_NAMES, Columns, place_of, plain
from psrviz.data.logs.symbols import text_of
from psrviz.data.logs.table import Table
from psrviz.errors import InputError, listed, quoted

PADDING = {"", "NA", "N/A", "NaN", "nan", "-1", "*", "%"}
"""Any of these is padding if no symbol ever comes after it."""


def table_of_lists(given: Iterable[Any]) -> Table:
    """One sequence or several, each of observations or of (action, observation) pairs."""
    if isinstance(given, np.ndarray) and given.ndim == 2 and given.shape[1] == 1:
        given = given[:, 0]  # as hmmlearn holds one sequence
    items = list(given)
    if all(isinstance(item, str) for item in items) and any(item.split()[1:] for item in items):
        note = ("Each text is read as an episode, with spaces between its symbols.",)
        return table_of_sequences([item.split() for item in items], note if items[1:] else ())
    if not any(map(_is_list, items)) or _are_steps(items):
        return table_of_sequences([items])
    if not all(map(_is_list, items)):
        raise InputError("The log mixes symbols with sequences. Give a list of episodes.")
    return table_of_sequences(list(map(list, items)), padded=isinstance(given, np.ndarray))


def table_of_rows(table: Table, columns: Columns) -> Table:
    """From a table with one episode to a row. Its first column may name the episode."""
    header, first = table.header, plain(table.header[0])
    numbered = [bool(re.search(r"\d$", name)) for name in header]
    is_label = first in ("", "id", *USUAL_NAMES["episode"]) or (
        not numbered[0] and all(numbered[1:])
    )
    labels = [0] if is_label else []
    if columns.episode:
        labels = [place_of(header, columns.episode)]
    steps = [place_of(header, name) for name in columns.observation]
    steps = steps or [i for i in range(len(header)) if i not in labels]
    rows: list[list[Any]] = []
    for chunk in table.chunks():
        check_steps((len(rows) + len(chunk)) * len(steps))
        rows += chunk[steps].to_numpy(object).tolist()
    note = f"Each row is read as one episode, from {listed((header[i] for i in steps), 4)}."
    return table_of_sequences(rows, (note,), padded=True)


def table_of_sequences(
    episodes: Sequence[Sequence[Any]], notes: tuple[str, ...] = (), padded: bool = False
) -> Table:
    check_steps(sum(map(len, episodes)))
    steps = [step for episode in episodes for step in episode]
    numbers = np.repeat(np.arange(1, len(episodes) + 1), [len(episode) for episode in episodes])
    if any(map(_is_list, steps)):
        if odd := [step for step in steps if not (_is_list(step) and len(step) == 2)]:
            raise InputError(f"A step should be (action, observation), not {quoted(str(odd[0]))}.")
        actions, observations = (pd.Series(part, dtype=object) for part in zip(*steps, strict=True))
        frame = pd.DataFrame({"episode": numbers, "action": actions, "observation": observations})
    else:
        frame = pd.DataFrame({"episode": numbers, "observation": pd.Series(steps, dtype=object)})
    if padded and "action" not in frame:
        frame, padding = _without_padding(frame)
        notes += (f"Read as padding: {listed(padding)}.",) if any(padding) else ()
    return replace(Table.of(frame), has_header=False, notes=notes)


def _without_padding(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    texts, episode = frame["observation"].map(text_of), frame["episode"]
    trailing = texts.isin(PADDING)[::-1].groupby(episode).cummin()[::-1]
    if (gaps := (texts == "") & ~trailing).any():
        at = int(gaps.argmax())
        step = at - episode.searchsorted(episode[at]) + 1
        raise InputError(f"Episode {episode[at]:,} has no observation at step {step:,}.")
    padding = set(texts[trailing]) - set(texts[~trailing])
    return frame[~texts.isin(padding)], sorted(padding)


def _is_list(item: object) -> bool:
    return isinstance(item, list | tuple | range | pd.Series | np.ndarray)


def _are_steps(items: list[Any]) -> bool:
    """Whether these are the (action, observation) pairs of one episode, and not episodes of two."""
    if not all(
        _is_list(item) and len(item) == 2 and not _is_list(next(iter(item))) for item in items
    ):
        return False
    actions, observations = (set(map(text_of, part)) for part in zip(*items, strict=True))
    if all(isinstance(item, tuple) for item in items) or actions.isdisjoint(observations):
        return True
    raise InputError(
        "These could be episodes of two steps, or the (action, observation) steps of one episode. "
        "Put one episode's steps in a list of its own, or give a data frame."
    )
