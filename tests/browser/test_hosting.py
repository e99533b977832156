"""Other people's set-ups: a base path, a reverse proxy, and `streamlit run`."""

import re
from pathlib import Path

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import psrviz
from benchmarks import harness
from tests.browser.driver import COIN
from tests.support import program

ROOT = Path(__file__).parents[2]

NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off; client_body_temp_path .; proxy_temp_path .;
    fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{ listen 127.0.0.1:{port}; {location} }}
}}"""


def short_pass(app):
    """Step, upload, reload and Back."""
    app.press("Shift+ArrowRight")
    app.at("Iteration 3 of 4")
    app.upload("coin.pomdp", COIN + "\n#" + "long " * 400_000)
    app.url_has("domain=yours-")
    app.page.reload()
    app.settled().go("Tracking").click("toss")
    app.at("Step 1 of 1")
    app.page.evaluate("history.go(-3)")
    app.at("Iteration 3 of 4")
    assert psrviz.load_psr(app.download("as JSON")).size == 11


@pytest.mark.sweep
def test_under_a_base_path_behind_nginx_as_the_docs_give_it(visit, tmp_path, monkeypatch):
    nginx, port = program("nginx", "/usr/sbin/nginx"), harness.free_port()
    docs = (ROOT / "docs" / "hosting.md").read_text("utf-8")
    (location,) = re.findall(r"```nginx\n(.*?)```", docs, re.S)
    monkeypatch.setenv("STREAMLIT_SERVER_BASE_URL_PATH", "course")
    with harness.explorer() as server:
        location = location.replace("http://127.0.0.1:8501", server.url)
        (tmp_path / "nginx.conf").write_text(NGINX.format(port=port, location=location))
        with harness.running([nginx, "-p", str(tmp_path), "-c", "nginx.conf"], port) as proxy:
            short_pass(app := visit(f"{proxy.url}/course/?domain=cheese&iteration=2"))
            app.url_has(rf"^{proxy.url}/course/\?")
            visit(f"{proxy.url}/course/track?domain=cheese&walk=20&time=12").at("Step 12 of 20")


@pytest.mark.parametrize(
    ("headers", "accepted"),
    [
        ({"Origin": "https://elsewhere.example"}, False),
        ({"Origin": "https://class.example", "X-Forwarded-Host": "class.example"}, True),
    ],
)
def test_a_websocket_is_judged_by_its_origin(server, headers, accepted):
    url = f"{server.replace('http', 'ws')}/_stcore/stream"
    try:
        with connect(url, additional_headers=headers, subprotocols=["streamlit"], proxy=None):
            assert accepted
    except InvalidStatus as refusal:
        assert (accepted, refusal.response.status_code) == (False, 403)  # noqa: PT017


@pytest.mark.sweep
def test_streamlit_run(visit):
    with harness.streamlit_run(ROOT / "app.py") as server:
        visit(f"{server.url}/learn?domain=tiger&estimator=inverse&iteration=1").at(
            "Iteration 1 of 2"
        )


def test_the_app_leaves_the_browsers_functions_alone_and_needs_none_of_streamlits_markup(visit):
    app = visit("/track?domain=tiger")
    assert app.page.evaluate("Object.getOwnPropertyNames(history)") == []
    app.page.locator("[data-testid]").evaluate_all("(e) => e.map((x) => delete x.dataset.testid)")
    app.go("Discovery").click("Forward")
    app.url_has(r"/\?domain=tiger&iteration=1&step=singular")
    app.page.go_back()
    app.at("Step 0 of 0")
