"""What the browser works out for Tracking, against the library."""

import re
from collections import Counter

import gymnasium
import numpy as np
import pytest

import psrviz
from psrviz import InputError
from psrviz.pages.tracking import models
from psrviz.pages.tracking.scene import tracking_view
from psrviz.systems.tracking import random_steps, state_to_act_in, track
from tests.pages.scenes import SYSTEMS, frames_of, run_of, words
from tests.web.node import on_scene, run

TRACK = """const { Histories } = await load("live/tracking/histories.js");
    const { trackOf } = await load("live/tracking/track.js");
    const histories = new Histories(template.live.data, argument);
    const { data, alphabet } = histories;
    return trackOf(data, alphabet.episodes(histories.history()), alphabet.parse(argument.test));"""

RESPOND = "return builder.respond(template, ...argument);"

LAKE = psrviz.from_gymnasium(gymnasium.make("FrozenLake-v1", desc=["SFS", "HFG"]))
"""Its episodes end, and begin with an observation."""


def in_browser(view, **query):
    return on_scene(view, TRACK, {key: str(value) for key, value in query.items()})


def assert_same_track(ours, system, psr, history, test=()):
    library = models.track_data(track(system, psr, history), test)
    assert (ours["history"], ours["test"]) == (library["history"], library["test"])
    assert ours["clipped"] == library["clipped"]
    assert (ours["failedAt"], ours["roundedAt"]) == (library["failedAt"], library["roundedAt"])
    for key in "beliefs", "predictions", "gaps", *(["asked"] if test else []):
        np.testing.assert_allclose(np.array(ours[key], float), library[key], atol=1e-6, err_msg=key)


@pytest.mark.parametrize("name", [*SYSTEMS, "episodes"])
def test_a_seed_gives_the_librarys_walk_and_its_states(name):
    system = LAKE if name == "episodes" else SYSTEMS[name]
    psr = psrviz.discover(system).psr if name == "episodes" else run_of(name).psr
    view, write = tracking_view(system, psr), system.alphabet.write
    for seed in 0, 7, 2**70:
        typed = random_steps(system, 5, np.random.default_rng(1), ())
        history = typed + random_steps(system, 40, np.random.default_rng(seed), typed)
        ours = in_browser(view, history=write(typed), walk=40, seed=seed, test=write(typed[:2]))
        assert_same_track(ours, system, psr, history, typed[:2])


def test_a_walk_with_no_episodes_is_the_systems_own():
    system, (one, other) = SYSTEMS["4x3"], (np.random.default_rng(3) for _ in range(2))
    assert random_steps(system, 200, one, ()) == system.walk(200, other)


@pytest.mark.parametrize("name", ["network", "float-reset"])
def test_wrong_and_learned_psrs_are_followed_as_the_library_follows_them(name):
    system = SYSTEMS[name]
    learned = psrviz.learn(system, 200, cutoff="chebyshev", estimator="inverse").psr
    for psr in run_of(name, tolerance=0.1).psr, run_of(name, extend="back").psr, learned:
        history = system.walk(60, np.random.default_rng(2))
        ours = in_browser(tracking_view(system, psr), history=system.alphabet.write(history))
        assert_same_track(ours, system, psr, history)
    assert any(ours["clipped"])


@pytest.mark.parametrize("repeats", [25, 600])
def test_an_unlikely_history_is_followed_exactly(repeats):
    """At 600, the belief in one door is far below the smallest double on the way."""
    view = tracking_view(SYSTEMS["tiger"], run_of("tiger").psr)
    ours = in_browser(view, history=f"Lhl×{repeats} Lhr×{repeats}")
    assert ours["roundedAt"] is None
    assert ours["predictions"][-1] == [0.5, 0.5]
    np.testing.assert_allclose(ours["beliefs"][-1], 0.5, atol=1e-9)


def test_with_no_exact_form_no_number_is_shown_that_rounding_has_spoiled(tmp_path):
    run_of("tiger").psr.save(tmp_path / "psr.json")
    system, psr = SYSTEMS["tiger"], psrviz.load_psr(tmp_path / "psr.json")
    ours = in_browser(tracking_view(system, psr), history="Lhl×25 Lhr×25")
    library = track(system, psr, system.alphabet.parse("Lhl×25 Lhr×25"))
    assert abs(ours["roundedAt"] - library.rounded_at) <= 1
    truth = library.beliefs @ system.outcomes(psr.tests).T
    shown = slice(ours["roundedAt"])
    np.testing.assert_allclose(ours["predictions"][shown], truth[shown], atol=1e-6)
    assert ours["predictions"][-1] == [None, None]


@pytest.mark.parametrize("system", [SYSTEMS["paint"], LAKE], ids=["paint", "episodes"])
def test_a_system_too_large_for_the_browser_gets_the_same_frames(system, monkeypatch):
    psr, write = psrviz.discover(system).psr, system.alphabet.write
    history = random_steps(system, 25, np.random.default_rng(0), ())
    small = frames_of(tracking_view(system, psr), history=write(history), test=write(history[:1]))
    monkeypatch.setattr(models, "MAX_OPERATOR_ENTRIES", 0)
    view = tracking_view(system, psr, "", history, history[:1])
    assert not view.live

    def said(frame):
        texts = frame["heading"], frame["caption"], *map(frame["panels"].get, ["Updates", "_asked"])
        text = re.sub(r"within \S+", "", " ".join(map(words, texts)))
        return re.sub(r"[\d.]+", "#", text), [float(n) for n in re.findall(r"\d*\.?\d+", text)]

    for ours, theirs in zip(map(said, frames_of(view)), map(said, small), strict=True):
        assert ours == (theirs[0], pytest.approx(theirs[1], abs=1.1e-3))


def test_an_episode_is_seen_to_end_and_the_next_to_begin_from_the_start():
    history = random_steps(LAKE, 40, np.random.default_rng(0), ())
    frames = frames_of(tracking_view(LAKE, psrviz.discover(LAKE).psr), walk=40)
    ends = [t for t, (_, seen) in enumerate(history, 1) if seen in LAKE.alphabet.terminal]
    assert len(ends) > 2
    assert [t for t, frame in enumerate(frames) if "episode ends" in frame["caption"]] == ends
    for number, end in enumerate(ends[:-1], 2):
        assert history[end][0] == LAKE.alphabet.reset
        assert frames[end + 1]["heading"].endswith(f"episode {number}")
        belief = frames[end + 1]["panels"]["Belief b(h)"]["data"][0]["x"]
        np.testing.assert_allclose(belief, LAKE.state_after(history[end : end + 1]))


def test_an_action_draws_what_the_library_would():
    system = SYSTEMS["bridge-repair"]
    view, history = tracking_view(system, run_of("bridge-repair").psr), system.walk(3, rng(1))
    for seed in range(30):
        query = {"history": system.alphabet.write(history), "seed": str(seed)}
        message = {"do": "act", "action": 2, "observation": "any"}
        sent = on_scene(view, RESPOND, [query, message, {"time": 2}])
        seen = system.observe(system.state_after(history[:2]), 2, rng([seed, 2, 2]))
        assert system.alphabet.parse(sent["set"]["history"]) == (*history[:2], (2, seen))


def rng(seed):
    return np.random.default_rng(seed)


@pytest.mark.parametrize("history", ["float 1", "float 0 float", "flaot 0", "F0×0", "(F0)×2000"])
def test_a_history_is_refused_in_the_librarys_words(history):
    system = SYSTEMS["float-reset"]
    with pytest.raises(InputError) as library:
        psrviz.show(run_of("float-reset"), history=history)
    with pytest.raises(InputError) as ours:
        in_browser(tracking_view(system, run_of("float-reset").psr), history=history)
    assert str(ours.value) == str(library.value)


def test_an_impossible_step_is_placed_in_its_episode():
    history = "reset 0 down 3 reset 5"
    with pytest.raises(InputError, match=r"In episode 2: .* at step 1") as library:
        state_to_act_in(LAKE, LAKE.alphabet.parse(history.replace("down", LAKE.actions[1])))
    with pytest.raises(InputError) as ours:
        in_browser(
            tracking_view(LAKE, psrviz.discover(LAKE).psr),
            history=history.replace("down", LAKE.actions[1]),
        )
    assert str(ours.value) == str(library.value)


PARSE = """async (load, [grammar, texts]) => {
    const alphabet = new (await load("live/sequences.js")).Alphabet(grammar);
    return texts.map((text) => {
        try {
            const steps = alphabet.parse(text);
            return [steps.map((step) => alphabet.split(step)), alphabet.write(steps), alphabet.spell(steps)];
        } catch {
            return null;
        }
    });
}"""  # noqa: E501

ALPHABETS = [
    *(SYSTEMS[name].alphabet for name in ("tiger", "float-reset", "cycle-5", "awkward", "lake")),
    psrviz.read_log([["light rain", "rain", "a, b", '"', "×"]]).alphabet,
    psrviz.read_log([[("1", "2"), ("2", "3"), ("go on", "1")]]).alphabet,
]


@pytest.mark.parametrize("alphabet", ALPHABETS, ids=lambda each: each.observations[0])
def test_random_text_is_read_and_written_as_the_library_does(alphabet):
    random = rng(0)
    forms = alphabet.write, alphabet.spell, alphabet.code
    scraps = [*alphabet.actions, *alphabet.observations, *'(),;∅"', "×2", "×", "0", "01", "x"]

    def piece():
        steps = (alphabet.steps[random.integers(len(alphabet.steps))],) * random.integers(1, 6)
        return forms[random.integers(3)](steps) if random.random() < 0.7 else random.choice(scraps)

    def read(text):
        try:
            steps = alphabet.parse(text)
        except InputError:
            return None
        return [list(map(list, steps)), alphabet.write(steps), alphabet.spell(steps)]

    texts = [" ".join(piece() for _ in range(random.integers(5))) for _ in range(400)]
    expected = list(map(read, texts))
    assert list(zip(texts, run(PARSE, [alphabet.grammar(), texts]), strict=True)) == list(
        zip(texts, expected, strict=True)
    )
    assert 100 < expected.count(None) + 100 < 450


def test_true_states_are_drawn_with_their_probability_given_the_whole_history():
    system = SYSTEMS["float-reset"]
    view = tracking_view(system, run_of("float-reset").psr)
    drawing = """
        const { Histories } = await load("live/tracking/histories.js");
        const { trueStates } = await load("live/tracking/hidden.js");
        const { follow } = await load("live/operators.js");
        return Array.from({ length: 600 }, (_, seed) => {
            const histories = new Histories({ ...template.live.data }, { history: argument, seed });
            const history = histories.history();
            return trueStates(histories, history, follow(histories.data.system, history)).join("");
        });"""
    paths = Counter(on_scene(view, drawing, "F0 F0 F0 R0"))
    # Of the eight equally likely ways to float three times, these end away from home.
    assert set(paths) == {"00010", "00120", "01010", "01210", "01230"}
    assert all(abs(count - 120) < 40 for count in paths.values())


def test_acting_goes_on_from_the_true_state_on_show():
    view = tracking_view(SYSTEMS["tiger"], run_of("tiger").psr)
    listening = """
        const query = { history: "" };
        const truths = [];
        for (let time = 0; time < 200; time++) {
            const { frames } = builder.scene(template, query);
            truths.push(frames[time].panels.World.variants[1].truth);
            const message = { do: "act", action: 0, observation: "any" };
            query.history = builder.respond(template, query, message, { time }).set.history;
        }
        return [truths, query.history];"""
    truths, history = on_scene(view, listening, None)
    assert len(set(truths)) == 1
    assert history.count(SYSTEMS["tiger"].observations[truths[0]]) == pytest.approx(170, abs=18)
