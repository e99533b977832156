import pytest

from psrviz import InputError
from psrviz.teaching.lesson import read_lesson
from psrviz.views.settings import Settings

CARD = 'title = "T"\n[[card]]\ntext = "Rank {rank}."\nview = "%s"\n'


def test_a_card_takes_a_copied_link(tmp_path):
    text = CARD % "http://localhost:8501/track?domain=paint&walk=5&time=2"
    (tmp_path / "l.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    (card,) = read_lesson(tmp_path / "l.toml").cards
    assert (card.page, card.settings, card.place["time"]) == (
        "track",
        Settings(domain="paint", walk=5),
        "2",
    )
    assert card.filled({"rank": 2}) == "Rank 2."
    with pytest.raises(InputError, match="Did you mean 'ranks'"):
        card.filled({"ranks": 2})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('title = "T"\ntext = oops', "line 2"),
        ('title = "T"', "at least one"),
        ('title = "T"\n[[card]]\ntext = "x"', "Card 1 needs"),
        (CARD % "/trak", "Card 1: .*Did you mean 'track'"),
        (CARD % "/?domain=tigr", "Card 1: .*Did you mean 'tiger'"),
        (CARD % "/?tolerence=1", "Card 1: .*Did you mean 'tolerance'"),
        (CARD % "/?seed=x", "Card 1: .*seed"),
    ],
)
def test_a_faulty_lesson_is_explained(tmp_path, text, message):
    (tmp_path / "l.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_lesson(tmp_path / "l.toml")
