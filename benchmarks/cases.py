"""The rows of the wide benchmark, table by table."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import gpu_peers
import inputs
import numpy as np
import peers
from inputs import scene
from timing import FUSIONS, Job

import acutance

FULL, MIDDLE = (18192, 18499), (5003, 4099)
FIXED: dict[str, Any] = {"nyquist": peers.NYQUIST, "balance": peers.BALANCE}
LUCY: dict[str, Any] = {"nyquist": peers.NYQUIST, "method": "richardson-lucy", "iterations": peers.ITERATIONS}
FRAMES = 32
# The methods whose peer also blurs the pan, and divides by that.
MODULATING = ("adaptive", "mtf-glp-hpm")


@dataclass
class Case:
    name: str
    job: str
    inputs: list[Any]
    # As Python takes them.
    options: dict[str, Any]
    # What the job fills, if it makes an array.
    out: Any = None
    # Each prepares the same job, or a lesser one.
    peers: dict[str, Callable[[], Job]] = field(default_factory=dict)
    speed: dict[str, Any] = field(default_factory=lambda: {"device": "cpu"})
    interfaces: tuple[str, ...] = ("rust", "python", "command")
    # GDAL's creation options for the input, and for the output, of a row that is about files.
    stored: tuple[dict[str, Any], dict[str, Any]] | None = None


def each_band(prepare: Callable[[Any, Any], Job], image: Any, out: Any) -> Job:
    jobs = list(map(prepare, image, out))
    return lambda: [job() for job in jobs]


def repeated(prepare: Callable[[], Job], times: int) -> Job:
    job = prepare()
    return lambda: [job() for _ in range(times)]


def restoring(name: str, image: Any, options: dict[str, Any], **rivals: Callable[[Any, Any], Job]) -> Case:
    out, rivals = np.ones_like(image), rivals or {"SciPy": peers.scipy_wiener, "OpenCV": peers.opencv_wiener}
    return Case(
        name,
        "restore",
        [image],
        options,
        out,
        {peer: partial(each_band, job, image, out) for peer, job in rivals.items()},
    )


def fusing(name: str, method: str, side: int, bands: int = 4, ratio: int = 4, **kind: Any) -> Case:
    pan, coarse = scene(side, side, **kind)[0], scene(side, side, 3 if method == "ihs" else bands, ratio=ratio, **kind)
    out = np.ones((len(coarse), side, side), pan.dtype)
    return Case(
        name,
        "pansharpen",
        [pan, coarse],
        {"method": method},
        out,
        {"OpenCV": partial(peers.opencv_fusion, pan, coarse, out, method in MODULATING)},
    )


def restore(folder: Path) -> Iterator[Case]:
    for width, height in [(256, 256), (1021, 769), MIDDLE, (100_003, 211), FULL]:
        yield restoring(f"`wiener`, {width} × {height}", scene(width, height), FIXED)
    yield restoring("`wiener`, uint8, 3 bands", scene(*MIDDLE, 3, "u1"), FIXED)
    yield restoring("`wiener`, float32", scene(*MIDDLE, kind="f4"), FIXED)
    yield restoring("`wiener`, 8 bands, 2003 × 1999", scene(2003, 1999, 8), FIXED)
    yield restoring("`wiener`, a nodata collar", scene(*MIDDLE, collar=True), FIXED | {"nodata": 0})
    image = scene(*MIDDLE)
    yield restoring("`wiener`, unaided", image, {})
    for method in ("inverse", "modified-inverse", "cls"):
        yield restoring(f"`{method}`", image, FIXED | {"method": method})
    yield restoring("`richardson-lucy`", image, LUCY, OpenCV=peers.opencv_lucy)
    np.save(folder / "psf.npy", peers.telescope_psf())
    yield restoring(
        "`richardson-lucy`, a PSF",
        image,
        LUCY | {"nyquist": None, "psf": folder / "psf.npy"},
        OpenCV=peers.opencv_lucy_psf,
    )
    yield restoring(
        "`tv`, 2003 × 1999", scene(2003, 1999), FIXED | {"method": "tv", "balance": 1}, SciPy=peers.scipy_tv
    )


def pansharpen(_: Path) -> Iterator[Case]:
    for method in FUSIONS:
        yield fusing(f"`{method}`", method, 6004)
    for method in ("adaptive", "fast-ihs"):
        yield fusing(f"`{method}`, 256²", method, 256)
        yield fusing(f"`{method}`, uint8, 3 bands", method, 6004, 3, kind="u1")
        yield fusing(f"`{method}`, float32, 8 bands, 3004²", method, 3004, 8, kind="f4")
        yield fusing(f"`{method}`, ratio 2, a collar", method, 6004, 3, 2, collar=True)


def measure(_: Path) -> Iterator[Case]:
    image, (col, row, width, height) = scene(*MIDDLE)[0], inputs.EDGE
    chip = image[row : row + height, col : col + width]
    yield Case(
        "`mtf`, one edge",
        "mtf",
        [image[:256, :256].copy()],
        {"edges": [inputs.EDGE]},
        peers={"NumPy": partial(peers.numpy_edge, chip)},
    )
    yield Case("`mtf`, searching", "mtf", [image], {}, peers={"OpenCV": partial(peers.opencv_lines, image)})
    for bands, size in [(4, (256, 256)), (4, MIDDLE), (8, (2003, 1999))]:
        truth = scene(*size, bands)
        pair = [np.roll(truth, 1, 2), truth]
        yield Case(
            f"`assess`, {bands} bands, {size[0]} × {size[1]}",
            "assess",
            pair,
            {"ratio": 4},
            peers={"OpenCV": partial(peers.opencv_scores, *pair)},
        )


def reconstructing(folder: Path) -> tuple[Case, Case]:
    camera, chart = acutance.spectra.simulate(peers.LENSLETS, (peers.FRAME[1], peers.FRAME[0]), seed=2027)
    frames = [camera[name] for name in ("dark", "flat", "checkerboard", "white")] + list(camera["lines"].values())
    calibration = acutance.spectra.calibrate(**camera)
    calibration.save(folder / "camera.cal", overwrite=True)
    stack, options = np.stack([chart] * FRAMES), {"calibration": folder / "camera.cal", "wavelengths": "460:880:4"}
    out = acutance.spectra.Reconstructor(calibration, wavelengths=(460, 880, 4))(stack)
    rival: dict[str, Callable[[], Job]] = {"OpenCV": partial(repeated, peers.opencv_spectra, FRAMES)}
    return (
        Case("`calibrate`", "calibrate", frames, {"grid": peers.LENSLETS, "lines": list(camera["lines"])}),
        Case(f"`reconstruct`, {FRAMES} frames", "reconstruct", [stack], options, out, rival),
    )


def spectra(folder: Path) -> Iterator[Case]:
    yield from reconstructing(folder)
    for samples, side in [(250, 301), (2000, 128)]:
        cube = inputs.interferograms(samples, side)
        rival: dict[str, Callable[[], Job]] = {"SciPy": partial(peers.scipy_spectra, cube)}
        yield Case(f"`transform`, {side}² of {samples} samples", "transform", [cube], {"opd_step": 0.3}, peers=rival)


def files(_: Path) -> Iterator[Case]:
    """A copy through the library and a restoration by the command, against GDAL's copy."""
    plain, tiled = {"compress": "none"}, {"tiled": True, "predictor": 2}
    one, three, floats = scene(*MIDDLE), scene(*MIDDLE, 3, "u1"), scene(*MIDDLE, kind="f4")
    kinds: list[tuple[str, Any, dict[str, Any]]] = [
        ("Deflate", one, tiled | {"compress": "deflate", "zlevel": 1}),
        ("Deflate, uint8 RGB", three, tiled | {"compress": "deflate", "zlevel": 1}),
        ("Deflate, float32", floats, tiled | {"compress": "deflate", "zlevel": 1, "predictor": 3}),
        ("LZW", one, tiled | {"compress": "lzw"}),
        ("ZSTD", one, tiled | {"compress": "zstd", "zstd_level": 1}),
        ("PackBits", one, {"compress": "packbits"}),
        ("11 bits", one, {"nbits": 11}),
    ]
    ways = [(f"Reading {name}", image, (options, plain)) for name, image, options in kinds]
    ways += [(f"Writing {name}", image, (plain, options)) for name, image, options in kinds]
    ways += [
        ("Reading JPEG, uint8 RGB", three, ({"tiled": True, "compress": "jpeg", "photometric": "ycbcr"}, plain)),
        ("Reading one Deflate strip", one, ({"compress": "deflate", "predictor": 2, "blockysize": MIDDLE[1]}, plain)),
        ("Reading JPEG 2000", one, ({"driver": "JP2OpenJPEG", "reversible": True, "quality": 100}, plain)),
        ("Writing a COG", one, (plain, {"driver": "COG"})),
    ]
    for name, image, stored in ways:
        yield Case(name, "restore", [image], FIXED, interfaces=("rust", "command"), stored=stored)


def threads(folder: Path) -> Iterator[Case]:
    image, most = scene(*FULL), peers.THREADS
    cases = [
        restoring("`wiener`", image, FIXED),
        restoring("`richardson-lucy`", image[:, :4096], LUCY, OpenCV=peers.opencv_lucy),
        fusing("`adaptive`", "adaptive", 8196),
        reconstructing(folder)[1],
    ]
    for case in cases:
        for count in sorted({1, min(4, most), most}):
            yield replace(
                case,
                name=f"{case.name}, {count} thread{'s' * (count > 1)}",
                speed={"device": "cpu", "threads": count},
                interfaces=("rust",),
            )
        yield replace(
            case,
            name=f"{case.name}, {most} threads, AVX2",
            speed={"device": "cpu", "instructions": "AVX2"},
            interfaces=("rust",),
        )


def gpu(folder: Path) -> Iterator[Case]:
    """`auto` is the CPU and a GPU that has been started. A resident row has CuPy arrays."""
    image, cubes = scene(*FULL), reconstructing(folder)[1]
    pairs = [
        (
            restoring(name, image, options, CuPy=from_host),
            restoring(name, image, options, CuPy=resident).peers,
        )
        for name, options, from_host, resident in [
            ("`wiener`", FIXED, gpu_peers.cupy_wiener, gpu_peers.cupy_wiener_resident),
            ("`richardson-lucy`", LUCY, gpu_peers.cupy_lucy, gpu_peers.cupy_lucy_resident),
        ]
    ]
    fusion = fusing("", "fast-ihs", FULL[0])
    pan, bands = fusion.inputs
    for method in ("fast-ihs", "adaptive"):
        from_host, resident = (
            partial(job, pan, bands, fusion.out, method in MODULATING)
            for job in (gpu_peers.torch_fusion, gpu_peers.torch_fusion_resident)
        )
        pairs.append(
            (
                replace(fusion, name=f"`{method}`", options={"method": method}, peers={"PyTorch": from_host}),
                {"PyTorch": resident},
            )
        )
    pairs.append((replace(cubes, peers={"CuPy": partial(repeated, gpu_peers.cupy_spectra, FRAMES)}), {}))
    for case, resident_peers in pairs:
        for device in ("auto", "cuda", "wgpu"):
            yield replace(
                case,
                name=f"{case.name}, `{device}`",
                speed={"device": device},
                interfaces=("rust", "python", "command"),
            )
        yield replace(case, name=f"{case.name}, resident", speed={}, peers=resident_peers, interfaces=("resident",))


TABLES = {table.__name__: table for table in (restore, pansharpen, measure, spectra, files, threads, gpu)}
