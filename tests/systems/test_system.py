import json
from collections import Counter

import numpy as np
import pytest

import psrviz
from psrviz import InputError
from psrviz.systems.catalogue import EXAMPLES, built_in
from psrviz.systems.psr import read_psr
from psrviz.systems.reader import read_pomdp
from tests.support import AWKWARD

TIGER = psrviz.load("tiger")
LEFT = "listen hear-left "


def test_hearing_the_tiger_a_third_time():
    by_hand = (0.85**3 + 0.15**3) / (0.85**2 + 0.15**2)
    assert TIGER.predict(LEFT, LEFT * 2) == pytest.approx(by_hand) == pytest.approx(0.82885906)


@pytest.mark.parametrize(
    "written",
    [
        "listen hear-left listen hear-right",
        " listen  hear-left,listen hear-right;\n",
        "0 0 0 1",
        "Lhl Lhr",
        "L hl L hr",
        "(listen hear-left) ×1, Lhr",
        '"listen" "hear-left" listen hear-right',
        ["listen hear-left", "listen hear-right"],
        [["listen", "hear-left"], ["listen", "hear-right"]],
    ],
)
def test_sequences_as_people_type_them(written):
    assert TIGER.alphabet.parse(written) == ((0, 0), (0, 1))


def test_with_one_action_the_observations_will_do():
    alphabet = psrviz.load("cycle-5").alphabet
    assert (
        alphabet.parse("0 0 1")
        == alphabet.parse("tick 0 tick 0 tick 1")
        == ((0, 0), (0, 0), (0, 1))
    )


@pytest.mark.parametrize(
    ("history", "message"),
    [
        ("float", "no observation after it"),
        ("flot 0", "Did you mean 'float'"),
        ("float 0 float 1", "impossible: at step 2.*can give '0'"),
    ],
)
def test_bad_histories_are_explained(history, message):
    with pytest.raises(InputError, match=message):
        psrviz.load("float-reset").predict("reset 1", history)


@pytest.mark.parametrize("system", [*map(built_in, EXAMPLES), read_pomdp(AWKWARD)], ids=repr)
def test_every_step_has_its_own_code_and_reads_back(system):
    alphabet = system.alphabet
    assert len({alphabet.code((step,)) for step in alphabet.steps}) == len(alphabet.steps)
    sequence = alphabet.steps + alphabet.steps[-1:] * 4 + alphabet.steps[:1] * 12
    for written in alphabet.write, alphabet.spell, lambda steps: alphabet.code(steps, 10**6):
        assert alphabet.parse(written(sequence)) == sequence
        assert alphabet.parse(written(())) == ()


def test_pairs_of_indices_are_pairs_even_where_observations_are_numerals():
    alphabet = psrviz.load("cycle-5").alphabet
    assert alphabet.parse([(0, 1)]) == ((0, 1),)
    assert alphabet.parse([0, 1]) == ((0, 0), (0, 1))


def test_lists_and_the_hint_on_commas():
    alphabet = TIGER.alphabet
    assert alphabet.parse_list("-; Lhl×2;\n∅; ") == ((), ((0, 0), (0, 0)), ())
    assert "semicolons" in alphabet.list_hint("Lhl, Lhr")
    assert not alphabet.list_hint("Lhl, Lhr; Lhl")


def test_predictions_and_likelihood():
    np.testing.assert_allclose(
        TIGER.predictions(LEFT * 2 + "open-left hear-left"),
        [[0.5, 0.5], [0.745, 0.255], [0.5, 0.5]],
    )
    assert TIGER.predictions(None).shape == (0, 2)
    assert TIGER.log_likelihood([LEFT * 2, LEFT]) == pytest.approx(np.log(0.5 * 0.745 * 0.5))
    assert psrviz.load("float-reset").log_likelihood(["float 1 float 0"]) == -np.inf


def test_a_learned_psr_is_the_same_predictor_after_loading(tmp_path):
    psr = psrviz.learn("float-reset", 50, cutoff="chebyshev", estimator="inverse").psr
    psr.save(tmp_path / "psr.json")
    again, history = psrviz.load_psr(tmp_path / "psr.json"), "F0 F1 R1 F0×9 R1 R0"
    np.testing.assert_array_equal(again.predictions(history), psr.predictions(history))
    assert again.predict("R1", history) == psr.predict("R1", history)


@pytest.mark.parametrize(
    "call",
    [
        lambda: psrviz.load(None),
        lambda: psrviz.load("~nobody-at-all/x"),
        lambda: psrviz.load("a\0b"),
        lambda: psrviz.load_psr(3),
        lambda: psrviz.discover(np.eye(2)),
        lambda: psrviz.discover(TIGER, select=None),
        lambda: psrviz.discover(TIGER, tolerance=1e308),
        lambda: TIGER.predict(5),
        lambda: TIGER.predict([None]),
        lambda: TIGER.predict("Lhl×99999999999"),
        lambda: TIGER.predict("Lhl Lh…Lhr"),
        lambda: TIGER.log_likelihood(LEFT),
        lambda: psrviz.discover(TIGER).psr.M(None, 7),
        lambda: psrviz.from_hmm([1], [[1]], None),
    ],
)
def test_bad_arguments_give_an_input_error(call):
    with pytest.raises(InputError):
        call()


def test_walks_follow_the_system():
    rng = np.random.default_rng(0)
    seen = Counter(TIGER.walk(1, rng, TIGER.alphabet.parse(LEFT)) for _ in range(6000))
    assert seen[(0, 0),] / 6000 == pytest.approx(0.745 / 3, abs=0.02)


@pytest.mark.parametrize(
    "name",
    [
        "../domains/tiger",
        "/etc/passwd",
        "tiger.pomdp",
        "cycle-0",
        "cycle-1001",
        "rotate-register-10",
    ],
)
def test_a_name_is_never_a_path_and_families_have_limits(name):
    with pytest.raises(InputError, match=r"no domain|runs from"):
        built_in(name)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ((np.eye(2), np.eye(3)), "shapes"),
        (([np.eye(2)], [np.eye(2) * 0.5]), "sums to 0.5"),
        (([np.eye(2)], [[[np.nan, 1], [0, 1]]]), "not 'nan'"),
        (([np.eye(2)], [np.eye(2)], [1]), "start must have shape"),
    ],
)
def test_bad_arrays_are_refused(arrays, message):
    with pytest.raises(InputError, match=message):
        psrviz.from_arrays(*arrays)


def test_arrays_with_names_and_observations_on_arcs():
    O = [[[[1, 0], [0, 1]], [[1, 0], [1, 0]]]]
    system = psrviz.from_arrays(
        [[[0, 1], [1, 0]]], O, [1, 0], states=["2", "1"], observations=["a", "b"]
    )
    assert system.predict("b a b") == 1


def test_a_saved_psr_loads_again(tmp_path):
    psr = psrviz.discover(psrviz.load("shuttle")).psr
    psr.save(tmp_path / "psr.json")
    again = psrviz.load_psr(tmp_path / "psr.json")
    assert again.to_json() == psr.to_json()
    assert again.predict("back nothing", "turn see-new") == pytest.approx(0.39)


VERSION_1 = {
    "format": "psrviz-psr",
    "version": 1,
    "actions": ["toss"],
    "observations": ["heads", "tails"],
    "core_tests": [[["toss", "heads"]]],
    "core_histories": [[]],
    "psr": {"initial": [0.25], "predict": [[[1], [3]]], "update": [[[[0.25]], [[0.75]]]]},
}


def test_version_1_opens(tmp_path):
    (tmp_path / "coin.json").write_text(json.dumps(VERSION_1))
    assert psrviz.load_psr(tmp_path / "coin.json").predict("tails tails", "heads") == 0.5625


def test_psrs_that_predict_differently_have_different_digests():
    weights = VERSION_1["psr"] | {"predict": [[[2], [2]]]}
    changes = {}, {}, {"psr": weights}, {"clipped": True}
    digests = [read_psr(json.dumps(VERSION_1 | change).encode()).digest for change in changes]
    assert digests[0] == digests[1]
    assert len(set(digests)) == 3


@pytest.mark.parametrize(
    "text",
    [
        "{",
        "[]",
        "{}",
        *(
            json.dumps(VERSION_1 | change)
            for change in ({"version": 2}, {"actions": ["a", "b"]}, {"core_tests": 3})
        ),
    ],
)
def test_a_damaged_psr_gets_a_message(tmp_path, text):
    (tmp_path / "psr.json").write_text(text)
    with pytest.raises(InputError, match="Cannot load"):
        psrviz.load_psr(tmp_path / "psr.json")
