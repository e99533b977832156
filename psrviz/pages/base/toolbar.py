"""The toolbar of a request: its domain, every one of its options, the user's files, downloads."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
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
from psrviz.pages.base.reply import Reply
from psrviz.pages.base.view import Download
from psrviz.systems.catalogue import EXAMPLES
from psrviz.systems.families import FAMILIES
from psrviz.web.text import Node, button, node, paragraph, row, span

MODEL_HELP = "A .pomdp or .mdp file, or saved operators. It may be gzipped."


@dataclass(frozen=True)
class Stored:
    """A file that the user's browser keeps."""

    reference: str
    name: str
    option: str
    """The option that it is a value for: `domain`, or one of kind "file"."""
    removed: bool = False
    """Whether the user has removed it, and can still undo that."""


def named_apart(stored: Sequence[Stored]) -> list[Stored]:
    """The files, with a number after any name that an earlier one has."""
    counts: Counter[str] = Counter()
    named = []
    for file in stored:
        counts[file.name] += 1
        number = f" ({counts[file.name]})" if counts[file.name] > 1 else ""
        named.append(replace(file, name=file.name + number))
    return named


def chapters(entry: MenuEntry, shown: Page[Any]) -> list[Node]:
    """A way between the pages that share an entry of the menu."""
    if len(entry.pages) == 1:
        return []
    if len(entry.pages) > 3:
        titles = {page.path: f"{i}. {page.title}" for i, page in enumerate(entry.pages, 1)}
        message = {"fresh": True, "example": True}
        return [bare_select("page", "Chapter", titles, shown.path, message)]
    links = (
        node("a", "", page.title, page=page.path, **{"aria-current": str(page is shown).lower()})
        for page in entry.pages
    )
    return [node("div", "chapters", *links)]


def controls(reply: Reply, launch: Launch, stored: Sequence[Stored]) -> list[Node]:
    """Nothing that shapes the run is left out: what the page does not place is under Options."""
    request, stored = reply.request, [file for file in stored if not file.removed]
    page, options = request.page, request.options
    nodes = list(_domain(request, launch, stored)) if page.example else []
    nodes += [_file_select(request, name, stored) for name in _file_options(options)]
    if request.model or not page.example:
        placed = page.toolbar(request)
        nodes += [control(options, each) if isinstance(each, str) else each for each in placed]
    shown = {name for each in (*nodes, reply.note) for name in options_set_by(each)}
    rest = [name for name in options.declared() if name not in shown and options.applies(name)]
    return [*nodes, _options_menu(request, rest)] if rest else nodes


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
            node("input", "", type="file", sets=name),
        )
        for name, (label, help) in wanted.items()
    )
    kept = map(_file_row, stored)
    privacy = paragraph(
        "Your files are kept in this browser, and nobody else sees them.", style="muted"
    )
    return menu("Your files", *openers, *kept, privacy)


def downloads_menu(downloads: Sequence[Download]) -> Node:
    items = [button(each.label, {"download": each.label}) for each in downloads]
    hint = "Point at a figure to save it as SVG or PNG." if items else "There is nothing yet."
    return menu("Download", *items, paragraph(hint, style="muted"))


def _file_row(file: Stored) -> Node:
    if file.removed:
        return row(
            paragraph(file.name, style="removed"), button("Undo", {"restore": file.reference})
        )
    saving, removing = ({action: file.reference} for action in ("save", "remove"))
    return row(paragraph(file.name), button("Save", saving), button("Remove", removing))


def _domain(request: Request[Any], launch: Launch, stored: Sequence[Stored]) -> Iterator[Node]:
    domain = request.domain
    names = {name: name for name in EXAMPLES}
    names |= {
        key: f"{model.name} (yours)" for key, model in launch.models.items() if key not in EXAMPLES
    }
    names |= {f.reference: f"{f.name} (yours)" for f in stored if f.option == "domain"}
    if is_reference(domain) or domain == YOURS:
        names.setdefault(domain, request.model.name if request.model else "a file")
    yield bare_select("domain", "Domain", names, domain)
    stem, _, size = domain.rpartition("-")
    if stem in FAMILIES and request.model:
        family = FAMILIES[stem]
        limits = {"min": family.sizes[0], "max": family.sizes[-1]}
        yield number_box("domain", family.letter, int(size), {}, prefix=f"{stem}-", **limits)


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
    return bare_select(name, option.label, names, value)


def _options_menu(request: Request[Any], names: Sequence[str]) -> Node:
    """Its button names what has been changed, apart from what the browser may change again."""
    options = request.options
    declared, changed = options.declared(), options.query().keys() - set(request.page.live)

    def described(name: str) -> str:
        option, value = declared[name], getattr(options, name)
        shown = "" if option.kind == "flag" else option.offered.get(value, as_text(value)[:20])
        return f"{option.label[0].lower()}{option.label[1:]} {shown}".strip()

    items = (control_with_help(options, name) for name in names)
    return menu("Options", *items, summary=", ".join(described(n) for n in names if n in changed))
