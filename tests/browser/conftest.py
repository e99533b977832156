from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks import harness
from tests.browser.driver import PATIENCE, Explorer, program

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


@pytest.fixture
def visit(browser, server):
    """Opens an address as a new user. An outside request or a script error fails the test."""
    contexts, faults = [], []

    def watch(request):
        if urlsplit(request.url).hostname not in (None, "127.0.0.1"):
            faults.append(f"outside request to {request.url}")

    def open_page(address, ready=True, **options):
        contexts.append(
            browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | options)
        )
        contexts[-1].on("request", watch)
        contexts[-1].set_default_timeout(PATIENCE)
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: faults.append(f"dialog: {dialog.message}"))
        page.goto(server + address if address.startswith("/") else address)
        return Explorer(page).settled() if ready else Explorer(page)

    yield open_page
    for context in contexts:
        faults += [
            error
            for page in context.pages
            for error in page.get_by_test_id("stException").all_inner_texts()
        ]
        context.close()
    assert not faults
