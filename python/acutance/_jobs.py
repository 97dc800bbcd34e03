"""The path of every job that makes an image: survey, then run, now or lazily."""

from collections.abc import Callable, Sequence
from typing import Any

from . import _core, _tasks
from ._flags import Flags
from ._image import Image
from ._kinds import is_lazy, is_masked
from ._rasters import using


def apply(
    survey: Callable[..., _core.Task],
    images: Sequence[Image],
    dtype: str,
    speed: Flags,
    target: Any,
    *,
    defers: bool,
) -> tuple[Any, _core.Task]:
    """The output, as ``(band, y, x)``, of the task that ``survey`` makes of the images' rasters.

    If it ``defers``, which takes a plan, lazy images are not read until the output is.
    """
    arrays = [image.array for image in images]
    if any(map(is_lazy, arrays)):
        from . import _dask

        if target is not None:
            raise TypeError("out= is for inputs that are in memory")
        return _dask.lazily(survey, images, dtype, speed, reads=not defers)
    with using(arrays[0]):
        rasters = [image.raster() for image in images]
        task = survey(*rasters)
    values = _tasks.masked(_tasks.run(task, arrays, dtype, speed, out=target, rasters=rasters), task, arrays)
    if is_masked(target) and values is not target:
        target[...] = values
    return values, task
