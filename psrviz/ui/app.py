"""The script that Streamlit runs for every interaction."""

from pathlib import Path

import streamlit as st

from psrviz.ui.page import Page
from psrviz.ui.pages import classroom, editor, explore, sampling, theory
from psrviz.ui.session import current

_STYLES = (Path(__file__).parent / "app.css").read_text(encoding="utf-8")
_LOGO = (Path(__file__).parent / "logo.svg").read_text(encoding="utf-8")
_PRESENTING = """
header[data-testid="stHeader"], .psr-player .offstage { display: none; }
[data-testid="stMainBlockContainer"] { padding-top: 0.5rem; }
:root { --type: 1.22; }
"""


def main() -> None:
    st.set_page_config(page_title="psrviz", page_icon="🔮", layout="wide")
    st.logo(_LOGO, size="small")
    sections = {
        "": _listed(explore.DISCOVERY, explore.TRACKING),
        "Learning": _listed(sampling.LEARNING, sampling.FIGURE_2, sampling.TABLE_1),
        "Theory": _listed(*theory.PAGES),
        "Workbench": _listed(explore.COMPARISON, explore.OWN_CORE, editor.EDITOR),
        "Class": [
            st.Page(classroom.lessons, title="Lessons", url_path="lessons"),
            *_listed(classroom.YOUR_TURN),
        ],
    }
    page, session = st.navigation(sections, position="top"), current()
    pages = {each.url_path: each for section in sections.values() for each in section}
    if session.destination in pages and session.destination != page.url_path:
        st.switch_page(pages[session.destination])
    session.read_url(page.url_path)
    st.html(f"<style>{_STYLES}{_PRESENTING * session.settings.present}</style>")
    page.run()


def _listed(*pages: Page) -> list[st.Page]:
    return [
        st.Page(p.draw, title=p.title, url_path=p.path or None, default=not p.path) for p in pages
    ]
