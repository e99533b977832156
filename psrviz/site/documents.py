"""The HTML of the stand-alone explorer, and of a site's index."""

import html
from collections.abc import Mapping
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import urlencode

import orjson

from psrviz.pages.base.context import Context
from psrviz.pages.base.reply import Query
from psrviz.site.bundle import Bundle
from psrviz.web import assets

EXPLORER, PLOTLY, PARTS = "explorer.html", "plotly.min.js", "views"
"""What a site's folder holds, besides its index."""


def single_file(bundle: Bundle, context: Context, title: str, opening: str) -> str:
    """One file with all that it needs. `opening` is the address that it opens on."""
    facts = bundle.index(context) | {"opening": opening, "parts": bundle.parts}
    return _explorer(title, facts, f"<script>{assets.plotly_js()}</script>")


def site_explorer(bundle: Bundle, context: Context, commands: Mapping[str, str]) -> str:
    """`commands` gives the name by which `psrviz app` opens each of the lecturer's models."""
    facts = bundle.index(context) | {"opening": "/", "folder": PARTS, "files": dict(commands)}
    return _explorer("A course", facts, f'<script src="{PLOTLY}"></script>')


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
    return _template("index.html").substitute(styles=assets.colours(), sections="\n".join(blocks))


def address(path: str, query: Query) -> str:
    return f"/{path}?{urlencode(query)}"


def _explorer(title: str, facts: Mapping[str, Any], plotly: str) -> str:
    return _template(EXPLORER).substitute(
        title=html.escape(title),
        styles=assets.styles(),
        plotly=plotly,
        modules=assets.import_map(),
        # In JSON, "<" can only be inside a string, where it might otherwise end the element.
        facts=orjson.dumps(facts).decode().replace("<", "\\u003c"),
    )


def _template(name: str) -> Template:
    return Template((Path(__file__).parent / name).read_text(encoding="utf-8"))
