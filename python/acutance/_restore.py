"""Undoing a blur."""

from collections.abc import Sequence
from functools import partial
from typing import Any, TypeAlias, TypeVar

from . import _core, _jobs, _labels
from ._blurs import USUAL, Recipe, recipe
from ._engines import SPEED, engine
from ._flags import Flags, Path, flags
from ._image import Image
from ._kinds import type_name, typestr
from ._mtf import Measurement, Windows
from ._plan import Plan
from ._rasters import engine_for, using

Array = TypeVar("Array")
Nyquist: TypeAlias = float | tuple[float, float] | list[float] | list[tuple[float, float]]
Mtf: TypeAlias = Measurement | Path | Sequence[Measurement] | Sequence[Path]


def restore(
    image: Array,
    *,
    nyquist: Nyquist | None = None,
    psf: Any = None,
    mtf: Mtf | None = None,
    sensor: str | None = None,
    edges: Windows = (),
    lines: Windows = (),
    points: Windows = (),
    sines: Windows = (),
    line_width: float | None = None,
    modulation: float | None = None,
    method: str = USUAL["method"],
    balance: float | None = None,
    iterations: int | None = None,
    plan: Plan | Path | None = None,
    nodata: float | str | None = None,
    bit_depth: int | None = None,
    channel_axis: int | None = None,
    device: str = SPEED["device"],
    threads: int | None = None,
    out: Array | None = None,
) -> Array:
    """Undoes an image's blur ``H``. With no blur given and no target marked, it is measured from the image.

    The result is what filtering the whole image, mirrored at its borders, would give. Fill and masked pixels
    neither spread nor ring. Integers are rounded and clamped, and floats are never clipped or rescaled.

    Parameters
    ----------
    image : array, (y, x) or (band, y, x)
    nyquist : float, (x, y), or a list with one for each band
        The blur is a Gaussian with this MTF at 0.5 cycles per pixel.
    psf : array or file, or a list with one for each band
        The blur is this point spread function, on the image's pixel grid. Its sum and centring do not matter.
    mtf : Measurement or file, or a list with one for each band
        The blur is this MTF.
    sensor : str
        The blur is this sensor's published MTF, such as ``"worldview-2"``.
    edges, lines, points, sines, line_width, modulation
        The blur is measured from these targets in each band, as by :func:`mtf`.
    method : str
        ``"wiener"``, which is ``(1 + k) H* / (|H|² + k)``; ``"inverse"``, ``"modified-inverse"``, ``"cls"``,
        ``"richardson-lucy"`` or ``"tv"``.
    balance : float
        The method's ``k``. Smaller is sharper and noisier. By default, the best for each band's noise.
    iterations : int
        The rounds of ``"richardson-lucy"`` or ``"tv"``. By default, chosen likewise.
    plan : Plan or file
        Another scene's filters, which stand in for all of the above.
    nodata : float or "none"
        The fill value. By default an xarray's own, or 0 for unsigned pixels with a collar of zeros. NaN is always fill.
    bit_depth : int
        Integers are clamped to this many bits, and otherwise to their type.
    channel_axis : int
        The axis of the bands, if it is not the first.
    device : str
        ``"auto"``, ``"cpu"``, ``"cuda"`` or ``"cuda:N"``, which give the same pixels; or ``"wgpu"`` or
        ``"wgpu:N"``, within a count of those.
    threads : int
        By default one for each core, or for Dask one for each chunk.
    out : array
        Takes the result, which then has its data type. It may be ``image`` itself.

    Returns
    -------
    array
        Of the image's kind, shape and data type.

    Examples
    --------
    >>> soft = np.tile([100.0, 100, 102, 140, 260, 298, 300, 300], (2, 1))
    >>> acutance.restore(soft, psf=[[1, 4, 1]], balance=0.01)[0].round()
    array([100., 100.,  99., 115., 285., 301., 300., 300.])
    """
    source = Image(image, channel_axis)
    target = source.target(out)
    targets = {"edges": edges, "lines": lines, "points": points, "sines": sines}
    how = recipe(
        psf,
        mtf,
        plan,
        nyquist=nyquist,
        sensor=sensor,
        **targets,
        line_width=line_width,
        modulation=modulation,
        method=method,
        balance=balance,
        iterations=iterations,
        nodata=nodata,
        bit_depth=bit_depth,
    )
    speed = flags(SPEED, device=device, threads=threads)
    dtype = type_name(source.array if target is None else target)
    survey = partial(_survey, how, speed, typestr(dtype))
    values, task = _jobs.apply(survey, [source], dtype, speed, target, defers=plan is not None)
    if out is not None:
        return out
    result, labelled = source.unplaned(values), source.labelled
    if labelled is not None:
        fill = None if nodata is None else task.nodata
        result = _labels.relabelled(labelled, result, labelled.coords, labelled.dims, fill).transpose(
            *source.given.dims
        )
    return result  # type: ignore[no-any-return]


def _survey(how: Recipe, speed: Flags, dtype: str, image: _core.Raster) -> _core.Task:
    return how.restorer().task(engine(speed), image, dtype)


def plan_restore(image: Any, *, channel_axis: int | None = None, threads: int | None = None, **options: Any) -> Plan:
    """Surveys an image as :func:`restore` would with these options, and returns its filters, for ``plan=``.

    Examples
    --------
    >>> tiles = np.random.default_rng(0).normal(500, 20, (2, 64, 64))
    >>> plan = acutance.plan_restore(tiles[0], nyquist=0.15, balance=0.02)
    >>> round(plan.summary.restored[0].after.nyquist.x, 2)
    0.54
    >>> sharp = [acutance.restore(tile, plan=plan) for tile in tiles]
    """
    source = Image(image, channel_axis)
    restorer = recipe(options.pop("psf", None), options.pop("mtf", None), None, **options).restorer()
    with using(source.array):
        return Plan(*restorer.plan(engine_for(source.array, flags(threads=threads)), source.raster()))
