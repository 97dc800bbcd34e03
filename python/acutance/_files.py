"""From files to files, in bounded memory: the commands themselves."""

import os
import tempfile
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core
from ._blurs import each_blur
from ._engines import SPEED, engine
from ._flags import Path, flags
from ._mtf import Measurement
from ._plan import Plan
from ._record import Record


def restore_file(source: Path | Sequence[Path], output: Path, **options: Any) -> Record:
    """Runs ``acutance restore``, and returns what ``--json`` would print.

    It takes :func:`restore`'s options, and each other flag as a keyword: ``overwrite=True``,
    ``co={"compress": "zstd"}``, ``report="sharp.html"``, ``save_plan``, ``memory``. ``nodata`` is the input's
    fill value; ``dst_nodata``, ``dtype`` and ``format`` are ``--nodata``, ``--ot`` and ``--of``.

    Examples
    --------
    >>> np.save(folder / "scene.npy", np.random.default_rng(0).integers(100, 900, (64, 80), "uint16"))
    >>> done = acutance.restore_file(folder / "scene.npy", folder / "sharp.tif", nyquist=0.2, co={"compress": "zstd"})
    >>> done.width, done.type
    (80, 'uint16')
    """
    return _command("restore", [*_each(source), output], options)


def pansharpen_file(pan: Path, ms: Path | Sequence[Path] | None, output: Path, **options: Any) -> Record:
    """Runs ``acutance pansharpen``, and returns what ``--json`` would print.

    ``ms`` is a stack, or a file for each band, or None if ``pan`` is a Landsat ``_MTL.txt``. It takes
    :func:`pansharpen`'s options, and each other flag as :func:`restore_file` does.

    Examples
    --------
    >>> pan = np.random.default_rng(0).normal(500, 50, (64, 64))
    >>> np.save(folder / "pan.npy", pan)
    >>> np.save(folder / "ms.npy", pan.reshape(32, 2, 32, 2).mean((1, 3)) * [[[0.8]], [[1.2]]])
    >>> acutance.pansharpen_file(folder / "pan.npy", folder / "ms.npy", folder / "sharp.tif", method="gsa").bands
    2
    """
    return _command("pansharpen", [pan, *_each(ms or []), output], options)


def _each(paths: Path | Sequence[Path]) -> list[Path]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def _command(name: str, files: list[Path], options: dict[str, Any]) -> Record:
    speed = flags(SPEED, **{keyword: options.pop(keyword, None) for keyword in SPEED})
    if options.get("dtype") is not None:
        options["dtype"] = np.dtype(options["dtype"]).name
    with tempfile.TemporaryDirectory() as folder:
        for keyword in {"psf", "mtf", "plan"} & set(options):
            each = enumerate(each_blur(options[keyword]))
            options[keyword] = [_as_file(one, os.path.join(folder, f"{keyword}{at}")) for at, one in each]
        args = [name, *speed, *flags(**options), "--", *map(os.fsdecode, files)]
        return Record(_core.command(engine(speed), args))


def _as_file(given: Any, path: str) -> Path:
    if isinstance(given, str | os.PathLike):
        return given
    if isinstance(given, Measurement | Plan):
        given.save(path)
        return path
    np.save(path, np.asarray(given, float))
    return path + ".npy"
