"""A student's page, from the disk and with no server."""

import csv
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from click.testing import CliRunner
from playwright.sync_api import expect

from psrviz.cli import main
from psrviz.teaching.homework.key import read_key
from tests.browser.driver import new_user

pytestmark = pytest.mark.browser

NAME = "=Student </script> É"


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.exit_code == 0, result.output


@pytest.fixture
def pages(browser, tmp_path, monkeypatch):
    """Sets homework, and gives a way to open each student's page on a computer of its own."""
    monkeypatch.chdir(tmp_path)
    Path("names.csv").write_text(f"{NAME}\nStudent B\n", encoding="utf-8")
    faults, opened = [], []

    def set_on(*domains):
        run("sheet", *domains, "--roster", "names.csv", "--output", "week")

        def open_page(student, script="", **options):
            opened.append(page := new_user(browser, faults, offline=True, **options))
            page.on("console", lambda said: said.type == "error" and faults.append(said.text))
            page.add_init_script(script)
            page.goto(sorted(Path("week/students").resolve().iterdir())[student].as_uri())
            return page

        return open_page

    yield set_on
    for page in opened:
        page.context.close()
    assert not faults


def box(page, number):
    return page.get_by_label(f"Answer {number}")


def saved(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save my answers").click()
    download.value.save_as(path := Path("in", download.value.suggested_filename))
    return path


def test_from_the_page_to_its_file_to_marks(pages):
    page = pages("tiger")(0)
    expect(page.locator("h1")).to_have_text(NAME)
    box(page, 1).fill("2")
    for column in "Lhl", "Lhr":
        page.get_by_role("button", name=column, exact=True).click()
    box(page, 3).fill("0,3")
    # The update is worked from the numbers on the page.
    rows = page.locator("article").nth(3).locator("tr:has(td)").all()
    cells = [
        [float(c.replace("−", "-")) for c in row.locator("td").all_inner_texts()] for row in rows
    ]
    below, *above = (sum(row[0] * row[j] for row in cells) for j in (1, 2, 3))
    box(page, 4).fill(" ".join(f"{value / below:.2f}" for value in above))
    page.reload()
    expect(box(page, 2)).to_have_value("Lhl; Lhr")
    expect(page.locator("#fault-3")).to_contain_text("with a point")
    path = saved(page)
    expect(page.get_by_role("status")).to_contain_text("answer 3 cannot be read")
    box(page, 1).fill("7")
    page.locator("#file").set_input_files(path)
    expect(box(page, 1)).to_have_value("2")
    page.get_by_role("button", name="Undo").click()
    expect(box(page, 1)).to_have_value("7")
    run("mark", "week", "in", "--output", "marks.csv")
    _, mine, theirs = csv.reader(Path("marks.csv").read_text("utf-8-sig").splitlines())
    assert mine[:8] == [f"'{NAME}", "marked", "3", "4", "1", "1", "0", "1"]
    assert theirs[:3] == ["Student B", "missing", ""]


@pytest.mark.sweep
def test_wrong_files_other_tabs_and_a_browser_that_stores_nothing(pages):
    open_page = pages("tiger")
    page = open_page(0)
    tab = page.context.new_page()
    tab.goto(page.url)
    box(page, 1).fill("2")
    expect(box(tab, 1)).to_have_value("2")
    path = saved(page)
    other = open_page(1)
    box(other, 1).fill("5")
    for file, said in (path, "another sheet"), ("names.csv", "not a whole file"):
        other.locator("#file").set_input_files(file)
        expect(other.get_by_role("status")).to_contain_text(said)
        expect(box(other, 1)).to_have_value("5")
    private = open_page(0, "Storage.prototype.setItem = () => { throw new Error(); }")
    private.locator("#file").set_input_files(path)
    expect(box(private, 1)).to_have_value("2")
    box(private, 3).fill("0.2")
    expect(private.get_by_role("status")).to_contain_text("will not keep them")
    assert '"0.2"' in saved(private).read_text("utf-8")


@pytest.mark.sweep
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_wide_problems_are_accessible_and_print_within_the_paper(pages, scheme):
    page = pages("4x3", "lake")(0, color_scheme=scheme, viewport={"width": 718, "height": 1000})
    key = read_key(Path("week")).sheets[0].problems[1]
    for name in key.solution.split("; "):
        page.locator("article").nth(1).get_by_role("button", name=name, exact=True).click()
    expect(box(page, 2)).to_have_value(key.solution)
    faults = Axe().run(page).response["violations"]
    assert [each["id"] for each in faults if each["impact"] in ("serious", "critical")] == []
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") <= 718
    expect(page.locator(".printed").nth(1)).to_have_text(key.solution)
    expect(page.locator(".printed").nth(1)).to_be_visible()
    expect(page.locator("#save")).to_be_hidden()
