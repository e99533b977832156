"""The Act page's views say what the plan found."""

import json

import numpy as np
import pytest

import psrviz
from psrviz.pages import menu
from psrviz.pages.base.context import File, Immediate
from psrviz.planning.episodes import episode, first_parting
from psrviz.planning.run import plan
from psrviz.systems.catalogue import EXAMPLES
from tests.pages.scenes import frames_of, words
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
        belief, exact, extended = (episode(run.world, p, 30, seed) for p in run.policies.values())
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
    belief, psr = (episode(run.world, run.policies[key], 41, 0) for key in ("belief", "psr"))
    assert {run.system.states[state] for state in belief.hidden} >= {"empty1", "full5"}
    assert set(psr.hidden[8:]) == {run.system.states.index("empty5")}


@pytest.mark.slow
def test_a_psr_from_a_log_acts_alone_with_the_usual_discount_or_is_said_to_see_rewards():
    context = Immediate(files={"yours-2": File("fit.json", tiger_showing_rewards().to_json())})
    alone = menu.answer("act", {"psr": "yours-2"}, context)
    assert (alone.problems, alone.view.facts["discount"]) == ((), 0.95)
    assert "fit.json is no PSR of load-unload" in words(alone.note)
    assert "no discount, so 0.95 is taken" in words(alone.note)
    returns = words(frames_of(alone.view)[0]["panels"]["Returns"])
    assert "random choice" in returns
    assert "±" not in returns
    assert b"L listen" not in alone.view.packed
    judged = menu.answer("act", {"psr": "yours-2", "domain": "tiger"}, context)
    assert judged.note is None
    assert "also sees each reward" in words(frames_of(judged.view)[0]["panels"]["Rewards"])
