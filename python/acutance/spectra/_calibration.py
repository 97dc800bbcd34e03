"""Calibrating a snapshot camera."""

import io
import os
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._engines import engine
from .._flags import Flags, Path, flags
from .._image import Image
from .._record import Record

Wavelengths: TypeAlias = tuple[float, float, float] | list[float] | str


def wavelength_flags(wavelengths: Wavelengths | None) -> Flags:
    return flags(wavelengths=":".join(map(str, wavelengths)) if isinstance(wavelengths, tuple | list) else wavelengths)


class Calibration(Record):
    """All that it takes to make cubes of a camera's frames. It draws itself in a notebook, and can be pickled.

    Made by :func:`calibrate` or :meth:`load`. It has ``grid``, ``frame``, ``origin``, ``size``, ``usable_range``
    and ``response_removed``, and when it is new also the residuals in ``spectra calibrate --json``.
    """

    __hash__ = object.__hash__
    __eq__ = object.__eq__

    def __init__(self, measured: _core.Calibration | bytes) -> None:
        self._core = _core.Calibration.from_bytes(measured) if isinstance(measured, bytes) else measured
        super().__init__(self._core.json())

    @classmethod
    def load(cls, path: Path) -> "Calibration":
        """Reads one that :meth:`save` or ``acutance spectra calibrate`` wrote."""
        return cls(_core.Calibration.load(path))

    def save(self, path: Path, *, overwrite: bool = False) -> None:
        """Writes it, for :meth:`load`, ``--calibration`` or ``numpy.load``."""
        self._core.save(path, overwrite)

    def wavelengths(self, wavelengths: Wavelengths | None = None, **stages: Any) -> NDArray[np.float64]:
        """The wavelengths of the cubes that :func:`reconstruct` makes with these options."""
        return np.array(self._core.wavelengths(wavelength_flags(wavelengths) + flags(**stages)))

    def _repr_html_(self) -> str:
        return self._core.html()

    def __repr__(self) -> str:
        (rows, cols), (first, last) = self.grid, self.usable_range
        return f"Calibration({rows} × {cols} sub-images, {first:g} to {last:g} nm)"

    def __reduce__(self) -> tuple[Any, ...]:
        return Calibration, (self._core.to_bytes(),)


def calibrate(
    *,
    grid: tuple[int, int],
    dark: Any,
    flat: Any,
    checkerboard: Any,
    white: Any,
    lines: Mapping[float, Any],
    lamp_spectrum: Any = None,
    threads: int | None = None,
) -> Calibration:
    """Finds a snapshot camera's sub-images, registers them, and measures each sample's path difference.

    Each frame is ``(y, x)``, or several as ``(frame, y, x)``, which are averaged.

    Parameters
    ----------
    grid : (rows, cols)
        Of sub-images.
    dark : array
        With no light.
    flat, checkerboard : arrays
        An even scene and a checkerboard, with the polariser turned so that there are no fringes.
    white : array
        An even scene in broad light, with fringes.
    lines : {nanometres: array}
        The same in lasers' light. Four lines across the range give the dispersion well.
    lamp_spectrum : array of (nanometres, power) rows, or file
        The white light's known spectrum, to remove the instrument's response.

    Examples
    --------
    >>> camera, _ = acutance.spectra.simulate(grid=(9, 12), size=(720, 540))
    >>> calibration = acutance.spectra.calibrate(**camera)
    >>> calibration.response_removed, bool(calibration.registration_residuals.max() < 0.2)
    (True, True)
    """
    frames = [Image(frame, 0).raster() for frame in (dark, flat, checkerboard, white)]
    lasers = [(line, Image(frame, 0).raster()) for line, frame in lines.items()]
    if lamp_spectrum is not None and not isinstance(lamp_spectrum, str | os.PathLike):
        rows = np.asarray(lamp_spectrum, float)
        if rows.shape[1:] != (2,):
            raise ValueError(f"a lamp's spectrum is rows of (nanometres, power), and this has shape {rows.shape}")
        lamp_spectrum = list(map(tuple, rows))
    return Calibration(_core.Calibration.measure(engine(flags(threads=threads)), grid, frames, lasers, lamp_spectrum))


def simulate(
    grid: tuple[int, int] = (13, 18), size: tuple[int, int] = (3296, 2472), seed: int = 1
) -> tuple[dict[str, Any], NDArray[np.uint16]]:
    """Models a snapshot camera with ``grid`` rows and columns of sub-images, on a sensor of (width, height) ``size``.

    Returns the keywords for :func:`calibrate`, and a frame of a colour chart.

    Examples
    --------
    >>> camera, chart = acutance.spectra.simulate(grid=(9, 12), size=(720, 540))
    >>> chart.shape, sorted(camera["lines"])
    ((540, 720), [473.0, 532.0, 632.8, 808.0])
    """
    frames, lamp = _core.simulate(grid, size, seed)
    camera: dict[Any, Any] = {"grid": grid, "lines": {}}
    for name, line, pixels in frames:
        (camera if line is None else camera["lines"])[line or name] = np.frombuffer(pixels, "u2").reshape(size[::-1])
    camera["lamp_spectrum"] = np.loadtxt(io.StringIO(lamp), delimiter=",", skiprows=1)
    chart = camera.pop("chart")
    return camera, chart
