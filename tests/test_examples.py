import runpy
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[1] / "examples"
IN_BROWSER = {"streamlit_app"}
"""tests/browser/test_component.py runs it."""
SAYS = {
    "debug_your_own": "It is right if the observation comes from the state left.",
    "frozen_lake": "AD found 13 of 14 core tests",
    "fitted_hmm": "4 states, of which",
    "trained_network": "The PSR has rank 3",
    "t_maze": "wins 100% of episodes",
}


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted({path.stem for path in FOLDER.glob("*.py")} - IN_BROWSER))
def test_an_example_runs(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(FOLDER / f"{name}.py"), run_name="__main__")
    assert SAYS[name] in capsys.readouterr().out
    assert 'id="bundle"' in (tmp_path / f"{name}.html").read_text("utf-8")
