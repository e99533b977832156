"""Which column of a table is which."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from math import isfinite
from typing import Any

from psrviz.errors import InputError, listed, quoted, suggestion

NO_COLUMN = "-"
"""Given for a role, it leaves out a column that would be found by its name."""

USUAL_NAMES = {
    "episode": ("episode", "episodes", "episode_id"),
    "action": ("action", "actions"),
    # In a table of transitions, what an action led to is the next observation.
    "observation": (
        *("next_observation", "next_observations", "next_obs", "next_state"),
        *("observation", "observations", "obs"),
    ),
    "order": ("step",),
    "done": ("done", "dones", "terminated", "truncated", "terminal", "terminals", "timeouts"),
}

Cuts = Mapping[str, Sequence[float]]
"""From a column's name to the points at which its numbers are cut. "" stands for any column."""


@dataclass(frozen=True)
class Columns:
    """What the user has said of a table. A role that is left empty is looked for by name."""

    episode: str = ""
    action: str = ""
    observation: tuple[str, ...] = ()
    reward: str = ""
    order: str = ""
    cuts: Cuts = field(default_factory=dict)
    wide: bool = False

    @property
    def given(self) -> set[str]:
        """The names by which the header can be known."""
        names = self.episode, self.action, self.reward, self.order, *self.observation
        return set(map(plain, names)) - {"", plain(NO_COLUMN)}


@dataclass(frozen=True)
class Roles:
    """The columns in each role, by their places in the header."""

    header: Sequence[str]
    places: Mapping[str, Sequence[int]]
    cuts: Mapping[int, Sequence[float]]

    @classmethod
    def of(cls, header: Sequence[str], columns: Columns) -> "Roles":
        places = places_by_role(header, columns)
        seen = *places["observation"], *places["reward"]
        if not seen:
            raise InputError(
                f"Say which column is the observation, with the option observation: the columns "
                f"are {listed(header)}. Several can be chosen. If each row is a whole episode, use "
                "the option wide. Continuous numbers need the option cuts as well."
            )
        used = [i for each in places.values() for i in each]
        if twice := [i for i in used if used.count(i) > 1]:
            raise InputError(f"The column {quoted(header[twice[0]])} is chosen twice.")
        return cls(header, places, _cuts(header, columns.cuts, seen, places["action"]))

    @property
    def used(self) -> list[int]:
        return sorted(i for places in self.places.values() for i in places)

    def names(self, role: str) -> list[str]:
        return [self.header[i] for i in self.places[role]]

    def notes(self) -> list[str]:
        """What was found under another name, and what was left out."""
        notes = []
        if (names := self.names("observation")) and plain(names[0]).startswith("next_"):
            notes.append(f"What each action led to is read from {quoted(names[0])}.")
        if names := self.names("done"):
            notes.append(f"An episode ends at each row with {listed(names)} set.")
        if rest := [name for i, name in enumerate(self.header) if name and i not in self.used]:
            lacking = " or ".join(role for role in ("episode", "action") if not self.places[role])
            hint = f" If one is the {lacking}, name it in that option." if lacking else ""
            notes.append(f"Not read: {listed(rest)}.{hint}")
        return notes


def places_by_role(header: Sequence[str], columns: Columns) -> dict[str, list[int]]:
    """The columns that were named or are found by name, even if they do not yet make a log."""
    given: dict[str, tuple[str, ...]] = {
        role: (getattr(columns, role),) for role in ("episode", "action", "reward", "order")
    }
    given |= {"observation": columns.observation, "done": ()}
    places = {role: _places(header, role, tuple(filter(None, given[role]))) for role in given}
    named = {i for role in given if any(given[role]) for i in places[role]}
    for role in given:
        if not any(given[role]):
            places[role] = [i for i in places[role] if i not in named]
    if not places["observation"] and len(header) == 1 and not named:
        return {role: [] for role in places} | {"observation": [0]}
    return places


def plain(name: str) -> str:
    """A column's name without its case and spacing."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def parse_cuts(given: object) -> Cuts:
    """From 3, [2, 4], {"duration": [3]} or the text "duration=3; waiting=60,80"."""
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


def place_of(header: Sequence[str], name: str) -> int:
    for same in str.strip, plain:
        if len(found := [i for i, own in enumerate(header) if same(own) == same(name)]) == 1:
            return found[0]
    if found:
        raise InputError(f"Several columns are named {quoted(name)}. Rename all but one.")
    raise InputError(f"There is no column {quoted(name)}. {suggestion(name, filter(None, header))}")


def _places(header: Sequence[str], role: str, given: tuple[str, ...]) -> list[int]:
    if given:
        return [place_of(header, name) for name in given if name != NO_COLUMN]
    present = set(map(plain, header))
    found = [place_of(header, name) for name in USUAL_NAMES.get(role, ()) if name in present]
    return found if role == "done" else found[:1]


def _cuts(
    header: Sequence[str], cuts: Cuts, seen: Sequence[int], actions: Sequence[int]
) -> dict[int, Sequence[float]]:
    if "" in cuts and len(seen) > 1:
        raise InputError(f"Say which column is cut, as in {header[seen[0]]}={cuts[''][0]:g}.")
    places = {place_of(header, name) if name else seen[0]: points for name, points in cuts.items()}
    if stray := [header[i] for i in places if i not in (*seen, *actions)]:
        raise InputError(f"There are cuts for {listed(stray)}, which is not a chosen column.")
    return places
