"""The names of states, actions and observations."""

from collections import Counter
from collections.abc import Iterable, Mapping

from psrviz.errors import InputError, quoted, suggestion


def as_name(label: object) -> str:
    """Any label as text. A tuple reads the same whether it holds Python's numbers or NumPy's."""
    text = f"({', '.join(map(as_name, label))})" if isinstance(label, tuple) else str(label)
    return text.encode(errors="replace").decode()


class Names:
    """One name space: a member is given by its name, or by its index from 0."""

    def __init__(self, kind: str, names: Iterable[str]) -> None:
        self.kind = kind
        self.names = tuple(names)
        self.indices = {name: i for i, name in enumerate(self.names)}
        # Beside names such as 1 2 3, an index would be ambiguous.
        self.renumbered = any(n.isdecimal() and n != str(i) for n, i in self.indices.items())
        if not self.renumbered:
            self.indices.update({str(i): i for i in range(len(self.names))})

    def __len__(self) -> int:
        return len(self.names)

    def find(self, word: str) -> int | None:
        if word not in self.indices and word.isdecimal() and not self.renumbered:
            word = word.lstrip("0") or "0"
        return self.indices.get(word)

    def index(self, word: str, line: int | None = None) -> int:
        if (index := self.find(word)) is None:
            hint = suggestion(word, self.names)
            raise InputError(f"Unknown {self.kind} {quoted(word)}. {hint}", line)
        return index


def listed_names(kind: str, given: Iterable[object]) -> list[object]:
    """The user's names, which must come in an order."""
    if isinstance(given, Mapping | set) or not isinstance(given, Iterable):
        raise InputError(f"{kind} must be a list of names, not {quoted(repr(given))}.")
    return list(given)


def checked_names(kind: str, given: Iterable[object], count: int | None = None) -> tuple[str, ...]:
    """The user's names as text. They must differ, and there must be `count` if that is given."""
    names = tuple(map(as_name, listed_names(kind, given)))
    if count is not None and len(names) != count:
        raise InputError(f"The arrays have {count} {kind}, but {len(names)} names were given.")
    if not names:
        raise InputError(f"There are no {kind}.")
    for name, times in Counter(names).items():
        if times > 1 or not name:
            raise InputError(
                f"Among the {kind}, {quoted(name)} is {'repeated' if name else 'empty'}."
            )
    return names
