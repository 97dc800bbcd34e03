"""From a snapshot camera's frames to cubes."""

from functools import partial
from threading import Lock
from typing import Any, TypeVar

import numpy as np

from .. import _core, _labels
from .._engines import SPEED, kept
from .._flags import Flags, Path, defaults, flags
from .._image import Image, as_given, bare
from .._kinds import is_labelled, is_lazy, is_tensor
from .._rasters import engine_for, made, raster
from ._calibration import Calibration, Wavelengths, wavelength_flags

Array = TypeVar("Array")
USUAL = defaults("reconstruct")


class Reconstructor:
    """Makes a cube of each frame that it is called on, as :func:`reconstruct` does with the same options.

    Its tables are made once and stay on their device. Any number of threads may share it.

    Attributes
    ----------
    wavelength : array
        Each band's, in nanometres.

    Examples
    --------
    >>> camera, chart = acutance.spectra.simulate(grid=(9, 12), size=(720, 540))
    >>> calibration = acutance.spectra.calibrate(**camera)
    >>> reflectance = acutance.spectra.Reconstructor(calibration, white_reference=camera["white"])
    >>> cube = reflectance(chart)
    >>> reflectance(camera["white"], out=cube)[10, 20, 20].round(3)
    np.float32(1.0)
    """

    def __init__(
        self,
        calibration: Calibration | Path,
        *,
        wavelengths: Wavelengths | None = None,
        white_reference: Any = None,
        device: str = SPEED["device"],
        threads: int | None = None,
        **options: Any,
    ) -> None:
        self._calibration = calibration if isinstance(calibration, Calibration) else Calibration.load(calibration)
        self._flags = wavelength_flags(wavelengths) + flags(**options)
        self._white = None
        if white_reference is not None:
            # It is read at the first call, by when a camera may have used its buffer again.
            white = Image(white_reference, 0).array
            self._white = white.clone() if is_tensor(white) else white.copy()
        self._speed = flags(SPEED, device=device, threads=threads)
        self.wavelength = self._calibration.wavelengths(wavelengths, **options)
        self.__setstate__({})

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_prepared"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._prepared: dict[_core.Engine, tuple[Lock, list[_core.Reconstructor]]] = {}

    def _on(self, engine: _core.Engine) -> _core.Reconstructor:
        turn, prepared = self._prepared.setdefault(engine, (Lock(), []))
        with turn:
            if not prepared:
                white = None if self._white is None else raster(self._white)
                prepared.append(_core.Reconstructor(engine, self._calibration._core, self._flags, white))
        return prepared[0]

    def _cubes(self, frames: Any, speed: Flags, out: Any = None) -> Any:
        """Of ``(frame, y, x)``."""
        make = partial(self._on(engine_for(frames, speed)).run, raster(frames))
        return made(make, (len(frames), *self._shape()), ("float32", "float32"), [frames], out)

    def _shape(self) -> tuple[int, ...]:
        return len(self.wavelength), *map(int, self._calibration.size[::-1])

    def __call__(self, frames: Array, *, out: Array | None = None) -> Array:
        source = Image(frames, 0)
        if out is not None and is_lazy(source.array):
            raise TypeError("out= is for frames that are in memory")
        if is_lazy(source.array):
            cubes = self._lazily(source.array)
        else:
            target = None if out is None else bare(out)[None] if source.ndim == 2 else bare(out)
            cubes = self._cubes(source.array, self._speed, target)
        if out is not None:
            return out
        result = as_given(cubes[0] if source.ndim == 2 else cubes, frames)
        if is_labelled(frames):
            *others, y, x = source.labelled.dims  # type: ignore[union-attr]
            axis = "wavelength", self.wavelength, "nm"
            result = _labels.with_axis(frames, result, (*others, axis[0], y, x), axis, (y, x))
            result.attrs["response_removed"] = int(self._calibration.response_removed)
        return result  # type: ignore[no-any-return]

    def _lazily(self, frames: Any) -> Any:
        from dask.delayed import delayed

        from .._dask import on_worker

        whole = frames.rechunk({1: -1, 2: -1})
        return whole.map_blocks(
            _chunk,
            # Each worker then gets one copy, and makes its tables once.
            delayed(self, traverse=False, pure=False),
            on_worker(self._speed),
            new_axis=1,
            chunks=(whole.chunks[0], *((size,) for size in self._shape())),
            meta=np.empty((0,) * 4, "float32"),
            token="acutance",
        )


def _chunk(frames: Any, reconstructor: Reconstructor, speed: Flags) -> Any:
    return reconstructor._cubes(frames, speed)


@kept
def _reconstructor(calibration: Calibration, options: tuple[tuple[str, Any], ...]) -> Reconstructor:
    return Reconstructor(calibration, **dict(options))


def reconstruct(
    frames: Array,
    calibration: Calibration | Path,
    *,
    wavelengths: Wavelengths | None = None,
    white_reference: Any = None,
    saturation: float | None = None,
    detrend: int = USUAL["detrend"],
    apodization: str = USUAL["apodization"],
    phase: str | None = None,
    half_width: int | None = None,
    phase_half_width: int | None = None,
    device: str = SPEED["device"],
    threads: int | None = None,
    out: Array | None = None,
) -> Array:
    """Makes a spectral cube of a snapshot camera's frame, or of each of a stack of them.

    The tables of the last few calls are kept, unless they have a white reference or a file as their calibration.
    For a stream of those, keep a :class:`Reconstructor`.

    Parameters
    ----------
    frames : array, (y, x) or (frame, y, x)
    calibration : Calibration or file
    wavelengths : (first, last, step)
        In nanometres, with both ends included. By default the usable range; :meth:`Calibration.wavelengths` gives them.
    white_reference : array
        A frame of a white target under the same light, or several, to give reflectance.
    saturation : float
        The level from which a pixel is saturated. By default a frame's brightest, if that is the top of a bit depth.
    detrend, apodization, phase, half_width, phase_half_width
        As for :func:`transform`, but the phase is by default ``"calibrated"``.
    device, threads, out
        As for :func:`acutance.restore`.

    Returns
    -------
    array of float32, (wavelength, y, x) or (frame, wavelength, y, x)
        Per nanometre, and NaN where a sample was saturated or dead. An xarray has a ``wavelength`` coordinate.

    Examples
    --------
    >>> camera, chart = acutance.spectra.simulate(grid=(9, 12), size=(720, 540))
    >>> calibration = acutance.spectra.calibrate(**camera)
    >>> acutance.spectra.reconstruct(np.stack([chart] * 3), calibration, wavelengths=(500, 700, 10)).shape[:2]
    (3, 21)
    """
    options: dict[str, Any] = {
        "wavelengths": tuple(wavelengths) if isinstance(wavelengths, list) else wavelengths,
        "saturation": saturation,
        "detrend": detrend,
        "apodization": apodization,
        "phase": phase,
        "half_width": half_width,
        "phase_half_width": phase_half_width,
        "device": device,
        "threads": threads,
    }
    if white_reference is None and isinstance(calibration, Calibration):
        return _reconstructor(calibration, tuple(options.items()))(frames, out=out)
    return Reconstructor(calibration, white_reference=white_reference, **options)(frames, out=out)
