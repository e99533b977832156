"""The JavaScript and the styles, and the copy of plotly.js that comes with Plotly."""

import gzip
from base64 import b64encode
from functools import cache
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


def explorer_json() -> bytes:
    """Every module by its path, and the styles, for loader.js to load."""
    paths = (path for path in sorted(WEB.rglob("*.js")) if path.parent.name != "tests")
    modules = {path.relative_to(WEB).as_posix(): _read(path) for path in paths}
    themes = (
        f".psr-shell {{ {colours(dark=False)} }}",
        f".psr-shell.dark {{ {colours(dark=True)} }}",
    )
    styles = "\n".join([*themes, *map(_read, sorted(WEB.rglob("*.css"), reverse=True))])
    return orjson.dumps({"modules": modules | {"constants.js": _constants()}, "styles": styles})


def plotly_js() -> bytes:
    spec = find_spec("plotly")  # found, not imported: that takes a while
    assert spec
    assert spec.origin
    return (Path(spec.origin).parent / "package_data" / "plotly.min.js").read_bytes()


@cache
def zipped_assets() -> tuple[str, str]:
    """`explorer_json` and `plotly_js`, for a page that has no server to fetch them from."""
    return zipped(explorer_json()), zipped(plotly_js())


def zipped(content: bytes) -> str:
    """Gzipped, in base 64. It is short, and safe anywhere in a page."""
    return b64encode(gzip.compress(content, compresslevel=6, mtime=0)).decode()


@cache
def entry(host: str) -> str:
    """A module of hosts/, with the loader inside it, so that it needs nothing else to start."""
    loader = b64encode((WEB / "loader.js").read_bytes()).decode()
    source = _read(WEB / "hosts" / f"{host}.js")
    return source.replace('"../loader.js"', f'"data:text/javascript;base64,{loader}"')


def colours(*, dark: bool) -> str:
    """A theme's colours, as declarations of CSS variables."""
    pairs = (f"--{name}: {theme.DARK[c] if dark else c};" for name, c in _COLOURS.items())
    return f"color-scheme: {'dark' if dark else 'light'}; {' '.join(pairs)}"


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def _constants() -> str:
    """constants.d.ts declares these."""
    constants: dict[str, object] = {"COLOURS": _COLOURS, "DARK": theme.DARK, "GLOSSARY": GLOSSARY}
    constants |= {"PLACE": PLACE, "STICKY": STICKY}
    return "".join(
        f"export const {k} = {orjson.dumps(v).decode()};\n" for k, v in constants.items()
    )
