"""The HTML that a sheet to print and a page of homework share. Every text is escaped."""

from collections.abc import Iterable
from html import escape

from psrviz.systems.system import System
from psrviz.teaching.exercises.problem import Table

MOST_COLUMNS = 10
"""The most columns of numbers that fit across a page of A4."""

STYLE = """
body { max-width: 46em; margin: 2em auto; font: 11pt/1.4 system-ui, sans-serif; }
article { margin-bottom: 3.5em; break-inside: avoid; }
table + table { margin-top: 0.8em; }
table { border-collapse: collapse; font-size: 9pt; font-variant-numeric: tabular-nums; }
caption { text-align: left; font-style: italic; white-space: nowrap; }
th, td { padding: 0.2em 0.45em; border: 1px solid #999; text-align: right; }
h1 { font-size: 16pt; }
h2 { break-after: avoid; }
"""


def introduction(system: System) -> list[str]:
    """The paragraphs that go before a domain's problems: its story, and the key to its codes."""
    story, codes = system.description.partition("\n\n")[0], system.alphabet.legend()
    return [text for text in (story, codes and f"Codes: {codes}") if text]


def table_html(table: Table) -> str:
    """A table that is too wide for the paper goes on in a second one."""
    count = len(table.columns)
    width = -(-count // -(-count // MOST_COLUMNS))
    parts = []
    for start in range(0, count, width):
        shown = slice(start, start + width)
        rows = [_tags("th", ["", *table.columns[shown]])]
        rows += [
            tag("th", name) + _tags("td", cells[shown])
            for name, cells in zip(table.rows, table.cells, strict=True)
        ]
        caption = tag("caption", f"{table.title}{', continued' if start else ''}")
        parts.append(f"<table>{caption}{''.join(f'<tr>{row}</tr>' for row in rows)}</table>")
    return "".join(parts)


def _tags(name: str, texts: Iterable[str]) -> str:
    return "".join(tag(name, text) for text in texts)


def tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"
