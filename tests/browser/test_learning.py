import re

import pytest
from playwright.sync_api import expect


@pytest.mark.sweep
def test_the_forecast_comes_true(show):
    app = show("/learn?domain=network&estimator=weighted")
    app.says("3 core tests, error")
    promise = re.search(r"n = ([\d,]+) finds (\d)", app.player.inner_text())
    app.choose("Samples n", promise[1])
    app.says(f"{promise[2]} core tests, error")


def test_the_method_a_cell_a_new_seed_and_following_the_psr(show):
    app = show("/learn?domain=tiger")
    app.says("noise cutoff, refined estimator, seed 0")
    app.click("The paper's method")
    app.says("Chebyshev cutoff at 0.8, inverse estimator, seed 0")
    app.settled().click("Trials")
    app.page.mouse.click(*app.cell("Trials", 0, 0))
    app.says("95% interval")
    app.click("New seed (0)")
    app.says("inverse estimator, seed 1")
    app.settled().click("Follow this PSR")
    app.url_has("/track")
    app.says("Chebyshev cutoff at 0.8, inverse estimator, seed 1")


@pytest.mark.sweep
def test_table_1_grows_and_can_be_stopped_and_saved(visit):
    app = visit("/table-1", ready=False)
    expect(app.player.get_by_role("row", name="tiger")).to_contain_text("3.5e-7", timeout=180_000)
    app.click("Stop")
    expect(app.page.get_by_role("button", name="Run again")).to_be_visible()
    assert "tiger,published" in app.download("Table 1").read_text().replace('"', "")
