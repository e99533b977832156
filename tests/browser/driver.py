"""The explorer as a user meets it."""

import re

from playwright.sync_api import expect

from benchmarks.harness import READY


class Explorer:
    def __init__(self, page):
        self.page = page
        self.player = page.locator(".psr-player")
        self.heading, self.caption, self.line, self.note = (
            self.player.locator(part) for part in (".heading", ".caption", "p.line", ".note")
        )
        self.problem = page.locator("[class*=st-key-problem]")

    def settled(self):
        self.page.wait_for_selector(READY, timeout=120_000)
        self.page.wait_for_selector(".st-key-progress", state="detached", timeout=120_000)
        return self

    def says(self, text):
        expect(self.player).to_contain_text(text)

    def at(self, heading):
        expect(self.heading).to_have_text(heading)

    def url_has(self, pattern):
        expect(self.page).to_have_url(re.compile(pattern))

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def type(self, label, text):
        box = self.page.get_by_role("textbox", name=label)
        box.fill(text)
        box.press("Enter")

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label)
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option).first.click()

    def upload(self, name, text):
        self.page.get_by_role("button", name="Your file").click()
        file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
        self.page.locator("input[type=file]").set_input_files(file)
        self.page.wait_for_timeout(500)
        self.press("Escape")

    def download(self, name):
        with self.page.expect_download() as saved:
            self.page.get_by_role("button", name=name).first.click()
        return saved.value.path()

    def plot(self, panel):
        return self.player.get_by_role("group", name=panel, exact=True).locator(".canvas")

    def cell(self, panel, row, column):
        """Where a cell is on the screen."""
        return self.plot(panel).evaluate(
            """(plot, [row, column]) => {
                const [{ xaxis, yaxis }, box] = [plot._fullLayout, plot.getBoundingClientRect()];
                const x = box.left + xaxis._offset + xaxis.l2p(column);
                return [x, box.top + yaxis._offset + yaxis.l2p(row)];
            }""",
            [row, column],
        )
