"""The syntax of Cassandra's format: text in, statements out. Meaning is the reader's job."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from psrviz.errors import InputError, quoted

FIELDS = {"T": 3, "O": 3, "OO": 4, "R": 4}
"""The most colon-separated fields that each table's statements take."""

KEYS = {"discount", "values", "states", "actions", "observations", "start", *FIELDS}
STARTS = {"start include", "start exclude"}
KEYWORDS = ("uniform", "identity", "reset")
"""Words that stand for a row or a matrix of probabilities."""

_MISSPELLED = {key.lower().rstrip("s"): key for key in KEYS | STARTS}
_COMMENT_OR_COMMA = re.compile(r"#[^\n]*|,(?=\s|$)")
_JOINED_STAR = re.compile(r":\s*\*(?=[-+.\d]|uniform\b|identity\b|reset\b)")
_SEGMENT = re.compile(r"([^:]*)(:?)")


class Statement(NamedTuple):
    """`key: fields[0] : fields[1] : words…`. The first word may be one more field."""

    key: str
    line: int
    fields: list[str]
    words: list[str]
    tail: str
    """The text that `words` came from."""
    tail_line: int
    """The line on which that text starts."""

    def line_of(self, word: int) -> int:
        return self.lines_of([word])[0]

    def lines_of(self, words: Iterable[int]) -> list[int]:
        """The line on which each of these words stands."""
        seen = list(accumulate(len(line.split()) for line in self.tail.split("\n")))
        return [self.tail_line + bisect_right(seen, word) for word in words]


def statements(text: str) -> Iterator[Statement]:
    """Split at colons, since line breaks mean nothing and any keyword may also be a name."""
    text = _COMMENT_OR_COMMA.sub("", text)
    text = _JOINED_STAR.sub(r"\g<0> ", text)
    key, key_line, line = "", 1, 1
    fields: list[str] = []
    for match in _SEGMENT.finditer(text):
        segment, colon = match.groups()
        words, end_line = segment.split(), line + segment.count("\n")
        if colon and len(words) == 1 and len(fields) < FIELDS.get(key, 0):
            fields.append(words[0])
        elif colon and key and not _known(key) and end_line == line and KEYS.isdisjoint(words[-1:]):
            pass  # another tool's statement may have fields too
        else:
            following = _take_key(words, segment, end_line) if colon else ""
            statement = Statement(key, key_line, fields, words, segment, line)
            if key:
                yield statement
            elif words:
                expected = "Expected a key with its colon, such as 'states:'"
                raise InputError(f"{expected}, not {quoted(words[0])}.", statement.line_of(0))
            key, key_line, fields = following, end_line, []
        if not colon:
            return
        line = end_line


def _known(key: str) -> bool:
    return key in KEYS or key in STARTS


def _take_key(words: list[str], segment: str, line: int) -> str:
    """Remove from the end of `words` the key of the statement that follows."""
    if not words:
        raise InputError("There is a colon with no key or name before it.", line)
    if words[-1] in KEYS:
        return words.pop()
    _, own_line, last_line = segment.rstrip().rpartition("\n")
    if " ".join(words[-2:]).lower() in STARTS:
        length = 2
    else:  # another tool's key can be a few words, as in `atom 0 :`
        length = len(last_line.split()) if own_line and len(last_line.split()) <= 3 else 1
    key = " ".join(words[-length:])
    del words[-length:]
    # Skipping a mistyped key as another tool's would quietly change the model.
    first = key.split()[0].lower().rstrip("s")
    meant = _MISSPELLED.get(key.lower().rstrip("s")) or _MISSPELLED.get(first)
    if meant and not _known(key):
        raise InputError(f"Unknown key {quoted(key + ':')}. Did you mean '{meant}:'?", line)
    if not key[0].isalpha():
        raise InputError(f"Expected a key such as 'T' before the colon, not {quoted(key)}.", line)
    return key
