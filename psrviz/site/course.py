"""A whole course as a static site: which views it holds, and writing its folder."""

import os
import signal
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from psrviz.pages import menu
from psrviz.pages.base.context import Context, Immediate, Launch
from psrviz.pages.base.reply import Query, Reply
from psrviz.pages.theory import page as theory
from psrviz.site import documents
from psrviz.site.bundle import Bundle
from psrviz.systems.catalogue import EXAMPLES
from psrviz.teaching.exercises import TASKS
from psrviz.web import assets

PAGES = [page.path for page in theory.ENTRY.pages]
"""Prepared on every domain, besides Discovery, Tracking and Your turn."""

PROBLEMS = 3
"""Of each kind of exercise, on each domain."""

WORKERS = 4
"""The most processes that prepare views. Each takes a few seconds and 200 MB to start."""


def prepare(launch: Launch) -> Iterator[tuple[str, Bundle]]:
    """The views of each lesson and each domain, under its name, as they are finished."""
    names = [*launch.lessons, *EXAMPLES, *launch.models]
    tasks = [
        *(partial(_lesson, name) for name in launch.lessons),
        *(partial(_domain, name) for name in (*EXAMPLES, *launch.models)),
    ]
    # Leaving this pool ends its workers at once, which is what Ctrl-C should do.
    with get_context("spawn").Pool(min(WORKERS, os.cpu_count() or 1), _start_worker) as pool:
        yield from zip(names, pool.imap(partial(_perform, launch), tasks), strict=True)


def write(folder: Path, bundle: Bundle, launch: Launch, files: Mapping[str, str]) -> None:
    """`files` names the file of each of the lecturer's models."""
    parts = folder / documents.PARTS
    parts.mkdir(parents=True, exist_ok=True)
    for stale in parts.glob("[0-9a-f]" * 16 + ".js"):
        stale.unlink()
    texts = {
        folder / "index.html": documents.site_index(_contents(launch)),
        folder / documents.EXPLORER: documents.site_explorer(bundle, Immediate(launch), files),
        **{
            parts / f"{name}.js": documents.part_script(name, part)
            for name, part in bundle.parts.items()
        },
    }
    (folder / documents.PLOTLY).write_bytes(assets.plotly_js())
    for path, text in texts.items():
        path.write_text(text, encoding="utf-8")


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threadpool_limits(1)


def _perform(launch: Launch, task: Callable[[Bundle, Context], None]) -> Bundle:
    bundle = Bundle()
    task(bundle, Immediate(launch))
    return bundle


def _lesson(name: str, bundle: Bundle, context: Context) -> None:
    for number in range(1, len(context.launch.lessons[name].cards) + 1):
        bundle.add("lessons", {"lesson": name, "card": str(number)}, context)


def _domain(name: str, bundle: Bundle, context: Context) -> None:
    """A view that is refused is kept too, with its reason."""
    domain = {"domain": name}
    for options in {}, {"extend": "back"}:
        found = bundle.add("", domain | options, context)
        bundle.add("track", domain | options, context)
        if found.view and found.view.facts.get("rank") != found.view.facts.get("dimension"):
            for path in "", "track":
                bundle.add(path, domain | options | {"repair": "1"}, context)
    for path in PAGES:
        shown = bundle.add(path, domain, context)
        for query in _choices(shown) if name == shown.request.page.example else ():
            bundle.add(path, {**domain, **query}, context)
    for task in TASKS:
        for seed in range(PROBLEMS):
            bundle.add("your-turn", domain | {"task": task, "seed": str(seed)}, context)


def _choices(reply: Reply) -> Iterator[Query]:
    """Each other choice in the select boxes of a page's own toolbar."""

    def within(tree: Any) -> Iterator[Query]:
        if isinstance(tree, list) and tree[0] == "select":
            yield from ({tree[1]["sets"]: option[1]["value"]} for option in tree[2:])
        elif isinstance(tree, list):
            for child in tree[2:]:
                yield from within(child)

    return within(["div", {}, *reply.request.page.toolbar(reply.request)])


def _contents(launch: Launch) -> dict[str, dict[str, str]]:
    def link(path: str, **query: str) -> str:
        return documents.address(path, query)

    explored = (menu.by_path()[path] for path in ("track", "your-turn"))
    return {
        "Lessons": {
            link("lessons", lesson=name): each.title for name, each in launch.lessons.items()
        },
        "Explore": {
            link(""): "Discovery",
            **{link(page.path): page.title for page in explored},
            **{link("", domain=name): model.name for name, model in launch.models.items()},
        },
        "Theory": {link(page.path): page.title for page in theory.ENTRY.pages},
    }
