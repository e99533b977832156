from dataclasses import dataclass

import numpy as np
import pytest

from psrviz import InputError
from psrviz.options import Options, choice, flag, number, text, whole


@dataclass(frozen=True)
class Small(Options):
    side: str = choice("front", ("front", "back"), "Side", "")
    count: int = whole(5, 1, 10**9, "Count", "")


@dataclass(frozen=True)
class Large(Small):
    share: float | None = number(None, lambda x: x >= 0, "from 0 up", "Share", "")
    on: bool = flag("On", "")
    words: str = text("Words", "")

    def applies(self, name):
        return name != "words" or self.on


def test_options_survive_a_url():
    options = Large("back", 10**9, 0.0, True, "a b")
    assert Large.from_query(options.query()) == (options, [])
    assert Large().query() == {}


@pytest.mark.parametrize("given", [1000, 1e3, "1e3", "1000", np.int64(1000)])
def test_a_whole_number_may_be_written_in_any_way(given):
    assert repr(Small(count=given).count) == "1000"


BAD = [
    ("side", "up"),
    ("count", "0"),
    ("count", "1.5"),
    ("count", "inf"),
    ("count", "9" * 5000),
    ("share", "nan"),
    ("share", "-1"),
    ("on", "maybe"),
]


@pytest.mark.parametrize(("name", "given"), BAD, ids=lambda value: value[:9])
def test_a_bad_value_in_a_url_is_ignored_with_a_message(name, given):
    options, (problem,) = Large.from_query({name: given})
    assert options == Large()
    assert problem.startswith(f"Ignored {name}")


@pytest.mark.parametrize("name", Large.declared())
@pytest.mark.parametrize("given", [object(), [], 1j], ids=type)
def test_a_value_of_the_wrong_type_is_refused(name, given):
    with pytest.raises(InputError, match=name):
        Large(**{name: given})


def test_an_option_that_does_not_apply_is_dropped():
    assert Large.from_query({"words": "a", "side": "back"})[0].query() == {"side": "back"}


def test_a_part_has_only_its_own_options():
    assert Large(side="back", on=True).part(Small) == Small("back")
