"""``callscope.reduce`` on Dask and on MPI. Only ``npm run test:release`` installs those."""

import os
import shutil
import subprocess
import sys

import callscope
import pytest

pytestmark = [
    pytest.mark.skipif(not os.environ.get("CALLSCOPE_RELEASE_CHECK"), reason="a release check"),
    pytest.mark.filterwarnings("ignore::callscope.ProfileWarning"),
]

ON_MPI = """
import sys
import callscope
from mpi4py.futures import MPIPoolExecutor

if __name__ == "__main__":
    with MPIPoolExecutor() as pool:
        assert pool.num_workers == 2
        callscope.reduce(sys.argv[1], sys.argv[2], executor=pool, share=2)
"""


@pytest.fixture
def ranks(write, tmp_path):
    for rank in range(40):
        write(f"run/rank{rank}.folded", f"main;solve {rank + 1}\nmain;only{rank} 1\n")
    callscope.reduce(tmp_path / "run", tmp_path / "alone", share=2)
    return tmp_path / "run"


def assert_as_alone(folder):
    for name in ("meta.db", "profile.db", "cct.db"):
        assert (folder / name).read_bytes() == (folder.parent / "alone" / name).read_bytes()
    assert callscope.open(folder).to_pandas()["samples inclusive"][0] == 40 * 41 / 2 + 40


def test_on_dask_also_if_a_worker_dies(ranks, tmp_path):
    from dask.distributed import Client

    def die_once(marker, function, *args):
        try:
            marker.mkdir()
        except FileExistsError:
            return function(*args)
        os._exit(1)

    with Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        executor = client.get_executor(pure=False)
        callscope.reduce(ranks, tmp_path / "dask", executor=executor, share=2)
        submit = executor.submit
        executor.submit = lambda *task: submit(die_once, tmp_path / "died", *task)
        callscope.reduce(ranks, tmp_path / "after", executor=executor, share=2)
    assert (tmp_path / "died").exists()
    assert_as_alone(tmp_path / "dask")
    assert_as_alone(tmp_path / "after")


def test_on_mpi(ranks, write, tmp_path):
    path = os.environ["CALLSCOPE_MPI_PATH"]
    launcher = shutil.which("mpiexec", path=path)
    assert launcher, "This test needs Open MPI's mpiexec."
    ranks_flags = ["--allow-run-as-root", "--oversubscribe", "-n", "3"]
    program = [sys.executable, "-m", "mpi4py.futures", write("reduce.py", ON_MPI)]
    command = [launcher, *ranks_flags, *program, ranks, tmp_path / "mpi"]
    subprocess.run(command, check=True, timeout=100, env={**os.environ, "PATH": path})
    assert_as_alone(tmp_path / "mpi")
