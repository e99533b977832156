"""`read_log`: a user's log, in whichever form it comes. pandas is loaded only when it is called."""

import os
import re
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from psrviz.data.episodes import Episodes
from psrviz.data.logs.columns import Columns, parse_cuts
from psrviz.data.logs.options import ColumnOptions
from psrviz.errors import InputError
from psrviz.systems.files import read_file, unpacked

if TYPE_CHECKING:
    from psrviz.data.logs.table import Table

MAX_MEGABYTES = 500

BUILT_IN = {
    "geyser": "299 eruptions of Old Faithful in order, short if under 3 minutes (Azzalini and "
    "Bowman, 1990; from R's MASS).",
}
"""Each with its credit."""


def read_log(
    source: Any,
    *,
    episode: str | None = None,
    action: str | None = None,
    observation: str | Sequence[str] | None = None,
    reward: str | None = None,
    order: str | None = None,
    cuts: Any = None,
    wide: bool = False,
) -> Episodes:
    """Read a log of actions and observations. Actions are optional.

    Columns named ``episode``, ``action``, ``observation`` and ``step`` are found by themselves, as
    are ``next_obs`` and ``done``. Give ``"-"`` for one that should not be read.

    Parameters
    ----------
    source : path, data frame, list or str
        A CSV or TSV file, gzipped or not; a data frame; a list of episodes, each a list of
        observations or of (action, observation) pairs; a line of symbols; or ``"geyser"``.
    episode, action : str, optional
        The names of those columns. With no episode column, the log is one trajectory.
    observation : str or list of str, optional
        The column of what each action led to. Several are joined, as in ``yes/dim``.
    reward : str, optional
        A column of numbers to make part of the observation, as in ``dim/r=-1``.
    order : str, optional
        A column of numbers that orders each episode.
    cuts : number, list or dict, optional
        Where to cut continuous numbers into ranges, such as ``{"duration": [3]}``.
    wide : bool
        Each row is a whole episode, perhaps padded.

    Returns
    -------
    Episodes
        Its `notes` say what the reader did beyond what it was told.

    Examples
    --------
    >>> read_log([[("go", "wall"), ("turn", "open")], [("go", "open")]])
    <Episodes: episodes=2, steps=3, actions=2, observations=2>
    >>> read_log([0.3, 2.5, 4.1], cuts=[1, 4]).observations
    ('<1', '1..4', '>=4')
    """
    several = np.iterable(observation) and not isinstance(observation, str)
    seen: Any = observation if several else [observation]
    episode, action, reward, order = map(_name, (episode, action, reward, order))
    chosen = tuple(filter(None, map(_name, seen)))
    columns = Columns(
        episode, action, chosen, reward, order, parse_cuts(cuts), ColumnOptions(wide=wide).wide
    )
    if isinstance(source, Episodes):
        if columns != Columns():
            raise InputError("These episodes are read already. Give the options with their source.")
        return source
    if isinstance(source, str) and source in BUILT_IN:
        return read_bytes(built_in_bytes(source), source, columns)
    if isinstance(source, str) and _is_line_of_symbols(source):
        return read_bytes(source.encode(errors="replace"), "log", columns)
    if isinstance(source, str | os.PathLike):
        return read_bytes(read_file(source, MAX_MEGABYTES), Path(source).name, columns)
    return _episodes(_table_of_object(source), columns, "log")


def built_in_bytes(name: str) -> bytes:
    return (files(__package__) / f"{name}.txt").read_bytes()


def read_bytes(data: bytes, name: str, columns: Columns) -> Episodes:
    return _episodes(table_of_bytes(data, columns), columns, name)


def table_of_bytes(data: bytes, columns: Columns) -> "Table":
    from psrviz.data.logs.text import table_of_text

    data = unpacked(data, MAX_MEGABYTES)
    try:
        is_text = "\0" not in data.decode("utf-8")
    except UnicodeDecodeError:
        is_text = False
    if not is_text:
        raise InputError("The log is not UTF-8 text. Save it as CSV UTF-8.")
    return table_of_text(data, columns)


def _table_of_object(source: Any) -> "Table":
    import pandas as pd

    from psrviz.data.logs.sequences import table_of_lists
    from psrviz.data.logs.table import Table

    if isinstance(source, pd.DataFrame):
        return Table.of(source)
    if isinstance(source, Mapping | bytes | set) or not np.iterable(source):
        kind = type(source).__name__
        raise InputError(f"Expected a path, a data frame or a list of episodes, not {kind}.")
    return table_of_lists(source)


def _episodes(table: "Table", columns: Columns, name: str) -> Episodes:
    from psrviz.data.logs.sequences import table_of_rows
    from psrviz.data.logs.table import episodes_of

    if columns.wide:
        if table.has_header:
            table = table_of_rows(table, columns)
        columns = Columns(cuts=columns.cuts)
    return episodes_of(table, columns, name)


def _is_line_of_symbols(text: str) -> bool:
    """Several words that neither name a file nor look as if they were meant to."""
    looks_like_path = re.search(r"[/\\]|\.[A-Za-z]+$", text) and "\n" not in text
    return len(text.split()) > 1 and not looks_like_path and not os.path.exists(text)  # noqa: PTH110


def _name(given: object) -> str:
    """A data frame's columns may be labelled by numbers."""
    return "" if given is None else str(given)
