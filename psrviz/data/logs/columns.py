"""Deciding which column of a table has which role in a log.

A column's *place* is its index in the header.
"""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from math import isfinite
from typing import Any
from unicodedata import normalize

from psrviz.errors import InputError, listed, quoted, suggestion

ROLES = "episode", "action", "observation", "previous", "reward", "order", "group"
"""The roles that the user can give to a column. Each is also the name of an option."""

NO_COLUMN = "-"
"""The user gives this in place of a column name to say that no column has the role. For example,
action="-" stops a column named "action" from being read as the action."""

NEXT_OBSERVATION = "next_observation", "next_observations", "next_obs", "next_state"
"""In a table of transitions, the names of the column with the observation after the action."""

USUAL_NAMES = {
    "episode": ("episode", "episodes", "episode_id"),
    "action": ("action", "actions"),
    "observation": (*NEXT_OBSERVATION, "observation", "observations", "obs"),
    "order": ("step",),
}
"""The default column names for each role. If the user names no column for a role, the first of its
default names that is in the table's header is used."""

END_NAMES = {
    "terminated": ("terminated", "terminal", "terminals"),
    "truncated": ("truncated", "timeouts"),
    "done": ("done", "dones"),
}
"""The names of the columns whose flags end an episode. No option chooses these columns."""

Cuts = Mapping[str, Sequence[float]]
"""Maps a column's name to the points at which its numbers are cut into ranges. The key "" means the
only observation or reward column."""


@dataclass(frozen=True)
class Columns:
    """The user's options for reading a table. The fields are explained in `read_log`."""

    named: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The column names given for each role. For an absent role, USUAL_NAMES is tried."""
    missing: frozenset[str] = frozenset()
    cuts: Cuts = field(default_factory=dict)
    dates: str = ""
    wide: bool = False

    @property
    def names(self) -> list[str]:
        """Every column that the user has named."""
        return [name for names in self.named.values() for name in names if name != NO_COLUMN]

    def is_header(self, fields: Sequence[str]) -> bool:
        """Whether a line with these fields is the header, judged by the column names in it.

        The line must have every column that the user named. If the user named none, it must have a
        usual name for the observation column, such as "obs", and no such name may occur twice.
        """
        present = set(map(plain, fields))
        if self.names:
            return all(
                plain(name) in present or present.issuperset(map(plain, split_names(name)))
                for name in self.names
            )
        is_repeated = any(fields.count(name) > 1 for name in USUAL_NAMES["observation"])
        return not is_repeated and not present.isdisjoint(USUAL_NAMES["observation"])


@dataclass(frozen=True)
class Roles:
    """The columns that have each role.

    `places` maps each role to the indices of its columns in `header`. `cuts` maps a column's index
    to the points at which its numbers are cut into ranges.
    """

    header: Sequence[str]
    places: Mapping[str, Sequence[int]]
    cuts: Mapping[int, Sequence[float]]

    @classmethod
    def of(cls, header: Sequence[str], columns: Columns) -> "Roles":
        """Assign the roles, and refuse an assignment that cannot make a log."""
        places = places_by_role(header, columns)
        observed = *places["observation"], *places["reward"]
        if not observed:
            raise InputError(
                f"Say which column is the observation, with the option observation: the columns "
                f"are {listed(header)}. Several can be chosen. If each row is a whole episode, use "
                "the option wide. Continuous numbers need the option cuts as well."
            )
        # A column has only one role, except that a group or `previous` column may have another too.
        sole = [i for role in places if role not in ("group", "previous") for i in places[role]]
        if repeated := [i for i in sole if sole.count(i) > 1]:
            raise InputError(f"The column {quoted(header[repeated[0]])} is chosen twice.")
        if len(places["reward"]) > 1:
            raise InputError("Only one column can be the reward.")
        inputs = *places["action"], *places["previous"]
        return cls(header, places, _cuts(header, columns.cuts, observed, inputs))

    @property
    def used(self) -> list[int]:
        """The places of all the columns that have a role, in order."""
        return sorted({i for places in self.places.values() for i in places})

    def names(self, *roles: str) -> list[str]:
        """The names of the columns that have these roles."""
        return [self.header[i] for role in roles for i in self.places[role]]

    def notes(self) -> list[str]:
        """Messages on the next-observation column, the end flags and the unread columns."""
        notes, used = [], set(self.used)
        if (names := self.names("observation")) and plain(names[0]) in NEXT_OBSERVATION:
            notes.append(f"What each action led to is read from {quoted(names[0])}.")
        if names := self.names(*END_NAMES):
            notes.append(f"An episode ends at each row with {listed(names)} set.")
        if rest := [name for i, name in enumerate(self.header) if name and i not in used]:
            has = {
                "episode": self.names("episode", *END_NAMES),
                "action": self.names("action", "previous"),
                "reward": self.names("reward"),
                "order": self.names("order"),
            }
            lacking = [role for role in has if not has[role]]
            roles = " or ".join(filter(None, [", ".join(lacking[:-1]), *lacking[-1:]]))
            hint = f" If one is the {roles}, name it in that option." if lacking else ""
            notes.append(f"Not read: {listed(rest)}.{hint}")
        return notes


def places_by_role(header: Sequence[str], columns: Columns) -> dict[str, list[int]]:
    """Map each role to the places of its columns, without checking that they can make a log.

    A column is either named by the user or recognised by its usual name. The keys are ROLES, those
    of END_NAMES, and "first" for the columns that hold each episode's first observation.
    """
    places = {role: places_of(header, names) for role, names in columns.named.items()}
    named = {i for role in places if role not in ("group", "previous") for i in places[role]}
    present = set(map(plain, header))
    for role, usual in (USUAL_NAMES | END_NAMES).items():
        if role in places or (role == "action" and places.get("previous")):
            continue
        hits = [_place_of(header, name) for name in usual if name in present]
        places[role] = [i for i in (hits if role in END_NAMES else hits[:1]) if i not in named]
    titled = [i for i, name in enumerate(header) if name]
    if len(titled) == 1 and not named and not places["observation"]:
        places = {"observation": titled}
    places = {role: places.get(role, []) for role in (*ROLES, *END_NAMES)}
    return places | {"first": _first_places(header, places)}


def _first_places(header: Sequence[str], places: Mapping[str, Sequence[int]]) -> list[int]:
    """The places of the columns that hold each episode's first observation.

    In a table of transitions, an observation column such as `next_obs` has a partner such as `obs`,
    whose value in an episode's first row is the first observation. The result is empty unless every
    observation column has such a partner, and the log has an action column and no `previous`.
    """
    assigned = {i for each in places.values() for i in each}
    free = {plain(name): i for i, name in enumerate(header) if i not in assigned}
    partners = []
    for name in (plain(header[i]) for i in places["observation"]):
        usual = ("obs", "observation", "observations", "state") if name in NEXT_OBSERVATION else ()
        earlier = [free[each] for each in (name.removeprefix("next_"), *usual) if each in free]
        if not (earlier and name.startswith("next_")):
            return []
        partners.append(earlier[0])
    return partners if places["action"] and not places["previous"] else []


def places_of(header: Sequence[str], names: Iterable[str]) -> list[int]:
    """The places of the named columns.

    A name that is not in the header is read as several names, separated by commas. NO_COLUMN is
    skipped, and any other name that matches no column is refused.
    """
    present = set(map(plain, header))
    return [
        _place_of(header, name)
        for text in names
        for name in ([text] if plain(text) in present else split_names(text))
        if name != NO_COLUMN
    ]


def split_names(text: str) -> list[str]:
    """Split a list of names at its commas. A name that contains a comma is quoted, as in CSV."""
    names = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    return [name.strip() for name in names if name.strip()]


def join_names(names: Sequence[str]) -> str:
    """The text that `split_names` turns into these names."""
    return ",".join('"{}"'.format(n.replace('"', '""')) if "," in n else n for n in names)


def plain(name: str) -> str:
    """Normalise a column's name: lower case, with each run of spaces, - and _ replaced by _."""
    return re.sub(r"[\s_-]+", "_", normalize("NFC", name).strip().casefold())


def parse_cuts(given: object) -> Cuts:
    """Parse and check cuts given as 3, [2, 4], {"duration": [3]} or "duration=3; waiting=60,80"."""
    if given is None:
        return {}
    if isinstance(given, str):
        parts = (part.rpartition("=") for part in given.split(";") if part.strip())
        given = {name.strip(): re.split(r"[,\s]+", points.strip()) for name, _, points in parts}
    by_column: Mapping[Any, Any] = given if isinstance(given, Mapping) else {"": given}
    try:
        cuts = {
            str(name): [float(x) for x in (points if isinstance(points, Iterable) else [points])]
            for name, points in by_column.items()
        }
    except (TypeError, ValueError):
        raise InputError("The cuts must be numbers, as in 3, or 2,4, or duration=3.") from None
    for points in cuts.values():
        if not (points and all(map(isfinite, points)) and all(a < b for a, b in pairwise(points))):
            raise InputError("The cuts must be finite numbers, in rising order.")
    return cuts


def _place_of(header: Sequence[str], name: str) -> int:
    """The place of the one column with this name. An exact match is preferred to a `plain` one."""
    for key in str.strip, plain:
        if len(hits := [i for i, text in enumerate(header) if key(text) == key(name)]) == 1:
            return hits[0]
    if hits:
        raise InputError(f"Several columns are named {quoted(name)}. Rename all but one.")
    raise InputError(f"There is no column {quoted(name)}. {suggestion(name, filter(None, header))}")


def _cuts(
    header: Sequence[str], cuts: Cuts, observed: Sequence[int], inputs: Sequence[int]
) -> dict[int, Sequence[float]]:
    """Key the cuts by place, and refuse cuts for a column that cannot have them.

    `observed` has the places of the observation and reward columns, and `inputs` has those of the
    action and `previous` columns.
    """
    if "" in cuts and len(observed) > 1:
        raise InputError(f"Say which column is cut, as in {header[observed[0]]}={cuts[''][0]:g}.")
    places = {_place_of(header, name) if name else observed[0]: cuts[name] for name in cuts}
    if stray := [header[i] for i in places if i not in (*observed, *inputs)]:
        raise InputError(f"There are cuts for {listed(stray)}, which is not a chosen column.")
    return places
