"""Lets pip build the wheel from a checkout. maturin alone would lack the page and the command."""

from __future__ import annotations

import shutil
import subprocess
import tempfile
from pathlib import Path


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    """Builds a wheel for this machine, and returns its name. This is PEP 517's hook."""
    missing = [program for program in ("cargo", "node", "npm") if not shutil.which(program)]
    if missing:
        raise SystemExit(
            f"Building Callscope needs Rust and Node, and the PATH lacks {', '.join(missing)}. "
            "The wheel that `npm run package` makes on another machine needs neither."
        )
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["node", "scripts/build.mjs"], check=True)
        subprocess.run(["node", "scripts/local-wheel.mjs", folder], check=True)
        (wheel,) = Path(folder).glob("*.whl")
        shutil.copy(wheel, wheel_directory)
        return wheel.name
