"""The player's JavaScript and styles, and the copy of plotly.js that comes with Plotly."""

import re
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

import orjson

from psrviz.figures import theme
from psrviz.player.glossary import GLOSSARY

MODULES = (
    "unpack",
    "text",
    "nudge",
    "raster",
    "plots",
    "cells",
    "areas",
    "keys",
    "transport",
    "player",
)


def web_file(name: str) -> str:
    return (files("psrviz.player") / "web" / name).read_text(encoding="utf-8")


def script() -> str:
    """The modules joined into one, since a page opened from disk cannot import files."""
    colours = {name.lower(): getattr(theme, name) for name in _SHARED_COLOURS}
    constants = {"COLOURS": colours, "DARK": theme.DARK, "GLOSSARY": GLOSSARY}
    head = [f"const {name} = {orjson.dumps(value).decode()};" for name, value in constants.items()]
    body = [re.sub(r"(?m)^import .*\n", "", web_file(f"{name}.js")) for name in MODULES]
    return "\n".join(head + body)


def styles() -> str:
    return web_file("player.css")


def plotly_js() -> str:
    spec = find_spec("plotly")  # found, not imported: that takes a while
    assert spec
    assert spec.origin
    return (Path(spec.origin).parent / "package_data" / "plotly.min.js").read_text(encoding="utf-8")


_SHARED_COLOURS = "PAPER", "TEXT", "MUTED", "GRID", "BLUE", "GREEN", "ORANGE", "PURPLE"
