"""What the Theory chapters say is true of the domain on show."""

import json
import re
from functools import cache

import numpy as np
import pytest

import psrviz
from psrviz import InputError
from psrviz.pages import menu
from psrviz.pages.base.context import Immediate
from psrviz.pages.theory.chapters import DEMONSTRATIONS
from psrviz.pages.theory.common import agreement
from psrviz.pages.theory.matrix import written_sum
from psrviz.systems.catalogue import EXAMPLES
from tests.pages.scenes import frames_of
from tests.support import needs_models, public, sweeping

CHAPTERS = {each.path: each for each in DEMONSTRATIONS}


@cache
def solved(name):
    return psrviz.discover(psrviz.load(name), repair=True)


def view_of(path, domain, **options):
    run = solved(domain) if isinstance(domain, str) else psrviz.discover(domain, repair=True)
    return CHAPTERS[path].view(run, CHAPTERS[path].options(**options))


def captions(path, domain, **options):
    parts = json.loads(view_of(path, domain, **options).packed)
    return [part["caption"] for part in parts if isinstance(part, dict) and "caption" in part]


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", sweeping(EXAMPLES, {"tiger", "probability-clock", "io-oom", "lake"})
)
def test_every_chapter_opens_on_every_built_in_with_no_complaint_of_rounding(name):
    for path in CHAPTERS:
        assert not any("rounding" in text or "Lemma" in text for text in captions(path, name))


@pytest.mark.slow
def test_a_markov_order_is_called_exact_from_the_model():
    exact = ["is exact" in text for text in captions("markov", "cycle-5", order=5)]
    assert exact == [False] * 4 + [True] * 2
    assert all("not exact" in text for text in captions("markov", "lock-40", order=2))


@needs_models
def test_a_walk_that_ends_in_a_terminal_state_proves_nothing():
    assert all("not exact" in text for text in captions("markov", public("grl_tiger.POMDP")))


@needs_models
@pytest.mark.slow
def test_an_oom_is_made_of_a_domain_with_many_observations():
    assert "An OOM of the same size" in captions("oom", public("tiger-grid.POMDP"))[0]


def test_the_clock_is_not_called_a_pomdp_and_tiger_is():
    assert not any("POMDP" in text for text in captions("factors", "probability-clock"))
    assert "tiger is a POMDP" in captions("orbit", "tiger")[0]


def test_the_oom_opens_on_an_action_that_shows_something():
    assert view_of("oom", "shuttle").facts["rank"] > 1


def test_a_domain_with_no_nonlinear_model_is_told_so():
    assert "none here for tiger" in captions("nonlinear", "tiger")[0]


@pytest.mark.slow
def test_a_wide_alphabet_is_cut_to_fit_and_only_a_chosen_length_is_refused():
    rng = np.random.default_rng(0)
    wide = psrviz.from_arrays(rng.dirichlet([1, 1], (12, 2)), rng.dirichlet([1] * 30, (12, 2)))
    assert "regenerates all" in captions("linear", wide)[0]
    with pytest.raises(InputError, match="Length 2 would not fit"):
        view_of("factors", wide, length=2)


@pytest.mark.parametrize(
    ("values", "written"),
    [
        ([0, 0, 0, 0, 0, 0, 0.2], "0.2 = 0.2"),
        ([0.3725, 0.3725], "0.3725 + 0.3725 = 0.745"),
        ([1 / 3] * 3, "0.3333 + 0.3333 + 0.3333 ≈ 1"),
        ([0.125] * 8, "0.125 + 0.125 + 0.125 + 0.125 + 0.125 + 0.375 (from 3 more tests) = 1"),
    ],
)
def test_a_sum_shows_the_terms_that_make_it(values, written):
    assert "".join(written_sum(np.array(values))) == written


def test_a_bound_is_rounded_up_and_a_large_gap_is_not_agreement():
    assert agreement(1.4e-15) == "agree to within 2e-15"
    assert agreement(0.03).startswith("differ")


def panel(view, name):
    return frames_of(view)[-1]["panels"][name]


def test_the_caption_counts_the_errors_that_the_picture_shows():
    view = view_of("linear", "network", drop=7)
    printed = np.ravel(panel(view, "Its errors")["data"][0]["text"])
    shown = int(np.count_nonzero(~np.isin(printed, ["0", "≈0"])))
    assert view.facts["broken"] == shown
    assert f", {shown} of {printed.size} entries" in captions("linear", "network", drop=7)[0]


@needs_models
def test_a_psr_that_rounding_has_spoiled_is_not_said_to_regenerate_all():
    assert "regenerates all" not in captions("linear", public("../hard/complete-negative.pomdp"))[0]


def test_only_the_core_tests_that_exist_can_be_taken_away():
    reply = menu.answer("linear", {"domain": "paint"}, Immediate())
    offered = str(reply.request.page.toolbar(reply.request))
    assert re.findall(r"Take away test (\d+)", offered) == ["1", "2"]


def test_a_walk_that_misses_the_error_is_explained():
    assert "walk" in captions("markov", "lock-20", order=6)[-1]
    assert "walk" not in captions("markov", "float-reset", order=3)[-1]


def test_actions_can_be_typed_by_their_codes():
    assert captions("io-oom", "tiger", actions="L") == captions("io-oom", "tiger", actions="listen")
