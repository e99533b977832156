"""Following a fitted PSR along a logged episode, with the surprising steps marked."""

from dataclasses import dataclass

import numpy as np

from psrviz.arrays import Floats
from psrviz.data.episodes import MISSING, Episodes
from psrviz.errors import counted
from psrviz.figures import bars
from psrviz.figures.surprise import surprise
from psrviz.figures.theme import BLUE
from psrviz.figures.words import number
from psrviz.learning.logs.following import followed
from psrviz.learning.logs.hidden_states import state_name
from psrviz.learning.logs.result import Fit
from psrviz.options import Options, whole
from psrviz.systems.clipping import clipped_probabilities
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Seq, Step
from psrviz.web.scene import Content, Frame, varied
from psrviz.web.text import Node, block, button, node, paragraph, row, slider, strong

SURPRISE, EXPECTED, STATE = "Surprise", "What it expected", "Prediction vector"
GRID = '"surprise expected" 1fr "surprise state" 1.3fr "foot foot" auto / 1.7fr 1fr'
AREAS = {"surprise": [SURPRISE], "expected": [EXPECTED], "state": [STATE]}

WINDOW = 100
"""The steps on show at a time."""

RARE = 0.05
"""A step is surprising if it, and all that was less likely, had under this chance together."""

MOST_BARS, MOST_TESTS = 8, 24


@dataclass(frozen=True)
class FollowOptions(Options):
    follow: int = whole(1, 1, np.inf, "Episode to follow", "Counted from 1, in the log's order.")
    start: int = whole(1, 1, np.inf, "From step", "The first step of that episode to show.")

    def within(self, log: Episodes) -> "FollowOptions":
        """The nearest place that the log has, since it may have become shorter."""
        follow = min(self.follow, len(log))
        length = int(log.lengths[follow - 1])
        return FollowOptions(follow, self.start if self.start <= length else _window_of(length - 1))


def episode_frame(run: Fit, asked: FollowOptions, chapter: int) -> Frame:
    log, psr, options = run.log, run.psr, asked.within(run.log)
    assert psr
    first, last = log.bounds[options.follow - 1 : options.follow + 1]
    begin = first + options.start - 1
    end = min(begin + WINDOW, last)
    steps, so_far = log.span(begin, end).sequence(0), log.span(first, end)
    after = followed(psr, so_far, len(steps) + 1, action_shares=log.action_shares).states
    states = np.vstack([psr.start, after])[-len(steps) - 1 : -1]
    expected = clipped_probabilities(psr.step_predictions(states, steps))
    seen = log.observation_indices[begin:end]
    chances = np.where(seen == MISSING, np.nan, expected[np.arange(len(steps)), seen])
    marked = np.where(expected <= chances[:, None], expected, 0).sum(axis=1) < RARE
    marked &= seen != MISSING
    beliefs = {}
    if (hidden := run.hidden_system) and hidden.size > 1:
        found = followed(hidden, so_far, len(steps), action_shares=log.action_shares).states
        beliefs = {state_name(i): each for i, each in enumerate(found.T)}

    names = [_in_words(log, step) for step in steps]
    figure = surprise(options.start, names, chances, marked, beliefs)
    numbers = range(options.start, options.start + len(steps))
    opening = int(np.nan_to_num(chances, nan=2).argmin())
    control = slider("logged", "Step", [f"{n:,}" for n in numbers], opening)
    key = f"Marked steps were among the least likely {RARE:.0%} of what it expected."
    key += " The strip has the chance of each hidden state after each step." if beliefs else ""
    captions = [
        f"Step {n:,} was not observed. The system still moved, so the PSR averages over all that "
        f"it could have shown. {key}"
        if np.isnan(chance)
        else f"Step {n:,} is “{name}”, to which the PSR gave a chance of {number(chance, 3)}. {key}"
        for n, name, chance in zip(numbers, names, chances, strict=True)
    ]
    cursors = [figure | {"cursor": n} for n in numbers]
    panels = {
        SURPRISE: varied("logged", cursors, opening) | {"controls": control},
        EXPECTED: varied("logged", _expectations(log, steps, expected), opening),
        STATE: varied("logged", _prediction_vectors(log, psr, states), opening),
        "_foot": _moving(log, psr, options),
    }
    place = {"iteration": "fit", "step": "follow"}
    caption = varied("logged", captions, opening)
    return Frame(caption, panels, "The fit", place, chapter, "Follow an episode", grid=GRID)


def _in_words(log: Episodes, step: Step) -> str:
    return "not observed" if step[1] == MISSING else log.test_in_words((step,))


def _expectations(log: Episodes, steps: Seq, expected: Floats) -> list[Content]:
    """The likeliest observations at each step, and always the one that came."""
    figures: list[Content] = []
    for (action, seen), chances in zip(steps, expected, strict=True):
        if action == MISSING:
            figures.append(paragraph("The action is missing too, so there is no one prediction."))
            continue
        shown = sorted({*np.argsort(-chances)[: MOST_BARS - 1].tolist(), seen} - {MISSING})
        names = [f"{'▸ ' if o == seen else ''}{log.observation_in_words(o)}" for o in shown]
        figures.append(bars.vector(names, chances[shown], BLUE))
    return figures


def _prediction_vectors(log: Episodes, psr: Psr, states: Floats) -> list[Node]:
    """Each entry as the chance of something that could come next."""
    tests = [f" q{j}: {log.test_in_words(t)}" for j, t in enumerate(psr.tests[:MOST_TESTS], 1)]
    more = f"And {psr.size - MOST_TESTS} more." if psr.size > MOST_TESTS else ""
    return [
        block(
            paragraph("Before this step, the chance that next comes:", style="muted"),
            *(
                node("div", "", strong(f"{chance:.3f}", "psr"), test)
                for test, chance in zip(tests, state, strict=False)
            ),
            paragraph(more) if more else None,
        )
        for state in states
    ]


def _window_of(time: int) -> int:
    """The first step, counted from 1, of the window that has a time counted from 0."""
    return time // WINDOW * WINDOW + 1


def _moving(log: Episodes, psr: Psr, options: FollowOptions) -> Node:
    episode, start, length = options.follow, options.start, int(log.lengths[options.follow - 1])
    whole_episode = log.span(*log.bounds[episode - 1 : episode + 1])
    worst = followed(psr, whole_episode, action_shares=log.action_shares).probabilities.argmin()
    moves = (
        ("Earlier", episode, max(1, start - WINDOW), start > 1),
        ("Later", episode, start + WINDOW, start + WINDOW <= length),
        ("Greatest surprise", episode, _window_of(int(worst)), length > WINDOW),
        ("Previous episode", episode - 1, 1, episode > 1),
        ("Next episode", episode + 1, 1, episode < len(log)),
    )
    name = log.label(episode - 1)
    named = "" if name == str(episode) else f", “{name[:40]}”,"
    return row(
        paragraph(f"Episode {episode:,} of {len(log):,}{named} has {counted(length, 'step')}."),
        *(
            button(label, {"set": {"follow": follow, "start": at}, "place": {"step": "follow"}})
            for label, follow, at, is_possible in moves
            if is_possible
        ),
    )
