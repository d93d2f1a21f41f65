"""``callscope.reduce``."""

from __future__ import annotations

import os
import pathlib
import tempfile
import uuid
from collections.abc import Iterable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from shutil import rmtree

from callscope import _native
from callscope._errors import Error, ReadError, RequestError, warn
from callscope._options import Path, path_text


def reduce(
    paths: Path | Iterable[Path],
    out: Path,
    *,
    executor: Executor | None = None,
    share: int | None = None,
    retries: int = 2,
) -> None:
    """Merges the files of one run into an HPCToolkit database, with every rank's values and trace.

    No process holds more than a share of the files. The result is that of
    ``callscope export --to hpctoolkit``, and appears only when it is whole.

    Args:
        paths: Files, folders, or a list of these. Every worker must find them at the same paths.
        out: A new or empty folder. Partial databases lie beside it meanwhile.
        executor: Runs the steps, as a ``ProcessPoolExecutor``, mpi4py's ``MPIPoolExecutor`` or
            Dask's ``Client.get_executor()`` does. Without one, this process does them in turn.
        share: How many profiles, or threads of one, a step reads. By default it is up to 256.
        retries: How often a step is repeated after its worker has died, or a file has failed.

    Raises:
        FormatError: No file of a share is a sound profile.
        NotFoundError: A file is not there, or has vanished.
        ReadError: A step has failed each time.
        RequestError: ``out`` exists already.
    """
    if share is not None and share < 1:
        raise RequestError("A share has at least one file.")
    given = [paths] if isinstance(paths, (str, os.PathLike)) else paths
    places = [_absolute(path_text(place)) for place in given]
    if not places:
        raise RequestError("Name a profile: a path, or a list of paths.")
    target = pathlib.Path(path_text(out)).resolve()
    if target.exists() and not (target.is_dir() and next(target.iterdir(), None) is None):
        raise RequestError(f"{out} exists already. Name a new or empty folder.")
    steps, notices = _native.first_steps(places, share)
    target.parent.mkdir(parents=True, exist_ok=True)
    work = tempfile.mkdtemp(prefix=".callscope-", suffix=".part", dir=target.parent)
    try:
        parts: list[str] = []
        while True:
            written = _run_level([step for step, _ in steps], work, executor, retries)
            for part in parts:
                rmtree(part)
            parts = [part for part, _ in written]
            notices += [notice for _, own in written for notice in own]
            step, is_last = steps[0]
            if is_last:
                break
            steps = _native.next_steps(step, parts)
        pathlib.Path(parts[0]).rename(target)
    finally:
        rmtree(work, ignore_errors=True)
    warn(list(dict.fromkeys(notices)))


def _absolute(place: str) -> str:
    """A worker may have another working directory."""
    return place if "://" in place or not place else str(pathlib.Path(place).absolute())


def _run_step(step: str, work: str) -> tuple[str, list[str]]:
    """Each try has a folder of its own, since a worker that was given up may still be writing."""
    if not pathlib.Path(work).is_dir():
        raise ReadError(f"{work} is not there. All workers need the file system that holds it.")
    folder = str(pathlib.Path(work, uuid.uuid4().hex))
    return folder, _native.run_step(step, folder)


def _run_level(
    steps: list[str], work: str, executor: Executor | None, retries: int
) -> list[tuple[str, list[str]]]:
    if executor is None:
        return [_run_step(step, work) for step in steps]
    running: dict[Future[tuple[str, list[str]]], tuple[int, int]] = {}
    written = {}

    def start(position: int, tries: int) -> None:
        running[executor.submit(_run_step, steps[position], work)] = (position, tries)

    try:
        for position in range(len(steps)):
            start(position, 1)
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                position, tries = running.pop(future)
                failure = future.exception()
                if failure is None:
                    written[position] = future.result()
                elif tries > retries or (
                    isinstance(failure, Error) and not isinstance(failure, ReadError)
                ):
                    raise failure
                else:
                    start(position, tries + 1)
    except Error:
        raise
    except Exception as failure:
        cause = f"{type(failure).__name__}: {failure}"
        raise ReadError(f"A worker has failed, so no database was written. {cause}") from failure
    finally:
        # A step that is under way would write its folder again after the clean-up.
        wait([future for future in running if not future.cancel()])
    return [written[position] for position in range(len(steps))]
