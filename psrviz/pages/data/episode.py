"""Following a fitted PSR along a logged episode, with the surprising steps marked."""

from dataclasses import dataclass

import numpy as np

from psrviz.arrays import Floats
from psrviz.data.episodes import Episodes
from psrviz.errors import InputError, counted
from psrviz.figures import bars
from psrviz.figures.surprise import surprise
from psrviz.figures.theme import BLUE, Figure
from psrviz.figures.words import number
from psrviz.learning.logs.held_out import filtered
from psrviz.options import Options, whole
from psrviz.systems.clipping import clipped_probabilities
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Seq
from psrviz.web.scene import Frame, varied
from psrviz.web.text import Node, button, paragraph, row, slider

SURPRISE, EXPECTED, STATE = "Surprise", "What it expected", "Prediction vector"
GRID = '"surprise expected" 1fr "surprise state" 1fr "foot foot" auto / 1.6fr 1fr'
AREAS = {"surprise": [SURPRISE], "expected": [EXPECTED], "state": [STATE]}

WINDOW = 100
RARE = 0.05
"""A step is surprising if it, and all that was less likely, had under this chance together."""

MOST_BARS = 8


@dataclass(frozen=True)
class FollowOptions(Options):
    follow: int = whole(1, 1, np.inf, "Episode to follow", "Counted from 1, in the log's order.")
    start: int = whole(1, 1, np.inf, "From step", "The first step of that episode to show.")

    def check(self, log: Episodes) -> None:
        if self.follow > len(log):
            raise InputError(f"The log has only {counted(len(log), 'episode')}.")
        if self.start > (length := log.lengths[self.follow - 1]):
            raise InputError(f"Episode {self.follow:,} has only {counted(length, 'step')}.")


def episode_frame(log: Episodes, psr: Psr, options: FollowOptions, chapter: int) -> Frame:
    first, last = log.bounds[options.follow - 1 : options.follow + 1]
    begin = first + options.start - 1
    steps = log.span(begin, min(begin + WINDOW, last)).sequence(0)
    states = [filtered(psr, log.span(first, begin))[1]]
    for step in steps[:-1]:
        states.append(np.asarray(psr.advance(states[-1], step)))
    expected = clipped_probabilities(psr.step_predictions(np.array(states), steps))
    chances = expected[np.arange(len(steps)), [o for _, o in steps]]
    marked = np.where(expected <= chances[:, None], expected, 0).sum(axis=1) < RARE

    names = [log.alphabet.spell((step,)) for step in steps]
    figure = surprise(options.start, names, chances, marked)
    numbers, opening = range(options.start, options.start + len(steps)), int(chances.argmin())
    control = slider("logged", "Step", [f"{n:,}" for n in numbers], opening)
    captions = [
        f"Step {n:,} of episode {options.follow:,} is “{name}”, to which the PSR gave a chance of "
        f"{number(chance, 3)}. A step is marked if it is among the least likely {RARE:.0%} of "
        f"what the PSR expected: {int(marked.sum()) or 'none'} of these {len(steps)}."
        for n, name, chance in zip(numbers, names, chances, strict=True)
    ]
    cursors = [figure | {"cursor": n} for n in numbers]
    panels = {
        SURPRISE: varied("logged", cursors, opening) | {"controls": control},
        EXPECTED: varied("logged", _expectations(log, steps, expected), opening),
        STATE: varied("logged", _states(psr, states), opening),
        "_foot": _moving(log, psr, options),
    }
    place = {"iteration": "fit", "step": "follow"}
    caption = varied("logged", captions, opening)
    return Frame(caption, panels, "The fit", place, chapter, "Follow an episode", grid=GRID)


def _expectations(log: Episodes, steps: Seq, expected: Floats) -> list[Figure]:
    """The likeliest observations at each step, and always the one that came."""
    figures = []
    for (_, seen), chances in zip(steps, expected, strict=True):
        shown = np.union1d(np.argsort(-chances)[: MOST_BARS - 1], [seen])
        names = [f"{'▸ ' if o == seen else ''}{log.observations[o]}" for o in shown]
        figures.append(bars.vector(names, chances[shown], BLUE))
    return figures


def _states(psr: Psr, states: list[Floats]) -> list[Figure]:
    names = [psr.alphabet.spell(test) for test in psr.tests[:MOST_BARS]]
    base = bars.vector(names, states[0][:MOST_BARS], BLUE)
    return [bars.with_values(base, state[:MOST_BARS]) for state in states]


def _moving(log: Episodes, psr: Psr, options: FollowOptions) -> Node:
    episode, start, length = options.follow, options.start, int(log.lengths[options.follow - 1])
    worst = int(filtered(psr, log.span(*log.bounds[episode - 1 : episode + 1]))[0].argmin())
    moves = (
        ("Earlier", episode, max(1, start - WINDOW), start > 1),
        ("Later", episode, start + WINDOW, start + WINDOW <= length),
        ("Greatest surprise", episode, worst // WINDOW * WINDOW + 1, length > WINDOW),
        ("Previous episode", episode - 1, 1, episode > 1),
        ("Next episode", episode + 1, 1, episode < len(log)),
    )
    return row(
        paragraph(f"Episode {episode:,} of {len(log):,} has {counted(length, 'step')}."),
        *(
            button(label, {"set": {"follow": follow, "start": at}, "place": {"step": "follow"}})
            for label, follow, at, is_possible in moves
            if is_possible
        ),
    )
