"""Options, each declared once as a field of a frozen dataclass.

A field holds its default, its check and its help. The API's default, the command's flag, the key
in the URL and the control on the page all follow from it.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from math import inf, isfinite
from numbers import Integral
from typing import Any, Literal, Self, TypeVar

from psrviz.errors import InputError, quoted, suggestion

T = TypeVar("T")
Part = TypeVar("Part", bound="Options")

MAX_CHARACTERS = 50_000


@dataclass(frozen=True)
class Option:
    """What is known of one option, apart from its name and its default."""

    kind: Literal["choice", "flag", "number", "text", "file"]
    label: str
    help: str
    expected: str
    """Completes the sentence "It must be …"."""
    convert: Callable[[Any], Any]
    """From a value, or its text, to the value. It raises ValueError or TypeError on a bad one."""
    offered: Mapping[Any, str] = field(default_factory=dict)
    """The values that a control offers, with their labels."""

    def checked(self, name: str, given: object) -> Any:
        """The value that `given` stands for, or an InputError that says what was expected."""
        try:
            return self.convert(given)
        except (ValueError, TypeError, KeyError, OverflowError):
            shown = quoted(str(given))
            if self.kind == "choice":
                hint = suggestion(str(given), self.offered)
                raise InputError(f"Unknown value {shown} for {name}. {hint}") from None
            raise InputError(f"The option {name} must be {self.expected}, not {shown}.") from None


@dataclass(frozen=True)
class Options:
    """A checked, hashable set of options. Subclasses declare them with the functions below."""

    def __post_init__(self) -> None:
        for name, option in self.declared().items():
            value = getattr(self, name)
            if value is not getattr(type(self), name):
                object.__setattr__(self, name, option.checked(name, value))

    @classmethod
    def declared(cls) -> dict[str, Option]:
        """The options by name. `cls.name` is the default of each."""
        return {each.name: each.metadata["option"] for each in fields(cls) if each.metadata}

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> tuple[Self, list[str]]:
        """The options that a URL gives, and a message for each value that had to be ignored."""
        values, problems = {}, []
        for name, option in cls.declared().items():
            if given := query.get(name, "").strip():
                try:
                    values[name] = option.checked(name, given)
                except InputError:
                    problems.append(
                        f"Ignored {name} {quoted(given)}: it must be {option.expected}."
                    )
        options = cls(**values)
        return cls(**{name: values[name] for name in values if options.applies(name)}), problems

    def query(self) -> dict[str, str]:
        """The options that differ from their defaults, as a URL has them."""
        return {
            name: as_text(value)
            for name in self.declared()
            if (value := getattr(self, name)) != getattr(type(self), name)
        }

    def applies(self, name: str) -> bool:
        """Whether an option matters, given the others. If not, a page drops and hides it."""
        return True

    def part(self, kind: type[Part]) -> Part:
        """Only the options that the base class `kind` declares."""
        return kind(**{name: getattr(self, name) for name in kind.declared()})


def as_text(value: object) -> str:
    """An option's value as a URL has it."""
    if isinstance(value, bool):
        return str(int(value))
    return "" if value is None else str(value)


def choice(default: T, known: Iterable[str] | Mapping[str, str], label: str, help: str) -> T:
    """One of some names. A mapping gives each its label."""
    labels = dict(known) if isinstance(known, Mapping) else {name: name for name in known}
    names = {name: name for name in labels}
    return _field(
        default, Option("choice", label, help, " or ".join(labels), names.__getitem__, labels)
    )


def flag(label: str, help: str) -> bool:
    """On or off, and off by default."""
    meanings = {"1": True, "true": True, "0": False, "false": False}
    return _field(False, Option("flag", label, help, "1 or 0", lambda x: meanings[str(x).lower()]))


def whole(
    default: T,
    low: int,
    high: float,
    label: str,
    help: str,
    offered: Mapping[Any, str] | None = None,
) -> T:
    """A whole number from `low` to `high`, which may be infinite. It may be written as 1e6."""

    def convert(given: Any) -> int:
        exact = isinstance(given, Integral) or (isinstance(given, str) and given.isdecimal())
        value = int(given) if exact else float(given)
        if value % 1 or not low <= value <= high:
            raise ValueError
        return int(value)

    expected = f"a whole number from {low} {'up' if high == inf else f'to {high:,}'}"
    return _field(default, Option("number", label, help, expected, convert, offered or {}))


def number(
    default: T,
    accepts: Callable[[float], bool],
    expected: str,
    label: str,
    help: str,
    offered: Mapping[Any, str] | None = None,
) -> T:
    """A finite number that `accepts` allows."""

    def convert(given: Any) -> float:
        if not (isfinite(value := float(given)) and accepts(value)):
            raise ValueError
        return value

    return _field(default, Option("number", label, help, expected, convert, offered or {}))


def text(label: str, help: str) -> str:
    """Free text, empty by default."""
    return _field("", Option("text", label, help, f"at most {MAX_CHARACTERS:,} characters", _text))


def file(
    label: str, help: str, default: str = "", built_in: Mapping[str, str] | None = None
) -> str:
    """A reference to one of the user's files, or else one of the names in `built_in`."""
    return _field(default, Option("file", label, help, "one of your files", _text, built_in or {}))


def random_seed(help: str = "Fixes every random choice.") -> int:
    """The option `seed`."""
    return whole(0, 0, inf, "Seed", help)


def like(options: type[Options], name: str, default: T) -> T:
    """An option that is checked and described as another class's is."""
    return _field(default, options.declared()[name])


def _text(given: Any) -> str:
    if not isinstance(given, str) or len(given) > MAX_CHARACTERS:
        raise ValueError
    return given


def _field(default: T, option: Option) -> T:
    return field(default=default, metadata={"option": option})
