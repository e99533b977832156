"""Each slip is planted in a plain NumPy implementation that shares no code with the checker."""

from itertools import product

import numpy as np
import pytest

import psrviz
from psrviz import InputError
from psrviz.systems.catalogue import EXAMPLES
from tests.support import needs_models, public

SEEDS = [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 25))]


class Theirs:
    """A random POMDP, and AD and ADL on it with one slip, or none."""

    def __init__(self, seed, slip=None, sizes=None):
        self.rng, self.slip = np.random.default_rng(seed), slip
        a, s, o = sizes or (2, int(self.rng.integers(3, 6)), int(self.rng.integers(2, 4)))
        T, O, start = (
            self.rng.dirichlet([0.5] * n, x) for n, x in ((s, (a, s)), (o, (a, s)), (s, ()))
        )
        self.system = psrviz.from_arrays(T, O, start)
        self.G = np.einsum("ast,aso->aost" if slip == "state-left" else "ast,ato->aost", T, O)
        self.start = self.rng.dirichlet([1] * s) if slip == "wrong-start" else start
        self.steps = list(product(range(a), range(o)))
        psr = psrviz.discover(self.system).psr
        self.tests, self.histories = list(psr.tests), list(psr.histories)
        if slip == "reversed-sequence":  # the core that their own AD would find
            self.tests = [test[::-1] for test in self.tests]

    def outcome(self, test):
        vector = np.ones(len(self.start))
        for step in test if self.slip == "reversed-sequence" else reversed(test):
            vector = self.G[step] @ vector
        return vector

    def Z(self, histories, tests):
        rows = []
        for history in histories:
            row = self.start
            for step in history:
                row = row @ self.G[step]
            rows.append(row if self.slip == "joint-not-conditional" else row / row.sum())
        return np.array(rows) @ np.array([self.outcome(test) for test in tests]).T

    def labelled_Z(self):
        tests = [(step,) for step in self.steps] + list(product(self.steps, repeat=2))
        return {"Z": self.Z([(), *tests], tests), "histories": [(), *tests], "tests": tests}

    def psr(self):
        def weights(tests):
            return np.linalg.solve(
                self.Z(self.histories, self.tests), self.Z(self.histories, tests)
            )

        shape, k = self.G.shape[:2], len(self.tests)
        predict = weights([(step,) for step in self.steps]).T.reshape(*shape, k)
        update = np.array([weights([(step, *q) for q in self.tests]) for step in self.steps])
        update = update.reshape(*shape, k, k)
        if self.slip == "transposed-update":
            update = update.swapaxes(2, 3)
        if self.slip == "swapped-axes":
            predict, update = predict.swapaxes(0, 1), update.swapaxes(0, 1)
        return {"initial": self.Z([()], self.tests)[0], "predict": predict, "update": update}

    def core(self):
        return {"core_tests": self.tests, "core_histories": self.histories}

    def check(self, **work):
        return psrviz.check(self.system, **work)


def in_another_basis(rng, initial, predict, update):
    A = rng.standard_normal((len(initial),) * 2) * 10.0 ** rng.integers(-3, 4)
    B = np.linalg.inv(A)
    return {"initial": initial @ A, "predict": predict @ B.T, "update": B @ update @ A}


def chance(sequence, initial, predict, update):
    for step in sequence[:-1]:
        initial = initial @ update[step]
    return initial @ predict[sequence[-1]]


@pytest.mark.parametrize("seed", SEEDS)
def test_right_work_raises_no_alarm(seed):
    theirs = Theirs(seed)
    report = theirs.check(**theirs.psr(), **theirs.core(), **theirs.labelled_Z())
    assert report
    assert (report.ok, report.witness, report.causes) == (True, None, [])
    other = in_another_basis(theirs.rng, **theirs.psr())
    assert theirs.check(**other)
    other["update"] = other["update"].swapaxes(2, 3)
    assert theirs.check(**other).causes == ["transposed-update"]
    assert theirs.check(
        initial=theirs.start, update=theirs.G, closing=np.ones((len(theirs.start), 1))
    )
    assert theirs.check(initial=theirs.start, update=theirs.G.astype(np.float32))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "slip", ["transposed-update", "swapped-axes", "state-left", "wrong-start", "reversed-sequence"]
)
def test_a_slip_in_a_psr_is_named(slip, seed):
    theirs = Theirs(seed, slip)
    report = theirs.check(**theirs.psr(), **theirs.core())
    assert (bool(report), report.causes) == (False, [slip])
    if slip not in ("reversed-sequence", "transposed-update"):
        assert theirs.check(**in_another_basis(theirs.rng, **theirs.psr())).causes == [slip]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "slip", ["state-left", "wrong-start", "reversed-sequence", "joint-not-conditional"]
)
def test_a_slip_in_a_z_is_named(slip, seed):
    theirs = Theirs(seed, slip)
    assert theirs.check(**theirs.labelled_Z()).causes == [slip]


def test_a_z_with_actions_and_observations_swapped():
    theirs = Theirs(0, sizes=(2, 3, 2))
    theirs.G = theirs.G.swapaxes(0, 1)
    assert theirs.check(**theirs.labelled_Z()).causes == ["swapped-axes"]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_core_that_is_too_small_or_dependent(seed):
    theirs = Theirs(seed)
    tests, histories = theirs.tests, theirs.histories
    assert theirs.check(core_tests=[*tests, tests[0]]).causes == ["dependent-tests"]
    twice = [histories[0], *histories[:-1]]
    assert theirs.check(core_tests=tests, core_histories=twice).causes == ["dependent-tests"]
    theirs.tests, theirs.histories = tests[:-1], histories[:-1]
    for work in theirs.core(), theirs.psr(), theirs.core() | theirs.psr():
        report = theirs.check(**work)
        assert (report.causes, bool(report.witness)) == (["missing-test"], True)


@pytest.mark.parametrize("seed", SEEDS)
def test_any_other_fault_gets_a_shortest_witness_and_no_cause(seed):
    theirs = Theirs(seed)
    right, wrong = theirs.psr(), theirs.psr()
    array = wrong[["predict", "update"][seed % 2]]
    array[*theirs.rng.integers(array.shape)] += 0.01
    report = theirs.check(**wrong)
    assert (report.ok, report.causes) == (False, [])
    assert "None of the usual slips" in report.message
    differ = [
        sequence
        for length in (1, 2, 3)
        for sequence in product(theirs.steps, repeat=length)
        if abs(chance(sequence, **right) - chance(sequence, **wrong)) > 1e-9
    ]
    witness = theirs.system.alphabet.parse(report.witness)
    assert witness in differ
    assert len(witness) == len(differ[0])


def weights(psr):
    return {key: np.array(value) for key, value in psr.parameters().items()}


def test_a_fault_that_no_random_walk_would_reach_is_found_even_among_noise():
    run, rng = psrviz.discover("lock-20", repair=True), np.random.default_rng(0)
    work = {key: x + 1e-11 * rng.standard_normal(x.shape) for key, x in weights(run.psr).items()}
    assert psrviz.check("lock-20", **work)
    work["update"][:, 1] *= 0.5  # only after the lock has opened
    assert len(psrviz.check("lock-20", **work).witness) == 21


@pytest.mark.parametrize("name", EXAMPLES)
def test_our_own_psrs_are_right(name):
    assert psrviz.check(name, psrviz.discover(name, repair=True).psr)


@needs_models
@pytest.mark.parametrize(
    "name", ["../hard/complete-negative.pomdp", "aloha.10.POMDP", "hallway.POMDP"]
)
@pytest.mark.slow
def test_rounding_is_not_called_a_bug(name):
    assert psrviz.check(public(name), psrviz.discover(public(name)).psr)


def test_huge_weights_do_not_excuse_a_wrong_prediction():
    work = weights(psrviz.discover("tiger").psr)
    work["predict"] = work["predict"] + [1e15, -1e15]
    assert not psrviz.check("tiger", **work)


def test_the_message_gives_both_numbers_and_the_broken_rules():
    work = weights(psrviz.discover("tiger").psr) | {"initial": [1.5, 0.5]}
    report = psrviz.check("tiger", core_tests="Lhl; Lhr", **work)
    assert repr(report) == (
        "<Your PSR is wrong: P(listen hear-left) is 0.5, but yours gives 1.5, which is no "
        "probability. It is right if the initial vector is [0.5, 0.5].>"
    )
    assert "predictions for listen sum to 2, not 1" in report.message
    assert "its state leaves [0, 1], with 1.5" in report.message
    work["update"][1, 0, 0, 1] = np.nan
    assert "update[1, 0, 0, 1] is nan" in psrviz.check("tiger", **work).message


def test_one_wrong_cell_is_named():
    Z = psrviz.discover("tiger").iterations[0].to_frame()
    assert psrviz.check("tiger", Z)
    Z.iloc[2, 1] = 1.25
    report = psrviz.check("tiger", Z)
    assert "row 3, column 2: P(listen hear-right | listen hear-right) is 0.745" in report.message
    assert "leaves [0, 1]" in report.message
    assert "sum to 1.505" in report.message
    assert (report.causes, report.witness) == ([], [["listen", "hear-right"]] * 2)


@pytest.mark.parametrize("seed", SEEDS)
def test_noise_is_not_called_a_bug_and_does_not_hide_one(seed):
    for slip, causes in (None, []), ("joint-not-conditional", ["joint-not-conditional"]):
        theirs = Theirs(seed, slip)
        work = theirs.labelled_Z()
        counts = theirs.rng.integers(0, 3000, work["Z"].shape)
        work["Z"] = theirs.rng.binomial(counts, work["Z"]) / np.maximum(counts, 1)
        assert not theirs.check(**work)
        report = theirs.check(**work, counts=counts)
        assert (report.ok, report.causes) == (not slip, causes)


@pytest.mark.slow
def test_a_learned_psr_is_judged_by_a_tolerance_or_its_counts():
    work = weights(psrviz.learn("paint", 10**6, estimator="inverse").psr)
    assert "give a tolerance" in psrviz.check("paint", **work).message
    assert psrviz.check("paint", **work, tolerance=0.01)
    assert psrviz.check("paint", **work, counts=10**6)
    work["update"] = work["update"].swapaxes(2, 3)
    assert psrviz.check("paint", **work, counts=10**6).causes == ["transposed-update"]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "shorten", [lambda x: x.round(6), np.vectorize(lambda x: float(f"{x:.8g}"))]
)
def test_dropped_digits_are_not_called_a_bug_and_do_not_hide_one(shorten, seed):
    theirs = Theirs(seed)
    work = theirs.labelled_Z()
    Z = shorten(work["Z"])
    assert theirs.check(**work | {"Z": Z})
    Z[1, 1] = round(Z[1, 1] + 3e-6, 6)
    assert not theirs.check(**work | {"Z": Z})

    A = np.linalg.qr(theirs.rng.standard_normal((len(theirs.start),) * 2))[0]
    exact = theirs.start @ A, theirs.G.sum(axis=3) @ A, A.T @ theirs.G @ A
    work = dict(zip(("initial", "predict", "update"), map(shorten, exact), strict=True))
    assert "to within its rounding" in theirs.check(**work).message
    assert theirs.check(**work | {"update": work["update"].swapaxes(2, 3)}).causes == [
        "transposed-update"
    ]
    work["update"][0, 0] = shorten(work["update"][0, 0] * 1.01)
    assert not theirs.check(**work)


def test_short_numbers_are_taken_as_exact():
    assert not psrviz.check("tiger", Z=[[0.7451]], histories=["L hl"], tests=["L hl"])


@pytest.mark.parametrize("seed", SEEDS)
def test_the_noise_allowed_depends_on_the_core(seed):
    """These histories lead to nearly the same belief, so inverting their block amplifies noise."""
    theirs, trials = Theirs(seed, sizes=(1, 2, 2)), 10**10
    T, O = np.eye(2)[None], np.array([[[0.85, 0.15], [0.15, 0.85]]])
    theirs.system, theirs.start = psrviz.from_arrays(T, O), np.array([0.5, 0.5])
    theirs.G, exact = np.einsum("ast,ato->aost", T, O), theirs.Z
    theirs.tests, theirs.histories = [((0, 0),), ((0, 1),)], [((0, 0),) * 4, ((0, 0),) * 5]
    theirs.Z = lambda *labels: theirs.rng.binomial(trials, exact(*labels)) / trials
    work = theirs.psr()
    assert theirs.check(**work, **theirs.core(), counts=trials)
    assert "Give yours" in theirs.check(**work, counts=trials).message


def test_arrays_that_are_swapped_by_their_shape_get_a_witness():
    work = weights(psrviz.discover("tiger").psr)
    work |= {key: work[key].swapaxes(0, 1) for key in ("predict", "update")}
    report = psrviz.check("tiger", **work)
    assert (report.causes, len(report.witness)) == (["swapped-axes"], 1)


def test_vectors_are_fitted_through_long_sequences():
    work = weights(psrviz.discover("lock-40", repair=True).psr)
    assert psrviz.check("lock-40", initial=work["initial"], update=work["update"])
    work["initial"] = np.roll(work["initial"], 1) / 2 + 0.1
    assert psrviz.check("lock-40", **work).causes == ["wrong-start"]


def test_a_near_miss_is_not_put_down_to_a_slip():
    work = weights(psrviz.discover("tiger").psr)
    work["predict"][0] *= 1.03
    report = psrviz.check("tiger", **work, tolerance=0.012)
    assert (report.ok, report.causes) == (False, [])


def test_sampled_histories_need_not_tell_the_tests_apart_if_the_psr_is_right():
    work = weights(psrviz.discover("tiger").psr) | {"core_histories": ["", "open-left hear-left"]}
    assert not psrviz.check("tiger", **work, core_tests=["L hl", "L hr"])
    assert psrviz.check("tiger", **work, core_tests=["L hl", "L hr"], tolerance=0.01)
    report = psrviz.check("tiger", **work, core_tests=["L hl", "L hl"], tolerance=0.01)
    assert "dependent-tests" in report.causes


def test_a_z_with_tests_as_rows_is_recognised():
    turned = psrviz.discover("paint").iterations[-1].to_frame().T
    assert "if its rows are the tests" in psrviz.check("paint", turned).message


def test_arrays_that_were_not_looked_at_are_named():
    core = {"core_tests": ["L hl", "L hr"]}
    assert psrviz.check("tiger", core | {"M": np.eye(2)}).message.endswith("Not checked: 'M'.")
    with pytest.raises(InputError, match="psr must hold"):
        psrviz.check("tiger", core | {"psr": {"M": np.eye(2)}})


def cores(name, **options):
    iterations = psrviz.discover(name, **options).iterations
    return [(list(at.core_tests), list(at.core_histories)) for at in iterations]


@pytest.mark.parametrize(
    "options", [{"select": "pivoted"}, {"select": "shortest"}, {"extend": "back"}]
)
@pytest.mark.parametrize("name", ["float-reset", "shuttle"])
def test_choices_that_differ_from_ours_are_valid(name, options):
    assert psrviz.check(name, iterations=cores(name, **options))


def test_the_first_invalid_choice_is_found():
    def fault(change):
        chosen = cores("shuttle")
        change(*chosen[1])
        return psrviz.check("shuttle", iterations=chosen)

    assert (
        "differ from ours"
        in psrviz.check("network", iterations=cores("network", select="shortest")).message
    )
    repeated = fault(lambda tests, _: tests.append(tests[0]))
    assert (repeated.message[:11], repeated.causes) == ("Iteration 2", ["dependent-tests"])
    assert fault(lambda tests, histories: (tests.pop(), histories.pop())).causes == ["missing-test"]
    assert "is not in that Z" in fault(lambda tests, _: tests.append(tests[0] * 5)).message
    assert "stop too soon" in psrviz.check("shuttle", iterations=cores("shuttle")[:2]).message


def test_arrays_and_indices_follow_the_order_that_the_user_gives():
    psr = psrviz.discover("shuttle").psr
    a, o = [2, 0, 1], [1, 2, 3, 4, 0]
    work = {key: x if key == "initial" else x[a][:, o] for key, x in weights(psr).items()}
    work["core_tests"] = [[(a.index(i), o.index(j)) for i, j in test] for test in psr.tests]
    order = {
        "actions": [psr.actions[i] for i in a],
        "observations": [psr.observations[i] for i in o],
    }
    assert psrviz.check("shuttle", **work, **order)
    assert not psrviz.check("shuttle", **work)


@pytest.mark.parametrize(
    ("work", "message"),
    [
        ({}, "nothing to check"),
        ({"work": np.eye(2)}, "Pass arrays by name"),
        ({"work": {"core_tests": ["Lhl"], "updates": []}}, "Did you mean 'update'"),
        (
            {"core_tests": ["listen hear-lefd"]},
            "core_tests, at number 1: .*Did you mean 'hear-left'",
        ),
        ({"core_tests": 3}, "list of sequences"),
        ({"initial": [0.5, 0.5]}, "no predict and no update"),
        (
            {"initial": [1, 0], "update": np.ones((3, 2, 2))},
            r"Expected \(3, 2, 2, 2\): \[action, obs",
        ),
        ({"initial": [1, 0], "update": np.ones((2, 3, 2, 2))}, r"Expected \(3, 2, …\), by action"),
        ({"initial": [[1], [2, 3]]}, "rectangular"),
        ({"core_tests": [np.array(3)]}, "A sequence is text"),
        ({"initial": [1j]}, "real numbers"),
        ({"Z": [[1]]}, "needs its labels"),
        ({"Z": [[1, 0]], "histories": [""], "tests": ["Lhl"]}, r"Expected \(1, 1\)"),
        ({"core_tests": ["Lhl"], "actions": ["listen"]}, "each of the model's 3 once"),
        ({"core_tests": ["Lhl"], "tolerance": -1}, "from 0 to 1"),
        ({"core_tests": ["Lhl"], "counts": [1, 2]}, "positive number of trials"),
        ({"iterations": [["Lhl"]]}, "needs its core_tests"),
    ],
)
def test_bad_work_is_refused_with_what_was_expected(work, message):
    with pytest.raises(InputError, match=message):
        psrviz.check("tiger", **work)
