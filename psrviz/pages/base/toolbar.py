"""The toolbar of a request: its domain, every one of its options, the user's files, downloads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from psrviz.options import Options, as_text
from psrviz.pages.base.context import Launch
from psrviz.pages.base.controls import (
    bare_select,
    control,
    control_with_help,
    menu,
    number_box,
    options_set_by,
)
from psrviz.pages.base.domains import YOURS, is_reference
from psrviz.pages.base.page import MenuEntry, Page, Request
from psrviz.pages.base.view import Download
from psrviz.systems.catalogue import EXAMPLES
from psrviz.systems.families import FAMILIES
from psrviz.web.text import Node, button, node, paragraph, row, span

MODEL_HELP = "A .pomdp or .mdp file, which may be gzipped."


@dataclass(frozen=True)
class Stored:
    """A file that the user's browser keeps."""

    reference: str
    name: str
    option: str
    """The option that it is a value for: `domain`, or one of kind "file"."""


def chapters(entry: MenuEntry, shown: Page[Any], domain: str) -> list[Node]:
    """A way between the pages that share an entry of the menu."""
    if len(entry.pages) == 1:
        return []
    if len(entry.pages) > 3:
        titles = {page.path: f"{i}. {page.title}" for i, page in enumerate(entry.pages, 1)}
        # Each chapter opens on its own example, unless the user has picked another domain.
        message = {"fresh": True, "set": {"domain": "" if domain == shown.example else domain}}
        return [bare_select("page", "Chapter", titles, shown.path, message)]
    links = (
        node("a", "", page.title, page=page.path, **{"aria-current": str(page is shown).lower()})
        for page in entry.pages
    )
    return [node("div", "chapters", *links)]


def controls(request: Request[Any], launch: Launch, stored: Sequence[Stored]) -> list[Node]:
    """Nothing that shapes the run is left out: what the page does not place is under Options."""
    page, options = request.page, request.options
    nodes = list(_domain(request, launch, stored)) if page.example else []
    nodes += [_file_select(request, name, stored) for name in _file_options(options)]
    if request.model or not page.example:
        placed = page.toolbar(request)
        nodes += [control(options, each) if isinstance(each, str) else each for each in placed]
    shown = {name for each in nodes for name in options_set_by(each)}
    rest = [name for name in options.declared() if name not in shown and options.applies(name)]
    return [*nodes, _options_menu(options, rest)] if rest else nodes


def files_menu(request: Request[Any], stored: Sequence[Stored]) -> Node:
    declared = request.options.declared()
    wanted = {
        name: (declared[name].label, declared[name].help) for name in _file_options(request.options)
    }
    if request.page.example:
        wanted["domain"] = "Model", MODEL_HELP
    openers = (
        node(
            "label",
            "upload",
            node("strong", "", f"{label}. "),
            span(help, "muted"),
            node("input", "", type="file", sets=name, send=_resetting(request, name)),
        )
        for name, (label, help) in wanted.items()
    )
    kept = (
        row(
            paragraph(file.name),
            button("Save", {"save": file.reference}),
            button("Remove", {"remove": file.reference}),
        )
        for file in stored
    )
    privacy = paragraph(
        "Your files are kept in this browser, and nobody else sees them.", style="muted"
    )
    return menu("Your files", *openers, *kept, privacy)


def downloads_menu(downloads: Sequence[Download]) -> Node:
    items = [button(each.label, {"download": each.label}) for each in downloads]
    hint = "Point at a figure to save it as SVG or PNG." if items else "There is nothing yet."
    return menu("Download", *items, paragraph(hint, style="muted"))


def _domain(request: Request[Any], launch: Launch, stored: Sequence[Stored]) -> Iterator[Node]:
    domain, message = request.domain, _resetting(request, "domain")
    names = {name: name for name in EXAMPLES}
    names |= {
        key: f"{model.name} (yours)" for key, model in launch.models.items() if key not in EXAMPLES
    }
    names |= {f.reference: f"{f.name} (yours)" for f in stored if f.option == "domain"}
    if is_reference(domain) or domain == YOURS:
        names.setdefault(domain, request.model.name if request.model else "a file")
    yield bare_select("domain", "Domain", names, domain, message)
    stem, _, size = domain.rpartition("-")
    if stem in FAMILIES and request.model:
        family = FAMILIES[stem]
        limits = {"min": family.sizes[0], "max": family.sizes[-1]}
        yield number_box("domain", family.letter, int(size), message, prefix=f"{stem}-", **limits)


def _resetting(request: Request[Any], name: str) -> dict[str, Any]:
    """What is sent along with a change of domain or of file."""
    is_subject = name == "domain" or not request.page.example
    return {"set": dict.fromkeys(request.page.domain_options if is_subject else (), "")}


def _file_options(options: Options) -> list[str]:
    declared = options.declared().items()
    return [name for name, option in declared if option.kind == "file" and options.applies(name)]


def _file_select(request: Request[Any], name: str, stored: Sequence[Stored]) -> Node:
    options = request.options
    option, value = options.declared()[name], getattr(options, name)
    names = (
        dict(option.offered)
        if getattr(type(options), name)
        else {"": f"{option.label}: none", **option.offered}
    )
    names |= {file.reference: file.name for file in stored if file.option == name}
    names.setdefault(value, "a file")
    return bare_select(name, option.label, names, value, _resetting(request, name))


def _options_menu(options: Options, names: Sequence[str]) -> Node:
    declared, changed = options.declared(), options.query()

    def described(name: str) -> str:
        option, value = declared[name], getattr(options, name)
        shown = "" if option.kind == "flag" else option.offered.get(value, as_text(value)[:20])
        return f"{option.label[0].lower()}{option.label[1:]} {shown}".strip()

    items = (control_with_help(options, name) for name in names)
    return menu("Options", *items, summary=", ".join(described(n) for n in names if n in changed))
