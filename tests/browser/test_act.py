import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.planning.test_planning import tiger_showing_rewards


def test_the_agents_part_until_the_psr_predicts_rewards_and_back_restores_it(show):
    app = show("/act")
    expect(app.heading).to_contain_text("they part")
    app.says("Every prediction is the same")
    app.choose("PSR", "reward")
    app.says("They agree at all 41 steps")
    saved = json.loads(app.download("The reward-predictive PSR with its policy").read_bytes())
    assert len(saved["entries"]) == len(saved["initial"]) == len(saved["vectors"][0]) == 9
    app.page.reload()
    app.says("They agree at all 41 steps")
    app.page.go_back()
    app.says("After the same history")


def test_a_discount_of_1_asks_for_another(show):
    app = show("/act?domain=bridge-repair")
    expect(app.problem).to_contain_text("Give a discount")
    app.choose("Discount", "0.5")
    app.says("Returns have the discount 0.5")


def test_a_psr_from_a_log_is_judged_on_its_domain_or_gives_its_own_estimate(show):
    app = show("/act?discount=0.75")
    app.upload("log.psr.json", tiger_showing_rewards().to_json(), "A saved PSR")
    app.says("the return of 1.933 is the PSR's own estimate")
    app.choose("Domain", "tiger")
    expect(app.player.locator("tr", has_text="your PSR")).to_contain_text("1.933")
    expect(app.panel("Belief agent").locator("svg")).to_be_visible()


def test_an_episode_ends_and_the_next_starts_with_its_cue(show):
    app = show("/act?psr=reward")
    app.upload("t_maze.pomdp", (Path(__file__).parents[2] / "examples/t_maze.pomdp").read_text())
    app.settled().press("Escape", *["ArrowRight"] * 3)
    app.says("which ends the episode")
    app.press("ArrowRight")
    expect(app.heading).to_contain_text("episode 2")
    app.says("showing cue-")
    expect(app.player.locator("tr", has_text="any policy")).to_contain_text("0.8574")


@pytest.mark.sweep
def test_the_curve_can_be_stopped_and_keeps_its_points(visit):
    app = visit("/act?domain=4x3&show=samples", ready=False)
    expect(app.caption).to_contain_text("At n = 50", timeout=120_000)
    app.click("Stop")
    app.settled()
    rows = app.download("These points").read_text().splitlines()
    assert 1 < len(rows) < 16
