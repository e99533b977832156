"""`st_show` in other people's Streamlit apps, and `show` in a notebook's frame."""

import re
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

import psrviz
from benchmarks import harness
from tests.browser.driver import Explorer

EXAMPLE = Path(__file__).parents[2] / "examples" / "streamlit_app.py"

HOST = """
import streamlit as st
import psrviz

st.button("Rerun")
st.text_input("Notes")
if st.checkbox("Shift"):
    st.write("This moves the players down the page.")
for column, name in zip(st.columns(2), ["tiger", "paint"]):
    with column:
        st.text(f"{name}: {psrviz.st_show(psrviz.discover(name), iteration=1)}")
"""

HOST_STYLES = """() => {
    const style = getComputedStyle(document.querySelector("input[type=text]"));
    const root = getComputedStyle(document.documentElement);
    return [document.title, style.border, root.getPropertyValue("--text"), typeof window.Plotly];
}"""


def players(app, count):
    shells = app.page.locator(".psr-shell")
    expect(shells.locator(".canvas").last).to_be_visible()
    expect(app.page.locator(harness.SETTLED)).to_have_count(count)
    return [Explorer(app.page, shells.nth(i)) for i in range(count)]


def test_several_share_a_page_and_leave_it_alone(visit, tmp_path):
    (script := tmp_path / "host.py").write_text(HOST)
    with harness.streamlit_run(script) as server:
        app, sizes = visit("about:blank", ready=False), []
        page = app.page
        page.on("websocket", lambda ws: ws.on("framereceived", lambda it: sizes.append(len(it))))
        page.goto(url := f"{server.url}/?mine=1")
        tiger, paint = players(app, 2)
        expect(page.get_by_text("tiger: {'iteration': 1, 'step': 'compare', 'cell")).to_be_visible()
        expect(page.locator(".welcome")).to_have_count(0)

        app.press("Shift+ArrowRight")  # neither has the focus
        paint.caption.click()
        app.press("Shift+ArrowRight", "ArrowLeft")
        expect(page.get_by_text("paint: {'iteration': 2, 'step': 'select'")).to_be_visible()
        page.get_by_label("Notes").click()
        page.keyboard.type("was d")
        expect(page.get_by_label("Notes")).to_have_value("was d")

        page.get_by_role("button", name="Rerun").click()
        page.get_by_text("Shift", exact=True).click()
        expect(page.get_by_text("This moves the players")).to_be_visible()
        tiger.at("Iteration 1 of 2")
        paint.at("Iteration 2 of 2")
        assert len([size for size in sizes if size > 1_000_000]) == 1
        assert page.url == url
        title, border, variable, plotly = page.evaluate(HOST_STYLES)
        assert (title, border[:3], variable, plotly) == ("Streamlit", "0px", "", "undefined")


def test_the_examples_widgets_drive_both_players_and_its_text_follows_the_cell(visit):
    with harness.streamlit_run(EXAMPLE) as server:
        app = visit(server.url, ready=False)
        discovery, tracking = players(app, 2)
        tracking.at("Step 3 of 3")
        app.page.mouse.click(*discovery.cell("Matrix Z", 0, 0))
        expect(app.page.get_by_text(re.compile("After listen hear-left, .* 0.745"))).to_be_visible()
        for label, player, heading in (
            ("Iteration", discovery, "Iteration 2 of 2"),
            ("Steps of history", tracking, "Step 4 of 4"),
        ):
            app.page.get_by_role("slider", name=label).press("ArrowRight")
            player.at(heading)
        expect(app.page.get_by_text("This is iteration 2.")).to_be_visible()
        app.page.get_by_role("slider", name="Iteration").press("ArrowLeft")
        expect(app.page.get_by_text("This is iteration 1.")).to_be_visible()  # the cell is gone
        app.page.get_by_role("combobox", name="Domain").click()
        app.page.get_by_role("option", name="float-reset").click()
        discovery.at(re.compile("of 5"))
        expect(tracking.player.get_by_role("button", name="float")).to_be_visible()


def test_a_notebooks_frame_opens_at_the_place_with_the_panels(visit):
    run, page = psrviz.discover("float-reset"), visit("about:blank", ready=False).page
    panels = ["Singular values", "Caption"]
    page.set_content(psrviz.show(run, iteration=2, step="Cut", panels=panels)._repr_html_())
    shown = Explorer(page, page.frame_locator("iframe"))
    shown.at("Iteration 2 of 5")
    shown.says("The rank is 3")
    expect(shown.player.get_by_role("group")).to_have_count(1)


@pytest.mark.sweep
def test_show_in_marimo(visit, tmp_path):
    pytest.importorskip("marimo")
    cell = "def _():\n    import psrviz\n    psrviz.show(psrviz.discover('cheese'))\n    return"
    (notebook := tmp_path / "nb.py").write_text(
        f"import marimo\napp = marimo.App()\n@app.cell\n{cell}"
    )
    port = harness.free_port()
    command = [sys.executable, "-m", "marimo", "run", notebook, "--headless", f"--port={port}"]
    with harness.running(command, port) as server:
        page = visit(server.url, ready=False).page
        Explorer(page, page.frame_locator("iframe")).at("Iteration 4 of 4")
