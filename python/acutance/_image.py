"""Any kind of array as ``(band, y, x)``, and a result as that kind again."""

import sys
from typing import Any

import numpy as np

from . import _core, _labels
from ._kinds import computed_as, is_labelled, is_lazy, is_on_gpu, is_tensor, type_name
from ._rasters import raster

# An array that is no wider than this, but deeper and taller, is more likely (y, x, band), as an NPY file is.
_MOST_CHANNELS = 16


def bare(given: Any) -> Any:
    """The array in ``given``: NumPy's, Dask's or on a GPU."""
    array = given.data if is_labelled(given) else given
    if is_tensor(array) and not array.is_cuda:
        array = np.from_dlpack(array.detach())
    elif hasattr(array, "data_vars"):
        raise TypeError("a Dataset is several arrays\n  pick one, or stack them with to_dataarray()")
    elif not (is_lazy(array) or is_on_gpu(array)):
        array = np.asarray(array) if isinstance(array, np.matrix) else np.asanyarray(array)
    computed_as(type_name(array))
    return array


def as_given(values: Any, given: Any) -> Any:
    """``values`` as a tensor, if ``given`` is one on the host."""
    return sys.modules["torch"].from_numpy(values) if is_tensor(given) and not given.is_cuda else values


def moved(array: Any, source: int, destination: int) -> Any:
    """``numpy.moveaxis``, for any array."""
    if source == destination:
        return array
    return array.movedim(source, destination) if is_tensor(array) else np.moveaxis(array, source, destination)


def _planes(array: Any, channel_axis: int) -> Any:
    return array[None] if array.ndim == 2 else moved(array, channel_axis, 0) if array.ndim == 3 else array


class Image:
    """An array that a caller gave."""

    def __init__(self, given: Any, channel_axis: int | None = None) -> None:
        if channel_axis not in (None, *range(-3, 3)):
            raise ValueError(f"an image has no axis {channel_axis}\n  give channel_axis= from -3 to 2")
        self.given, self.axis = given, channel_axis or 0
        self.labelled = _labels.in_order(given, self.axis) if is_labelled(given) else None
        self.nodata = None if self.labelled is None else _labels.nodata(given)
        array = bare(given if self.labelled is None else self.labelled)
        self.ndim = array.ndim
        if self.ndim not in (2, 3):
            raise ValueError(f"an image is (y, x) or (band, y, x), and this has shape {tuple(array.shape)}")
        is_unsaid = self.ndim == 3 and channel_axis is None and not (is_labelled(given) and _labels.spatial(given))
        if is_unsaid and array.shape[2] <= _MOST_CHANNELS < min(array.shape[:2]):
            raise ValueError(
                f"an array of shape {tuple(array.shape)} looks like (y, x, band)\n"
                "  say so with channel_axis=-1, or give channel_axis=0"
            )
        self.array = _planes(array, self.axis if self.labelled is None else 0)

    def target(self, out: Any) -> Any:
        """``out=``, which is laid out as this is, as ``(band, y, x)``."""
        if out is None:
            return None
        if is_lazy(self.array) or not hasattr(out, "dtype") or is_lazy(bare(out)):
            raise TypeError("out= is an array in memory, for an input that is in memory too")
        return _planes(bare(_labels.in_order(out, self.axis)), 0) if is_labelled(out) else _planes(bare(out), self.axis)

    def raster(self) -> _core.Raster:
        return raster(self.array, self.nodata)

    def unplaned(self, planes: Any) -> Any:
        """``(band, y, x)`` as the given array is laid out, or an xarray's ``labelled`` is."""
        axis = self.axis if self.labelled is None else 0
        return as_given(planes[0] if self.ndim == 2 else moved(planes, 0, axis), self.given)
