"""Following a model against its system along one history."""

from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise

import numpy as np

from psrviz.arrays import Bools, Floats
from psrviz.errors import InputError
from psrviz.systems.psr import Psr
from psrviz.systems.rounding import UNRELIABLE, first_past
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System, Trace


@dataclass(frozen=True)
class Track:
    """Every array has one row per time, from the null history on."""

    system: System
    psr: Psr
    history: Seq
    beliefs: Floats
    """b(h), or the system's own state if it has no belief."""
    predictions: Floats
    """p(Q | h); NaN once the PSR has failed. A wrong PSR may leave [0, 1]."""
    clipped: Bools
    rounded_at: int | None = None
    """The time from which rounding has taken over, so that the PSR's numbers mean nothing."""
    exact_from: int | None = None
    """The time from which it would have, had the PSR not been followed in exact fractions."""

    @property
    def failed_at(self) -> int | None:
        """The time of the step that the PSR gave probability 0. See `rounded_at` first."""
        failed = np.isnan(self.predictions[:, 0])
        return int(failed.argmax()) if failed.any() else None

    def next_steps(self) -> tuple[Floats, Floats]:
        """P(o | h, a) as [time, a, o], by the system and by the PSR, clipped to [0, 1]."""
        return self.system.next_step(self.beliefs), self.psr.next_step(self.predictions)


def track(system: System, psr: Psr, history: Seq) -> Track:
    """After a step that ends an episode, both models begin the next one from their starts."""
    if psr.alphabet != system.alphabet:
        raise InputError(f"That PSR's actions and observations are not those of {system.name}.")
    episodes = _episodes(system, history)
    if len(episodes) > 1:
        state_to_act_in(system, history)  # this names the episode in which a step is impossible
    return reduce(_joined, (_track_episode(system, psr, each) for each in episodes))


def state_to_act_in(system: System, history: Seq) -> Floats:
    """The state from which the next step is taken. An impossible history is refused."""
    for number, episode in enumerate(_episodes(system, history), 1):
        try:
            state = system.state_after(episode)
        except InputError as error:
            raise InputError(f"In episode {number}: {error}") if number > 1 else error from None
    return state


def random_steps(system: System, count: int, rng: np.random.Generator, after: Seq) -> Seq:
    """Steps under random actions that go on from a history, and into new episodes as those end."""
    alphabet, state, steps = system.alphabet, state_to_act_in(system, after), list(after)
    for _ in range(count):
        is_first = not steps or steps[-1][1] in alphabet.terminal
        action = alphabet.reset if is_first else None
        action = int(rng.integers(len(alphabet.choices))) if action is None else action
        steps.append(step := (action, system.observe(state, action, rng)))
        advanced = None if step[1] in alphabet.terminal else system.advance(state, step)
        state = system.start if advanced is None else advanced
    return tuple(steps[len(after) :])


def _episodes(system: System, history: Seq) -> list[Seq]:
    """The history, cut after each end. The last part is empty if the history stops at one."""
    ends = [t for t, (_, seen) in enumerate(history, 1) if seen in system.alphabet.terminal]
    return [history[i:j] for i, j in pairwise([0, *ends, len(history)])]


def _joined(first: Track, then: Track) -> Track:
    """At the time between the two, the states are those in which the first episode ended."""
    has_failed = np.isnan(first.predictions[-1]).any()

    def earliest(own: int | None, later: int | None) -> int | None:
        return own if own is not None or later is None or has_failed else later + len(first.history)

    return replace(
        first,
        history=first.history + then.history,
        beliefs=np.vstack([first.beliefs, then.beliefs[1:]]),
        predictions=np.vstack(
            [first.predictions, then.predictions[1:] * (np.nan if has_failed else 1)]
        ),
        clipped=np.append(first.clipped, then.clipped[1:]),
        rounded_at=earliest(first.rounded_at, then.rounded_at),
        exact_from=earliest(first.exact_from, then.exact_from),
    )


def _track_episode(system: System, psr: Psr, history: Seq) -> Track:
    truth, trace = system.trace(history), psr.trace(history)
    system.check_followed(truth, history)
    followed = trace.states
    predictions = np.full((len(truth.states), psr.size), np.nan)
    predictions[: len(followed)] = followed
    clipped = np.zeros(len(predictions), bool)
    clipped[1 : len(followed)] = list(map(psr.clips, followed[:-1], history))
    rounded_at = None if psr.clipped else _rounded_at(psr, truth.predictions, trace, history)
    return Track(
        system, psr, history, truth.states, predictions, clipped, rounded_at, trace.exact_from
    )


def _rounded_at(psr: Psr, truth: Floats, trace: Trace, history: Seq) -> int | None:
    """Rounding may spoil the state, the predictions read from it, or a very unlikely step."""
    largest = np.abs(psr.one_step).max(axis=(0, 1))
    times = [trace.rounded_at, first_past(psr.error_scale(trace.states) @ largest, UNRELIABLE)]
    if (failed := len(trace.states)) <= len(history):
        lost = failed - 1, history[failed - 1][1]
        times.append(failed if max(truth[lost], abs(trace.predictions[lost])) < 1e-9 else None)
    return min((time for time in times if time is not None), default=None)
