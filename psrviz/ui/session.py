"""One user's state. The URL mirrors its settings; the player adds its own place to the URL."""

import secrets
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from psrviz.systems.system import System
from psrviz.views.settings import FOR_ONE_DOMAIN, PLACE, Settings
from psrviz.views.view import View


@dataclass
class Session:
    user: str = field(default_factory=secrets.token_hex)
    settings: Settings = field(default_factory=Settings)
    problems: list[str] = field(default_factory=list)
    """Shown until the next change."""
    typed: dict[str, str] = field(default_factory=dict)
    """Text that was refused, which stays in its box to be corrected."""

    page: str | None = None
    domain: str = ""
    """The one on show."""
    destination: str | None = None
    """A page that a button in the player has asked for."""
    from_link: bool = False
    place: dict[str, str] = field(default_factory=dict)
    visit: int = 0
    """Goes up whenever the player should jump to `place`."""
    written: dict[str, str] | None = None
    """The settings as the URL last had them."""

    shown: tuple[Settings, View] | None = None
    """The last that worked on this page."""
    stopped: dict[Hashable, Any] = field(default_factory=dict)
    """The job that the user stopped, with its last snapshot."""
    learned: tuple[str, View] | None = None
    """The last DL run, by its model's digest, for an export."""
    card: tuple[str, int] | None = None

    model: System | None = None
    """Uploaded or edited."""
    incoming: tuple[str, bytes] | None = None
    """A name and bytes, waiting to be read."""
    uploads: int = 0
    drafts: dict[str, str] = field(default_factory=dict)
    """The editor's text, by the digest of the model that it began as."""
    fault: int | None = None
    """The line at which the last edit was refused."""

    def change(self, changes: Mapping[str, object], place: Mapping[str, Any] | None = None) -> None:
        if "domain" in changes:
            changes, place = dict.fromkeys(FOR_ONE_DOMAIN) | dict(changes), None
        elif not changes.keys().isdisjoint(FOR_ONE_DOMAIN):
            changes = {"domain": self.domain, **changes}  # it may only have been the page's example
        self.settings, self.problems = self.settings.changed(changes)
        self.typed, self.stopped = {}, {}
        self.go_to(place)

    def go_to(self, place: Mapping[str, Any] | None) -> None:
        self.place = {key: str(place[key]) for key in PLACE if place and key in place}
        self.visit += place is not None

    def read_url(self, page: str) -> None:
        """Take up a link, or a step back in the browser's history."""
        query = st.query_params.to_dict()
        given = {key: value for key, value in query.items() if key not in PLACE}
        moved = page != self.page
        # Streamlit empties the query between pages. The settings carry over.
        self.from_link = bool(query) if moved else given != self.written
        if moved:
            if self.card and not self.destination:  # a card's options may be bad on purpose
                kept = "domain", "present", "lesson", "card"
                self.settings = Settings(**{name: getattr(self.settings, name) for name in kept})
            self.page, self.shown, self.card = page, None, None
            if not self.destination:
                self.problems, self.typed, self.place = [], {}, {}
        self.destination = None
        if self.from_link:
            self.settings, self.problems = Settings().changed(given)
            self.go_to(query if given != query else None)
        self.written = given

    def write_url(self) -> None:
        if (query := self.settings.query()) != self.written:
            st.query_params.from_dict(query)
            self.written = query


def current() -> Session:
    session: Session = st.session_state.setdefault("session", Session())
    return session
