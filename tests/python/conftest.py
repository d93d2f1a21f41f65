"""These tests run against the installed wheel. ``npm run test:python`` sets that up."""

import contextlib
import functools
import http.server
import os
import threading
from pathlib import Path

import callscope
import pytest

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests/fixtures"
TIME = "CPUTIME (sec)"


@pytest.fixture
def solver():
    """Two ranks, of 50 s each. The numbers that the tests expect are written in the file."""
    return callscope.open(FIXTURES / "solver.xml")


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
        return path

    return write


@pytest.fixture
def corpus():
    folder = ROOT.parent / "shared/corpus"
    if not folder.exists():
        assert not os.environ.get("CI"), "CI needs ../shared/corpus"
        pytest.skip("there is no ../shared/corpus")
    return folder


@contextlib.contextmanager
def serving(handler):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture
def host(tmp_path):
    """The address of ``tmp_path``."""
    with serving(
        functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    ) as address:
        yield address
