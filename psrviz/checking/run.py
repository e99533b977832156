"""The public function `check`, which takes a user's work in any of its supported forms."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

import numpy as np

from psrviz.checking.accuracy import Accuracy
from psrviz.checking.checker import CheckOptions, check_work
from psrviz.checking.formats import MAX_MEGABYTES, read_fields
from psrviz.checking.of_function import MOST_CALLS, check_function
from psrviz.checking.report import Report
from psrviz.checking.work import Work, flattened, with_counts, work_from
from psrviz.errors import InputError
from psrviz.systems.catalogue import Domain, load
from psrviz.systems.files import read_file
from psrviz.systems.function import FunctionSystem
from psrviz.systems.psr import Psr
from psrviz.systems.system import System


def check(
    system: Domain,
    work: Any = None,
    *,
    Z: Any = None,
    histories: Any = None,
    tests: Any = None,
    core_tests: Any = None,
    core_histories: Any = None,
    initial: Any = None,
    predict: Any = None,
    update: Any = None,
    closing: Any = None,
    iterations: Any = None,
    actions: Any = None,
    observations: Any = None,
    tolerance: float | None = CheckOptions.tolerance,
    counts: Any = CheckOptions.counts,
) -> Report:
    """Check your own Z, core or PSR against a system, and say where it is wrong and why.

    Give whatever you have. A sequence is ``"a o a o"`` or a list of pairs, by name or by index.

    Parameters
    ----------
    system : System, str or path
    work : path, dict, data frame, Psr or System, optional
        A JSON or .npz file, or a dict, with the keys below; a labelled Z; a PSR; or a system from
        `from_function`. If `system` is itself a function, this is a PSR or another system.
    Z : array [history, test], optional
        P(test | history), with NaN for a missing entry.
    histories, tests : list of sequences, optional
        The labels of Z's rows and columns. A data frame carries its own labels.
    core_tests, core_histories : list of sequences, optional
    initial : array [k], optional
        The initial state p. If you give `core_tests`, it must hold their probabilities. Otherwise
        it may be in any basis.
    predict : array [a, o, k], optional
        P(o | h, a) = p · predict[a, o].
    update : array [a, o, k, k], optional
        The next state is p @ update[a, o], divided by P(o | h, a).
    closing : array [k], optional
        The closing column, whose product with every state is 1. You can give it in place of
        `predict`, which is then ``update @ closing``.
    iterations : list of (core_tests, core_histories), optional
        The core chosen at each iteration of AD.
    actions, observations : list of str, optional
        The order that indices and arrays follow. By default, the system's.
    tolerance : float, optional
        How far off an entry of Z, or the probability of a sequence, may be.
    counts : int, array [history] or array [history, test], optional
        The number of trials behind each entry of Z, if the work comes from samples.

    Returns
    -------
    Report

    Examples
    --------
    >>> import numpy as np, psrviz
    >>> psr = psrviz.discover("float-reset").psr
    >>> update = np.array([[psr.M(a, o) for o in psr.observations] for a in psr.actions])
    >>> assert check("float-reset", core_tests=psr.core_tests, update=update)
    >>> check("float-reset", core_tests=psr.core_tests, update=update.swapaxes(2, 3)).causes
    ['transposed-update']
    """
    named = {key: value for key, value in locals().items() if value is not None}
    system, keywords = load(system), named.keys() - {"system", "work", "tolerance", "counts"}
    if isinstance(system, FunctionSystem) or isinstance(work, FunctionSystem):
        if keywords or counts is not None or not isinstance(work, System | str | os.PathLike):
            raise InputError(
                "A function is checked against a whole system or PSR, as in check(model, function) "
                "or check(function, psr), with no other work."
            )
        return _function_report(system, load(work), CheckOptions(tolerance).tolerance)
    given = work_from(system.alphabet, flattened(_fields(work)) | {k: named[k] for k in keywords})
    return check_work(system, with_counts(given, counts), CheckOptions(tolerance))


def _function_report(system: System, work: System, tolerance: float | None) -> Report:
    """Compare two systems, of which at least one is a function, within MOST_CALLS calls to each."""
    with ExitStack() as stack:
        for each in system, work:
            if isinstance(each, FunctionSystem):
                stack.enter_context(each.answers.limited(MOST_CALLS, f"Checking {each.name}"))
        result = check_function(system, work, tolerance)
    standard = f"Judged by each step's probability, to within {result.allowed:.2g}."
    empty_work = Work(np.arange(len(system.alphabet.steps)).reshape(system.alphabet.shape))
    return Report(system, empty_work, Accuracy(tolerance or 0), standard, function=result)


def _fields(work: Any) -> dict[str, Any]:
    """Convert the `work` argument of `check` to a dict with the keys of a file."""
    if work is None or isinstance(work, Mapping):
        return dict(work or {})
    if isinstance(work, str | os.PathLike):
        return read_fields(read_file(work, MAX_MEGABYTES))
    if isinstance(work, Psr):
        keys = "actions", "observations", "core_tests", "core_histories"
        return {key: getattr(work, key) for key in keys} | work.parameters()
    if hasattr(work, "axes"):
        return {"Z": work}
    if callable(work):
        raise InputError("To check a function, make a system of it with psrviz.from_function.")
    raise InputError(
        f"Expected a path, a dict, a data frame or a Psr, not {type(work).__name__}. "
        "Pass arrays by name, as in Z=, or initial=, predict= and update=."
    )
