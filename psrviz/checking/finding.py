"""The result of checking one part of a user's work, and helpers that put it into words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from psrviz.systems.sequences import Alphabet, Seq

Cause = Literal[
    "transposed-update",
    "swapped-axes",
    "state-left",
    "wrong-start",
    "missing-test",
    "dependent-tests",
    "joint-not-conditional",
    "reversed-sequence",
]
"""The identifiers of the slips that `Report.causes` can list. docs/checking.md explains each."""

NO_SLIP = "None of the usual slips accounts for it."

_END_LENGTH = 150
"""The number of characters that a message keeps from each end of a very long sequence."""


class Slip(NamedTuple):
    """A common mistake in an implementation."""

    cause: Cause | None
    """The slip's identifier, or None if it has none and appears only in the message."""
    sentence: str
    """The explanation that the user is shown."""


@dataclass(frozen=True)
class Finding:
    """The verdict on one part of the work, such as Z or the core, with the reasons for it."""

    ok: bool
    where: str
    """A sentence that says that the part is right, or where it first goes wrong."""
    slips: tuple[Slip, ...] = ()
    """The usual slips that would give the user's numbers."""
    rules: tuple[str, ...] = ()
    """Sentences about the rules of probability that the work breaks, and any other remarks."""
    witness: Seq | None = None
    """A sequence whose probability the work gets wrong, if one was found."""
    gross: bool = False
    """Whether the error is too large to be explained by noise or rounding."""

    @property
    def why(self) -> str:
        """The explanations of all the slips, as one text."""
        return " ".join(slip.sentence for slip in self.slips)


def spelled(alphabet: Alphabet, sequence: Seq) -> str:
    """Write a sequence in words, leaving out the middle if the text is very long."""
    text = alphabet.spell(sequence)
    return text if len(text) <= 2 * _END_LENGTH else f"{text[:_END_LENGTH]} … {text[-_END_LENGTH:]}"


def joined(words: Sequence[str], last: str = "and") -> str:
    """Join words as "a, b and c". `last` is the word before the final item."""
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if words[1:] else words[0]


def gives(whose: str, shown: str) -> str:
    """Return a phrase such as "yours gives 0.3", from a subject and a formatted number.

    If the number is outside [0, 1], the phrase adds that it is not a probability.
    """
    return f"{whose} gives {shown}{'' if 0 <= float(shown) <= 1 else ', which is no probability'}"
