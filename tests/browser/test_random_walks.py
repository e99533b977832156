"""Seeded random walks through the app, with slow replies, double clicks and a restart."""

import random
from contextlib import ExitStack

import pytest

from benchmarks import harness
from tests.browser.walks import (
    PAGES,
    back,
    change_option,
    going_to,
    hurry,
    pick_domain,
    press_twice,
    reload,
    seeds,
    step,
    stop,
    upload,
    walk,
)


@pytest.mark.parametrize("seed", seeds(4))
def test_in_the_app_the_words_the_controls_the_link_and_the_download_name_one_run(visit, seed):
    port = harness.free_port()
    with ExitStack() as servers:

        def restart(*_):
            servers.close()
            return servers.enter_context(harness.explorer(port=port))

        def going_and(page, move):
            return lambda app, rng: move(app.go(page), rng)

        moves = [going_and(page, upload) for page in ("Discovery", "Your data", "Check your work")]
        moves += [going_and(page, change_option) for page in ("Act", "Learning", "Tracking")]
        moves += [*[press_twice] * 3, pick_domain, hurry, back, reload, restart]
        if seed:
            moves += [
                step,
                stop,
                *map(going_to, PAGES),
                *[upload, change_option, press_twice, back] * 2,
            ]
        walk(
            visit(f"{restart().url}/?domain=paint&iteration=1", draws_ahead=bool(seed)),
            moves,
            random.Random(seed),
        )
