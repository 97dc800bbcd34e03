"""Scenes for the benchmark, which no test uses: rough ground with turned fields on it, blurred and noisy."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

SIDE = 2048
# One slanted edge that every scene has, as COL,ROW,WIDTH,HEIGHT.
EDGE = (105, 84, 32, 32)


@cache
def ground(band: int) -> NDArray[np.float32]:
    random = np.random.default_rng(20270102)
    radius = np.hypot(np.fft.fftfreq(SIDE)[:, None], np.fft.rfftfreq(SIDE)) + 0.003
    noise = random.normal(size=(SIDE, SIDE)) + 0.4 * np.random.default_rng(band).normal(size=(SIDE, SIDE))
    rough = np.fft.irfft2(np.fft.rfft2(noise) / radius**1.3)
    fine = cv2.resize((900 + 130 * rough / rough.std()).astype("f4"), None, fx=4, fy=4)
    fields = [
        (*random.uniform(200, SIDE, 2), *random.uniform(30, 120, 2), *random.uniform(0, 90, 1)) for _ in range(150)
    ]
    for index, (x, y, width, height, turn) in enumerate([*fields, (90, 100, 170, 150, 8), (160, 110, 80, 120, 8)]):
        corners = cv2.boxPoints(((4.0 * x, 4.0 * y), (4.0 * width, 4.0 * height), float(turn)))
        cv2.fillConvexPoly(fine, corners.astype("i4"), (500.0 + 370 * (index % 3) + 40 * band,))
    return np.asarray(cv2.resize(cv2.GaussianBlur(fine, (0, 0), 2.2), (SIDE, SIDE), interpolation=cv2.INTER_AREA), "f4")


def scene(width: int, height: int, bands: int = 1, kind: str = "u2", collar: bool = False, ratio: int = 1) -> Any:
    """``(band, y, x)``, with pixels ``ratio`` times as wide. A collar is zeros around a turned square."""
    random, rows, cols = np.random.default_rng(width + ratio), height // ratio, width // ratio
    pixels = np.empty((bands, rows, cols), kind)
    for band, plane in enumerate(pixels):
        tile = cv2.resize(ground((band + ratio - 1) % 5), (SIDE // ratio,) * 2, interpolation=cv2.INTER_AREA)
        tile = (tile / (8 if kind == "u1" else 1)).astype(kind)
        plane[:] = np.pad(tile, [(0, max(rows - len(tile), 0)), (0, max(cols - len(tile), 0))], "symmetric")[
            :rows, :cols
        ]
        plane += random.integers(1, 3 if kind == "u1" else 9, plane.shape, "u1")
    if collar:
        y, x = np.linspace(-1, 1, rows, dtype="f4")[:, None], np.linspace(-1, 1, cols, dtype="f4")
        pixels *= np.maximum(abs(x + 0.2 * y), abs(y - 0.2 * x)) < 0.86
    return pixels


def interferograms(samples: int, side: int) -> Any:
    """``(sample, y, x)``: a broad band's fringes, at each pixel's own brightness."""
    path = np.arange(samples, dtype="f4")[:, None, None] - samples // 2
    return (1 + np.cos(1.1 * path) * np.exp(-((path / 9) ** 2))) * scene(side, side, kind="f4")
