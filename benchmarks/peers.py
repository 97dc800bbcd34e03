"""The fastest open ways to do each job on the CPU, as a skilled Python user would write them.

Each function prepares a job and returns it, ready to be timed. Jobs go from an array to one that already exists.
The filters keep a margin of 16 pixels or less, where acutance keeps 20 or more, and know nothing of fill.
"""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from timing import Job

Scene = NDArray[Any]

# The benchmark changes it.
THREADS = len(os.sched_getaffinity(0))
NYQUIST, BALANCE, HALO, ITERATIONS = 0.15, 0.02, 16, 10


def mtf(rows: int, cols: int) -> NDArray[np.float32]:
    squared = np.fft.fftfreq(rows)[:, None] ** 2 + np.fft.rfftfreq(cols) ** 2
    return np.asarray(NYQUIST ** (4 * squared), np.float32)


def wiener(rows: int, cols: int) -> NDArray[np.float32]:
    h = mtf(rows, cols)
    return np.asarray(h * (1 + BALANCE) / (h * h + BALANCE), np.float32)


def taps(response: NDArray[np.float32], radius: int) -> NDArray[np.float32]:
    kernel = np.fft.fftshift(np.fft.irfft2(response))
    middle = len(kernel) // 2
    kept = slice(middle - radius, middle + radius + 1)
    return kernel[kept, kept].astype(np.float32)


def on_threads(job: Callable[[int], None], items: Iterable[int], threads: int = 0) -> Job:
    pool, listed = ThreadPoolExecutor(threads or THREADS), list(items)
    if len(listed) == 1:
        return lambda: job(listed[0])
    return lambda: list(pool.map(job, listed))


def scipy_wiener(scene: Scene, out: Scene) -> Job:
    from scipy import fft

    size, step = 512, 512 - 2 * HALO
    response = wiener(size, size)

    def strip(y: int) -> None:
        top = max(y - HALO, 0)
        for x in range(0, scene.shape[1], step):
            left = max(x - HALO, 0)
            block = scene[top : top + size, left : left + size].astype("f4")
            done = fft.irfft2(fft.rfft2(block, (size, size)) * response)
            target = out[y : y + step, x : x + step]
            done = done[y - top :, x - left :][: target.shape[0], : target.shape[1]]
            target[:] = done if out.dtype.kind == "f" else (done + 0.5).clip(0, np.iinfo(out.dtype).max)

    return on_threads(strip, range(0, len(scene), step))


def opencv_strips(scene: Scene, out: Scene, job: Callable[[Scene], Any], halo: int) -> Job:
    import cv2

    cv2.setNumThreads(1)

    def strip(y: int) -> None:
        top = max(y - halo, 0)
        target = out[y : y + 256]
        target[:] = job(scene[top : y + 256 + halo])[y - top :][: len(target)]

    return on_threads(strip, range(0, len(scene), 256))


def opencv_wiener(scene: Scene, out: Scene) -> Job:
    import cv2

    kernel = taps(wiener(128, 128), 10)
    return opencv_strips(scene, out, lambda strip: cv2.filter2D(strip, -1, kernel), 10)


def padded(length: int) -> int:
    """A fast, even transform length with room for the margin."""
    from scipy.fft import next_fast_len

    return 2 * int(next_fast_len((length + HALO + 1) // 2, real=True))


def opencv_lucy(scene: Scene, out: Scene) -> Job:
    import cv2

    blur = taps(mtf(128, 128), 4).sum(0)

    def lucy(strip: Scene) -> Any:
        seen = strip.astype("f4") + 1
        guess = seen.copy()
        for _ in range(ITERATIONS):
            ratio = cv2.divide(seen, cv2.sepFilter2D(guess, -1, blur, blur))
            cv2.multiply(guess, cv2.sepFilter2D(ratio, -1, blur, blur), guess)
        return guess

    return opencv_strips(scene, out, lucy, HALO)


def telescope_psf() -> NDArray[np.float32]:
    """A PSF that is not separable: a round core and halo, smeared along a diagonal."""
    y, x = np.mgrid[-7:8, -7:8]
    psf = np.exp(-(x * x + y * y - 0.6 * x * y) / 0.9) + 0.01 * np.exp(-np.hypot(x, y) / 1.5)
    return np.asarray(psf / psf.sum(), np.float32)


def opencv_lucy_psf(scene: Scene, out: Scene) -> Job:
    import cv2

    psf = telescope_psf()

    def lucy(strip: Scene) -> Any:
        seen = strip.astype("f4") + 1
        guess = seen.copy()
        for _ in range(ITERATIONS):
            cv2.multiply(guess, cv2.filter2D(cv2.divide(seen, cv2.filter2D(guess, -1, psf)), -1, psf), guess)
        return guess

    return opencv_strips(scene, out, lucy, HALO)


def scipy_tv(scene: Scene, out: Scene) -> Job:
    """Total variation by 30 rounds of ADMM."""
    from scipy import fft

    def tv(strip: Scene) -> Any:
        rows, cols = shape = padded(len(strip)), padded(strip.shape[1])
        blur, waves = mtf(rows, cols), np.sin(np.pi * np.fft.fftfreq(rows))[:, None] ** 2
        scale = 1 / (blur**2 + 0.4 * (waves + np.sin(np.pi * np.fft.rfftfreq(cols)) ** 2)).astype("f4")
        seen, state = fft.rfft2(strip.astype("f4"), shape) * blur, np.zeros((2, *shape), "f4")
        guess = fft.irfft2(seen, shape)
        for _ in range(30):
            slope = np.stack([np.roll(guess, -1, axis) - guess for axis in (0, 1)]) + state
            state = slope * np.minimum(1, 2 / np.sqrt(slope[0] ** 2 + slope[1] ** 2 + 1e-9))
            slope -= 2 * state
            pull = np.roll(slope[0], 1, 0) - slope[0] + np.roll(slope[1], 1, 1) - slope[1]
            guess = fft.irfft2((seen + 0.1 * fft.rfft2(pull)) * scale, shape)
        return guess[: len(strip), : strip.shape[1]].clip(0)

    return opencv_strips(scene, out, tv, HALO)


def numpy_edge(chip: Scene) -> Job:
    """ISO 12233's slanted edge: centroids, a line, a binned profile, and its derivative's transform."""

    def measure() -> Any:
        values, y, x = chip.astype(float), np.arange(len(chip))[:, None], np.arange(chip.shape[1])
        slope = abs(np.gradient(values, axis=1)) * np.hamming(chip.shape[1])
        line = np.polyfit(y[:, 0], (slope * x).sum(1) / slope.sum(1), 1)
        bins = (4 * (x - np.polyval(line, y)) + 2 * chip.shape[1]).astype(int).clip(0, 4 * chip.shape[1] - 1).ravel()
        spread = np.gradient(np.bincount(bins, values.ravel()) / np.bincount(bins).clip(1))
        return abs(np.fft.rfft(spread * np.hamming(len(spread))))

    return measure


def opencv_lines(scene: Scene) -> Job:
    """Only the first step of an unaided measurement: finding straight edges."""
    import cv2

    def strip(y: int) -> None:
        cv2.createLineSegmentDetector().detect(cv2.convertScaleAbs(scene[y : y + 288], alpha=1 / 8))

    cv2.setNumThreads(1)
    return on_threads(strip, range(0, len(scene), 256))


def enlarged(coarse: Scene, ratio: int, rows: slice) -> Any:
    """Some rows of ``coarse``, enlarged by cubic interpolation."""
    import cv2

    fine = cv2.resize(coarse.astype("f4", copy=False), None, fx=ratio, fy=ratio, interpolation=cv2.INTER_CUBIC)
    return fine[rows]


def opencv_fusion(pan: Scene, bands: Scene, out: Scene, modulates: bool) -> Job:
    """Fast IHS, or MTF-GLP with high-pass modulation and one MTF for all the bands. Neither matches or aligns."""
    import cv2

    ratio, depth = len(pan) // bands.shape[1], {"u1": cv2.CV_8U, "u2": cv2.CV_16U, "f4": cv2.CV_32F}[out.dtype.str[1:]]
    margin = 3 if modulates else 2

    def strip(y: int) -> None:
        top, sharp, targets = max(y // ratio - margin, 0), pan[y : y + 128], out[:, y : y + 128]
        coarse = bands[:, top : (y + 128) // ratio + margin].astype("f4")
        rows = slice(y - top * ratio, y - top * ratio + len(sharp))
        if modulates:
            around = pan[top * ratio : y + 128 + margin * ratio].astype("f4")
            soft = cv2.GaussianBlur(around, (4 * ratio + 1,) * 2, ratio / 2)[ratio // 2 :: ratio, ratio // 2 :: ratio]
            gain = cv2.divide(sharp, enlarged(soft, ratio, rows), dtype=cv2.CV_32F)
            for band, target in zip(coarse, targets, strict=True):
                cv2.multiply(enlarged(band, ratio, rows), gain, target, dtype=depth)
        else:
            for band, target in zip(coarse - coarse.mean(0), targets, strict=True):
                cv2.add(enlarged(band, ratio, rows), sharp, target, dtype=depth)

    cv2.setNumThreads(1)
    return on_threads(strip, range(0, len(pan), 128))


def opencv_scores(image: Scene, truth: Scene) -> Job:
    """ERGAS, SAM, SCC, and the moments of 32 × 32 blocks that Q2n is made from."""
    import cv2

    def strip(y: int) -> None:
        a, b = (pixels[:, y : y + 32].astype("f4") for pixels in (image, truth))
        np.square(a - b).sum((1, 2)), b.sum((1, 2))
        ab, aa, bb = (np.einsum("byx,byx->yx", *pair) for pair in ((a, b), (a, a), (b, b)))
        np.arccos((ab / np.sqrt(aa * bb)).clip(-1, 1)).sum()
        for own, other in zip(a, b, strict=True):
            own, other = (cv2.Laplacian(band, -1, ksize=3).ravel() for band in (own, other))
            own @ other, own @ own, other @ other
        blocks: Any = np.concatenate([a, b])[..., : a.shape[2] // 32 * 32].reshape(2 * len(a), -1, a.shape[2] // 32, 32)
        blocks = blocks.transpose(2, 0, 1, 3).reshape(a.shape[2] // 32, 2 * len(a), -1)
        blocks.mean(2), blocks @ blocks.transpose(0, 2, 1)

    cv2.setNumThreads(1)
    return on_threads(strip, range(0, image.shape[1], 32))


def gdal_brovey(pan: Path, bands: Path, out: Path) -> None:
    """What gdal_pansharpen does, on every core."""
    import rasterio.shutil

    with rasterio.open(bands) as raster:
        source = "<SourceFilename>{}</SourceFilename><SourceBand>{}</SourceBand>".format
        spectral = "".join(f'<SpectralBand dstBand="{n}">{source(bands, n)}</SpectralBand>' for n in raster.indexes)
    settings = f"<NumThreads>ALL_CPUS</NumThreads><PanchroBand>{source(pan, 1)}</PanchroBand>{spectral}"
    vrt = f'<VRTDataset subClass="VRTPansharpenedDataset"><PansharpeningOptions>{settings}</PansharpeningOptions>'
    rasterio.shutil.copy(vrt + "</VRTDataset>", out, "GTiff")


def scipy_spectra(samples: Scene) -> Job:
    """Mertz's method on ``(sample, y, x)``, detrended and zero-filled as acutance does, and told the zero path."""
    from scipy import fft

    cube, count = samples.reshape(len(samples), -1), len(samples)
    trends = np.linalg.qr(np.vander(np.linspace(-1, 1, count), 3))[0].astype("f4")
    windows = np.hamming(count).astype("f4"), np.pad(np.bartlett(64), (count - 64) // 2).astype("f4")
    size = 2 << (count - 1).bit_length()
    spectra = np.ones((size // 2 + 1, cube.shape[1]), "f4")

    def part(first: int) -> None:
        some = cube[:, first : first + 256].T.astype("f4", "C")
        some -= (some @ trends) @ trends.T
        full, short = (fft.rfft(some * window, size) for window in windows)
        spectra[:, first : first + 256] = ((full * short.conj()).real / (abs(short) + 1e-12)).T

    return on_threads(part, range(0, cube.shape[1], 256))


FRAME, LENSLETS, WAVELENGTHS = (2472, 3296), (13, 18), 106


def camera() -> tuple[Any, Any, Any, Any]:
    """A frame, its flat, the rows and columns of each point in each sub-image, and a matrix from samples to bands."""
    random = np.random.default_rng(1)
    height, width = FRAME[0] // LENSLETS[0], FRAME[1] // LENSLETS[1]
    points = np.indices((height - 2, width - 2)).reshape(2, 1, -1)
    corners = np.indices(LENSLETS).reshape(2, -1, 1) * np.reshape([height, width], (2, 1, 1))
    places = (points + corners + random.random(corners.shape)).astype("f4")
    matrix = random.random((WAVELENGTHS, corners.shape[1]), "f4")
    return random.integers(0, 1024, FRAME, "u2"), random.random(FRAME, "f4") + 1, places, matrix


def opencv_spectra() -> Job:
    """Every stage after sampling is folded into one matrix, as if all the points had the same zero path."""
    import cv2

    cv2.setNumThreads(1)
    frame, flat, (rows, cols), matrix = camera()
    level, starts = np.ones_like(flat), range(0, rows.shape[1], 1024)
    maps = {first: (cols[:, first : first + 1024].copy(), rows[:, first : first + 1024].copy()) for first in starts}
    cube = np.ones((len(matrix), rows.shape[1]), "f4")

    def divide(top: int) -> None:
        np.divide(frame[top : top + 256], flat[top : top + 256], out=level[top : top + 256])

    def part(first: int) -> None:
        cube[:, first : first + 1024] = matrix @ cv2.remap(level, *maps[first], cv2.INTER_LINEAR)

    jobs = on_threads(divide, range(0, len(frame), 256)), on_threads(part, starts)
    return lambda: [job() for job in jobs]
