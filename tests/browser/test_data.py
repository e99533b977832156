import json

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.fits import subject_table

TABLE = "Lab book\nrun;move;wall\n" + "a;fwd;no\na;turn;yes\nb;fwd;no\nb;fwd;<i>yes</i>\n" * 20


def test_a_log_is_uploaded_its_columns_are_chosen_and_both_survive_back_and_reload(show):
    app = show("/data")
    app.says("299 steps")
    app.upload("mine.csv", TABLE, "Log")
    app.settled().says("which column is the observation")
    app.says("<i>yes</i>")
    app.note.get_by_label("Observation").select_option("wall")
    app.settled().says("1 episode, 80 steps, no actions and 3 observations")
    app.note.get_by_label("Action").select_option("move")
    app.settled().says("2 actions and 3 observations")
    app.page.reload()
    app.settled().says("2 actions and 3 observations")
    assert json.loads(app.download("The fitted PSR").read_text())["actions"] == ["fwd", "turn"]
    app.page.go_back()
    app.settled().says("no actions and 3 observations")


def test_a_cell_the_rank_slider_and_following_the_episode(show):
    app = show("/data")
    app.page.mouse.click(*app.cell("Estimate", 2, 0))
    app.says("104 successes in 104 trials")
    app.click("See the fit")
    app.says("cannot tell apart ranks 2 to")
    app.says("Rank 2 has a log-loss of")
    app.page.get_by_role("slider", name="Rank").fill("2")
    app.says("Rank 3 has a log-loss of")
    app.click("Use rank 3")
    app.settled().says("A PSR of rank 3, as asked")
    app.click("Follow an episode")
    app.click("Later")
    app.settled().url_has("start=101")
    expect(app.plot("Surprise")).to_contain_text("180")
    app.jump("/lessons?lesson=geyser&card=3")
    app.says("35 successes in 104 trials")


def test_the_whole_job_from_an_upload_with_gaps_to_the_table_of_steps(show):
    app = show("/data")
    trials = subject_table().groupby("who").head(30)
    app.upload("trials.csv", trials.to_csv(index=False), "Log")
    app.settled()
    roles = {"Episode": "who", "Group": "arm", "Action": "choice", "Observation": "outcome"}
    for role, column in roles.items():
        app.note.get_by_label(role, exact=True).select_option(column)
    app.click("The subject: choice, given the last outcome")
    app.settled().url_has("previous=outcome")
    app.click("See the fit")
    app.click("Hidden states")
    expect(app.plot("Hidden states")).to_contain_text("After outcome win")
    app.click("Memory")
    expect(app.plot("Memory")).to_contain_text("with the whole past")
    app.click("Each episode")
    expect(app.plot("Loss by episode")).to_contain_text("s9")
    app.click("Follow an episode")
    app.click("Next episode")
    app.settled().says("Episode 2 of 10")
    app.click("Choose the rank")
    app.page.get_by_role("slider", name="Rank").fill("4")
    app.click("Use rank 5")
    app.settled().says("A PSR of rank 5, as asked")
    steps = pd.read_csv(app.download("Every step"))
    assert steps.observation.fillna("").tolist() == trials.choice.fillna("").tolist()
    assert steps.bits.isna().tolist() == trials.choice.isna().tolist()


@pytest.mark.sweep
def test_a_domain_becomes_a_log_whose_z_is_on_show_while_it_is_fitted(show):
    app = show("/learn?domain=cheese&estimator=inverse")
    app.click("As a log")
    app.says("10,000 steps, 4 actions and 7 observations")
    app.choose("Steps", "100,000")
    app.says("100,000 steps")
    app.click("Stop")
    app.says("The fit is not finished")
    expect(app.plot("Estimate")).to_be_visible()


@pytest.mark.sweep
def test_columns_chosen_in_quick_succession_settle_and_the_psr_is_planned_with(show):
    app = show("/data")
    rows = "a,go,no,1\na,stay,yes,0\nb,go,no,1\nb,go,yes,2\n" * 20
    app.upload("paid.csv", f"run,action,wall,pay\n{rows}", "Log")
    app.settled()
    for role, column in ("Observation", "wall"), ("Episode", "run"), ("Reward", "pay"):
        app.note.get_by_label(role, exact=True).select_option(column)
    app.settled().says("2 episodes, 80 steps, 2 actions and 3 observations")
    app.click("See the fit")
    app.click("Plan with this PSR")
    app.settled().says("the PSR's own estimate")
    app.page.reload()
    app.settled().says("has no discount, so 0.95 is taken")
