import gzip
import re
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import psrviz
from benchmarks.harness import MODELS
from psrviz import InputError
from psrviz.systems.catalogue import MAX_MEGABYTES, TABLE_1, read_model
from psrviz.systems.reader import read_pomdp
from tests.support import EXPECTED, models, needs_models, operators, public

HEAD = "states: l r\nactions: go\nobservations: x y\n"
CLEAN = HEAD + "start: 0.25 0.75\nT: go\n0.5 0.5\n0 1\nO: go\n0.8 0.2\n0.1 0.9\n"
G = [[[0.4, 0.05], [0, 0.1]], [[0.1, 0.45], [0, 0.9]]]


def read(data):
    return read_model(data if isinstance(data, bytes) else data.encode(), "m")


SAME = {
    "as it is": CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR, with a comment": ("# note\n" + CLEAN).replace("\n", "\r"),
    "one line": CLEAN.replace("\n", " "),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Latin-1 in a comment": ("# café: 1\n" + CLEAN).encode("latin-1"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "tabs and no-break spaces": CLEAN.replace(" ", "\t\u00a0"),
    "no spaces at colons": CLEAN.replace(": ", ":"),
    "commas between": CLEAN.replace("l r", "l, r").replace("0.5 0.5", "0.5, 0.5,"),
    "spellings of numbers": CLEAN.replace("0.25", "2.5E-1")
    .replace("0.5 0.5", ".5 1/2")
    .replace("0 1", "-0.0 1."),
    "a long exponent": CLEAN.replace("0.25", "25e-0002"),
    "an index with a leading zero": CLEAN + "T: 00 : 01 : 01 1",
    "a star joined to its value": CLEAN + "T: go : l : *.5",
    "indices": CLEAN.replace("T: go", "T: 0"),
    "a colon before the value": CLEAN + "T: go : l : l : 0.5\nT: go : r : 0.0 1.0",
    "the last write wins": CLEAN.replace("T: go", "T: * uniform\nT: * : * : l 0.3\nT: go"),
    "a cell leaves its row": CLEAN + "T: go : r uniform T: go : r : l 0 T: go : r : r 1",
    "OO then O": CLEAN.replace("O: go", "OO: go : l : l 0 1\nO: go"),
    "O then OO": CLEAN.replace("0.8 0.2", "0 1") + "OO: go : l\n0.8 0.2\n0.1 0.9",
    "rewards": CLEAN + "R: go : * : * : x -3\nR: * : l 1 2 3 4\nvalues: rewards",
    "other tools' keys": CLEAN.replace("start", "atom 0 : x\ngoals: l r\nE: go : l\nstart"),
    "start first": "start: 0.25 0.75\n" + CLEAN.replace("start: 0.25 0.75\n", ""),
}


@pytest.mark.parametrize("data", SAME.values(), ids=SAME)
def test_a_file_reads_the_same_however_it_was_saved(data):
    model = read(data)
    assert (model.states, model.actions, model.observations) == (("l", "r"), ("go",), ("x", "y"))
    assert model.start.tolist() == [0.25, 0.75]
    np.testing.assert_allclose([model.operators[0, o] for o in range(2)], G, atol=1e-15)


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("", [1, 1, 1]),
        ("start: uniform", [1, 1, 1]),
        ("start: 2", [0, 0, 3]),
        ("start: 02", [0, 0, 3]),
        ("start: b", [0, 3, 0]),
        ("start: a c", [1.5, 0, 1.5]),
        ("start: 0 1 0", [0, 3, 0]),
        ("start include: a 1", [1.5, 1.5, 0]),
        ("start exclude: a", [0, 1.5, 1.5]),
        ("start: 0.333 0.333 0.333", [1, 1, 1]),
    ],
)
def test_starts_and_reset(start, expected):
    model = read(
        f"states: a b c\nactions: reset\nobservations: start\n{start}\nT: reset : * reset\nO: * "
        "uniform"
    )
    np.testing.assert_allclose(3 * model.start, expected)
    np.testing.assert_allclose(3 * model.operators[0, 0], [expected] * 3)


REFUSED = [
    (CLEAN.replace("0 1\n", "0.2 0.9\n"), "Line 7: .*action 'go' and state 'r'.*sums to 1.1"),
    (CLEAN.replace("0 1\n", "0.499 0.499\n"), "Line 7: .*sums to 0.998"),
    (CLEAN.replace("0 1\n", "-0.1 1\n"), "Line 7: .*'-0.1' is negative"),
    (CLEAN.replace("0 1\n", "0\n"), "Line 5: 'T: go' has 3 numbers and needs 4"),
    (CLEAN.replace("0.1 0.9", "0,1 0,9"), "Line 10: .*'0,1'.*with a point"),
    (CLEAN.replace("0.1 0.9", "nan 1"), "Line 10: Expected a probability, not 'nan'"),
    (CLEAN.replace("0.1 0.9", "1e-99999999 1"), "Line 10: Expected a probability"),
    (CLEAN.replace("T: go", "T: Go"), "Line 5: Unknown action 'Go'. Did you mean 'go'"),
    (CLEAN.replace("start:", "Start:"), "Line 4: Unknown key 'Start:'. Did you mean 'start:'"),
    (CLEAN.replace("observations", "observation"), "Line 3: .*Did you mean 'observations:'"),
    (CLEAN.replace("l r", "l l"), "Line 1: .*'l' is repeated"),
    (CLEAN + "states: 2", "Line 11: 'states:' is repeated; it is first on line 1"),
    (CLEAN + "R: * : * : * : * 1\nT go identity", "Line 12: Expected a reward, not 'T'"),
    (CLEAN.replace("0.25 0.75", "0.25"), "Line 4: 'start:' has 1 numbers? and needs 2"),
    (CLEAN.encode("utf-16"), "Line 1: This is not UTF-8"),
    (CLEAN.replace("x y", "é y").encode("latin-1"), "Line 3: This is not UTF-8"),
    (gzip.compress(CLEAN.encode(), mtime=0)[:40], "damaged"),
    ("", "no 'states:'"),
    ('<?xml version="1.0"?>\n<pomdpx>', "This is POMDPX"),
    ('{"states": 2}', "This is JSON"),
    ('{"format": "psrviz-psr"}', "Open it with psrviz.load_psr"),
    ("// a maze\npomdp\n\nobservables o endobservables", "This is a PRISM model"),
    ("<html>hello", "Line 1: Expected a key"),
    (HEAD + "O: * uniform", "no transition probabilities for action 'go' and state 'l'"),
    ("states: 1 2 3\nactions: a\nT: a : 0 : 1 1", "Line 3: Unknown state '0'"),
    ("states: 99999999999999999999", "Line 1: .*limit of 20,000"),
    ("states: 20000\nactions: 1000\nT: * identity", "Line 3: .*limit of 2,000,000"),
    ("states: 10000\nactions: 1\nT: * uniform", "Line 3: .*limit of 20,000,000"),
    ("states: 1000 actions: 1 observations: 1000 T: * uniform O: * uniform", "limit of 20,000,000"),
]


@pytest.mark.parametrize(("data", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_a_fault_is_refused_with_its_cause_and_line(data, message):
    with pytest.raises(InputError, match=message):
        read(data)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("R: go : * : * : * - 1", [-1, -1]),
        ("R: go : * : * : *-1", [-1, -1]),
        ("R: 0 : 1 : 1 : 1-10", [0, -9]),
        ("values: cost R: * : l : * : * 1e-0001", [-0.1, 0]),
        ("R: go : l : r 10 20", [0.5 * 19, 0]),
        ("R: go : l\n1 2\n3 4", [0.5 * 1.2 + 0.5 * 3.9, 0]),
        ("R: * : l : l : x 100 R: * : * : * : * 2 R: go : * : r : y 12", [6.5, 11]),
    ],
)
def test_rewards_become_their_expectation(lines, expected):
    model = read(f"discount: 0.5\n{CLEAN}{lines}")
    np.testing.assert_allclose(model.rewards, [expected])
    assert model.discount == 0.5


@pytest.mark.parametrize(
    "lines", ["R: go : l 1 2 3", "R: * : * : * 1e999", "values: pain R: 0:0:0:0 1"]
)
def test_faulty_rewards_are_skipped_with_a_note(lines):
    model = read(CLEAN + lines)
    assert (model.rewards, model.discount) == (None, None)
    assert model.notes[0].startswith("Skipped the rewards, because of line 11")


@pytest.mark.slow
def test_the_size_limit_is_on_the_unpacked_file():
    with pytest.raises(InputError, match="limit of 64 MB"):
        read(gzip.compress(b" " * ((MAX_MEGABYTES << 20) + 1), 1))


def test_ten_thousand_states_load_even_as_an_mdp():
    model = read("states: 10000\nactions: 2\nT: * identity")
    assert model.size == len(model.observations) == 10_000
    assert model.operators[1, 9999][9999, 9999] == 1
    assert "MDP" in model.notes[0]


def test_numerals_are_kept_as_written():
    moves = read(CLEAN.replace("0.5 0.5", "0.333333 0.666666")).tables.transitions
    assert [moves.numbers[n] for n in moves.number] == ["0.333333", "0.666666", "1"]


@pytest.mark.slow
@given(models())
def test_a_model_is_written_and_read_back(model):
    T, O, start = model
    again = read_pomdp(psrviz.from_arrays(T, O, start).text)
    np.testing.assert_allclose(again.start, start.astype(float))
    for step, operator in operators(T, O).items():
        np.testing.assert_allclose(again.operators[step], operator.astype(float))
    moves = again.tables.transitions
    assert [Fraction(moves.numbers[n]) for n in moves.number] == T[T != 0].tolist()


SCRAPS = (
    ": * # \n T: O: OO: R: start: include uniform identity reset 0 1 -1 9 1e999 1/0 . , ² ٣ states:"
)


@pytest.mark.slow
@settings(max_examples=600)
@given(st.sampled_from(["tiger", "paint", "float-reset", "io-oom"]), st.data())
def test_mangled_text_loads_or_gets_a_message(name, data):
    text = re.sub("#.*", "", psrviz.load(name).text)
    words = re.findall(r"[^\s:]+|\s+|:", text.strip())
    scrap = st.sampled_from([*SCRAPS.split(" "), *words, ""]) | st.text(max_size=3)
    for _ in range(data.draw(st.integers(1, 4))):
        at = data.draw(st.integers(0, len(words)))
        words[at : at + data.draw(st.integers(0, 4))] = [data.draw(scrap)]
    try:
        model = read_pomdp("".join(words))
    except InputError:
        return
    np.testing.assert_allclose(model.one_step.sum(axis=1), 1)
    assert model.rewards is None or np.isfinite(model.rewards).all()


@pytest.mark.slow
@settings(max_examples=300)
@given(st.sampled_from(["tiger", "float-reset", "shuttle"]), st.booleans(), st.data())
def test_a_damaged_file_loads_or_gets_a_message(name, zipped, data):
    file = psrviz.load(name).standard_text().encode()
    file = gzip.compress(file, mtime=0) if zipped else file
    for _ in range(data.draw(st.integers(1, 3))):
        at, cut = data.draw(st.integers(0, len(file))), data.draw(st.sampled_from([0, 1, 5, 10**6]))
        file = file[:at] + data.draw(st.binary(max_size=3)) + file[at + cut :]
    try:
        model = read(file)
    except InputError:
        return
    np.testing.assert_allclose(model.one_step.sum(axis=1), 1)


@pytest.mark.slow
@needs_models
@pytest.mark.parametrize("name", EXPECTED or ["none"])
def test_public_files(name):
    expected = EXPECTED[name]
    if "refuse" in expected:
        with pytest.raises(InputError, match=r"Line \d+: .*(sums to (1.1|2),|has 105 numbers)"):
            public(name)
        return
    model = public(name)
    assert (model.size, *model.alphabet.shape) == tuple(
        expected[k] for k in ("states", "actions", "observations")
    )
    short = [(step,) for step in model.alphabet.steps]
    values = np.linalg.svd(model.matrix([(), *short], short), compute_uv=False)
    published = expected["z1_singular_values"]
    np.testing.assert_allclose(values[: len(published)], published, rtol=1e-6)


@needs_models
@pytest.mark.parametrize(
    ("name", "result"),
    [
        *{
            "thirds": 1,
            "48ths": 1,
            "known-start": 1,
            "number-names": 3,
            "impossible-obs": 2,
        }.items(),
        ("short-matrix", "Line 7: 'T: wait' has 6 numbers and needs 9"),
        ("wrong-case", "Line 8: Unknown action 'Stir'. Did you mean 'stir'"),
        ("start-zero", "Line 7: .*start.*sums to 0"),
        ("terminal-no-obs", "no observation probabilities for action 'play' and state 'over'"),
    ],
)
def test_reported_faults(name, result):
    path = MODELS / "faults" / f"{name}.pomdp"
    if isinstance(result, str):
        with pytest.raises(InputError, match=result):
            psrviz.load(path)
    else:
        model = psrviz.load(path)
        assert psrviz.discover(model).dimension == result
        assert bool(model.notes) == (name in ("thirds", "48ths"))


ORIGINALS = (
    "tiger.aaai.POMDP paint.95.POMDP floatreset.pomdp cheese.95.POMDP network.POMDP "
    "bridge-repair.POMDP shuttle.95.POMDP 4x3.95.POMDP"
)


@needs_models
@pytest.mark.parametrize(("name", "original"), list(zip(TABLE_1, ORIGINALS.split(), strict=True)))
def test_built_ins_have_the_figures_of_their_sources(name, original):
    ours, theirs = psrviz.load(name), public(original)
    np.testing.assert_allclose(ours.start, theirs.start, atol=1e-15)
    np.testing.assert_allclose(ours.rewards, theirs.rewards, atol=1e-12)
    assert ours.discount == theirs.discount
    for step in theirs.alphabet.steps:
        np.testing.assert_allclose(ours.operators[step], theirs.operators[step], atol=1e-15)
