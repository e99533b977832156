"""The Act page's views say what the plan found."""

import json
from collections import Counter

import gymnasium
import numpy as np
import pytest

import psrviz
from psrviz.pages import menu
from psrviz.pages.act.common import verdict_panels
from psrviz.pages.base.context import File, Immediate
from psrviz.planning.episodes import acted_steps, first_parting
from psrviz.planning.run import plan
from psrviz.systems.catalogue import EXAMPLES
from tests.pages.scenes import frames_of, words
from tests.planning.exact import two_state_vectors
from tests.planning.test_planning import tiger_showing_rewards

CONTEXT = Immediate(files={"yours-1": File("p.json", psrviz.discover("tiger").psr.to_json())})


def reply(**query):
    return menu.answer("act", query, CONTEXT)


def parts_with(key, view):
    return [part for part in json.loads(view.packed) if isinstance(part, dict) and key in part]


@pytest.mark.slow
def test_two_agents_meet_the_same_luck_until_they_part():
    run = plan("load-unload", discount=0.8)
    for seed in range(5):
        belief, exact, extended = (
            acted_steps(run.world, p, 30, seed) for p in run.policies.values()
        )
        assert first_parting(belief, extended) is None
        parting = first_parting(belief, exact)
        np.testing.assert_array_equal(belief.hidden[: parting + 1], exact.hidden[: parting + 1])
        assert belief.actions[parting] != exact.actions[parting]
        assert np.all(belief.states[np.arange(30), belief.hidden] > 0)


@pytest.mark.slow
def test_tigers_regions_of_action_are_images_of_each_other():
    view = reply(domain="tiger", show="values").view
    regions = [(part["x0"], part["x1"]) for part in parts_with("fillcolor", view)]
    beliefs, predictions = np.reshape(regions, (2, 3, 2))
    np.testing.assert_allclose(0.15 + 0.7 * beliefs, predictions, atol=1e-9)


@pytest.mark.slow
def test_an_uploaded_psr_of_another_domain_is_refused_by_name():
    assert reply(domain="tiger", psr="yours-1").view.facts["given"] == "1.93"
    assert "has the action 'listen'" in reply(domain="load-unload", psr="yours-1").problems[0]


@pytest.mark.slow
@pytest.mark.parametrize("name", EXAMPLES)
def test_every_built_in_is_drawn_or_told_what_it_lacks(name):
    for show, psr in ("agents", "reward"), ("values", "discovered"):
        shown = reply(domain=name, discount="0.6", show=show, psr=psr)
        assert shown.view or "has no rewards" in shown.problems[0]
        for download in shown.view.downloads if shown.view else ():
            assert json.loads(download.make({}))


@pytest.mark.slow
def test_more_samples_bring_the_return_to_the_exact_psrs():
    view = reply(domain="tiger", show="samples", estimator="inverse").view
    rows = np.loadtxt(view.downloads[0].make({}).splitlines(), delimiter=",", skiprows=1)
    assert rows[rows[:, 0] == 100_000, 4] == pytest.approx([1.933] * 3, abs=0.02)


@pytest.mark.slow
def test_the_lessons_words_about_the_cart_hold_in_its_episode():
    run = plan("load-unload")
    belief, psr = (acted_steps(run.world, run.policies[key], 41, 0) for key in ("belief", "psr"))
    assert {run.system.states[state] for state in belief.hidden} >= {"empty1", "full5"}
    assert set(psr.hidden[8:]) == {run.system.states.index("empty5")}


@pytest.mark.slow
def test_a_psr_from_a_log_acts_alone_with_the_usual_discount_or_is_said_to_see_rewards():
    context = Immediate(files={"yours-2": File("fit.json", tiger_showing_rewards().to_json())})
    alone = menu.answer("act", {"psr": "yours-2"}, context)
    assert (alone.problems, alone.view.facts["discount"]) == ((), 0.95)
    assert "fit.json acts alone" in words(alone.note)
    assert "no discount, so 0.95 is taken" in words(alone.note)
    returns = words(frames_of(alone.view)[0]["panels"]["Returns"])
    assert "random choice" in returns
    assert "±" not in returns
    assert b"L listen" not in alone.view.packed
    judged = menu.answer("act", {"psr": "yours-2", "domain": "tiger"}, context)
    assert judged.note is None
    assert "also sees each reward" in words(frames_of(judged.view)[0]["panels"]["Notes"])
    values, curve = (
        menu.answer("act", {"psr": "yours-2", "show": s}, context) for s in ("values", "samples")
    )
    assert list(frames_of(values.view)[0]["panels"]) == ["Value by prediction", "Returns"]
    assert curve.view.facts == alone.view.facts


def drawn_values(view, panel):
    traces = frames_of(view)[0]["panels"][panel]["data"]
    lines = [trace for trace in traces if trace["mode"] == "lines"]
    return (np.concatenate([line[axis] for line in lines]) for axis in "xy")


@pytest.mark.parametrize(("discount", "at", "value"), [(0.75, 0.735, 2.268), (0.95, 0.245, 20.30)])
def test_tigers_value_function_is_right_along_the_whole_line(discount, at, value):
    view = reply(domain="tiger", show="values", discount=str(discount)).view
    vectors = two_state_vectors(psrviz.load("tiger"), discount, 1e-5)
    beliefs, values = drawn_values(view, "Value by belief")
    assert np.interp(at, beliefs, values) == pytest.approx(value, abs=5e-3)
    predictions, by_prediction = drawn_values(view, "Value by prediction")
    for x, y in (beliefs, values), ((predictions - 0.15) / 0.7, by_prediction):
        assert (x.min(), x.max()) == pytest.approx((0, 1))
        np.testing.assert_allclose(y, np.max(vectors @ [x, 1 - x], axis=0), rtol=1e-3)


def test_an_episode_ends_and_the_next_one_starts():
    env = gymnasium.make("FrozenLake-v1", desc=["SFS", "HFG"], is_slippery=False)
    run = plan(psrviz.from_gymnasium(env), discount=0.95)
    steps = acted_steps(run.world, run.policies["psr"], 41, 0)
    np.testing.assert_array_equal(steps.ends, steps.rewards == 1)
    starts = np.append(True, steps.ends[:-1])
    assert [name for name in steps.first_observations if name] == list(
        map(str, steps.hidden[starts])
    )
    assert set(steps.hidden[starts]) == {0, 2}


def test_the_start_and_its_first_observation_are_drawn_independently(tmp_path):
    (coins := tmp_path / "coins.pomdp").write_text(
        """# episode begins with: begin
        # episode ends with: over
        discount: 0.9
        states: a b
        actions: look begin
        observations: heads tails over
        T: * identity
        O: look : * : over 1
        O: begin : * 0.5 0.5 0
        R: look : * : * : * 1"""
    )
    run = plan(coins)
    steps = acted_steps(run.world, run.policies["belief"], 800, 0)
    pairs = Counter(zip(steps.hidden, steps.first_observations, strict=True))
    assert list(pairs.values()) == pytest.approx([200] * 4, abs=50)


@pytest.mark.parametrize(("domain", "is_linear"), [("tiger", True), ("paint", False)])
def test_the_note_on_a_mistyped_episode_comment_is_the_open_tab(domain, is_linear, tmp_path):
    psrviz.load(domain).save(model := tmp_path / "typo.pomdp")
    model.write_text(f"# episode ends with: nowhere\n{model.read_text()}")
    run = plan(model)
    assert run.reward_is_linear is is_linear
    assert "'nowhere' is not an observation" in words(next(iter(verdict_panels(run).values())))


def test_rows_that_were_only_rounded_cast_no_doubt_on_a_plan(tmp_path):
    (model := tmp_path / "thirds.pomdp").write_text(
        """discount: 0.5 states: 1 actions: 1 observations: 3
        T: * identity O: * 0.333 0.333 0.333 R: * : * : * : * 1"""
    )
    run = plan(model)
    assert (len(run.system.notes), run.notes) == (1, ())


def test_a_psr_in_any_layout_that_check_takes_is_planned_on():
    psr = psrviz.discover("tiger").psr
    layout = {"core_tests": psr.core_tests} | json.loads(psr.to_json())["psr"]
    context = Immediate(files={"yours-3": File("mine.json", json.dumps(layout).encode())})
    shown = menu.answer("act", {"psr": "yours-3", "domain": "tiger"}, context)
    assert shown.view.facts["given"] == "1.93"
