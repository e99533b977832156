"""Calling the explorer's JavaScript under Node, with no browser."""

import atexit
import json
import subprocess
from functools import cache

import orjson

from psrviz import InputError
from psrviz.web.assets import WEB
from tests.support import program


@cache
def _node():
    command = [program("node"), WEB / "tests" / "bridge.js"]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    atexit.register(process.communicate)
    return process


def run(source, argument):
    """The result of `async (load, argument) => …`. A Refusal is raised as an InputError."""
    node = _node()
    node.stdin.write(orjson.dumps([source, argument], option=orjson.OPT_SERIALIZE_NUMPY) + b"\n")
    node.stdin.flush()
    reply = json.loads(node.stdout.readline())
    if "refusal" in reply:
        raise InputError(reply["refusal"])
    assert "error" not in reply, reply["error"]
    return reply.get("result")


def call(module, name, *arguments):
    """Call a function that a module exports."""
    source = "async (load, [module, name, given]) => (await load(module))[name](...given)"
    return run(source, [module, name, arguments])


def on_scene(view, body, argument=None):
    """Run JavaScript that has a live view's `template`, its `builder`, and `argument`."""
    source = f"""async (load, [packed, argument]) => {{
        const template = (await load("player/unpack.js")).unpack(packed);
        const isTracking = template.live.builder === "tracking";
        const builder = await load(isTracking ? "live/tracking/builder.js" : "live/exercise.js");
        {body}
    }}"""
    return run(source, [orjson.Fragment(view.packed), argument])
