import re
from itertools import pairwise
from zlib import crc32

import numpy as np
import pytest

import psrviz
from benchmarks.boxes import NETWORKS, hidden, network, urn
from psrviz.systems.catalogue import EXAMPLES
from tests.support import sweeping


@pytest.mark.parametrize(
    "name", sweeping(EXAMPLES, {"float-reset", "cheese", "cycle-5", "lock-6", "network"})
)
def test_an_exact_function_has_the_rank_of_its_table(name):
    asked = []
    run = psrviz.discover(hidden(name, asked))
    assert run.ranks[-1] == run.psr.size == psrviz.discover(name, repair=True).dimension
    assert psrviz.check(name, run.psr)
    assert len(asked) == len(set(asked))
    assert run.divergence < 1e-12
    assert (run.dimension, run.complete) == (None, False)
    assert "complete" not in str(run.verdict).lower()


def test_single_precision_is_not_taken_for_rank():
    assert psrviz.discover(hidden("paint", dtype=np.float32)).psr.size == 2


def divergence_on_fresh_walks(function, psr, walks):
    rng, bits = np.random.default_rng(1), []
    for _ in range(walks):
        walk = function.alphabet.pairs(function.walk(20, rng))
        true, predicted = function.predictions(walk), psr.predictions(walk)
        bits.append(np.sum(true * np.log2(true / predicted), axis=1).mean())
    return np.mean(bits)


@pytest.mark.skipif(not NETWORKS.is_dir(), reason="the networks are not here")
@pytest.mark.parametrize(("name", "rank", "most"), [("mess3", 3, 0.00015), ("rrxor", 5, 0.017)])
def test_a_trained_network_has_the_rank_of_its_process(name, rank, most):
    run = psrviz.discover(function := network(name))
    assert run.ranks[-1] == run.psr.size == rank
    assert run.calls < 50_000
    assert run.divergence <= most
    assert divergence_on_fresh_walks(function, run.psr, 300) <= most


@pytest.mark.parametrize("seed", range(3))
def test_a_model_with_noise_on_every_answer_keeps_its_rank(seed):
    model = psrviz.load("mess3")

    def predict(history):
        rng = np.random.default_rng([seed, crc32(repr(history).encode())])
        odds = model.predictions([*history, "0"])[-1] * np.exp(0.01 * rng.standard_normal(3))
        return odds / odds.sum()

    run = psrviz.discover(psrviz.from_function(predict, "012"), calls=5000)
    assert (run.psr.size, run.verdict.ending) == (3, "gap")


def test_the_urn_keeps_growing_and_each_rank_buys_something():
    run = psrviz.discover(psrviz.from_function(urn, "01"))
    assert run.verdict.ending == "growing"
    assert run.ranks[:6] == [2, 3, 4, 5, 6, 7]
    bits = [run.divergences[rank] for rank in range(1, 8)]
    assert all(more < less / 2 for less, more in pairwise(bits))
    assert run.psr.predict("1", history="1 1 0") == pytest.approx(3 / 5, abs=1e-4)


def test_batches_give_the_same_run_in_far_fewer_calls():
    sizes = []

    def many(histories):
        sizes.append(len(histories))
        return list(map(urn, histories))

    batched = psrviz.discover(psrviz.from_function(many, "01", batch=True))
    assert batched.ranks == psrviz.discover(psrviz.from_function(urn, "01")).ranks
    assert sum(sizes) == batched.calls > 20 * len(sizes)


def test_the_budget_and_ctrl_c_each_leave_the_best_psr_so_far():
    asked = []
    run = psrviz.discover(hidden("lake", asked), calls=2000)
    assert len(asked) <= 2000
    assert "budget of 2,000 calls" in str(run.verdict)
    assert run.psr

    def interrupted(history):
        if len(history) > 22:
            raise KeyboardInterrupt
        return urn(history)

    run = psrviz.discover(psrviz.from_function(interrupted, "01"))
    assert "interrupted" in str(run.verdict)
    assert run.psr.size > 1


@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda: [0.5, 0.6], "sums to 1.1"),
        (lambda: [-1.2, 0.3], "softmax"),
        (lambda: [np.nan, 1], "not finite"),
        (lambda: 1 / 0, "ZeroDivisionError"),
        (lambda: [0.2, 0.3, 0.5], "shape"),
        (lambda: None, "shape"),
    ],
)
def test_a_bad_answer_names_its_history(answer, cause, batch):
    def one(history):
        return answer() if history == ("1", "0") else [0.5, 0.5]

    predict = (lambda histories: list(map(one, histories))) if batch else one
    with pytest.raises(psrviz.InputError, match=cause) as raised:
        psrviz.discover(psrviz.from_function(predict, "01", batch=batch))
    assert re.search(r"about the history \('1', '0'\)", str(raised.value))


def test_a_function_predicts_filters_and_is_sampled_as_its_table_is():
    function, model = hidden("tiger"), psrviz.load("tiger")
    history = "listen hear-left listen hear-left"
    assert function.predict(history, history) == pytest.approx(model.predict(history, history))
    assert function.log_likelihood([history]) == pytest.approx(model.log_likelihood([history]))
    following = function.filter()
    following.update("listen", "hear-left")
    assert following.probabilities("listen") == pytest.approx([0.745, 0.255])
    runs = [psrviz.learn(each, 300, estimator="inverse") for each in (function, model)]
    assert runs[0].psr.initial == pytest.approx(runs[1].psr.initial)
    with pytest.raises(psrviz.InputError, match="impossible"):
        hidden("float-reset").predict("float 0", history="float 1")
    with pytest.raises(psrviz.InputError, match=r"rewards|table"):
        psrviz.plan(function)


def test_showing_a_run_asks_the_function_about_nothing_but_the_history():
    asked = []
    run = psrviz.discover(hidden("tiger", asked), calls=1000)
    before = len(asked)
    assert "Discovery on tiger" in psrviz.show(run).title
    assert len(asked) == before
    assert "Tracking" in psrviz.show(run, history="Lhl×30").title
    assert len(asked) <= before + 30


def test_the_function_is_given_its_own_observations_so_numbers_stay_numbers():
    def golden_mean(history):
        return [0, 1] if history[-1:] == (0,) else [0.5, 0.5]

    assert psrviz.discover(psrviz.from_function(golden_mean, range(2))).psr.size == 2


def test_answers_may_miss_their_sum_by_a_thousandth():
    system = psrviz.from_function(lambda history: [0.039, 0.141, 0.819], "xyz")
    assert system.predict("z") == pytest.approx(0.819 / 0.999)


@pytest.mark.parametrize("name", ["tiger", "mess3", "paint"])
def test_half_precision_leaves_the_rank_to_be_found(name):
    run = psrviz.discover(hidden(name, dtype=np.float16))
    assert (run.verdict.ending, run.psr.size) == ("gap", psrviz.discover(name).dimension)
