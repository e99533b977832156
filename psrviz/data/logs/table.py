"""Building `Episodes` from a table that has one step per row."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from psrviz.arrays import Bools, Ints
from psrviz.data.boundaries import with_boundaries
from psrviz.data.episodes import MISSING, Episodes, check_pairs
from psrviz.data.logs import symbols
from psrviz.data.logs.columns import END_NAMES, USUAL_NAMES, Columns, Roles, plain
from psrviz.data.logs.ordering import Key, arranged
from psrviz.data.logs.rows import Column, read_columns
from psrviz.data.logs.symbols import Symbols
from psrviz.data.tables.table import Table
from psrviz.errors import InputError, counted, listed, quoted
from psrviz.systems.observations import JOINER
from psrviz.systems.sequences import TICK, Alphabet

NO_ROW_BEFORE, BLANK_BEFORE = "start", "blank"
"""The names of two placeholder actions for the option `previous`, which takes each action from the
row before. The first is for an episode's first step, and the second follows a missing value."""


def episodes_of(table: Table, columns: Columns, name: str) -> Episodes:
    """Read a table with one step per row as a log called `name`."""
    return _Reader(table, columns).episodes(name)


class _Reader:
    """Turns the chosen columns of one table into episodes, and collects notes for the user.

    In its methods, `order` lists rows in the order of the log's steps, and `bounds` divides `order`
    into episodes. Both come from `arranged`.
    """

    def __init__(self, table: Table, columns: Columns) -> None:
        self.table, self.options = table, columns
        self.roles = Roles.of(table.header, columns)
        self.notes = [*table.notes, *self.roles.notes()]
        self.columns = read_columns(table, self.roles, self.notes)
        self.rows = self.columns[self.roles.used[0]].rows
        self.stand_ins: tuple[str, ...] = ()

    def episodes(self, name: str) -> Episodes:
        flags = {
            kind: np.any([column.flags() for column in self._columns(kind)], axis=0)
            for kind in END_NAMES
            if self.roles.places[kind]
        }
        ended = np.any([np.zeros(len(self.rows), bool), *flags.values()], axis=0)
        episode = self._labels("episode")
        keys = [Key.of(column, self.options.dates) for column in self._columns("order")]
        if episode:
            numbers = episode.codes
        elif any(key.is_time for key in keys):
            # Times keep rising from one episode to the next, so all rows are sorted together.
            numbers = np.zeros_like(self.rows)
        else:
            # Step numbers may restart after each end flag, so each episode is sorted separately.
            numbers = np.cumsum(ended) - ended
        order, bounds = arranged(numbers, ended, keys, self.notes)
        actions, observations = self._actions(order, bounds), self._observations(order)
        observations = self._with_missing_noted(actions, observations, order)
        check_pairs(alphabet := Alphabet(tuple(actions.names), tuple(observations.names)))
        groups, first = self._groups(order, bounds), self._first_observations(order[bounds[:-1]])
        log = Episodes(
            alphabet,
            actions.codes.astype(np.int32),
            observations.codes.astype(np.int32),
            bounds,
            name,
            tuple(dict.fromkeys(self.notes)),
            has_reward_column=bool(self.roles.places["reward"]),
            labels=_episode_labels(episode, order[bounds[:-1]]) if episode else (),
            groups=groups,
            column_names=(self._title("action", "previous"), self._title("observation")),
            is_of_subject=bool(self.roles.places["previous"]),
            stand_ins=tuple(i for i, a in enumerate(actions.names) if a in self.stand_ins),
        )
        last_rows = order[bounds[1:] - 1]
        return with_boundaries(log, first=first, **{kind: flags[kind][last_rows] for kind in flags})

    def _columns(self, *roles: str) -> list[Column]:
        return [self.columns[place] for role in roles for place in self.roles.places[role]]

    def _title(self, *roles: str) -> str:
        """The column name to show beside a symbol, as "choice" in "choice 2", or else "".

        It is "" unless these roles have exactly one column, whose name is neither a number nor a
        usual name such as "action".
        """
        names = self.roles.names(*roles)
        is_usual = any(plain(name) in USUAL_NAMES[roles[0]] for name in names)
        return names[0] if len(names) == 1 and not (is_usual or names[0].isdecimal()) else ""

    def _labels(self, role: str) -> Symbols | None:
        """Each row's episode or group, according to `role`. None if no column has that role."""
        parts = [column.require(role).symbols() for column in self._columns(role)]
        for part in parts:
            if not all(name.isascii() and name.isdecimal() for name in part.names):
                self.notes += symbols.doubts(part.names, f"{role}s")
        return reduce(Symbols.paired, parts) if parts else None

    def _groups(self, order: Ints, bounds: Ints) -> tuple[str, ...]:
        """Each episode's group. A group that changes within an episode is refused."""
        if not (group := self._labels("group")):
            return ()
        codes = group.codes[order]
        firsts = codes[bounds[:-1]]
        if (changed := codes != np.repeat(firsts, np.diff(bounds))).any():
            raise self.table.fault(
                f"The group {listed(self.roles.names('group'))} changes within an episode. Name "
                "its column in the option episode too.",
                self.rows[order[changed.argmax()]],
            )
        return tuple(group.names[code] for code in firsts)

    def _first_observations(self, first_rows: Ints) -> list[str] | None:
        """Each episode's observation before its first action, or None if any is not known.

        `first_rows` has each episode's first row. The values are cut and joined as in the
        observation columns, but no reward is added to their names.
        """
        pairs = zip(self.roles.places["first"], self.roles.places["observation"], strict=False)
        if not (parts := [self._symbols(place, first_rows, like) for place, like in pairs]):
            return None
        first = symbols.one_hot(self.roles.names("observation"), parts) or _joined(parts)
        if (first.codes == MISSING).any():
            names = listed(self.roles.names("first"))
            self.notes.append(f"First observations are not used, since {names} lacks some.")
            return None
        return [first.names[code] for code in first.codes]

    def _symbols(self, place: int, order: Ints, cut_like: int | None = None) -> Symbols:
        """Convert the action or observation column at `place` to symbols, for the rows `order`.

        If `cut_like` is given, the cuts of the column at that place are used instead of this
        column's.
        """
        column = self.columns[place].without(self.options.missing)
        if points := self.roles.cuts.get(place if cut_like is None else cut_like):
            return symbols.cut(column.numbers()[order], points)
        if len(column.texts) > symbols.MOST_LEVELS:
            symbols.check_discrete(column.name, column.distinct_numbers(), is_reward=False)
        result = Symbols(column.texts.tolist(), column.codes[order]).sorted()
        self.notes += symbols.doubts(result.names)
        return result

    def _actions(self, order: Ints, bounds: Ints) -> Symbols:
        """Each step's action, joined from the action and `previous` columns, or TICK if none."""
        parts = [self._symbols(place, order) for place in self.roles.places["action"]]
        if previous := [self._symbols(place, order) for place in self.roles.places["previous"]]:
            parts.append(self._lagged(_joined(previous), bounds))
        if not parts:
            return Symbols([TICK], np.zeros(len(order), np.int32))
        return _joined(parts)

    def _lagged(self, values: Symbols, bounds: Ints) -> Symbols:
        """Give each step the value of the step before it, or a placeholder if there is none."""
        start, blank = (_unused(name, values.names) for name in (NO_ROW_BEFORE, BLANK_BEFORE))
        self.stand_ins = start, blank
        codes = np.roll(np.where(values.codes == MISSING, len(values.names), values.codes), 1)
        codes[bounds[:-1]] = len(values.names) + 1
        lagged = Symbols([*values.names, blank, start], codes).sorted()
        after_blank = f", and {quoted(blank)} after a missing one" if blank in lagged.names else ""
        self.notes.append(
            f"Each step's action is the value of {listed(self.roles.names('previous'))} in the row "
            f"before. It is {quoted(start)} at an episode's first step{after_blank}."
        )
        return lagged

    def _observations(self, order: Ints) -> Symbols:
        """Each step's observation, joined from the observation columns and the reward."""
        parts = [self._symbols(place, order) for place in self.roles.places["observation"]]
        if named := symbols.one_hot(self.roles.names("observation"), parts):
            parts = [named.sorted()]
        parts += [self._rewards(place, order) for place in self.roles.places["reward"]]
        gaps = np.sum([part.codes == MISSING for part in parts], axis=0, dtype=np.int16)
        partly = np.asarray((gaps > 0) & (gaps < len(parts)))
        if partly.any():
            self.notes.append(
                f"A step counts as not observed if only some of "
                f"{listed(self.roles.names('observation', 'reward'))} are missing: "
                f"{self._count_of(partly, order)}."
            )
        return _joined(parts)

    def _rewards(self, place: int, order: Ints) -> Symbols:
        """Each step's reward as a symbol such as "r=-1".

        If the column is cut into ranges, each reward is replaced by the mean of those in its range.
        """
        column = self.columns[place].without(self.options.missing)
        if column.texts.isin(symbols.FLAGS).all():  # True and False are rewards of 1 and 0
            values = np.where(column.codes == MISSING, np.nan, column.flags())[order]
        else:
            values = column.numbers()[order]
        if points := self.roles.cuts.get(place):
            rewards, means = symbols.with_means(symbols.cut(values, points), values)
            each = ", ".join(f"{mean} for {span}" for span, mean in means.items())
            self.notes.append(f"Each range of {quoted(column.name)} counts as its mean: {each}.")
        else:
            distinct, codes = np.unique(values, return_inverse=True)
            symbols.check_discrete(column.name, distinct, is_reward=True)
            names = ["" if np.isnan(value) else f"{value + 0:.12g}" for value in distinct]
            rewards = Symbols(names, codes).renamed(names)
        return Symbols([f"r={name}" for name in rewards.names], rewards.codes)

    def _with_missing_noted(self, actions: Symbols, observations: Symbols, order: Ints) -> Symbols:
        """Add notes on missing values, and return the observations to use.

        The observation of a step whose action is missing becomes missing too.
        """
        no_action, unobserved = actions.codes == MISSING, observations.codes == MISSING
        if (no_action | unobserved).all():
            role = "action" if no_action.any() and not unobserved.all() else "observation"
            names = listed(self.roles.names(role)) or "its column"
            raise InputError(f"No step has an {role}: {names} is empty or missing throughout.")
        if unobserved.any():
            self.notes.append(
                f"The observation is missing at {self._count_of(unobserved, order)}. The system "
                "still moves at such a step."
            )
        if not no_action.any():
            return observations
        unused = (no_action & ~unobserved).sum()
        self.notes.append(
            f"The action is missing at {self._count_of(no_action, order)}. Such a step is averaged "
            "over the actions, by how often each is taken in the log"
            + (f", and its observation is not used: {unused:,} had one." if unused else ".")
        )
        return Symbols(
            observations.names, np.where(no_action, MISSING, observations.codes)
        ).sorted()

    def _count_of(self, marked: Bools, order: Ints) -> str:
        """Describe the marked steps, as in "3 steps, starting with line 12"."""
        count = counted(int(marked.sum()), "step")
        where = self.table.where(self.rows[order[marked]].min())
        return f"{count}, starting with {where}" if self.table.has_header else count


def _joined(parts: Sequence[Symbols]) -> Symbols:
    """Join columns row by row into one column, with symbols such as "yes/dim"."""
    if len(parts) == 1:
        return parts[0]
    joined = reduce(Symbols.paired, parts)
    symbols.check_symbols("The chosen columns together have", len(joined.names))
    return joined.sorted()


def _unused(name: str, names: Sequence[str]) -> str:
    """Put `name` in brackets as often as it takes to make it differ from all of `names`."""
    return _unused(f"[{name}]", names) if name in names else name


def _episode_labels(episode: Symbols, first_rows: Ints) -> tuple[str, ...]:
    """Each episode's label, from the episode column at its first row.

    If end flags have split any label's rows into several episodes, every label gets a number, as in
    "a/1" and "a/2".
    """
    codes = episode.codes[first_rows]
    if len(codes) == len(episode.names):
        return tuple(episode.names[code] for code in codes)
    within = np.arange(len(codes)) - np.searchsorted(codes, codes) + 1
    return tuple(f"{episode.names[c]}{JOINER}{n}" for c, n in zip(codes, within, strict=True))
