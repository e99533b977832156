from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks import harness
from tests.browser.driver import PATIENCE, Explorer
from tests.support import program

expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def browser():
    program(harness.chromium_path() or "chromium")
    with harness.chromium() as started:
        yield started


@pytest.fixture(scope="session")
def server(browser):
    with harness.explorer() as started:
        yield started.url


def new_user(browser, faults, **options):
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
    return context.new_page()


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


@pytest.fixture(scope="session")
def open_tab(browser, server):
    page = new_user(browser, faults := [])
    page.goto(server)
    yield Explorer(page).settled(), faults
    page.context.close()


@pytest.fixture
def show(open_tab):
    """Opens an address in a tab that all tests share, which saves loading Streamlit and Plotly.

    It is for tests that keep no file, and that do not depend on where the user has been.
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
    app.page.evaluate("document.querySelector('dialog[open]')?.close()")
    found, faults[:] = list(faults), []
    assert not found
