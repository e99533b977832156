"""The command line on other people's set-ups, and when it is cut short."""

import os
import subprocess
import sys
from pathlib import Path

import numba
import pytest
from click.testing import CliRunner

from psrviz.cli import main
from psrviz.compiling import compiled

MODEL = "states: 1 actions: 投げる observations: 表 裏 T: * identity O: * uniform"
COMMAND = [sys.executable, "-m", "psrviz"]


@pytest.mark.slow
@pytest.mark.parametrize("code_page", ["cp437", pytest.param("cp1252", marks=pytest.mark.sweep)])
@pytest.mark.parametrize("command", ["discover cycle-5", "discover m.pomdp", "learn -h", "domains"])
def test_redirected_output_works_in_a_windows_code_page(command, code_page, tmp_path):
    (tmp_path / "m.pomdp").write_text(MODEL, encoding="utf-8")
    environment = os.environ | {"PYTHONIOENCODING": code_page}
    done = subprocess.run(
        [*COMMAND, *command.split()], cwd=tmp_path, env=environment, capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert done.stdout.decode(code_page)


@pytest.mark.slow
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
@pytest.mark.parametrize("command", ["discover tiger --json", "discover tiger", "--help"])
def test_a_full_disk_gets_a_message(command):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [*COMMAND, *command.split()], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert (done.returncode, done.stderr) == (2, "Error: [Errno 28] No space left on device\n")


@pytest.mark.slow
def test_ctrl_c_while_starting_exits_with_130():
    code = """
import runpy, sys

def interrupt(event, arguments):
    if event == "import" and arguments[0] == "numpy":
        raise KeyboardInterrupt

sys.addaudithook(interrupt)
runpy.run_module("psrviz", run_name="__main__")
"""
    done = subprocess.run([sys.executable, "-c", code, "discover", "tiger"], capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"")


@pytest.mark.parametrize("output", ["m.pomdp", "./m.pomdp", "link.html"])
def test_an_export_never_overwrites_its_model(output, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("m.pomdp").write_text(MODEL, encoding="utf-8")
    Path("link.html").hardlink_to("m.pomdp")
    result = CliRunner().invoke(main, ["export", "m.pomdp", "--output", output])
    assert (result.exit_code, Path("m.pomdp").read_text("utf-8")) == (2, MODEL)
    assert "is an input" in result.stderr


def test_a_site_never_overwrites_another_sites_index(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    result = CliRunner().invoke(main, ["site", str(tmp_path)])
    assert (result.exit_code, (tmp_path / "index.html").read_text()) == (2, "mine")


def test_a_loop_compiles_where_no_cache_can_be_written():
    """Numba finds no folder for a function that has no file, just as on a read-only install."""
    function = eval("lambda x: x + 1")
    with pytest.raises(RuntimeError, match="no locator"):
        numba.njit(cache=True)(function)
    assert compiled()(function)(1) == 2
