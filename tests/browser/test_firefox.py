"""A short pass in Firefox, over WebDriver BiDi, since Playwright cannot drive Debian's build."""

import json
import subprocess
import sys
import time

import pytest
from websockets.sync.client import connect

import psrviz
from benchmarks import harness
from tests.browser.driver import COIN, PATIENCE
from tests.support import program

SHIFT, RIGHT = "\ue008", "\ue014"


class Firefox:
    def __init__(self, socket):
        self.socket = socket
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.getTree")["contexts"][0]["context"]
        self.do("browsingContext.setViewport", viewport={"width": 1280, "height": 720})

    def send(self, method, **parameters):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": parameters}))
        reply = json.loads(self.socket.recv(PATIENCE / 1000))
        assert reply["type"] == "success", reply
        return reply["result"]

    def do(self, method, **parameters):
        return self.send(method, context=self.context, **parameters)

    def evaluate(self, expression):
        target = {"context": self.context}
        found = self.send(
            "script.evaluate", expression=expression, target=target, awaitPromise=False
        )
        return found["result"]

    def click(self, text):
        everything = "[...document.querySelectorAll('a, button')]"
        found = self.evaluate(f"{everything}.find((each) => each.innerText.includes('{text}'))")
        move = {
            "type": "pointerMove",
            "x": 0,
            "y": 0,
            "origin": {"type": "element", "element": found},
        }
        actions = [move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        self.do(
            "input.performActions", actions=[{"type": "pointer", "id": "mouse", "actions": actions}]
        )

    def press(self, *keys):
        actions = [{"type": kind, "value": key} for kind in ("keyDown", "keyUp") for key in keys]
        self.do("input.performActions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def shows(self, heading, address=""):
        script = f"""Boolean(document.querySelector('{harness.SETTLED}')
            && document.querySelector('.heading').textContent.includes('{heading}')
            && location.href.includes('{address}'))"""
        assert eventually(lambda: self.evaluate(script)["value"]), (heading, address)


def eventually(condition):
    deadline = time.monotonic() + 4 * PATIENCE / 1000
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return met


@pytest.fixture
def firefox(tmp_path):
    preferences = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(tmp_path),
        "network.dns.disabled": True,  # nothing outside is asked for
    }
    (profile := tmp_path / "profile").mkdir()
    lines = (f"user_pref({json.dumps(list(pair))[1:-1]});\n" for pair in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    port, executable = harness.free_port(), program("firefox-esr", "firefox")
    command = [
        executable,
        "--headless",
        "--profile",
        str(profile),
        f"--remote-debugging-port={port}",
    ]
    with (
        harness.running(command, port),
        connect(f"ws://127.0.0.1:{port}/session", proxy=None) as socket,
    ):
        yield Firefox(socket)


@pytest.mark.sweep
def test_step_upload_reload_back_download_and_an_export(firefox, server, tmp_path):
    firefox.do(
        "browsingContext.navigate", url=f"{server}/?domain=cheese&iteration=2", wait="complete"
    )
    firefox.shows("Iteration 2 of 4")
    firefox.press(SHIFT, RIGHT)
    firefox.shows("Iteration 3 of 4", "iteration=3")

    (model := tmp_path / "coin.pomdp").write_text(COIN)
    picker = firefox.evaluate("document.querySelector('input[type=file]')")
    firefox.do("input.setFiles", element=picker, files=[str(model)])
    firefox.shows(" of 2", "domain=yours-")
    firefox.do("browsingContext.reload", wait="complete")
    firefox.shows(" of 2", "domain=yours-")
    firefox.do("browsingContext.traverseHistory", delta=-1)
    firefox.shows("Iteration 3 of 4")

    firefox.click("Download")
    firefox.click("as JSON")
    saved = tmp_path / "cheese.psr.json"
    assert eventually(lambda: saved.exists() and saved.stat().st_size)
    assert psrviz.load_psr(saved).size == 11

    page = tmp_path / "tiger.html"
    subprocess.run(
        [sys.executable, "-m", "psrviz", "export", "tiger", "--output", page], check=True
    )
    firefox.do("browsingContext.navigate", url=page.as_uri(), wait="complete")
    firefox.shows("Iteration 1 of 2")
    firefox.click("Tracking")
    firefox.shows("Step 0 of 100")
    firefox.click("listen")
    firefox.shows("Step 1 of 1", "history=listen")
