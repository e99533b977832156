import pytest
from playwright.sync_api import expect

from benchmarks import harness
from tests.browser.driver import IMPORTER, PATIENCE, Explorer, new_user
from tests.support import program

expect.set_options(timeout=PATIENCE)

TIDY = """() => new Promise((done) => {
    document.querySelector("dialog[open]")?.close();
    document.querySelector(":popover-open")?.hidePopover();
    sessionStorage.clear();
    indexedDB.open("psrviz").onsuccess = ({ target: { result } }) => {
        const transaction = result.transaction(result.objectStoreNames, "readwrite");
        for (const name of result.objectStoreNames) transaction.objectStore(name).clear();
        transaction.oncomplete = () => done(result.close());
    };
})"""


@pytest.fixture(scope="session")
def browser():
    program(harness.chromium_path() or "chromium")
    with harness.chromium() as started:
        yield started


@pytest.fixture(scope="session")
def server(browser):
    with harness.explorer() as started:
        yield started.url


@pytest.fixture
def visit(browser, server):
    """Opens an address as a new user."""
    pages, faults = [], []

    def open_page(address, ready=True, **options):
        pages.append(page := new_user(browser, faults, **options))
        page.goto(server + address if address.startswith("/") else address)
        return Explorer(page).settled() if ready else Explorer(page)

    yield open_page
    for context in (page.context for page in pages):
        for page in context.pages:
            faults += page.get_by_test_id("stException").all_inner_texts()
        context.close()
    assert not faults


@pytest.fixture(scope="module")
def modules(browser, server):
    """An empty page, in which `load(path)` imports one of the explorer's modules."""
    page = browser.new_page()
    page.goto(f"{server}/_stcore/health")
    page.evaluate(IMPORTER, f"{server}/psrviz/assets/")
    yield page
    page.close()


@pytest.fixture(scope="module")
def open_tab(browser, server):
    page = new_user(browser, faults := [])
    page.goto(f"{server}/your-turn")
    yield Explorer(page).settled(), faults
    page.context.close()


@pytest.fixture
def show(open_tab):
    """Opens an address in a tab that a file's tests share, which saves loading Plotly for each.

    The tab remembers where earlier tests have been, but not their files.
    """
    app, faults = open_tab

    def jump(address):
        app.page.bring_to_front()
        app.page.mouse.move(0, 0)
        app.page.evaluate("document.activeElement.blur()")
        # Passing through another page leaves no control half used.
        app.jump("/your-turn?domain=tiger")
        return app.jump(
            address + ("" if "tabs=" in address else "&tabs=" if "?" in address else "?tabs=")
        )

    yield jump
    app.page.context.set_offline(False)
    app.page.evaluate(TIDY)
    found, faults[:] = list(faults), []
    assert not found
