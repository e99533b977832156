import json

import nbclient
import nbformat
import numpy as np
import pytest
from playwright.sync_api import expect

import psrviz

PSR = json.loads(psrviz.discover("float-reset").psr.to_json())


def test_a_file_is_checked_played_and_kept(show):
    app = show("/check")
    wrong = PSR | {"psr": PSR["psr"] | {"update": np.swapaxes(PSR["psr"]["update"], 2, 3).tolist()}}
    app.upload("mine.json", json.dumps(wrong), "Your work")
    app.says("It is right if each M_ao is transposed.")
    expect(app.caption).to_contain_text("Your PSR is wrong: P(reset 1, reset 1) is 1")
    app.click("✓ Core")
    app.at("Your core")
    app.type("A history for your PSR", "F0×3")
    app.at("Your PSR, step 3 of 3")

    app.upload("other.json", json.dumps(wrong | {"seed": 1}), "Your work")
    expect(app.caption).to_contain_text("Your PSR is wrong")  # the first fault, not that history

    app.upload("short.json", json.dumps({"initial": [1], "update": [[1]]}), "Your work")
    expect(app.problem).to_contain_text("Expected (2, 2, 1, 1)")
    expect(app.player).not_to_contain_text("Your PSR")
    app.choose("Your work", "mine.json")
    app.says("It is right if each M_ao is transposed.")
    app.page.reload()
    app.settled().says("It is right if each M_ao is transposed.")
    expect(app.control("Your work")).not_to_contain_text("short.json")
    assert json.loads(app.download("The finding").read_text())["causes"] == ["transposed-update"]


def test_a_z_and_iterations(show):
    app = show("/check?domain=tiger&work=joint")
    app.page.mouse.click(*app.cell("Yours minus the truth", 0, 0))
    app.says("You have 0.3725")
    app.press("+")
    app.url_has("zoom=")
    app.jump("/check?domain=cheese&work=iterations").at("Iteration 4 of 4")
    app.press("ArrowLeft")
    app.says("This choice is valid")


def test_a_core_is_picked_at_its_released_address_and_tracked(show):
    app = show("/core?tests=reset+1&histories=-")
    app.at("Rank 1 of 5")
    app.click("The paper's tests")
    app.at("Rank 5 of 5")
    app.click("Track with this PSR")
    app.url_has("/track.*psr=own")
    app.at("Step 0 of 0")
    app.go("Check your work").at("Rank 5 of 5")


@pytest.mark.sweep
def test_the_player_works_in_an_executed_notebook(visit, tmp_path):
    code = "import psrviz\npsrviz.show(psrviz.discover('cheese'))"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    nbclient.NotebookClient(notebook, timeout=120).execute()
    (output,) = notebook.cells[0].outputs
    page = tmp_path / "notebook.html"
    page.write_text(f"<!doctype html><meta charset=utf-8>{output.data['text/html']}", "utf-8")
    frame = visit(page.as_uri(), ready=False).page.frame_locator("iframe")
    expect(frame.locator(".canvas .cells").first).to_be_visible()
    frame.locator(".caption").click()
    frame.locator("body").press("Shift+ArrowLeft")
    expect(frame.locator(".heading")).to_contain_text("Iteration 3 of 4")


def test_a_core_is_still_there_after_tracking_it(show):
    app = show("/check?domain=tiger&tests=listen+hear-left;listen+hear-right")
    app.click("Track with this PSR")
    app.at("Step 0 of 0")
    app.go("Check your work").at("Rank 2 of 2")
