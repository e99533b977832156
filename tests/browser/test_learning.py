from playwright.sync_api import expect


def test_more_samples_bring_true_values_out_from_under_the_cutoff(visit):
    app = visit("/learn?domain=float-reset&estimator=weighted")
    app.says("still hidden under the cutoff; n ≈")
    app.page.get_by_role("slider", name="Samples n").focus()
    app.press("Tab", "Shift+Tab", "End")
    app.says("5 core tests, error")
    app.says("Every true singular value of this Z is above the cutoff")


def test_the_switch_the_tabs_a_cell_and_a_new_seed(visit):
    app = visit("/learn?domain=tiger")
    app.says("Our best (noise cutoff, refined)")
    app.page.get_by_text("As published").click()
    app.says("As published (chebyshev cutoff, inverse). 2 core tests")
    app.click("Trials")
    app.page.mouse.click(*app.cell("Trials", 0, 0))
    app.says("95% interval")
    result = app.player.get_by_role("group", name="foot")
    before = result.inner_text()
    app.click("New seed (0)")
    expect(result).not_to_have_text(before, use_inner_text=True)
    app.settled().click("Follow this PSR")
    app.says("Learned PSR (as published)")
    app.says("differ by up to")


def test_figure_2_and_table_1_grow_as_they_are_computed(visit):
    app = visit("/figure-2?estimator=inverse")
    app.at("Figure 2, recomputed")
    expect(app.plot("Learning curve").locator(".barlayer .point")).to_have_count(9)
    table = visit("/table-1", ready=False)
    expect(table.player.get_by_role("row", name="tiger")).to_contain_text("3.5e-7", timeout=120_000)
    table.click("Stop")
    expect(table.page.get_by_role("button", name="Run again")).to_be_visible()
    table.says("tiger")
