"""Exercises on a part of Z: its rank, and its independent columns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.discovery.analytical import Discovery
from psrviz.discovery.loop import Iteration
from psrviz.errors import InputError, counted
from psrviz.figures.heatmap import Labels, heatmap
from psrviz.figures.spectrum import Extent, spectrum
from psrviz.figures.theme import ORANGE, Figure, outline
from psrviz.systems.sequences import Alphabet, Seq
from psrviz.teaching.exercises.problem import Problem, Table, printed, read_back, with_every_digit

MATRIX = "Matrix Z"
SPARE_LINES, CHOICE_OF_COLUMNS = 3, 15
"""At least so many rows and columns are on show beyond the core's, and so many to pick from."""
MAX_CONDITION = 1e6
"""Past this, independence cannot be told from rounding safely, let alone by eye."""
DIGITS = 2, 3, 4
"""The numbers of decimals that a matrix may be printed with. It gets the fewest that will do."""
CLEARANCE = 10
"""The last singular value of the rank must be this many times the error of the printed digits."""


@dataclass(frozen=True)
class _Part:
    """An iteration's core, with a few of its other rows and columns."""

    alphabet: Alphabet
    at: Iteration
    histories: list[Seq]
    tests: list[Seq]
    values: Floats

    @classmethod
    def of(cls, run: Discovery, seed: int, first: int, least_columns: int = 0) -> "_Part":
        """The part that the seed picks or, if its digits hide its rank, the next that shows it."""
        usable = [at for at in run.iterations if at.condition < MAX_CONDITION]
        for number in range(first + seed, first + seed + len(usable)):
            turn, index = divmod(number, len(usable))
            if (part := cls._around(run, usable[index], turn, least_columns)).cells:
                return part
        raise InputError(f"In {run.system.name}, the columns of Z are too nearly dependent.")

    @classmethod
    def _around(cls, run: Discovery, at: Iteration, turn: int, least_columns: int) -> "_Part":
        values = run.system.matrix(at.histories, at.tests)
        possible = np.flatnonzero(values.max(axis=0) > 1e-12)
        spare_columns = max(SPARE_LINES, least_columns - at.rank)
        rows = _with_spares(at.core_rows, np.arange(at.rows), SPARE_LINES, turn)
        columns = _with_spares(at.core_columns, possible, spare_columns, turn)
        histories, tests = list(at.histories.subset(rows)), list(at.tests.subset(columns))
        return cls(run.system.alphabet, at, histories, tests, values[np.ix_(rows, columns)])

    @cached_property
    def cells(self) -> list[list[str]]:
        """The entries as printed, or none if no printing of them decides the rank."""
        least = np.linalg.svd(self.values, compute_uv=False)[self.at.rank - 1]
        for digits in DIGITS:
            cells = printed(self.values, digits)
            error = np.linalg.norm(read_back(cells) - self.values, 2)
            # A reader does not know the error, and has to allow for a whole unit in every entry.
            allowed = 10.0**-digits * np.sqrt(max(self.values.shape)) if error > 1e-9 else 0
            if least > max(CLEARANCE * error, 2 * allowed):
                return cells
        return []

    @property
    def rounding(self) -> str:
        """A warning if the entries are rounded, since rounding can raise a matrix's rank."""
        if np.allclose(read_back(self.cells), self.values, rtol=0, atol=1e-9):
            return ""
        return " The entries are rounded, so ignore differences in the last digit."

    def figure(self) -> Figure:
        rows = Labels.of("history", self.alphabet, self.histories, "histories")
        drawn = heatmap(self.values, rows, Labels.of("test", self.alphabet, self.tests, "tests"))
        return with_every_digit(drawn, self.cells)

    def table(self) -> Table:
        rows, columns = (
            [self.alphabet.code(s, 60) for s in e] for e in (self.histories, self.tests)
        )
        return Table("Histories down, tests across", rows, columns, self.cells)


def _with_spares(core: Ints, candidates: Ints, wanted: int, turn: int) -> Ints:
    """The core and an even spread of the others, which are shuffled after the first turn."""
    others = np.setdiff1d(candidates, core)
    if turn:
        others = np.random.default_rng(turn).permutation(others)
    spread = np.linspace(0, len(others) - 1, min(wanted, len(others))).astype(int)
    return np.union1d(core, others[spread])


def next_rank(run: Discovery, seed: int) -> Problem:
    part = _Part.of(run, seed, first=1)
    at, states = part.at, run.system.size
    rank, before = at.rank, at.previous_rank or 0
    fallen = f"The last core is still in Z, so the rank cannot fall below {before}."
    above = counted(rank, "singular value is", "singular values are")
    too_few = "That is too few: so few columns cannot be combined into all the rest."
    too_many = "That is too many: more of these columns are combinations of others."
    past_states = f"Z = B U, so its rank cannot pass the number of states, {states}."
    low, high = "A rank that is too low", "A rank that is too high"
    bands = [
        [min(before, rank), False, fallen if before else "A rank is never negative.", low],
        [rank, False, too_few, low],
        [rank + 1, True, f"{above} above the cutoff."],
        [states + 1, False, too_many, high],
        [None, False, past_states, "A rank above the number of states"],
    ]
    values, cutoff = at.singular_values, at.cutoff
    last = f" The iteration before had rank {before}." if before else ""
    return Problem(
        f"This is part of iteration {at.number}'s Z, with the core in it.{last} What is the rank "
        f"of this matrix?{part.rounding}",
        (
            "Equal rows count once, and so do columns that are multiples of each other.",
            "One action's one-step tests sum to 1. The rank is at most the number of states, "
            f"{states}.",
            "Count the singular values above the cutoff.",
        ),
        {"kind": "number", "whole": True, "bands": bands},
        str(rank),
        {MATRIX: part.figure()},
        part.table(),
        revealed={"Singular values": spectrum(values, Extent.of([values], [cutoff]), cutoff)},
    )


def independent_columns(run: Discovery, seed: int) -> Problem:
    part = _Part.of(run, seed, first=0, least_columns=CHOICE_OF_COLUMNS)
    at, alphabet = part.at, part.alphabet
    names = [alphabet.code(test, 1000) for test in part.tests]
    key = {
        "kind": "columns",
        "names": names,
        "spellings": _spellings(alphabet, part.tests),
        "columns": part.values.T.tolist(),
        "rank": at.rank,
    }
    drawn = part.figure()
    for lines, size in zip(("rows", "columns"), part.values.shape, strict=True):
        drawn["layout"]["meta"][lines]["ids"] = list(range(size))  # which makes cells selectable
    core = [names[part.tests.index(test)] for test in at.core_tests]
    return Problem(
        "Pick core tests: columns that are independent of each other, and enough to make all the "
        f"rest.{part.rounding}",
        (
            "Start with any column. Then add one that is not a combination of those you have.",
            f"The rank is {at.rank}, so you need just that many.",
            f"One right answer includes {core[-1]}.",
        ),
        key,
        "; ".join(core),
        {f"{MATRIX}: click a column to pick it": drawn},
        part.table(),
        f"Any {counted(at.rank, 'independent column')} will do.",
        outline((0, len(part.histories) - 1), (0, 0), ORANGE),
    )


def _spellings(alphabet: Alphabet, tests: list[Seq]) -> dict[str, int]:
    """Each form in which the app prints a test, and the same without spaces if that is unique."""
    forms = {
        form: j
        for j, test in enumerate(tests)
        for form in (
            alphabet.write(test),
            alphabet.spell(test),
            alphabet.caption(test),
            " ".join(alphabet.code((step,)) for step in test),
            alphabet.code(test, 1000),
        )
    }
    unspaced: dict[str, set[int]] = {}
    for form, j in forms.items():
        unspaced.setdefault(form.replace(" ", ""), set()).add(j)
    return {form: min(each) for form, each in unspaced.items() if len(each) == 1} | forms
