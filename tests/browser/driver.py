"""The explorer as a user meets it."""

import os
import re
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import TimeoutError as TimedOut
from playwright.sync_api import expect

from benchmarks.harness import SETTLED

PATIENCE = 1000 * float(os.environ.get("PSRVIZ_PATIENCE", 60))
"""Milliseconds to wait for what should happen. Only a failing test waits that long."""


COIN = "states: 1 actions: toss observations: heads tails T: * identity O: * uniform"


IMPORTER = """async (assets) => {
    const { modules, styles } = await (await fetch(`${assets}explorer.json`)).json();
    const loader = await import(`data:text/javascript,${encodeURIComponent(modules["loader.js"])}`);
    window.load = loader.load({ modules, styles });
    window.Plotly = await loader.loadPlotly(`${assets}plotly.min.js`);
}"""
"""Gives an empty page Plotly, and `load(path)`, which imports one of the explorer's modules."""


HOLD = """(part) => {
    const usual = fetch;
    const { promise: released, resolve } = Promise.withResolvers();
    const release = () => {
        window.fetch = usual;
        resolve();
    };
    const hold = { count: 0, release };
    window.fetch = (url, options) => {
        if (!String(url).includes(part)) return usual(url, options);
        hold.count++;
        return released.then(() => usual(url, options));
    };
    return hold;
}"""
"""Makes the page's requests wait until `release` is called, if their URL contains `part`."""


def new_user(browser, faults, draws_ahead=False, **options):
    """A page in a profile of its own. An outside request, a status 500 or an error is a fault."""

    def watch(request):
        if urlsplit(request.url).hostname not in (None, "127.0.0.1"):
            faults.append(f"outside request to {request.url}")

    context = browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | options)
    context.on("request", watch)
    context.on("response", lambda each: each.status == 500 and faults.append(f"500: {each.url}"))
    context.on("weberror", lambda event: faults.append(event.error.stack))
    context.on("dialog", lambda dialog: faults.append(f"dialog: {dialog.message}"))
    context.set_default_timeout(PATIENCE)
    if not draws_ahead:  # drawing frames that a test never opens would be a quarter of its time
        context.add_init_script("window.requestIdleCallback = () => {}")
    return context.new_page()


class Explorer:
    """`within` picks one of the explorers in a page that has several."""

    def __init__(self, page, within=None):
        self.page = page
        self.player = (within or page).locator(".psr-player")
        self.heading, self.caption, self.line, self.note = (
            self.player.locator(part) for part in (".heading", ".caption", "p.line", ".note")
        )
        self.problem = page.locator(".problem")
        self.status = page.locator("nav .status")

    def settled(self):
        """Wait until every message has been handled, and no work is under way."""
        try:
            self.page.wait_for_selector(SETTLED, state="attached", timeout=4 * PATIENCE)
        except TimedOut as error:
            error.add_note(f"At {self.page.url}, with the status {self.status.all_inner_texts()}")
            raise
        return self

    def jump(self, address, wait=True):
        """Go to an address as Back or Forward would, which is quicker than loading the page."""
        script = """(address) => {
            history.pushState(null, "", address);
            dispatchEvent(new PopStateEvent("popstate"));
        }"""
        self.page.evaluate(script, address)
        return self.settled() if wait else self

    @contextmanager
    def holding(self, part):
        """Keep the requests whose URL contains `part` waiting until the block ends.

        The page does the holding, because a request can slip past a Playwright route that has only
        just been set.
        """
        hold = self.page.evaluate_handle(HOLD, part)
        yield
        self.page.wait_for_function("(hold) => hold.count > 0", arg=hold)
        hold.evaluate("(hold) => hold.release()")

    def link(self):
        """What the Link button gives, once the address bar has it too."""
        self.click("Link")
        link = self.page.get_by_label("Link to this view").input_value()
        self.click("Close")
        expect(self.page).to_have_url(link)
        return link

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
        shell = self.page.locator(".psr-shell")  # Streamlit has a Stop of its own while it starts
        shell.get_by_role("button", name=name, exact=True).click()

    def type(self, label, text):
        box = self.page.get_by_role("textbox", name=label)
        box.fill(text)
        box.press("Enter")

    def choose(self, label, option):
        """Pick from a select box by value or by label, opening its menu if it is in one."""
        box = self.control(label)
        box.select_option(option)
        self.page.evaluate("document.querySelector(':popover-open')?.hidePopover()")

    def control(self, label):
        found = (
            self.page.get_by_label(label, exact=True).and_(self.page.locator("input, select")).first
        )
        found.evaluate("(each) => each.closest('[popover]')?.togglePopover(true)")
        return found

    def go(self, link):
        self.page.get_by_role("link", name=link, exact=True).click()
        return self.settled()

    def upload(self, name, content, kind="Model"):
        data = content.encode() if isinstance(content, str) else content
        file = {"name": name, "mimeType": "text/plain", "buffer": data}
        self.page.locator("label.upload", has_text=kind).locator("input").set_input_files(file)
        self.page.wait_for_selector(".psr-shell[aria-busy=false]")

    def download(self, name):
        """Press a figure's SVG or PNG button, or an item of the Download menu."""
        if self.page.locator("#psr-download:not(:popover-open) button", has_text=name).count():
            self.click("Download")
        with self.page.expect_download() as saved:
            self.page.get_by_role("button", name=name).first.click()
        return saved.value.path()

    def panel(self, name):
        return self.player.get_by_role("group", name=name, exact=True)

    def plot(self, panel):
        return self.panel(panel).locator(".canvas")

    def cells(self, panel):
        """A matrix's canvas, which has one pixel for each cell."""
        return self.plot(panel).locator(".cells")

    def cell(self, panel, row, column):
        """Where a cell is on the screen."""
        return self.cells(panel).evaluate(
            """(cells, [row, column]) => {
                const { x, y, width, height } = cells.getBoundingClientRect();
                return [x + width * (column + 0.5) / cells.width, y + height * (row + 0.5) / cells.height];
            }""",  # noqa: E501
            [row, column],
        )
