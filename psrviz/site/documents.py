"""The HTML of the stand-alone explorer, and of a site's index."""

import html
import json
from collections.abc import Mapping
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import urlencode

from psrviz.pages.base.context import Context
from psrviz.pages.base.reply import Query
from psrviz.site.bundle import Bundle
from psrviz.web import assets

EXPLORER, PLOTLY, PARTS = "explorer.html", "plotly.min.js", "views"
"""What a site's folder holds, besides its index."""


def single_file(index: Mapping[str, Any], title: str) -> str:
    """One file with all that it needs. `index` is from `Bundle.whole`."""
    return _explorer(title, index, assets.zipped_assets()[1])


def site_explorer(bundle: Bundle, context: Context, commands: Mapping[str, str]) -> str:
    """`commands` gives the name by which `psrviz app` opens each of the lecturer's models."""
    index = bundle.index(context, "/") | {"folder": PARTS, "files": dict(commands)}
    return _explorer("A course", index, "")


def is_ours(page: Path) -> bool:
    """Whether psrviz wrote this page, so that it may write over it."""
    return " · psrviz</title>".encode() in page.read_bytes()


def part_script(name: str, part: str) -> str:
    """A page on disk may not fetch data, but it may load a script."""
    return f'psrvizParts["{name}"] = "{part}";\n'


def site_index(sections: Mapping[str, Mapping[str, str]]) -> str:
    """`sections` holds addresses by their titles, under headings."""
    blocks = (
        f"<section><h2>{html.escape(heading)}</h2><ol>"
        + "".join(
            f'<li><a href="{EXPLORER}#{html.escape(address)}">{html.escape(title)}</a></li>'
            for address, title in links.items()
        )
        + "</ol></section>"
        for heading, links in sections.items()
        if links
    )
    return _template("index.html").substitute(colours=_colours(), sections="\n".join(blocks))


def address(path: str, query: Query) -> str:
    return f"/{path}?{urlencode(query)}"


def _explorer(title: str, index: Mapping[str, Any], plotly: str) -> str:
    return _template(EXPLORER).substitute(
        title=html.escape(title),
        colours=_colours(),
        # In JSON, "<" can only be inside a string, where it might otherwise end the element.
        bundle=json.dumps(index).replace("<", "\\u003c"),
        assets=assets.zipped_assets()[0],
        plotly=plotly,
        entry=assets.entry("standalone"),
    )


def _colours() -> str:
    light, dark = assets.colours(dark=False), assets.colours(dark=True)
    return f":root {{ {light} }} @media (prefers-color-scheme: dark) {{ :root {{ {dark} }} }}"


def _template(name: str) -> Template:
    return Template((Path(__file__).parent / name).read_text(encoding="utf-8"))
