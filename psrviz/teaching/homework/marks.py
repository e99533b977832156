"""Marking what was handed in, by the very module that marks Your turn."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from py_mini_racer import JSEvalException, MiniRacer

from psrviz.errors import InputError
from psrviz.teaching.homework.hand_ins import HandIn, Unreadable, read_hand_in
from psrviz.teaching.homework.key import Homework, Sheet
from psrviz.web.scripts import script

OUTCOMES = RIGHT, WRONG, UNREADABLE, BLANK = "right", "wrong", "unreadable", "blank"
MARKED, MISSING = "marked", "missing"
"""A student's status is one of these, or UNREADABLE."""


class Mark(NamedTuple):
    """The `Mark` of web/live/marking.js."""

    correct: bool | None
    feedback: str
    mistake: str = ""

    @property
    def outcome(self) -> str:
        if self.correct or self.mistake:
            return RIGHT if self.correct else WRONG
        return UNREADABLE if self.feedback else BLANK


@dataclass(frozen=True)
class Attempt:
    hand_in: HandIn
    marks: list[Mark]

    @property
    def score(self) -> int:
        return sum(bool(mark.correct) for mark in self.marks)


@dataclass(frozen=True)
class Result:
    """All that one student handed in."""

    sheet: Sheet
    attempt: Attempt | None
    """The one that counts, which is the one that was saved last."""
    earlier: list[Attempt]
    """Those whose answers differ from it."""
    unreadable: list[Unreadable]

    @property
    def status(self) -> str:
        return MARKED if self.attempt else UNREADABLE if self.unreadable else MISSING


@dataclass(frozen=True)
class Marks:
    homework: Homework
    results: list[Result]
    """One for each sheet, in the roster's order."""
    unreadable: list[Unreadable]
    """Every such file, whether or not its student is known."""

    @property
    def attempts(self) -> list[Attempt]:
        return [result.attempt for result in self.results if result.attempt]

    def outcomes(self, problem: int) -> Counter[str]:
        return Counter(attempt.marks[problem].outcome for attempt in self.attempts)

    def mistakes(self) -> list[tuple[tuple[int, str], int]]:
        """Each problem's index and a mistake, with how many made it, the commonest first."""
        marks = (pair for attempt in self.attempts for pair in enumerate(attempt.marks))
        counts = Counter((problem, mark.mistake) for problem, mark in marks if mark.mistake)
        return sorted(counts.items(), key=lambda each: (-each[1], each[0]))


def mark_files(homework: Homework, paths: Sequence[Path]) -> Marks:
    attempts: defaultdict[int, list[Attempt]] = defaultdict(list)
    unreadable = []
    with _marker() as marked:
        for path in paths:
            if isinstance(found := read_hand_in(path, homework.sheets), HandIn):
                attempts[found.sheet.number].append(marked(found))
            else:
                unreadable.append(found)
    results = []
    for sheet in homework.sheets:
        own = sorted(attempts[sheet.number], key=lambda each: each.hand_in.saved)
        earlier = [each for each in own if each.hand_in.answers != own[-1].hand_in.answers]
        unread = [each for each in unreadable if each.sheet is sheet]
        results.append(Result(sheet, own[-1] if own else None, earlier, unread))
    return Marks(homework, results, unreadable)


@contextmanager
def _marker() -> Iterator[Callable[[HandIn], Attempt]]:
    """Run marking.js in an embedded V8. Answers reach it as JSON data, and never as code."""

    def marked(hand_in: HandIn) -> Attempt:
        keys = [problem.key for problem in hand_in.sheet.problems]
        try:
            marks = engine.call("markAll", keys, hand_in.answers)
        except JSEvalException:
            raise InputError(f"The key to sheet {hand_in.sheet.number} is damaged.") from None
        return Attempt(hand_in, [Mark(*each) for each in marks])

    with MiniRacer() as engine:
        engine.eval(
            f"const {{ mark }} = {script('live/marking.js')};"
            "const markAll = (keys, answers) => keys.map((key, i) => mark(key, answers[i]));"
        )
        yield marked
