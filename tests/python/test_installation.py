"""What a cluster needs of the wheel."""

import importlib.metadata
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import callscope
import pytest
from conftest import FIXTURES, ROOT


def python(code, *arguments, **keywords):
    return subprocess.Popen(
        [sys.executable, "-c", code, *arguments], text=True, stdout=subprocess.PIPE, **keywords
    )


def test_it_is_one_abi3_wheel_and_has_neither_node_nor_rust():
    wheel = importlib.metadata.distribution("callscope").read_text("WHEEL")
    assert "Tag: cp39-abi3-" in wheel
    assert ("manylinux_2_28" in wheel) == bool(os.environ.get("CALLSCOPE_RELEASE_CHECK"))
    assert [shutil.which(name) for name in ["node", "cargo", "cc"]] == [None] * 3
    assert not Path(callscope.__file__).is_relative_to(ROOT)
    assert Path(callscope.__file__).with_name("py.typed").exists()


def test_the_command_is_native_and_reports():
    assert not Path(shutil.which("callscope")).read_bytes().startswith(b"#!")
    assert (
        subprocess.check_output(["callscope", "--version"], text=True)
        == f"{callscope.__version__}\n"
    )
    assert "100 s" in subprocess.check_output(
        ["callscope", "report", FIXTURES / "solver.xml"], text=True
    )


def test_no_other_package_is_needed():
    assert all("extra ==" in own for own in importlib.metadata.requires("callscope"))
    code = """
import sys
sys.modules.update(dict.fromkeys(["pandas", "numpy", "polars", "anywidget", "typing_extensions"]))
import callscope
run = callscope.open(sys.argv[1])
print(next(iter(run.table()))["samples inclusive"])
try:
    run.to_pandas()
except ImportError as error:
    print(error)"""
    printed, _ = python(code, FIXTURES / "solver.folded").communicate()
    assert printed == "100.0\nThis needs pandas: pip install pandas\n"


def test_other_threads_run_while_it_reads(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    # Opening the pipe waits for this writer, which can't run without the GIL.
    writer = threading.Timer(0.2, (tmp_path / "pipe").write_text, ["main;f 3\n"])
    writer.start()
    assert next(iter(callscope.open(tmp_path / "pipe").table()))["samples inclusive"] == 3


def test_ctrl_c_ends_work_that_never_would(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    code = """
import callscope, sys
try:
    callscope.open(sys.argv[1])
except KeyboardInterrupt:
    print("interrupted, and then", callscope.open(sys.argv[2]).title)"""
    child = python(code, tmp_path / "pipe", FIXTURES / "solver.xml")
    with (tmp_path / "pipe").open("w"):
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=60)[0] == "interrupted, and then solver\n"


@pytest.mark.parametrize(
    "notebook", sorted((ROOT / "example").glob("*.ipynb")), ids=lambda own: own.name
)
def test_the_example_notebook_runs(notebook, tmp_path):
    copy = shutil.copytree(notebook.parent, tmp_path / "example") / notebook.name
    subprocess.run(["jupyter", "execute", "--inplace", copy], check=True)
    outputs = json.dumps([cell.get("outputs") for cell in json.loads(copy.read_text())["cells"]])
    for shown in ["application/vnd.jupyter.widget-view+json", "[imbalance]", "work;count_primes"]:
        assert shown in outputs
