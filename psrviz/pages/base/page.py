"""A page, declared once, and the request that names one run on it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from psrviz.options import Options, as_text
from psrviz.pages.base.context import Context
from psrviz.pages.base.view import View
from psrviz.systems.system import System
from psrviz.web.text import Node

O = TypeVar("O", bound=Options)

GROUPS = ("Explore", "Study", "From data", "Your own")
"""What a user comes to do. A menu entry's position gives its group: 0 to 99 is the first."""

Message = Mapping[str, Any]
"""What a button or a control sends to the shell. web/types.d.ts declares its keys."""


@dataclass(frozen=True)
class Request(Generic[O]):
    """All that decides what is on show. Its caption, downloads and link come from this alone."""

    page: "Page[O]"
    options: O
    domain: str = ""
    """As the URL has it: a built-in's name, or a reference to one of the user's models."""
    model: System | None = None

    @property
    def system(self) -> System:
        """The domain's system, on a page that has a domain."""
        assert self.model
        return self.model

    def query(self) -> dict[str, str]:
        return ({"domain": self.domain} if self.domain else {}) | self.options.query()


@dataclass(frozen=True, eq=False)
class Page(Generic[O]):
    """Its URL keys are its options. Each is in the toolbar, or else under Options."""

    path: str
    title: str
    options: type[O]
    view: Callable[[Request[O], Context], View] | None = None
    """Called for every reply, so it leaves real work to the context. It may raise InputError."""
    toolbar: Callable[[Request[O]], Sequence[Node | str]] = lambda _: ()
    """Controls and buttons. An option's name stands for its usual control."""
    example: str = "tiger"
    """The domain to open on. A page without one has no domain."""
    per_domain: tuple[str, ...] = ()
    """Options that mean nothing in another domain. Those that are free text never do."""
    per_file: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For an option that names a file, the options that belong to that file.

    The browser remembers them with the file, and never carries them over to another.
    """
    note: Callable[[Request[O], Context], Node | None] = lambda *_: None
    """Text for above the player."""
    live: tuple[str, ...] = ()
    """The options that the browser may change without asking Python: see `web.scene.Live`."""
    undoable: tuple[str, ...] = ()
    """The options whose changes the messages `undo` and `redo` walk through."""
    former_paths: tuple[str, ...] = ()
    """Where released links expect it."""
    judges: str = ""
    """The option that names the file on which the page gives a verdict. When a file is refused,
    the last verdict is taken off, so that it is not mistaken for that file's."""
    editor: Callable[[Request[O]], Mapping[str, object] | None] = lambda _: None
    """The `name` and `text` of a model to edit beside the player, with the `maze` that it is if
    it is one, or a `refusal`."""

    @property
    def domain_options(self) -> tuple[str, ...]:
        """The options that go back to their defaults when the domain changes."""
        typed = (name for name, option in self.options.declared().items() if option.kind == "text")
        return *typed, *self.per_domain

    @property
    def defaults(self) -> dict[str, str]:
        """The default of each option, as a URL would have it."""
        return {name: as_text(getattr(self.options, name)) for name in self.options.declared()}

    @property
    def subjects(self) -> dict[str, tuple[str, ...]]:
        """For the domain and for each file, the options that belong to it."""
        return ({"domain": self.domain_options} if self.example else {}) | dict(self.per_file)


@dataclass(frozen=True)
class MenuEntry:
    """Each page's folder has one, as its ENTRY. Several pages become its chapters."""

    position: int
    title: str
    pages: tuple[Page[Any], ...]

    @property
    def group(self) -> str:
        """The heading that it stands under in the menu."""
        return GROUPS[min(self.position // 100, len(GROUPS) - 1)]
