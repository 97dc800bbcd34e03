"""The spectra of interferograms that are already registered."""

import os
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .. import _core, _gpu, _labels
from .._engines import engine
from .._flags import Flags, defaults, flags
from .._image import as_given, bare, moved
from .._kinds import is_labelled, is_lazy, is_masked, is_on_gpu
from .._rasters import made, raster

Array = TypeVar("Array")
USUAL = defaults("transform")


def transform(
    interferograms: Array,
    *,
    opd_step: float | None = None,
    opd_table: Any = None,
    zpd: int | None = None,
    fft_size: int | None = None,
    detrend: int = USUAL["detrend"],
    apodization: str = USUAL["apodization"],
    phase: str | None = None,
    half_width: int | None = None,
    phase_half_width: int | None = None,
    nodata: float | None = None,
    axis: int | str = 0,
    threads: int | None = None,
) -> Array:
    """Makes spectra of interferograms from any Fourier instrument, single- or double-sided. It runs on the CPU.

    Parameters
    ----------
    interferograms : array, (sample, ...)
    opd_step : float
        The step in optical path difference, in micrometres.
    opd_table : array or file
        Or each sample's path difference.
    zpd : int
        The sample at the zero path. By default a table's 0, or the peak of each interferogram's burst.
    fft_size : int
        By default, the first power of two that is twice the samples or more.
    detrend : int
        The degree of the polynomial that is taken off.
    apodization : str
        ``"boxcar"``, ``"triangle"``, ``"hann"``, ``"happ-genzel"``, ``"blackman-harris-3"`` or ``-4``, or
        ``"norton-beer-weak"``, ``-medium`` or ``-strong``.
    phase : str
        ``"mertz"``, ``"magnitude"`` or ``"calibrated"``. By default Mertz's, where the data allow it.
    half_width, phase_half_width : int
        In samples, that of the window and that of the part which gives the phase.
    nodata : float
        An interferogram that has this value, NaN or a masked sample gives NaN.
    axis : int, or the name of an xarray's dimension
        That of the samples.

    Returns
    -------
    array of float32
        The fringes' amplitude for each unit of wavenumber, with :func:`wavenumbers` in place of the samples.

    Examples
    --------
    A burst of fringes 2 µm apart is a line at 5000 per centimetre:

    >>> path = 0.25 * np.arange(-128, 128)
    >>> spectrum = acutance.spectra.transform(np.cos(np.pi * path) * np.exp(-((path / 10) ** 2)), opd_step=0.25)
    >>> acutance.spectra.wavenumbers(256, opd_step=0.25)[spectrum.argmax()].round()
    np.float64(5000.0)
    """
    given: Any = interferograms
    index = given.get_axis_num(axis) if isinstance(axis, str) else axis
    own_fill = _labels.nodata(given) if is_labelled(given) else None
    stages = flags(detrend=detrend, apodization=apodization, phase=phase, half_width=half_width)
    options = stages + flags(phase_half_width=phase_half_width, zpd=zpd, fft_size=fft_size, nodata=nodata)
    samples, transformer = moved(bare(given), index, 0), _transformer(options, opd_step, opd_table)
    along = np.array(transformer.wavenumbers(len(samples)))
    speed = flags(threads=threads)
    make = partial(_spectra, (options, opd_step, transformer.table()), len(along), own_fill, is_lazy(samples))
    if is_lazy(samples):
        from .._dask import on_worker

        whole = samples.rechunk(
            {0: -1} | dict.fromkeys(range(1, samples.ndim), "auto") if samples.numblocks[0] > 1 else {}
        )
        chunks, meta = ((len(along),), *whole.chunks[1:]), whole._meta.astype("float32")
        spectra = whole.map_blocks(partial(make, on_worker(speed)), chunks=chunks, meta=meta, token="acutance")
    else:
        spectra = make(speed, samples)
    result = as_given(moved(spectra, 0, index), given)
    if is_labelled(given):
        dims = tuple("wavenumber" if dim == given.dims[index] else dim for dim in given.dims)
        result = _labels.with_axis(given, result, dims, ("wavenumber", along, "cm-1"), [given.dims[index]])
    return result  # type: ignore[no-any-return]


def wavenumbers(
    samples: int, *, opd_step: float | None = None, opd_table: Any = None, fft_size: int | None = None
) -> NDArray[np.float64]:
    """The wavenumbers, per centimetre, of what :func:`transform` makes of so many samples with these options.

    Examples
    --------
    >>> acutance.spectra.wavenumbers(100, opd_step=0.5, fft_size=8)
    array([    0.,  2500.,  5000.,  7500., 10000.])
    """
    return np.array(_transformer(flags(fft_size=fft_size), opd_step, opd_table).wavenumbers(samples))


def _transformer(options: Flags, step: float | None, table: Any) -> _core.Transformer:
    is_numbers = table is not None and not isinstance(table, str | os.PathLike)
    return _core.Transformer(options, step, np.asarray(table, float).ravel().tolist() if is_numbers else table)


def _spectra(options: Any, count: int, fill: float | None, is_chunk: bool, speed: Flags, samples: Any) -> Any:
    if is_on_gpu(samples):
        return _gpu.upload(_spectra(options, count, fill, is_chunk, speed, _gpu.download(samples)), samples)
    planes = samples if samples.ndim == 3 else samples.reshape(len(samples), 1, -1)
    make = partial(_core.Transformer(*options).run, engine(speed), raster(planes, fill), is_chunk=is_chunk)
    spectra = made(make, (count, *planes.shape[1:]), ("float32", "float32"), [planes]).reshape(
        count, *samples.shape[1:]
    )
    return np.ma.masked_invalid(spectra, copy=False) if is_masked(samples) else spectra
