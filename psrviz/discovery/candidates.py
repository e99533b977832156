"""The rows, or the columns, of one iteration's Z."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from psrviz.arrays import Bools, Ints
from psrviz.errors import OverBudget
from psrviz.systems.sequences import Alphabet, Seq

Side = Literal["front", "back"]

MAX_CANDIDATES = 1_000_000
ITSELF = -1


@dataclass(frozen=True)
class Candidates:
    """Some stems and their one-step extensions, shortest first.

    There can be a hundred thousand, so each is held as two indices and spelled out on demand.
    """

    alphabet: Alphabet
    side: Side
    stems: tuple[Seq, ...]
    core_size: int
    """The first stems are the last iteration's core. Any others were added by a repair."""
    stem: Ints
    step: Ints
    """Index into `alphabet.steps`, or ITSELF for a stem that is not extended."""
    others: int = 0
    """The last so many stems are neither the core's nor a witness's: see `including`."""

    @classmethod
    def around(
        cls, alphabet: Alphabet, side: Side, core: Iterable[Seq], added: Iterable[Seq] = ()
    ) -> "Candidates":
        """The core, all its one-step extensions on one side, and anything added, once each."""
        core = tuple(sorted(core))
        stems = tuple(dict.fromkeys((*core, *added)))
        width = len(alphabet.actions) * len(alphabet.observations)
        if len(core) * width > MAX_CANDIDATES:
            raise OverBudget(f"The next Z would have a side past the budget of {MAX_CANDIDATES:,}.")
        extended = np.ones((len(core), width), bool)
        place = {sequence: i for i, sequence in enumerate(core)}
        for sequence in filter(None, stems):
            (a, o), rest = (
                (sequence[0], sequence[1:]) if side == "front" else (sequence[-1], sequence[:-1])
            )
            if rest in place:
                extended[place[rest], a * len(alphabet.observations) + o] = False
        stem, step = np.nonzero(extended)
        stem = np.concatenate([np.arange(len(stems)), stem]).astype(np.int32)
        step = np.concatenate([np.full(len(stems), ITSELF), step]).astype(np.int32)
        found = cls(alphabet, side, stems, len(core), stem, step)
        within = (stem, step) if side == "front" else (step, stem)
        return found.subset(np.lexsort((*within, step != ITSELF, found.lengths)))

    @classmethod
    def of(cls, alphabet: Alphabet, sequences: Iterable[Seq]) -> "Candidates":
        """Just these, in this order."""
        stems = tuple(sequences)
        return cls(alphabet, "back", stems, 0, np.arange(len(stems)), np.full(len(stems), ITSELF))

    def __len__(self) -> int:
        return len(self.stem)

    def __getitem__(self, index: int) -> Seq:
        stem = self.stems[self.stem[index]]
        if self.step[index] == ITSELF:
            return stem
        step = (self.alphabet.steps[self.step[index]],)
        return step + stem if self.side == "front" else stem + step

    def __iter__(self) -> Iterator[Seq]:
        return map(self.__getitem__, range(len(self)))

    def subset(self, which: Ints | Bools) -> "Candidates":
        return replace(self, stem=self.stem[which], step=self.step[which])

    def including(self, sequences: Iterable[Seq]) -> "Candidates":
        """These candidates and those sequences, once each and shortest first."""
        known = set(self)
        new = tuple(sequence for sequence in dict.fromkeys(sequences) if sequence not in known)
        stem = np.append(self.stem, len(self.stems) + np.arange(len(new)))
        step = np.append(self.step, np.full(len(new), ITSELF))
        both = replace(self, stems=self.stems + new, stem=stem, step=step)
        both = replace(both, others=self.others + len(new))
        return both.subset(np.argsort(both.lengths, kind="stable"))

    @property
    def lengths(self) -> Ints:
        return np.array([len(stem) for stem in self.stems])[self.stem] + (self.step != ITSELF)

    @property
    def kept(self) -> Bools:
        """Which were in the last iteration's core."""
        return (self.step == ITSELF) & (self.stem < self.core_size)

    @property
    def added(self) -> Bools:
        """Which came from a witness."""
        is_witness = (self.core_size <= self.stem) & (self.stem < len(self.stems) - self.others)
        return (self.step == ITSELF) & is_witness
