"""Checking a user's Z."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import rel_entr

from psrviz.arrays import Bools, Floats
from psrviz.checking import misreadings, noise
from psrviz.checking.accuracy import Accuracy
from psrviz.checking.departures import Departures
from psrviz.checking.finding import Finding, Slip, spelled
from psrviz.checking.search import EXACT
from psrviz.checking.work import StepOrder, UserZ
from psrviz.errors import counted, told_apart
from psrviz.systems.divergence import bits
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System

FALSE_ALARMS = 1e-4
"""The chance that a rightly sampled Z is called wrong is below this."""

FITTED_CELLS, FITTED_STATES = 2_000, 300
"""A wrong start is fitted to at most so many cells, and only in a model of at most so many states,
which keeps the fit under a second."""

FEW_CELLS = 10
"""With more wrong cells than this, the first says little, so the histories are ranked."""

SUM_ERRORS = 5
"""Sampled outcomes are said not to sum to 1 if they miss by this many times 1 / √trials."""


@dataclass(frozen=True)
class MatrixCheck:
    finding: Finding
    truth: Floats
    wrong: Bools
    first: tuple[int, int] | None
    """The wrong cell with the shortest history and test."""
    departures: Departures | None = None
    """For a Z that is wrong in a way that no slip accounts for."""


def check_matrix(
    system: System, z: UserZ, accuracy: Accuracy, counts: Floats | None, order: StepOrder
) -> MatrixCheck:
    def wrong_against(expected: Floats) -> Bools:
        return _wrong(z.values, expected, accuracy, counts)

    truth = system.matrix(z.histories, z.tests)
    is_missing = np.isnan(z.values) | (counts is not None and counts == 0)
    wrong, given = wrong_against(truth), int(np.count_nonzero(~is_missing))
    if not wrong.any():
        missing = f", with {z.values.size - given:,} missing" if given < z.values.size else ""
        text = f"Your Z is right in {counted(given, 'entry', 'entries')}{missing}."
        return MatrixCheck(Finding(True, text), truth, wrong, None)
    lengths = np.add.outer(list(map(len, z.histories)), list(map(len, z.tests)))
    i, j = map(int, np.unravel_index(np.where(wrong, lengths, np.inf).argmin(), wrong.shape))
    history, test = (spelled(system.alphabet, x) for x in (z.histories[i], z.tests[j]))
    true, theirs = told_apart(truth[i, j], z.values[i, j])
    possible = system.states_after([z.histories[i]]).any()
    first = (
        f"first in row {i + 1}, column {j + 1}: P({test} | {history}) "
        f"{f'is {true}' if possible else 'follows an impossible history'}, and you have {theirs}."
    )
    with np.errstate(all="ignore"):
        slips = {
            slip.cause: slip
            for slip, expected in _slips(system, z, truth, order)
            if not wrong_against(expected).any()
        }
        for slip, other in () if slips else misreadings.with_moves_transposed(system):
            if not wrong_against(other.matrix(z.histories, z.tests)).any():
                slips[slip.cause] = slip
        rules = tuple(_broken_rules(system, z, accuracy, counts))
        if not slips and not wrong_against(system.matrix(z.tests, z.histories).T).any():
            rules = ("It is right if its rows are the tests, and its columns the histories.",)
    # Noise can put an entry anywhere in [0, 1], so only one far outside is surely not noise.
    gross = bool((np.abs(z.values - 0.5) > 0.5 + noise.MOST_TOLERANCE).any())
    departures = None if slips or gross else _departures(system, z, truth, wrong)
    if departures and (counts is not None or accuracy.tolerance or wrong.sum() > FEW_CELLS):
        text = f"Your Z is not {system.name}'s. {departures.sentence(system.alphabet)}"
        rules = (f"It is off {first}", *rules)
    else:
        text = f"Your Z is wrong in {wrong.sum():,} of {counted(given, 'cell')}, {first}"
        departures = None
    finding = Finding(False, text, tuple(slips.values()), rules, z.histories[i] + z.tests[j], gross)
    return MatrixCheck(finding, truth, wrong, (i, j), departures)


def _departures(system: System, z: UserZ, truth: Floats, wrong: Bools) -> Departures | None:
    """A row's divergence is that of its worst cell, taken as a test that succeeds or fails.

    It runs from the user's value to the truth, as in Chernoff's bound. The other way, an entry
    that a sample happened to leave at 0 would outweigh all else.
    """
    values = np.where(wrong, z.values.clip(0, 1), truth)
    by_cell = bits(*(np.stack([each, 1 - each], axis=-1) for each in (values, truth)))
    lengths = np.array(list(map(len, z.histories)))
    of_actions = (1 / len(system.actions)) ** lengths
    probabilities = system.outcomes(z.histories) @ system.start * of_actions
    found = Departures.of(
        z.histories, z.tests, probabilities.clip(0), by_cell.max(axis=1), by_cell, truth, z.values
    )
    return found if found.ranked else None


def _wrong(values: Floats, expected: Floats, accuracy: Accuracy, counts: Floats | None) -> Bools:
    rounding = EXACT + 10 * accuracy.precision + accuracy.rounding(np.abs(expected))
    close = np.abs(values - expected) <= rounding + accuracy.tolerance
    if counts is not None:
        # Chernoff's bound for each entry, with the false alarms divided among all the entries.
        p = expected.clip(0, 1)
        divergence = rel_entr(values, p) + rel_entr(1 - values, 1 - p)
        close |= divergence <= np.log(2 * values.size / FALSE_ALARMS) / np.maximum(counts, 1e-300)
        close |= counts == 0
    return ~(close | np.isnan(values))


def _slips(
    system: System, z: UserZ, truth: Floats, order: StepOrder
) -> Iterator[tuple[Slip, Floats]]:
    """Each slip, with the Z that it gives. Of those with one cause, the last to fit is named."""
    histories, tests = z.histories, z.tests
    probabilities = system.outcomes(histories) @ system.start
    sentence = "Your Z holds P(h t), and should hold P(t | h): divide each row by P(h)."
    yield Slip("joint-not-conditional", sentence), truth * probabilities[:, None]
    others = []
    if (start := _fitted_start(system, z)) is not None:
        slip = Slip(
            "wrong-start", "Your code starts from another belief, and should use the model's start."
        )
        others.append((slip, misreadings.from_start(system, start)))
    others += misreadings.misreadings(system)
    slip = Slip("swapped-axes", "It is right if actions and observations change places.")
    for swapped in misreadings.swapped_orders(order):
        others.append((slip, misreadings.with_steps(system, swapped)))
    slip = Slip("transposed-update", "It is right if each step's matrix is transposed.")
    others.append((slip, misreadings.with_operators_transposed(system)))
    for slip, other in others:
        yield slip, other.matrix(histories, tests)
    for what, rows, columns in (
        ("each history and each test", _backwards(histories), _backwards(tests)),
        ("each history", _backwards(histories), tests),
        ("each test", histories, _backwards(tests)),
    ):
        slip = Slip("reversed-sequence", misreadings.read_backwards(what))
        yield slip, system.matrix(rows, columns)


def _backwards(sequences: tuple[Seq, ...]) -> tuple[Seq, ...]:
    return tuple(sequence[::-1] for sequence in sequences)


def _fitted_start(system: System, z: UserZ) -> Floats | None:
    """The belief b that best gives b · u(h t) = Z[h, t] b · u(h), if there are enough cells."""
    from scipy.optimize import nnls  # slow to import, and seldom needed

    cells = np.argwhere(np.abs(z.values) <= 2)
    cells = cells[:: len(cells) // FITTED_CELLS + 1]
    if not isinstance(system, Pomdp) or len(cells) <= system.size or system.size > FITTED_STATES:
        return None
    whole = system.outcomes(z.histories[i] + z.tests[j] for i, j in cells)
    before = system.outcomes(z.histories[i] for i, _ in cells)
    equations = np.vstack([whole - z.values[*cells.T, None] * before, system.closing])
    try:
        start = nnls(equations, np.eye(1, len(equations), len(cells))[0])[0]
    except RuntimeError:
        return None
    start[start < 1e-12] = 0
    return start / start.sum() if start.any() else None


def _broken_rules(
    system: System, z: UserZ, accuracy: Accuracy, counts: Floats | None
) -> Iterator[str]:
    alphabet, slack = system.alphabet, 1e-6 + accuracy.tolerance + accuracy.rounding(np.ones(()))
    if (outside := np.abs(z.values - 0.5) > 0.5 + slack).any():
        first = z.values[outside][0]
        yield f"It leaves [0, 1] in {counted(int(outside.sum()), 'cell')}, such as {first:.4g}."
    by_actions = defaultdict[tuple[int, ...], dict[Seq, int]](dict)
    for j, test in enumerate(z.tests):
        by_actions[tuple(a for a, _ in test)][test] = j
    possible = system.states_after(z.histories).any(axis=1)
    for actions, columns in by_actions.items():
        if len(columns) < len(alphabet.observations) ** len(actions):
            continue
        own = list(columns.values())
        sums = z.values[:, own].sum(axis=1)
        trials = (
            np.inf if counts is None else np.broadcast_to(counts, z.values.shape)[:, own].min(1)
        )
        allowed = slack * len(own) + SUM_ERRORS / np.sqrt(trials)
        for i in np.flatnonzero(possible & (np.abs(sums - 1) > allowed))[:1]:
            named = " ".join(alphabet.actions[a] for a in actions)
            history, total = spelled(alphabet, z.histories[i]), told_apart(sums[i], 1)[0]
            yield f"After {history}, the outcomes of {named} sum to {total}, not 1."
            return
