"""A table of text, on the page and as a file."""

import csv
import io
from collections.abc import Iterable, Sequence
from functools import partial

from psrviz.pages.base.view import Download, Place
from psrviz.web.text import Child, Node, node


def table(headings: Iterable[Child], rows: Iterable[Iterable[Child]]) -> Node:
    """The first cell of each row is its heading."""
    head = node("tr", "", *(node("th", "", heading) for heading in headings))
    body = (
        node("tr", "", node("th", "", first), *(node("td", "", cell) for cell in rest))
        for first, *rest in rows
    )
    return node("table", "", node("thead", "", head), node("tbody", "", *body))


def stacked(above: str, below: str, style: str = "muted") -> Node:
    """A cell of two lines."""
    return node("div", "", node("div", "", above), node("div", style, below or "\N{NBSP}"))


def table_download(label: str, ending: str, rows: Sequence[Sequence[object]]) -> Download:
    """Of numbers and of our own words, never of a user's."""
    return Download(f"{label}, as CSV", f"{ending}.csv", partial(_csv, rows))


def _csv(rows: Sequence[Sequence[object]], _: Place) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode("utf-8-sig")
