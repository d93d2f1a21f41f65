"""The viewer in a notebook. Its half in the browser is built from ``www/notebook``."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import TYPE_CHECKING, Any

import anywidget
import traitlets

from callscope import _native
from callscope._errors import warn

if TYPE_CHECKING:
    from callscope import Experiment


@functools.cache
def _viewer_html() -> bytes:
    return _native.viewer()


class Viewer(anywidget.AnyWidget):
    """An experiment in Callscope's viewer, as the output of a notebook's cell.

    The viewer reads the data through the kernel, so it needs no port of its own. Neither the viewer
    nor the data is saved in the notebook.

    Args:
        experiment: What to show. Its view is the first.
        height: The height in CSS pixels.

    Attributes:
        state: The view, as in a link's ``state=``. It follows the user, so it can be watched with
            ``observe``. Setting it, also to a whole link, changes the view.
        height: The height in CSS pixels. Setting it resizes the viewer.
    """

    _esm = Path(__file__).with_name("widget.js")

    state = traitlets.Unicode().tag(sync=True)
    height = traitlets.Int(640, min=1).tag(sync=True)

    def __init__(self, experiment: Experiment, height: int = 640) -> None:
        self._original = experiment
        self._restored = (experiment.state, experiment)
        self._files, notices = experiment._native.share()
        warn(notices, known=experiment.notices)
        super().__init__(state=self._restored[0], height=height)
        self.on_msg(self._answer)

    @traitlets.validate("state")
    def _state_of_link(self, proposal: traitlets.Bunch) -> str:
        value: str = proposal["value"]
        return self._original.restore(value).state if "state=" in value else value

    @property
    def experiment(self) -> Experiment:
        """The experiment as the view has it now, with its ranks, formulas, transforms and zoom."""
        # The state may change meanwhile: JupyterLab has a widget's messages handled in a thread.
        state, restored = self.state, self._restored
        if restored[0] != state:
            restored = self._restored = (state, self._original.restore(state))
        return restored[1]

    @property
    def selection(self) -> dict[str, Any]:
        """The row that is selected in the view."""
        return self.experiment.selection()

    @property
    def link(self) -> str:
        """The link of the view."""
        return self.experiment.link

    def __repr__(self) -> str:
        """The text that stands in for the viewer where no widget can be shown."""
        return f"Viewer({self._original!r})"

    def _answer(self, _widget: object, request: dict[str, Any], _buffers: object) -> None:
        """Replies to a ``KernelRequest``, which ``www/notebook/model.ts`` describes."""
        results: list[dict[str, object]] = []
        buffers: list[bytes] = []
        for read in request["reads"]:
            try:
                size, content = self._read(read["path"], read["start"], read["end"])
            # Whatever goes wrong, the viewer must be told, or it would ask again for ever.
            except Exception as error:
                results.append({"failure": str(error) or repr(error)})
                buffers.append(b"")
            else:
                results.append({"size": size})
                buffers.append(content)
        self.send({"client": request["client"], "id": request["id"], "results": results}, buffers)

    def _read(self, path: str | None, start: int, end: int) -> tuple[int, bytes]:
        """A file's size, and its bytes in a range that may pass its end. No path is the viewer."""
        if path is None:
            html = _viewer_html()
            return len(html), html[start:end]
        size = self._files.size(path)
        if size is None:
            raise LookupError("it is no file of this experiment.")
        return size, self._files.read(path, min(start, size), min(end, size))
