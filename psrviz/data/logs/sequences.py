"""Converting logs that have one episode per list or row into tables with one step per row."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from psrviz.data.episodes import check_steps
from psrviz.data.logs.columns import USUAL_NAMES, Columns, places_of, plain
from psrviz.data.tables.cells import text_of
from psrviz.data.tables.table import Table
from psrviz.errors import InputError, counted, listed, quoted

PADDING = {"", "NA", "N/A", "NaN", "nan", "-1", "*", "%"}
"""Texts that may pad the end of an episode. If one also occurs earlier in some episode, before a
text outside this set, it is not treated as padding. Empty cells at the end are always padding."""

LONGEST_PHRASE = 4
"""The most words that a symbol such as "light rain" is expected to have."""


def table_of_object(source: Any, columns: Columns) -> Table:
    """Make a table from a data frame, or from sequences in any form that `read_log` lists."""
    if isinstance(source, pd.DataFrame):
        check_steps(len(source))
        return Table.of(source)
    if isinstance(source, bytes | set) or not np.iterable(source):
        kind = type(source).__name__
        raise InputError(f"Expected a path, a data frame or a list of episodes, not {kind}.")
    if isinstance(source, Mapping):
        return _table_of_dict(source, columns)
    if _has_lengths(source):
        return _table_of_lengths(*map(np.asarray, source))
    items = _steps_of(source)
    if items and isinstance(source, list | tuple) and all(isinstance(x, Mapping) for x in items):
        records = pd.DataFrame(items, dtype=object)
        if columns.is_header(list(map(text_of, records.columns))):
            return Table.of(records)
    is_column = hasattr(source, "dtype")  # Each cell of a Series or an array is one symbol.
    if not is_column and all(isinstance(item, str) for item in items):
        rows = [item.split() for item in items]
        if any(len(row) > 1 for row in rows):
            return _table_of_texts(rows)
    if not any(map(_is_list, items)) or _are_steps(items):
        return table_of_sequences([items])
    if not all(map(_is_list, items)):
        raise InputError("The log mixes symbols with sequences. Give a list of episodes.")
    return table_of_sequences(list(map(_steps_of, items)), padded=isinstance(source, np.ndarray))


def may_be_phrases(rows: Sequence[Sequence[str]]) -> bool:
    """Whether each row of words could be one step, such as "light rain", and not an episode."""
    widths = set(map(len, rows))
    if max(widths) > LONGEST_PHRASE:
        return False
    return len(widths) == 1 or (1 in widths and all(len(set(row)) == len(row) for row in rows))


def long_form(table: Table, columns: Columns) -> tuple[Table, Columns]:
    """Convert a table with one episode per row into a table with one step per row.

    Returns the new table, and the `Columns` with which to read it.
    """
    long_columns = replace(columns, named={}, wide=False)
    if not table.has_header:
        return table, long_columns
    header = table.header
    labels, groups, steps = (
        places_of(header, columns.named.get(role, ()))
        for role in ("episode", "group", "observation")
    )
    others = [i for i in range(len(header)) if i not in groups]
    if "episode" not in columns.named and _is_label([header[i] for i in others]):
        labels = others[:1]
    steps = steps or [i for i in others if i not in labels]
    places = sorted({*labels, *groups, *steps})
    chunks = []
    for chunk in table.chunks(places):
        check_steps((chunk.index[-1] + 1 if len(chunk) else 0) * len(steps))
        chunks.append(chunk.astype(object).map(text_of))
    cells = pd.concat(chunks) if chunks else pd.DataFrame(columns=places)
    cells = cells[(cells != "").any(axis=1)]
    names, group_names = (list(map(text_of, cells[each].to_numpy())) for each in (labels, groups))
    note = f"Each row is read as one episode, from {listed((header[i] for i in steps), 4)}."
    long = table_of_sequences(
        cells[steps].to_numpy(),
        (*table.notes, note),
        padded=True,
        labels=names,
        groups=group_names if groups else (),
    )
    return long, replace(long_columns, named={"group": ("group",)} if groups else {})


def table_of_sequences(
    episodes: Any,
    notes: tuple[str, ...] = (),
    padded: bool = False,
    labels: Sequence[object] = (),
    groups: Sequence[str] = (),
) -> Table:
    """Make a table with one step per row from a sequence of episodes.

    Each episode is a sequence of observations or of (action, observation) pairs. If `padded`,
    PADDING is removed from the ends of episodes of observations. `labels` and `groups` have one
    item per episode. The labels are used only if they are all different and none is empty;
    otherwise the episodes are numbered from 1.
    """
    lengths = [len(episode) for episode in episodes]
    check_steps(sum(lengths))
    steps = [step for episode in episodes for step in episode]
    frame = pd.DataFrame({"episode": np.repeat(np.arange(len(episodes)), lengths)})
    if any(issubclass(kind, _LISTS) for kind in set(map(type, steps))):
        if malformed := [step for step in steps if not (_is_list(step) and len(step) == 2)]:
            raise InputError(
                f"A step should be (action, observation), not {quoted(str(malformed[0]))}."
            )
        actions, observations = (pd.Series(part, dtype=object) for part in zip(*steps, strict=True))
        frame = frame.assign(action=actions, observation=observations)
    else:
        frame["observation"] = pd.Series(steps, dtype=object)
        if padded:
            frame, padding = _without_padding(frame)
            notes += (f"Read as padding: {listed(padding)}.",) if any(padding) else ()
    if empty := len(episodes) - frame["episode"].nunique():
        notes += (f"Left out {counted(empty, 'episode')} with no steps.",)
    numbers, names = frame["episode"].to_numpy(), list(map(text_of, labels))
    is_labelled = len(set(names) - {""}) == len(episodes)
    frame["episode"] = np.array(names, object)[numbers] if is_labelled else numbers + 1
    if groups:
        frame["group"] = np.array(groups, object)[numbers]
    return replace(Table.of(frame), has_header=False, notes=notes)


_LISTS = list, tuple, range, np.ndarray, pd.Series, pd.Index, pd.api.extensions.ExtensionArray


def _is_list(item: object) -> bool:
    return isinstance(item, _LISTS)


def _steps_of(sequence: Iterable[Any]) -> list[Any]:
    """The items as a list. An array of one column, as hmmlearn uses, is flattened first."""
    if isinstance(sequence, np.ndarray) and sequence.shape[1:] == (1,):
        return list(sequence[:, 0])
    return list(sequence)


def _table_of_dict(source: Mapping[Any, Any], columns: Columns) -> Table:
    """Read a dict whose values are either columns or episodes.

    They are columns if the user named any column, or if a key is a usual name for the observation
    column, such as "obs".
    """
    values = [each.split() if isinstance(each, str) else each for each in source.values()]
    if not all(map(_is_list, values)):
        raise InputError("Each value of a dict must be a sequence: an episode, or a column.")
    sequences, names = list(map(_steps_of, values)), list(map(text_of, source))
    if not (columns.is_header(names) or columns.names):
        return table_of_sequences(sequences, labels=names)
    if len(set(map(len, sequences))) > 1:
        raise InputError("The columns of this dict have different lengths.")
    return Table.of(pd.DataFrame(dict(zip(names, sequences, strict=True)), dtype=object))


def _has_lengths(source: Any) -> bool:
    """Whether `source` is hmmlearn's pair (X, lengths), and not a list of two episodes."""
    if not (isinstance(source, tuple | list) and len(source) == 2 and all(map(_is_list, source))):
        return False
    steps, lengths = source
    if not all(isinstance(n, int | np.integer) and n >= 0 for n in lengths):
        return False
    is_column = getattr(steps, "shape", ())[1:] == (1,) or all(
        _is_list(step) and len(step) == 1 for step in steps
    )
    return is_column or (isinstance(source, tuple) and sum(lengths) == len(steps) and all(lengths))


def _table_of_lengths(steps: np.ndarray, lengths: np.ndarray) -> Table:
    """Read hmmlearn's (X, lengths): the steps end to end, and the length of each episode."""
    if lengths.sum() != len(steps):
        raise InputError(f"The lengths add up to {lengths.sum():,}, but X has {len(steps):,} rows.")
    note = (
        "Read as (X, lengths), with the lengths of the episodes second. For two episodes, give a "
        "list and not a tuple."
    )
    episodes = list(map(_steps_of, np.split(steps, np.cumsum(lengths)[:-1])))
    return table_of_sequences(episodes, (note,) if steps.ndim == 1 else ())


def _table_of_texts(rows: list[list[str]]) -> Table:
    """Read texts that have been split into words, each text as one episode."""
    if len(rows) == 1:
        return table_of_sequences(rows)
    if min(map(len, rows)) == 1 and may_be_phrases(rows):
        raise InputError(
            "Each text could be one symbol, or an episode with spaces between its symbols. Give "
            "each episode as a list of symbols, as in [['sun', 'light rain']]."
        )
    note = "Each text is read as an episode, with spaces between its symbols."
    return table_of_sequences(rows, (note,))


def _is_label(header: Sequence[str]) -> bool:
    """Whether the first column of a wide table names the episodes, as in the header id,t1,t2."""
    numbered = [bool(re.search(r"\d$", name)) for name in header]
    if len(header) < 2:
        return False
    return plain(header[0]) in ("", "id", *USUAL_NAMES["episode"]) or (
        not numbered[0] and all(numbered[1:])
    )


def _without_padding(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Remove the padding from the end of each episode. Also returns the texts that were padding."""
    texts, episode = frame["observation"].map(text_of), frame["episode"]
    trailing = texts.isin(PADDING)[::-1].groupby(episode).cummin()[::-1]
    # An empty cell is a missing observation within an episode, and always padding after it.
    padding = set(texts[trailing]) - (set(texts[~trailing]) - {""})
    is_padding = texts.isin(padding)[::-1].groupby(episode).cummin()[::-1]
    return frame[~is_padding].copy(), sorted(padding)


def _are_steps(items: list[Any]) -> bool:
    """Whether the items are the (action, observation) pairs of one episode.

    Items of length 2 could also be episodes of two steps. They are refused if neither their types
    nor their symbols show which is meant.
    """
    if not all(
        _is_list(item) and len(item) == 2 and not _is_list(next(iter(item))) for item in items
    ):
        return False
    actions, observations = (set(map(text_of, part)) - {""} for part in zip(*items, strict=True))
    if all(isinstance(item, tuple) for item in items):
        return True
    if all(hasattr(item, "dtype") and not isinstance(item, np.ndarray) for item in items):
        return False  # A pandas Series or array is a column of steps, never a pair.
    if actions.isdisjoint(observations):
        return True
    raise InputError(
        "These could be episodes of two steps, or the (action, observation) steps of one episode. "
        "Put one episode's steps in a list of its own, or give a data frame."
    )
