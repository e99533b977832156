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
"""An upper bound on the probability that a correctly sampled Z is called wrong."""

FITTED_CELLS, FITTED_STATES = 2_000, 300
"""Limits on fitting a start belief to a wrong Z: the most cells that the fit uses, and the most
states that the model may have. They keep the fit under a second."""

FEW_CELLS = 10
"""If more cells of Z than this are wrong, the message begins with the histories whose rows are most
wrong, since a single wrong cell would then say little."""

SUM_ERRORS = 5
"""The probabilities of all the outcomes of an action sequence should sum to 1. In a sampled Z, the
sum is allowed an extra error of SUM_ERRORS / √trials before the message mentions it."""


_RULE_SLACK = 1e-6
"""How far an entry may be off, besides its tolerance and rounding, before it is said to break a
rule of probability."""

_LARGEST_FITTED_ENTRY = 2
"""`_fitted_start` ignores the entries of Z whose magnitude exceeds this."""

_NEGLIGIBLE_START = 1e-12
"""A probability below this in a fitted start belief is set to 0."""

_ROUNDINGS_PER_ENTRY = 10
"""The floating-point error allowed in an entry of Z, in multiples of the machine epsilon."""


@dataclass(frozen=True)
class MatrixCheck:
    """The result of checking a user's Z."""

    finding: Finding
    truth: Floats
    """[history, test]: the true Z for the user's rows and columns."""
    wrong: Bools
    """[history, test]: whether the user's entry is off by more than is allowed."""
    first: tuple[int, int] | None
    """The (row, column) of the wrong cell whose history and test together are shortest."""
    departures: Departures | None = None
    """The histories whose rows are most wrong. They are ranked only if Z is sampled, has a
    tolerance, or is wrong in many cells, and never if a slip explains the errors or an entry is far
    outside [0, 1]."""


def check_matrix(
    system: System, z: UserZ, accuracy: Accuracy, counts: Floats | None, order: StepOrder
) -> MatrixCheck:
    """Compare the user's Z with the true one and, if it is wrong, look for a slip that explains it.

    `counts` is the number of trials behind each entry, or None if the user gave no counts. `order`
    is the user's order of the steps, which is needed to test for swapped axes.
    """

    def wrong_against(expected: Floats) -> Bools:
        return _wrong_cells(z.values, expected, accuracy, counts)

    truth = system.matrix(z.histories, z.tests)
    is_missing = np.isnan(z.values) | (counts is not None and counts == 0)
    wrong, n_given = wrong_against(truth), int(np.count_nonzero(~is_missing))
    if not wrong.any():
        missing = f", with {z.values.size - n_given:,} missing" if n_given < z.values.size else ""
        text = f"Your Z is right in {counted(n_given, 'entry', 'entries')}{missing}."
        return MatrixCheck(Finding(True, text), truth, wrong, None)
    lengths = np.add.outer(list(map(len, z.histories)), list(map(len, z.tests)))
    i, j = map(int, np.unravel_index(np.where(wrong, lengths, np.inf).argmin(), wrong.shape))
    history, test = (spelled(system.alphabet, x) for x in (z.histories[i], z.tests[j]))
    true, theirs = told_apart(truth[i, j], z.values[i, j])
    possible = system.states_after([z.histories[i]]).any()
    first_error = (
        f"first in row {i + 1}, column {j + 1}: P({test} | {history}) "
        f"{f'is {true}' if possible else 'follows an impossible history'}, and you have {theirs}."
    )
    with np.errstate(all="ignore"):
        slips = {
            slip.cause: slip
            for slip, expected in _slip_matrices(system, z, truth, order)
            if not wrong_against(expected).any()
        }
        for slip, other in () if slips else misreadings.with_moves_transposed(system):
            if not wrong_against(other.matrix(z.histories, z.tests)).any():
                slips[slip.cause] = slip
        rules = tuple(_broken_rules(system, z, accuracy, counts))
        if not slips and not wrong_against(system.matrix(z.tests, z.histories).T).any():
            rules = ("It is right if its rows are the tests, and its columns the histories.",)
    # Noise could explain any entry in [0, 1], so the error counts as gross only if an entry lies
    # far outside that range.
    gross = bool((np.abs(z.values - 0.5) > 0.5 + noise.MOST_TOLERANCE).any())
    departures = None if slips or gross else _departures(system, z, truth, wrong)
    if departures and (counts is not None or accuracy.tolerance or wrong.sum() > FEW_CELLS):
        text = f"Your Z is not {system.name}'s. {departures.sentence(system.alphabet)}"
        rules = (f"It is off {first_error}", *rules)
    else:
        text = f"Your Z is wrong in {wrong.sum():,} of {counted(n_given, 'cell')}, {first_error}"
        departures = None
    finding = Finding(False, text, tuple(slips.values()), rules, z.histories[i] + z.tests[j], gross)
    return MatrixCheck(finding, truth, wrong, (i, j), departures)


def _departures(system: System, z: UserZ, truth: Floats, wrong: Bools) -> Departures | None:
    """Rank the rows of a wrong Z. Returns None if no row has a positive score.

    Each cell is treated as a Bernoulli distribution, since its test succeeds or fails, and a row's
    divergence is that of its worst cell. The divergence is KL(user's ‖ true), as in Chernoff's
    bound. With KL(true ‖ user's), an entry that happened to be 0 in the sample would outweigh all
    the others.
    """
    values = np.where(wrong, z.values.clip(0, 1), truth)
    by_cell = bits(*(np.stack([each, 1 - each], axis=-1) for each in (values, truth)))
    lengths = np.array(list(map(len, z.histories)))
    action_probabilities = (1 / len(system.actions)) ** lengths
    probabilities = system.outcomes(z.histories) @ system.start * action_probabilities
    departures = Departures.of(
        z.histories, z.tests, probabilities.clip(0), by_cell.max(axis=1), by_cell, truth, z.values
    )
    return departures if departures.ranked else None


def _wrong_cells(
    values: Floats, expected: Floats, accuracy: Accuracy, counts: Floats | None
) -> Bools:
    """Mark the entries that differ from `expected` by more than is allowed. NaN is never wrong."""
    rounding = (
        EXACT + _ROUNDINGS_PER_ENTRY * accuracy.precision + accuracy.rounding(np.abs(expected))
    )
    close = np.abs(values - expected) <= rounding + accuracy.tolerance
    if counts is not None:
        # Also accept an entry if, by Chernoff's bound, sampling noise can explain its error. The
        # probability FALSE_ALARMS of a mistaken rejection is shared equally among the entries.
        p = expected.clip(0, 1)
        divergence = rel_entr(values, p) + rel_entr(1 - values, 1 - p)
        close |= divergence <= np.log(2 * values.size / FALSE_ALARMS) / np.maximum(counts, 1e-300)
        close |= counts == 0
    return ~(close | np.isnan(values))


def _slip_matrices(
    system: System, z: UserZ, truth: Floats, order: StepOrder
) -> Iterator[tuple[Slip, Floats]]:
    """Yield each common slip, with the Z that code with that slip would compute.

    The order matters: if several slips with the same cause match the user's Z, the last is
    reported.
    """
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
    """Fit the start belief that best explains the user's Z, by non-negative least squares.

    Each cell gives the equation b · u(h t) = Z[h, t] b · u(h) for the belief b, where u is the
    outcome vector. Returns None if the system is not a POMDP, if it has too many states or Z has
    too few cells, or if the fit fails.
    """
    from scipy.optimize import nnls  # slow to import, and seldom needed

    cells = np.argwhere(np.abs(z.values) <= _LARGEST_FITTED_ENTRY)
    cells = cells[:: len(cells) // FITTED_CELLS + 1]
    if not isinstance(system, Pomdp) or len(cells) <= system.size or system.size > FITTED_STATES:
        return None
    u_ht = system.outcomes(z.histories[i] + z.tests[j] for i, j in cells)
    u_h = system.outcomes(z.histories[i] for i, _ in cells)
    equations = np.vstack([u_ht - z.values[*cells.T, None] * u_h, system.closing])
    try:
        start = nnls(equations, np.eye(1, len(equations), len(cells))[0])[0]
    except RuntimeError:
        return None
    start[start < _NEGLIGIBLE_START] = 0
    return start / start.sum() if start.any() else None


def _broken_rules(
    system: System, z: UserZ, accuracy: Accuracy, counts: Floats | None
) -> Iterator[str]:
    """Yield a sentence for each rule of probability that Z breaks.

    Entries must lie in [0, 1]. Where Z has a column for every outcome of an action sequence, those
    columns must sum to 1 after each possible history.
    """
    alphabet = system.alphabet
    slack = _RULE_SLACK + accuracy.tolerance + accuracy.rounding(np.ones(()))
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
        indices = list(columns.values())
        sums = z.values[:, indices].sum(axis=1)
        trials = (
            np.inf if counts is None else np.broadcast_to(counts, z.values.shape)[:, indices].min(1)
        )
        allowed = slack * len(indices) + SUM_ERRORS / np.sqrt(trials)
        for i in np.flatnonzero(possible & (np.abs(sums - 1) > allowed))[:1]:
            action_names = " ".join(alphabet.actions[a] for a in actions)
            history, total = spelled(alphabet, z.histories[i]), told_apart(sums[i], 1)[0]
            yield f"After {history}, the outcomes of {action_names} sum to {total}, not 1."
            return
