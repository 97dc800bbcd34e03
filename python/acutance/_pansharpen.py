"""Fusing a sharp panchromatic band with coarse colour bands."""

from collections.abc import Sequence
from functools import partial
from typing import Any, TypeVar

from . import _core, _jobs, _labels
from ._engines import SPEED, engine
from ._flags import Flags, Path, defaults, flags
from ._image import Image
from ._kinds import type_name, typestr
from ._plan import Plan, text_of
from ._rasters import engine_for, slices, using

Array = TypeVar("Array")
USUAL = defaults("pansharpen")
# The geotransform of coordinates that count the rows and columns from 0.
_COUNTING = (-0.5, 1, 0, -0.5, 0, 1)


def pansharpen(
    pan: Any,
    ms: Array,
    *,
    method: str = USUAL["method"],
    align: str = USUAL["align"],
    weights: Sequence[float] | None = None,
    sensor: str | None = None,
    resampling: str = USUAL["resampling"],
    plan: Plan | Path | None = None,
    nodata: float | str | None = None,
    bit_depth: int | None = None,
    channel_axis: int | None = None,
    device: str = SPEED["device"],
    threads: int | None = None,
    out: Array | None = None,
) -> Array:
    """Gives coarse colour bands the detail of a sharp panchromatic band.

    Bare arrays cover the same ground, corner to corner. Two xarrays are related by their coordinates.

    Parameters
    ----------
    pan : array, (y, x)
    ms : array, (band, y, x) or (y, x)
    method : str
        ``"ihs"``, ``"fast-ihs"``, ``"brovey"``, ``"bt-h"``, ``"gsa"``, ``"bdsd-pc"``, ``"mtf-glp"``,
        ``"mtf-glp-hpm"``, or by default ``"adaptive"``, which is the best.
    align : "auto" or "none"
        Whether the bands' misregistration is measured, and allowed for.
    weights : floats
        Each band's part in the intensity, for ``"brovey"`` and ``"fast-ihs"``.
    sensor : str
        Gives the bands' published MTF, such as ``"worldview-2"``.
    resampling : str
        ``"nearest"``, ``"bilinear"``, ``"cubic"``, ``"cubicspline"``, ``"lanczos"`` or ``"average"``.
    plan : Plan or file
        Another scene's gains and shift, which stand in for all of the above.
    nodata, bit_depth, device, threads, out
        As for :func:`restore`.
    channel_axis : int
        The axis of ``ms``'s bands, and of the result's, if it is not the first.

    Returns
    -------
    array
        Of ``ms``'s kind, data type and radiometry, on every pixel of the pan that ``ms`` touches.

    Examples
    --------
    A bright line that the band, with pixels twice as wide, smears over two of the pan's columns:

    >>> pan = np.tile(np.uint16([100, 100, 100, 100, 900, 100, 100, 100, 100, 100]), (10, 1))
    >>> sharp = acutance.pansharpen(pan, np.tile(np.uint16([50, 50, 250, 50, 50]), (5, 1)))
    >>> sharp.shape, bool(sharp[0, 4] > 3 * sharp[0, 5])
    ((10, 10), True)
    """
    fine, coarse = Image(pan, channel_axis), Image(ms, channel_axis)
    target, text = coarse.target(out), text_of(plan)
    options = {"method": method, "align": align, "weights": weights, "sensor": sensor, "resampling": resampling}
    given = flags(USUAL, plan=text and "-", nodata=nodata, bit_depth=bit_depth, **options)
    speed = flags(SPEED, device=device, threads=threads)
    dtype = type_name(coarse.array if target is None else target)
    survey = partial(_survey, (given, text, places(fine, coarse)), speed, typestr(dtype))
    has_labels = fine.labelled is not None or coarse.labelled is not None
    undeclared = [type_name(image.array) for image in (fine, coarse) if image.nodata is None]
    # A collar that nobody declared stays undeclared, and NaN needs no declaring.
    is_said = nodata is not None or len(undeclared) < 2 or any("float" in name for name in undeclared)
    # The result's labels are written now, so they cannot wait to learn whether there is a collar.
    may_inherit_collar = nodata is None and coarse.nodata is None and any("uint" in name for name in undeclared)
    defers = plan is not None and not (has_labels and is_said and may_inherit_collar)
    values, task = _jobs.apply(survey, [fine, coarse], dtype, speed, target, defers=defers)
    if out is not None:
        return out
    result = coarse.unplaned(values)
    if has_labels:
        fill = task.nodata if is_said and task.nodata == task.nodata else None
        planes = values[0] if coarse.ndim == 2 else values
        result = _labels.on_pan(coarse.labelled, fine.labelled, planes, slices(task.place)[1:], fill)
        if coarse.ndim == 3 and coarse.axis:
            dims = list(result.dims[1:])
            dims.insert(coarse.axis % 3, result.dims[0])
            result = result.transpose(*dims)
    return result  # type: ignore[no-any-return]


def places(pan: Image, bands: Image) -> list[tuple[float, ...] | None]:
    """The geotransforms of the pan and the bands, where both are xarrays that say where they lie."""
    if pan.labelled is None or bands.labelled is None:
        return [None, None]
    _labels.check_crs(pan.labelled, bands.labelled)
    found = [_labels.transform(pan.labelled), _labels.transform(bands.labelled)]
    return [None, None] if found == [_COUNTING] * 2 else found


def _survey(options: Any, speed: Flags, dtype: str, pan: _core.Raster, bands: _core.Raster) -> _core.Task:
    return _core.Sharpener(*options).task(engine(speed), pan, bands, dtype)


def plan_pansharpen(
    pan: Any, ms: Any, *, channel_axis: int | None = None, threads: int | None = None, **options: Any
) -> Plan:
    """Surveys a pair as :func:`pansharpen` would with these options, and returns its gains and shift, for ``plan=``.

    Examples
    --------
    >>> pan = np.random.default_rng(0).normal(500, 50, (64, 64))
    >>> ms = pan.reshape(32, 2, 32, 2).mean((1, 3)) * [[[0.8]], [[1.2]]]
    >>> acutance.plan_pansharpen(pan, ms, method="gsa").summary.ratio
    array([2., 2.])
    """
    fine, coarse = Image(pan, channel_axis), Image(ms, channel_axis)
    sharpener = _core.Sharpener(flags(**options), None, places(fine, coarse))
    with using(fine.array):
        return Plan(*sharpener.plan(engine_for(fine.array, flags(threads=threads)), fine.raster(), coarse.raster()))
