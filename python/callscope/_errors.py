"""Exceptions and warnings. Their texts are the command's."""

from __future__ import annotations

import importlib
import inspect
import warnings
from collections.abc import Iterable
from types import ModuleType


class Error(Exception):
    """A failure of Callscope. Its text names the file, the place in it, and what to do."""

    __module__ = "callscope"


class NotFoundError(Error, FileNotFoundError):
    """There is no such file, folder or address."""

    __module__ = "callscope"


class ReadError(Error, OSError):
    """A disk or a host failed or refused, or a file changed after it was opened."""

    __module__ = "callscope"


class FormatError(Error):
    """The input is no profile that Callscope reads, or is damaged."""

    __module__ = "callscope"


class LimitError(Error):
    """The input or the result is past one of the stated limits."""

    __module__ = "callscope"


class RequestError(Error, ValueError):
    """An option, a formula, a pattern or a link has a fault, or doesn't suit the profile."""

    __module__ = "callscope"


class ProfileWarning(UserWarning):
    """Something was skipped, guessed or left out, or a transform has changed a total."""

    __module__ = "callscope"


_BY_KIND: dict[str, type[Error]] = {
    "NotFound": NotFoundError,
    "Io": ReadError,
    "UnknownFormat": FormatError,
    "Unsupported": FormatError,
    "Damaged": FormatError,
    "TooLarge": LimitError,
    "InvalidRequest": RequestError,
}


def of_kind(kind: str, message: str) -> Error:
    """The exception for one of the crate's ``ErrorKind``s."""
    return _BY_KIND.get(kind, Error)(message)


def warn(notices: Iterable[str], known: Iterable[str] = ()) -> None:
    """Warns of the notices that are not ``known``, at the user's line that called this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    said = set(known)
    for notice in notices:
        if notice not in said:
            said.add(notice)
            warnings.warn(notice, ProfileWarning, stacklevel=level)


def optional(module: str, package: str) -> ModuleType:
    """Imports a module that Callscope doesn't require."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if error.name != module:
            raise
        raise ModuleNotFoundError(
            f"This needs {module}: pip install {package}", name=module
        ) from None
