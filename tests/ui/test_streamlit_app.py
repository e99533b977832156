import tomllib
from functools import reduce
from pathlib import Path

from psrviz.ui.streamlit_app import OPTIONS

CONFIG = Path(__file__).parents[2] / ".streamlit" / "config.toml"


def test_streamlit_run_has_the_options_that_the_command_passes():
    config = tomllib.loads(CONFIG.read_text(encoding="utf-8"))
    assert {key: reduce(dict.get, key.split("."), config) for key in OPTIONS} == OPTIONS
