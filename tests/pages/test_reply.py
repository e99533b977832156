import pytest

from psrviz.pages import menu
from psrviz.pages.base import toolbar
from psrviz.pages.base.context import File, Immediate, Launch
from psrviz.pages.base.controls import options_set_by
from psrviz.pages.base.page import Request
from psrviz.pages.base.reply import Reply
from psrviz.systems.catalogue import built_in

BAD = File("bad.pomdp", b"states: 2\nactions: stir\nobservations: 1\nT: Stir identity")
CONTEXT = Immediate(files={"yours-bad": BAD})
SHOWN = [page for path, page in menu.by_path().items() if path != "lessons"]


@pytest.mark.parametrize("page", SHOWN, ids=lambda page: page.path)
def test_every_option_that_applies_has_a_control(page):
    model = built_in(page.example) if page.example else None
    request = Request(page, page.options(), page.example, model)
    reply = Reply(request, note=page.note(request, CONTEXT) if page.live else None)
    controls = ["div", {}, reply.note, *toolbar.controls(reply, Launch(), [])]
    applying = {name for name in page.options.declared() if request.options.applies(name)}
    assert applying <= set(options_set_by(controls))


def test_another_pages_options_do_not_apply():
    reply = menu.answer("", {"domain": "paint", "samples": "300", "history": "x"}, CONTEXT)
    assert (reply.query(), reply.problems) == ({"domain": "paint"}, ())
    query = {"domain": "paint", "extend": "back", "samples": "300"}
    assert menu.answer("track", query, CONTEXT).query() == {"domain": "paint", "extend": "back"}


def test_a_mistyped_domain_leaves_the_last_one_on_show():
    before = {"domain": "paint", "extend": "back"}
    reply = menu.answer("", {"domain": "chese"}, CONTEXT, before)
    assert reply.query() == before
    assert "Did you mean 'cheese'" in reply.problems[0]


def test_a_link_loses_only_the_option_that_is_refused():
    query = {"domain": "tiger", "history": "listen hear-left", "test": "roar"}
    reply = menu.answer("track", query, CONTEXT)
    assert reply.query() == {"domain": "tiger", "history": "listen hear-left"}
    assert "'roar'" in reply.problems[0]
    assert reply.view


def test_a_refused_file_has_its_own_line_quoted():
    reply = menu.answer("edit", {"domain": "yours-bad"}, CONTEXT, {"domain": "paint"})
    assert (reply.request.domain, reply.refused.line) == ("paint", 4)
    assert reply.problems[0].endswith("Line 4 reads: T: Stir identity")


@pytest.mark.parametrize("domain", ["/etc/passwd", "../domains/tiger.pomdp", "README.md"])
def test_a_domain_is_never_a_path(domain):
    assert "There is no domain" in menu.answer("", {"domain": domain}, CONTEXT).problems[0]


def test_a_file_that_is_not_here_is_asked_for_and_the_link_kept():
    query = {"domain": "yours-0123", "extend": "back"}
    reply = menu.answer("", query, CONTEXT)
    assert (reply.missing, reply.view, reply.query()) == ("yours-0123", None, query)


def test_results_are_cached_by_every_argument():
    context, calls = Immediate(), []

    def count(*arguments):
        calls.append(arguments)
        return [len(calls)]

    one, other = (context.compute("", count, built_in(name)) for name in ("tiger", "paint"))
    assert context.compute("", count, built_in("tiger")) is one
    assert [context.compute("", count, each) for each in (one, other, one)] == [[3], [4], [3]]
