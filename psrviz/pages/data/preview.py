"""The first rows of a log, and what was made of them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from psrviz.data.episodes import Episodes
from psrviz.data.logs.columns import Columns, places_by_role
from psrviz.data.logs.reading import table_of_bytes
from psrviz.errors import InputError, listed
from psrviz.pages.base.view import View
from psrviz.pages.shared.tables import stacked, table
from psrviz.web.scene import Frame, Scene
from psrviz.web.text import Node, block, paragraph

ROWS, COLUMNS, CHARACTERS = 5, 7, 18
FIRST_ROWS, WHAT_WAS_READ = "First rows", "What was read"
INVITATION = "To fit a log of your own, open it under “Your files”."


@dataclass(frozen=True)
class Preview:
    header: Sequence[str]
    rows: Sequence[Mapping[int, str]]
    """The cells of the columns on show, by their places in the header."""
    roles: dict[str, list[str]] = field(default_factory=dict)
    """The names of the columns in each role."""
    has_header: bool = False
    """Whether there are columns to choose among."""

    @classmethod
    def of_file(cls, data: bytes, name: str, columns: Columns) -> "Preview":
        from psrviz.data.tables.cells import text_of  # loads pandas

        found = table_of_bytes(data, name, columns)
        header, roles = found.header, {}
        if not columns.wide:
            with suppress(InputError):  # reading it will say why
                places = places_by_role(header, columns)
                roles = {role: [header[i] for i in places[role]] for role in places}
        rows = []
        with suppress(InputError):  # A fault further down must not take the controls away.
            for chunk in islice(found.chunks(_shown(header, roles)), 1):
                cells = chunk.head(10 * ROWS).astype(object).map(text_of).to_dict("records")
                rows = [row for row in cells if any(row.values())][:ROWS]
        return cls(header, rows, roles, found.has_header)

    @classmethod
    def of_episodes(cls, log: Episodes) -> "Preview":
        actions, observations = (*log.actions, ""), (*log.observations, "")
        rows = [
            dict(enumerate((log.label(i), actions[a], observations[o])))
            for i in range(min(ROWS, len(log)))
            for a, o in log.sequence(i, ROWS)
        ]
        return cls(("episode", "action", "observation"), rows[:ROWS])

    def table(self) -> Node:
        """The rows, with each column's role under its name."""
        role = {name: role for role, names in reversed(self.roles.items()) for name in names}
        shown = _shown(self.header, self.roles)
        headings = (
            stacked(_short(name), role.get(name, ""), "psr")
            for name in (self.header[i] for i in shown)
        )
        more = len(self.header) - len(shown)
        return block(
            table(headings, ([_short(row[i]) for i in shown] for row in self.rows)),
            paragraph(f"And {more:,} more columns.", style="muted") if more else None,
        )


def what_was_read(log: Episodes, credit: str) -> Node:
    return block(
        paragraph(credit) if credit else None,
        paragraph(
            f"Actions: {listed(log.actions, 12)}. " if log.has_actions else None,
            f"Observations: {listed(log.observations, 12)}.",
        ),
        *(paragraph(note, style="warning") for note in log.notes),
        paragraph(INVITATION, style="muted") if credit else None,
    )


def refusal_view(preview: Preview | None, reason: str) -> View:
    """The first rows stay on show, so that the user can say which column is which."""
    panels = {FIRST_ROWS: preview.table() if preview else None}
    frame = Frame(reason, panels, "Not read")
    return View.of(Scene("not read", '"rows" 1fr', {"rows": [FIRST_ROWS]}, [frame]))


def _shown(header: Sequence[str], roles: Mapping[str, Sequence[str]]) -> list[int]:
    """The places of the columns on show. Those with a role are the last to be left out."""
    used = {name for names in roles.values() for name in names}
    return sorted(sorted(range(len(header)), key=lambda i: header[i] not in used)[:COLUMNS])


def _short(text: str) -> str:
    return text if len(text) <= CHARACTERS else f"{text[: CHARACTERS - 1]}…"
