"""The JavaScript's own tests, and what the loader takes for granted of its modules."""

import json
import posixpath
import re
import subprocess
from graphlib import TopologicalSorter

from psrviz.web.assets import WEB, explorer_json
from tests.support import program


def test_the_pure_modules_pass_their_tests_under_node():
    files = sorted((WEB / "tests").glob("*.test.js"))
    done = subprocess.run([program("node"), "--test", *files], capture_output=True, text=True)
    assert files
    assert done.returncode == 0, done.stdout


def test_every_import_is_of_a_module_that_is_sent_and_none_is_circular():
    modules = json.loads(explorer_json())["modules"]
    imports = {
        path: {
            posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))
            for relative in re.findall(r'from "([^"]+\.js)"', source)
        }
        for path, source in modules.items()
    }
    assert set(TopologicalSorter(imports).static_order()) == modules.keys()
