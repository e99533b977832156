"""The installed command, from another folder. CI also points it at a wheel and a git URL."""

import json
import os
import shutil
import subprocess
import sysconfig

import pytest

from benchmarks import harness

COMMAND = os.environ.get("PSRVIZ_INSTALLED") or shutil.which(
    "psrviz", path=sysconfig.get_path("scripts")
)


@pytest.mark.sweep
def test_the_command_has_its_domains_lessons_player_and_workers(visit, tmp_path):
    found = subprocess.run(
        [COMMAND, "discover", "4x3", "--json"], cwd=tmp_path, capture_output=True, check=True
    )
    assert json.loads(found.stdout)["dimension"] == 10
    port = harness.free_port()
    with harness.running(
        [COMMAND, "app", "--no-browser", f"--port={port}"], port, tmp_path
    ) as server:
        visit(f"{server.url}/lessons").says("A tiger is behind")
        visit(f"{server.url}/learn?domain=tiger").says("2 core tests, error")
