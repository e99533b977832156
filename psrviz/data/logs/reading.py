"""`read_log`: reads a log in any supported form. pandas is loaded only when it is called."""

import os
import re
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from psrviz.data.episodes import Episodes, check_steps
from psrviz.data.logs.columns import ROLES, Columns, parse_cuts
from psrviz.data.logs.options import ColumnOptions
from psrviz.errors import InputError
from psrviz.systems.files import read_file, unpacked

if TYPE_CHECKING:
    from psrviz.data.tables.table import Table

MAX_MEGABYTES = 500
"""The largest log file that is read. The limit also applies after decompression."""

BUILT_IN = {
    "geyser": "299 eruptions of Old Faithful in order, short if under 3 minutes (Azzalini and "
    "Bowman, 1990; from R's MASS).",
}
"""The logs that come with psrviz: for each name, a description that credits the source."""


def read_log(
    source: Any,
    *,
    episode: str | Sequence[str] | None = None,
    action: str | Sequence[str] | None = None,
    observation: str | Sequence[str] | None = None,
    previous: str | Sequence[str] | None = None,
    reward: str | None = None,
    order: str | Sequence[str] | None = None,
    group: str | None = None,
    missing: Any = None,
    cuts: Any = None,
    dates: str | None = None,
    wide: bool = False,
) -> Episodes:
    """Read a log of actions and observations. Actions are optional.

    Columns named ``episode``, ``action``, ``observation``, ``step``, ``next_obs`` and ``done`` are
    recognised automatically. To stop a column from being used as the episode, action or order, give
    ``"-"`` for that option.

    Parameters
    ----------
    source : path, data frame, list, dict or str
        A file of delimited text, Excel, Parquet or JSON Lines, gzipped or not; a data frame; a list
        or dict of episodes, each a sequence of observations or of (action, observation) pairs;
        hmmlearn's ``(X, lengths)``; a line of symbols; or ``"geyser"``.
    episode, action : str or list of str, optional
        The names of those columns. With no episode column, the log is one trajectory.
    observation : str or list of str, optional
        The column of what each action led to. Several columns are joined, as in ``yes/dim``.
    previous : str or list of str, optional
        A column whose value in the row before is this row's action. For example, if a subject's
        choice is the observation and its outcome is `previous`, a fit predicts the subject's next
        choice from the earlier choices and outcomes.
    reward : str, optional
        A column of numbers to make part of the observation, as in ``dim/r=-1``.
    order : str or list of str, optional
        A column of numbers, dates or times that orders each episode.
    group : str, optional
        A column that gives each episode a label, by which losses are also reported.
    missing : str or list of str, optional
        Texts that mean "not observed", such as ``"NA"``. An empty cell, None and NaN are always
        missing.
    cuts : number, list or dict, optional
        Where to cut continuous numbers into ranges, such as ``{"duration": [3]}``.
    dates : {"day-first", "month-first"}, optional
        How to read a date such as 01/02/2024, if the column's other dates do not show the order.
    wide : bool
        Each row is a whole episode, perhaps padded.

    Returns
    -------
    Episodes
        The log. Its `notes` report what was inferred, skipped or rearranged in reading it.

    Examples
    --------
    >>> read_log([[("go", "wall"), ("turn", "open")], [("go", "open")]])
    <Episodes: episodes=2, steps=3, actions=2, observations=2>
    >>> read_log([0.3, 2.5, 4.1], cuts=[1, 4]).observations
    ('<1', '1..4', '>=4')
    >>> read_log(["dry", "NA", "wet"], missing="NA")[0]
    [['tick', 'dry'], ['tick', None], ['tick', 'wet']]
    """
    given = episode, action, observation, previous, reward, order, group
    named = {
        role: texts for role, names in zip(ROLES, given, strict=True) if (texts := _texts(names))
    }
    checked = ColumnOptions(dates=dates or "", wide=wide)
    columns = Columns(
        named, frozenset(_texts(missing)), parse_cuts(cuts), checked.dates, checked.wide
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
    from psrviz.data.logs.sequences import table_of_object

    return _episodes(table_of_object(source, columns), columns, "log")


def built_in_bytes(name: str) -> bytes:
    """The contents of the file of a log that is listed in BUILT_IN."""
    return (files(__package__) / f"{name}.txt").read_bytes()


def read_bytes(data: bytes, name: str, columns: Columns) -> Episodes:
    """Read a log from a file's contents. `name` is the file's name, and becomes the log's."""
    return _episodes(table_of_bytes(data, name, columns), columns, name)


def table_of_bytes(data: bytes, name: str, columns: Columns) -> "Table":
    """Parse a file as a table with one step per row or, if it is wide, one episode per row."""
    from psrviz.data.logs.lines import table_of_log_text
    from psrviz.data.tables.delimited import HEAD_LINES
    from psrviz.data.tables.reading import table_of_format

    data = unpacked(data, MAX_MEGABYTES)
    if table := table_of_format(data, columns.is_header):
        return table
    check_steps(data.count(b"\n") - HEAD_LINES)
    return table_of_log_text(data, name, columns)


def _episodes(table: "Table", columns: Columns, name: str) -> Episodes:
    from psrviz.data.logs.sequences import long_form
    from psrviz.data.logs.table import episodes_of

    return episodes_of(*(long_form(table, columns) if columns.wide else (table, columns)), name)


def _is_line_of_symbols(text: str) -> bool:
    """Whether a string is the log itself: several words that do not name or resemble a path."""
    looks_like_path = re.search(r"[/\\]|\.[A-Za-z]+$", text) and "\n" not in text
    return len(text.split()) > 1 and not looks_like_path and not os.path.exists(text)  # noqa: PTH110


def _texts(given: Any) -> tuple[str, ...]:
    """Convert an option's value, or its list of values, to a tuple of nonempty texts.

    Numbers are accepted, since a data frame's column labels may be numbers.
    """
    several = given if np.iterable(given) and not isinstance(given, str) else [given]
    return tuple(text for each in several if each is not None and (text := str(each).strip()))
