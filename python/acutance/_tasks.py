"""Running what a survey decided, on arrays that are in memory or on a GPU."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core
from ._flags import Flags
from ._kinds import is_masked
from ._rasters import Spans, engine_for, made, raster


def run(
    task: _core.Task,
    arrays: Sequence[Any],
    dtype: str,
    speed: Flags,
    *,
    part: Spans | None = None,
    out: Any = None,
    rasters: Sequence[_core.Raster] | None = None,
) -> Any:
    """The task's whole output as ``dtype``, or a part of it from just the blocks of ``arrays`` that this takes."""

    def make(output: _core.Raster) -> None:
        task.run(engine_for(arrays[0], speed), rasters or [raster(array) for array in arrays], output, part)

    shape = tuple(stop - start for start, stop in part or task.place)
    return made(make, shape, (task.dtype, dtype), arrays, out)


def masked(values: Any, task: _core.Task, arrays: Sequence[Any], window: tuple[slice, ...] = ()) -> Any:
    """``values``, masked if an input is: as ``window`` of the only one is, or else wherever they are fill."""
    if not any(map(is_masked, arrays)):
        return values
    if len(arrays) == 1:
        [image], fill = arrays, task.nodata
        # NumPy's default is left to it, since that overflows the smaller types.
        if (
            fill is None
            and values.dtype.name == image.dtype.name
            and image.fill_value != np.ma.default_fill_value(image.dtype)
        ):
            fill = image.fill_value
        return np.ma.MaskedArray(values, np.ma.getmaskarray(image)[window].copy(), fill_value=fill)
    if task.nodata is None:
        return np.ma.MaskedArray(values)
    return np.ma.MaskedArray(values, np.isnan(values) | (values == task.nodata), fill_value=task.nodata)
