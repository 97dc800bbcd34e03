"""The options of a restoration, in a form that can be pickled and recognised again."""

import os
from typing import Any, NamedTuple

import numpy as np

from . import _core, _gpu
from ._engines import kept
from ._flags import Flags, Path, defaults, flags
from ._image import bare
from ._kinds import is_on_gpu
from ._mtf import Measurement
from ._plan import Plan, text_of
from ._rasters import raster

USUAL = defaults("restore")


class Recipe(NamedTuple):
    flags: Flags
    # Each PSF's rows, and its values as float64.
    psfs: tuple[tuple[int, bytes], ...]
    mtfs: tuple[str, ...]
    plan: str | None
    names_files: bool

    def restorer(self) -> _core.Restorer:
        """One that is kept remembers its filters. A file may have changed by the next call."""
        return _restorer(self) if self.names_files else _kept_restorer(self)


def recipe(psf: Any, mtf: Any, plan: Plan | Path | None, **options: Any) -> Recipe:
    psfs, mtfs = each_blur(psf), each_blur(mtf)
    files = [isinstance(blur, str | os.PathLike) for blur in psfs + mtfs]
    if any(files) and not all(files):
        raise TypeError("the blurs are all files, or none is")
    if not all(isinstance(blur, str | os.PathLike | Measurement) for blur in mtfs):
        raise TypeError("mtf= is what acutance.mtf returned, or a file")
    text = text_of(plan)
    # What is already loaded still gets its flag, so that options which conflict are refused.
    named = {"psf": psfs, "mtf": mtfs} if any(files) else {"psf": ["-"] * len(psfs), "mtf": ["-"] * len(mtfs)}
    given = flags(USUAL, plan=text and "-", **named, **options)
    if any(files):
        return Recipe(given, (), (), text, True)
    return Recipe(given, tuple(map(_taps, psfs)), tuple(blur._json for blur in mtfs), text, False)


def each_blur(blurs: Any) -> list[Any]:
    """None, one, or one for each band, as a list."""
    if isinstance(blurs, list | tuple):
        # Nested lists of numbers are one PSF.
        is_one = blurs and all(not isinstance(row, Measurement) and np.ndim(row) == 1 for row in blurs)
        return [np.array(blurs)] if is_one else list(blurs)
    return [] if blurs is None else list(blurs) if getattr(blurs, "ndim", 0) == 3 else [blurs]


def _taps(psf: Any) -> tuple[int, bytes]:
    array = bare(psf)
    if array.ndim != 2 or 0 in array.shape:
        raise ValueError(f"a PSF is (y, x), and this has shape {tuple(array.shape)}")
    return len(array), np.asarray(_gpu.download(array) if is_on_gpu(array) else array, float).tobytes()


def _restorer(recipe: Recipe) -> _core.Restorer:
    psfs = [raster(np.frombuffer(values).reshape(1, rows, -1)) for rows, values in recipe.psfs]
    return _core.Restorer(recipe.flags, psfs, recipe.mtfs, recipe.plan)


_kept_restorer = kept(_restorer)
