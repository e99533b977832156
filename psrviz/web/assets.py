"""The JavaScript and the styles, and the copy of plotly.js that comes with Plotly."""

from base64 import b64encode
from collections.abc import Callable
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

import orjson

from psrviz.figures import theme
from psrviz.web.glossary import GLOSSARY

PLACE = ("iteration", "step", "time", "frame", "tabs", "slide", "cell", "zoom", "play", "walked")
"""The keys of a URL that say where the player is. They are no part of a request."""

STICKY = ("present", "embed", "embed_options")
"""The keys of a URL that stay from page to page."""

WEB = Path(__file__).parent

_COLOURS = {
    name.lower(): getattr(theme, name)
    for name in ("PAPER", "TEXT", "MUTED", "GRID", "NOTHING", "BLUE", "GREEN", "ORANGE", "PURPLE")
}


def web_file(name: str) -> str:
    return (WEB / name).read_text(encoding="utf-8")


@cache
def modules() -> dict[str, Callable[[], str]]:
    """The ES modules, by the names with which they import each other."""
    files = {path.name: partial(web_file, path.name) for path in sorted(WEB.glob("*.js"))}
    return files | {"constants.js": _constants}


@cache
def served() -> dict[str, Callable[[], str]]:
    """All that a browser can fetch, by name."""
    return modules() | {"styles.css": styles, "plotly.min.js": plotly_js}


def import_map() -> str:
    """HTML that holds each module as "psrviz/name.js", since a page on disk cannot fetch one."""

    def inline(source: str) -> str:
        # A module at a data URL has no folder for "./" to name.
        encoded = b64encode(source.replace('"./', '"psrviz/').encode()).decode()
        return f"data:text/javascript;base64,{encoded}"

    imports = {f"psrviz/{name}": inline(read()) for name, read in modules().items()}
    return f'<script type="importmap">{orjson.dumps({"imports": imports}).decode()}</script>'


def styles() -> str:
    return "\n".join([colours(), *(web_file(path.name) for path in sorted(WEB.glob("*.css")))])


def colours() -> str:
    """The theme's colours as CSS variables, which follow the page's colour scheme."""
    pairs = (f"--{name}: light-dark({c}, {theme.DARK[c]});" for name, c in _COLOURS.items())
    return f":root {{ {' '.join(pairs)} }}"


def plotly_js() -> str:
    spec = find_spec("plotly")  # found, not imported: that takes a while
    assert spec
    assert spec.origin
    return (Path(spec.origin).parent / "package_data" / "plotly.min.js").read_text(encoding="utf-8")


def _constants() -> str:
    constants: dict[str, object] = {"COLOURS": _COLOURS, "DARK": theme.DARK, "GLOSSARY": GLOSSARY}
    constants |= {"PLACE": PLACE, "STICKY": STICKY}
    return "".join(
        f"export const {k} = {orjson.dumps(v).decode()};\n" for k, v in constants.items()
    )
