import os
import re
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

import psrviz
from psrviz import InputError
from psrviz.cli import main
from psrviz.pages import menu
from psrviz.pages.base.context import Immediate, Launch
from psrviz.pages.lessons.checks import lessons_with, mistakes_in
from psrviz.teaching.lesson import built_in_lessons, read_lesson
from tests.pages.scenes import frames_of, words

CARD = 'title = "T"\n[[card]]\ntext = "Rank {rank}."\nview = "%s"\n'
LESSONS, CONTEXT = built_in_lessons(), Immediate()

TERMS = [
    r"histor(y|ies)",
    r"tests?",
    r"PSR",
    r"prediction vectors?",
    r"Z",
    r"rank",
    r"dimension",
    r"singular values?",
    r"AD",
    r"cutoff",
]
"""In the order in which the lessons define them."""


def lesson_file(tmp_path, text):
    (tmp_path / "mine.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    return str(tmp_path / "mine.toml")


def opened(path, **query):
    context = Immediate(Launch(lessons=lessons_with([path])))
    return menu.answer("lessons", {"lesson": "mine", **query}, context)


def test_a_card_of_the_first_form_takes_a_copied_link(tmp_path):
    link = "http://localhost:8501/course/track?domain=paint&walk=5&time=2"
    reply = opened(lesson_file(tmp_path, CARD % link + 'note = "mine"\nshow = 3'))
    assert (reply.request.page.path, reply.request.options.walk) == ("track", 5)
    assert (reply.place["time"], reply.problems) == ("2", ())
    assert "Rank 2." in words(reply.note)


def test_a_card_chooses_panels_highlights_and_steps(tmp_path):
    keys = 'show = ["Matrix Z"]\nhighlight = ["row ∅"]\nsteps = 2'
    (card,) = read_lesson(lesson_file(tmp_path, "version = 2\n" + CARD % "/" + keys)).cards
    assert (card.show, card.highlight, card.steps) == (("Matrix Z",), ("row ∅",), 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('title = "T"\ntext = oops', "line 2"),
        ('title = "T"', "at least one"),
        ('title = "T"\n[[card]]\ntext = "x"', "Card 1 needs"),
        (CARD % "/trak", "card 1: .*Did you mean 'track'"),
        (CARD % "/?domain=tigr", "card 1: .*Did you mean 'tiger'"),
        (CARD % "/?tolerence=1", "card 1: .*Did you mean 'tolerance'"),
        (CARD % "/track?seed=x", "card 1: .*seed"),
        ("version = 4\n" + CARD % "/", "newer psrviz"),
        ("version = 2\n" + CARD % "/" + "shwo = []", "Card 1: .*Did you mean 'show'"),
        ("version = 2\n" + CARD % "/" + 'show = "Rank"', "Card 1: show must be a list"),
    ],
)
def test_a_faulty_lesson_is_explained(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        lessons_with([lesson_file(tmp_path, text)])


def test_unknown_names_are_reported_and_the_others_filled(tmp_path):
    text = (CARD % "/").replace("{rank}", "{rank} {rnak} {witness}") + 'show = ["Matrx Z"]'
    reply = opened(lesson_file(tmp_path, text))
    assert "Rank 2 {rnak} none." in words(reply.note)
    assert re.search("Did you mean 'rank'.*Did you mean 'Matrix Z'", " ".join(reply.problems))


MISTAKES = {
    CARD % "/" + 'highlight = ["row listen hear-lift"]': "listen hear-left",
    CARD % "/" + 'steps = 1\nslide = "drug"': "drag",
    CARD % "/?iteration=1&step=cutt": "cutt",
    CARD % "/" + "step = 2": "steps",
    CARD % "/" + '[[crad]]\ntext = "x"\nview = "/"': "crad",
    CARD.replace("rank}", "rnak}") % "/": "rank",
    CARD % "/track?history=listen+roar": "roar",
    CARD % "/?domain=yours2": "yours2",
}


@pytest.mark.parametrize(("text", "named"), MISTAKES.items(), ids=MISTAKES.values())
def test_a_mistake_is_named_and_no_site_is_built_with_it(tmp_path, text, named):
    path = lesson_file(tmp_path, text)
    done = CliRunner().invoke(main, ["site", str(tmp_path / "site"), "--lesson", path])
    assert (done.exit_code, (tmp_path / "site").exists()) == (2, False)
    assert f"'{named}'" in done.stderr


def test_a_card_can_show_the_second_model_by_a_link_from_a_site(tmp_path):
    link = "file:///course/explorer.html#/?domain=yours2&iteration=1"
    models = {"yours": psrviz.load("tiger"), "yours2": psrviz.load("float-reset")}
    context = Immediate(Launch("", models, lessons_with([lesson_file(tmp_path, CARD % link)])))
    assert list(mistakes_in("mine", context)) == []
    assert "Rank 5." in words(menu.answer("lessons", {"lesson": "mine"}, context).note)


@pytest.mark.parametrize("name", ["index.html", "explorer.html"])
def test_a_site_does_not_write_over_the_users_own_pages(tmp_path, name):
    (tmp_path / name).write_text("<title>Mine</title>")
    assert CliRunner().invoke(main, ["site", str(tmp_path)]).exit_code == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["<title>Mine</title>"]


def test_a_card_tells_the_browser_what_its_words_are_about(tmp_path):
    reply = opened(lesson_file(tmp_path, CARD % "/?domain=cycle-5"), domain="cycle-5", repair="1")
    assert reply.query() == reply.card["subject"] | {"repair": "1"}
    assert "answer" not in reply.card["free"]
    assert "answer" in opened(lesson_file(tmp_path, CARD % "/your-turn")).card["free"]


@pytest.mark.slow
@pytest.mark.parametrize("name", LESSONS)
def test_every_built_in_card_has_its_numbers_and_its_panels(name):
    context = CONTEXT
    assert list(mistakes_in(name, context)) == []
    for number, card in enumerate(LESSONS[name].cards, 1):
        reply = menu.answer("lessons", {"lesson": name, "card": str(number)}, context)
        assert not re.search(r"[{}]|Lemma|\de-1\d", words(reply.note))
        drawn = {
            panel.removeprefix("_")
            for frame in frames_of(reply.view, **reply.request.query() | {"walk": 2})
            for panel, content in frame["panels"].items()
            if content
        }
        explaining = {"Cell", "Why", "Factors", "Sums"} if "cell" in card.query else set()
        assert {*card.show, *card.then} <= drawn | explaining | {"Caption"}


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_opens_with_at_most_two_panels(name):
    assert 1 <= len(set(LESSONS[name].cards[0].show) - {"Caption", "foot"}) <= 2


@pytest.mark.parametrize("names", [["predictions", "rank", "discovery"], ["lecture"]], ids=str)
def test_no_term_comes_before_those_that_define_it(names):
    cards = [card for name in names for card in LESSONS[name].cards]
    texts = [re.sub(r"\{\w+\}", "", " ".join([card.text, *card.show])) for card in cards]
    firsts = [
        next(i for i, text in enumerate(texts) if re.search(rf"(?i)\b{term}\b", text))
        for term in TERMS
    ]
    assert firsts[:6] == sorted(firsts[:6])
    assert min(firsts[6:]) >= firsts[5]
    assert firsts[0] > 0


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_ctrl_c_stops_a_site_and_writes_no_page(tmp_path):
    command = [sys.executable, "-m", "psrviz", "site", tmp_path]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        start_new_session=True,
        # A shell's background job ignores Ctrl-C, and its children would inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as building:
        building.stderr.readline()  # the workers have started
        os.killpg(building.pid, signal.SIGINT)
        said = building.stderr.read().decode()
    assert (building.returncode, list(tmp_path.iterdir())) == (130, [])
    assert "Traceback" not in said


def test_a_guess_is_checked_with_its_card(tmp_path):
    def mistakes(keys):
        (tmp_path / "own.toml").write_text("version = 3\n" + CARD % "/" + keys)
        lessons = {"own": read_lesson(tmp_path / "own.toml")}
        return " ".join(mistakes_in("own", Immediate(Launch(lessons=lessons))))

    assert not mistakes('answer = "{rank}"\nchoices = ["1", "2"]\nthen = ["World"]')
    assert "none of its choices" in mistakes('answer = "{rank}"\nchoices = ["1", "3"]')
    assert "'rnak'" in mistakes('answer = "{rnak}"')
    assert "'Wrold'" in mistakes('answer = "2"\nthen = ["Wrold"]')
    with pytest.raises(InputError, match="choices needs an answer"):
        mistakes('choices = ["1"]')
