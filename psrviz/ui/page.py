"""What all pages have in common: a toolbar, messages, and the player below them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import streamlit as st

from psrviz.errors import InputError
from psrviz.player.text import Node
from psrviz.systems.catalogue import built_in
from psrviz.systems.system import System
from psrviz.ui import models, toolbar
from psrviz.ui.results import Pending
from psrviz.ui.session import current
from psrviz.ui.stage import Message, stage
from psrviz.views.settings import FOR_ONE_DOMAIN, YOURS, Settings
from psrviz.views.tracking import obey
from psrviz.views.view import View


@dataclass(frozen=True)
class Page:
    path: str
    title: str
    view: Callable[[System, Settings], View]
    """It may raise Pending, or InputError."""
    controls: Callable[[System], None]
    note: Callable[[System, Settings], Node | None] = lambda *_: None
    """Text for above the player."""
    example: str = "tiger"
    only: tuple[str, ...] = ()
    """The domains that it works on, if that is not all."""
    has_domain: bool = True
    beside: Callable[[System], None] | None = None
    """Widgets for the left of the player."""

    def system(self) -> tuple[str, System]:
        name, system = models.chosen(self.example)
        if self.only and name not in self.only:
            return self.example, built_in(self.example)
        return name, system

    def draw(self) -> None:
        session = current()
        bar = st.container(key="toolbar", horizontal=True, vertical_alignment="center")
        messages, work, below = (
            st.container(key="messages"),
            st.container(key="work"),
            st.container(),
        )
        name, system, view, note, missing = YOURS, None, None, None, []
        with work:
            with suppress(Pending):
                models.take_in()
            try:
                name, system = self.system()
                if not session.incoming:
                    view = self._working_view(system)
                    note = self.note(system, session.settings)
            except InputError as error:
                missing = [str(error)]
            except Pending:
                pass
        session.domain = name
        if view:
            session.shown = session.settings, view
            if problems := view.problems_with(session.place):
                session.problems += problems
                session.go_to({})
        with bar:
            self._toolbar(name, system)
        for i, problem in enumerate(dict.fromkeys(session.problems + missing)):
            with messages.container(key=f"problem-{i}"):
                st.text(problem)
        session.write_url()
        if system and self.beside:
            left, below = below.columns([3, 2])
            with left:
                self.beside(system)
        if system and session.shown and not missing:
            with below:
                stage(session.shown[1], note, not view, name == YOURS, self._obey(system))

    def _working_view(self, system: System) -> View:
        """If the settings are refused, say why and fall back: first on the last that worked."""
        session = current()
        refused = session.settings
        fallbacks = [
            refused.changed({name: None})[0] for name in FOR_ONE_DOMAIN if name in refused.query()
        ]
        fallbacks.append(refused.changed(dict.fromkeys(FOR_ONE_DOMAIN))[0])
        if session.shown and session.shown[0].domain == refused.domain:
            fallbacks.insert(0, session.shown[0])
        try:
            return self.view(system, refused)
        except InputError as error:
            for session.settings in (each for each in fallbacks if each != refused):
                session.typed = {
                    k: v for k, v in refused.query().items() if v != session.settings.query().get(k)
                }
                session.problems = list(dict.fromkeys([*session.problems, str(error)]))
                with suppress(InputError):
                    view = self.view(system, session.settings)
                    session.go_to(None)
                    return view
            session.settings = refused
            raise

    def _toolbar(self, name: str, system: System | None) -> None:
        if self.has_domain:
            toolbar.domain_picker(name, self.only)
        if system:
            self.controls(system)
        if self.has_domain and not self.only and not current().settings.present:
            with st.container(key="files", horizontal=True, width="content"):
                toolbar.uploader()
                if system:
                    toolbar.downloads(system)

    def _obey(self, system: System) -> Callable[[Message], Message]:
        return lambda message: obey(system, current().settings, message)
