"""One HTML file that plays some scenes from disk, with no Python and no network."""

import html
from collections.abc import Mapping
from string import Template

from psrviz.player import assets


def export_html(title: str, scenes: Mapping[str, bytes]) -> str:
    """`scenes` are packed, and named by the tabs that show them."""
    # In JSON, "<" can only be inside a string, where it might otherwise end the element.
    data = (
        f'<script type="application/json" data-name="{html.escape(name)}">'
        + packed.decode().replace("<", "\\u003c")
        + "</script>"
        for name, packed in scenes.items()
    )
    return Template(assets.web_file("export.html")).substitute(
        title=html.escape(title),
        styles=assets.styles(),
        scenes="\n".join(data),
        plotly=assets.plotly_js(),
        modules=assets.import_map(),
    )
