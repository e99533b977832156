"""`score`: a table of a model's predictions and losses at each step of a log."""

import math
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.data.episodes import MISSING, Episodes
from psrviz.data.logs.reading import read_log
from psrviz.errors import InputError, counted, listed, quoted
from psrviz.learning.logs.by_episode import EpisodeLosses
from psrviz.learning.logs.following import exact_states, followed, predictions, states_before
from psrviz.learning.logs.hidden_states import state_name
from psrviz.learning.logs.losses import Score, units_of
from psrviz.learning.logs.result import Fit
from psrviz.systems.clipping import LEAST_DIVISOR
from psrviz.systems.observations import END, JOINER, as_ending
from psrviz.systems.psr import LearnedPsr, Psr
from psrviz.systems.system import System

if TYPE_CHECKING:
    from pandas import DataFrame

MAX_CELLS = 200_000_000
"""The most numbers in a table of steps, which then takes 1.6 GB."""

LEAST_JUDGED = 100
"""The fewest scored steps on which a model is compared with uniform guessing. With fewer, the
standard error of its loss is unreliable."""

GUESSING_ERRORS = 3
"""A model is reported as worse than uniform guessing if it loses by this many standard errors."""

_GUESSING_DECIMALS = 3
"""The decimal places to which a model's loss is compared with that of uniform guessing. At full
precision, rounding errors could make a model that equals guessing seem worse."""


def score(system: System | Fit, episodes: Any) -> "DataFrame":
    """What a model predicted at each step of a log, and how surprised it was.

    A step that was not observed still updates the model's state, but gets no probability. A step
    with a symbol that the model lacks is treated in the same way, and a warning names the symbol.

    Parameters
    ----------
    system : System, Psr or Fit
        Its actions and observations are matched to the log's by name.
    episodes : Episodes
        The log that was fitted, or any other. Whatever `read_log` takes with no options will do.

    Returns
    -------
    pandas.DataFrame
        A row for each step, with `episode`, `group` if there are groups, `step`, `action`,
        `observation`, its `probability`, and the loss in `bits`. Then come ``p_<observation>``
        for each observation, and the state before the step: ``q1_<core test>`` and so on for a
        PSR, or ``belief_<state>``. A `Fit` adds ``state_A`` and so on, the probability of each of
        its hidden states after the step. ``attrs`` has `log_loss`, `standard_error` and `notes`.

    Examples
    --------
    >>> import psrviz
    >>> steps = score(psrviz.load("tiger"), [[("listen", "hear-left")] * 2])
    >>> steps[["step", "probability", "bits"]].round(3)
       step  probability   bits
    0     1        0.500  1.000
    1     2        0.745  0.425
    """
    scored = Scored.of(system, read_log(episodes))
    for note in scored.notes:
        warnings.warn(note, stacklevel=2)
    return scored.table()


@dataclass(frozen=True, eq=False)
class Scored:
    """A model's predictions and losses on a log, each computed when it is first asked for.

    A caller that needs only the losses can thus avoid `table`, which takes far more memory.
    """

    model: System
    log: Episodes
    hidden: System | None = None
    """The hidden-state model of a `Fit`, whose beliefs are added to the table."""

    @classmethod
    def of(cls, system: System | Fit, log: Episodes) -> "Scored":
        """Pair a log with a system, or with the PSR and the hidden-state model of a `Fit`."""
        if isinstance(system, Fit) and system.psr:
            return cls(system.psr, log, system.hidden_system)
        if not isinstance(system, System):
            raise InputError(f"Expected a system, a PSR or a Fit, not {type(system).__name__}.")
        return cls(system, log)

    @cached_property
    def _model_indices(self) -> tuple[Ints, Ints]:
        """The model's index for each action and observation of the log, or MISSING."""
        log, model = self.log, self.model
        if not log.has_actions and len(model.alphabet.choices) > 1:
            raise InputError(
                f"The log has no actions, and the model needs them: {listed(model.actions)}. Name "
                "their column in the option action or previous."
            )
        actions = [_index_by_name(name, model.actions) for name in log.actions]
        if len(log.alphabet.choices) == len(model.alphabet.choices) == 1:
            actions[0] = 0  # The only action may be called anything.
        observations = [_index_by_name(name, model.observations) for name in log.observations]
        for index in log.alphabet.terminal:
            # If an observation ends only some of a log's episodes, its terminal occurrences get
            # "end" in their name, as in "5/end/r=1". This log and the model's training log may
            # therefore name it differently, so try the name both with and without "end".
            name = log.observations[index]
            names = as_ending(name), name, name.replace(f"{END}{JOINER}", "")
            if known := [each for each in names if each in model.observations]:
                observations[index] = model.observations.index(known[0])
        return np.array(actions, np.int32), np.array(observations, np.int32)

    @cached_property
    def matched(self) -> Episodes:
        """The log renumbered in the model's alphabet. A symbol that the model lacks is MISSING."""
        actions, observations = (np.append(each, np.int32(MISSING)) for each in self._model_indices)
        action_indices = actions[self.log.action_indices]
        observation_indices = np.where(
            action_indices == MISSING, np.int32(MISSING), observations[self.log.observation_indices]
        )
        return replace(
            self.log,
            alphabet=self.model.alphabet,
            action_indices=action_indices,
            observation_indices=observation_indices,
        )

    @cached_property
    def probabilities(self) -> Floats:
        """[time]: the probability of what was observed, or NaN if the step is not scored."""
        if isinstance(self.model, LearnedPsr):
            probabilities = followed(self.model, self.matched).probabilities
        else:
            probabilities = self._unclipped[0]
        return np.where(self.matched.observed, probabilities, np.nan)

    @cached_property
    def _unclipped(self) -> tuple[Floats, list[str]]:
        """Filter without clipping, as is done for every model other than a learned PSR.

        Returns the probability of each step, and a phrase such as "step 9 of episode 2" for each
        episode in which rounding errors made the state unreliable.
        """
        log, probabilities, unreliable_from = self.matched, [], []
        for index, (states, rounded_at) in enumerate(exact_states(self.model, log)):
            episode = log.span(*log.bounds[index : index + 2])
            probabilities.append(
                predictions(self.model, episode, states)[
                    range(episode.steps), episode.observation_indices
                ]
            )
            if rounded_at is not None:
                unreliable_from.append(
                    f"step {rounded_at + 1:,} of episode {quoted(log.label(index))}"
                )
        return np.concatenate(probabilities), unreliable_from

    @cached_property
    def bits(self) -> Floats:
        """[time]: the loss in bits, or NaN if the step is not scored.

        A step that the model rules out is scored as if its probability were LEAST_DIVISOR.
        """
        possible = self.probabilities > self.model.floor
        floored = np.where(possible | ~self.matched.observed, self.probabilities, LEAST_DIVISOR)
        return 0 - np.log2(floored)

    @cached_property
    def overall(self) -> Score | None:
        """The score over all scored steps of the log, or None if there are none."""
        times = np.flatnonzero(self.matched.observed)
        units = units_of(np.searchsorted(self.log.bounds, times, side="right"))
        return Score.of(self.bits[times], units) if times.size else None

    @property
    def by_episode(self) -> EpisodeLosses:
        """The loss on each episode."""
        return EpisodeLosses.of(self.log, self.bits)

    @property
    def _is_worse_than_guessing(self) -> bool:
        """Whether the model's loss is clearly above that of a uniform guess at the observation."""
        if not (overall := self.overall) or overall.steps < LEAST_JUDGED:
            return False
        least = overall.loss - GUESSING_ERRORS * overall.standard_error
        return round(least - math.log2(len(self.model.observations)), _GUESSING_DECIMALS) > 0

    @property
    def notes(self) -> list[str]:
        """Warnings about unknown symbols, impossible steps, a very high loss, and rounding."""
        log, notes = self.log, []
        kinds = (
            ("action", log.actions, log.action_indices),
            ("observation", log.observations, log.observation_indices),
        )
        for (kind, names, symbols), model_indices in zip(kinds, self._model_indices, strict=True):
            unknown = symbols[np.append(model_indices == MISSING, False)[symbols]]
            if unknown.size:
                notes.append(
                    f"The model has no {kind} {listed(names[i] for i in np.unique(unknown))}. Such "
                    f"a step is treated as not observed, and is not scored: {unknown.size:,} of "
                    f"{log.steps:,}."
                )
        if impossible := int((self.probabilities <= self.model.floor).sum()):
            notes.append(
                f"The model rules out {counted(impossible, 'step')}. Each is counted as "
                f"{-np.log2(LEAST_DIVISOR):.1f} bits, as in a fit, and the past is then forgotten."
            )
        if not impossible and self._is_worse_than_guessing:
            notes.append(
                "The model predicts this log worse than guessing does. If the model was fitted, "
                "check that both logs were read with the same options."
            )
        if not isinstance(self.model, LearnedPsr) and (rounded := self._unclipped[1]):
            more = f", and in {counted(len(rounded) - 1, 'other episode')}" if rounded[1:] else ""
            notes.append(f"Rounding has made the PSR unreliable from {rounded[0]}{more}.")
        return notes

    def table(self) -> "DataFrame":
        """The table with a row for each step, as described in `score`."""
        import pandas as pd

        log, model = self.log, self.model
        width = len(model.observations) + model.size + (self.hidden.size if self.hidden else 0)
        if log.steps * width > MAX_CELLS:
            raise InputError(
                f"A table of {log.steps:,} steps and {width:,} columns is past the limit of "
                f"{MAX_CELLS:,} numbers. Score a part of the log at a time."
            )
        episode = np.repeat(np.arange(len(log)), log.lengths)
        columns: dict[str, Any] = {"episode": labels_of(log)[episode]}
        if log.groups:
            columns["group"] = np.array(log.groups, object)[episode]
        columns |= {
            "step": np.arange(log.steps) - log.bounds[episode] + 1,
            "action": np.array([*log.actions, None], object)[log.action_indices],
            "observation": np.array([*log.observations, None], object)[log.observation_indices],
            "probability": self.probabilities,
            "bits": self.bits,
        }
        states = self._states_before()
        names = (f"p_{name}" for name in model.observations)
        columns |= zip(names, predictions(model, self.matched, states).T, strict=True)
        columns |= zip(_state_columns(model), states.T, strict=True)
        if self.hidden:
            beliefs = followed(self.hidden, self.matched, log.steps).states
            columns |= {f"state_{state_name(i)}": each for i, each in enumerate(beliefs.T)}
        table = pd.DataFrame(columns)
        table.attrs = self.summary()
        return table

    def summary(self) -> dict[str, Any]:
        """The overall loss, its standard error, and the notes on the log and on the scoring."""
        return {
            "log_loss": self.overall and self.overall.loss,
            "standard_error": self.overall and self.overall.standard_error,
            "notes": [*self.log.notes, *self.notes],
        }

    def _states_before(self) -> Floats:
        if isinstance(self.model, LearnedPsr):
            after = followed(self.model, self.matched, self.log.steps).states
            return states_before(self.model, self.log, after)
        return np.concatenate([states for states, _ in exact_states(self.model, self.matched)])


def labels_of(log: Episodes) -> Any:
    """The episodes' names as an array: of integers if all are whole numbers, as in pandas."""
    labels = np.array([log.label(i) for i in range(len(log))], object)
    are_numbers = all(re.fullmatch(r"0|[1-9][0-9]{0,17}", label) for label in labels)
    return labels.astype(np.int64) if are_numbers else labels


def _index_by_name(name: str, known: Sequence[str]) -> int:
    """The index of `name` in `known`, or MISSING.

    "1" and "1.0" match each other, since pandas writes 1 as 1.0 in a column with a missing value.
    """
    spellings = [name]
    if re.fullmatch(r"-?\d+(\.0)?", name):
        spellings.append(name.removesuffix(".0") if name.endswith(".0") else f"{name}.0")
    return next((known.index(each) for each in spellings if each in known), MISSING)


def _state_columns(model: System) -> list[str]:
    """The column name for each entry of the state: a PSR's core test, or else a hidden state."""
    if not isinstance(model, Psr):
        return [f"belief_{name}" for name in model.states]
    first = 0 if len(model.actions) > 1 else 1  # With only one action, its name is left out.
    tests = ([word for step in test for word in step[first:]] for test in model.core_tests)
    return ["_".join([f"q{number}", *words]) for number, words in enumerate(tests, 1)]
