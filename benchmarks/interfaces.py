"""One case through each interface, and its peers on the same footing. Each function gives seconds."""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import gpu_peers
import numpy as np
import peers
import tifffile
from cases import Case
from timing import Job, seconds

import acutance

# Python's keywords that are spelled otherwise as flags.
FLAGS = {"nodata": "src-nodata", "edges": "edge", "lines": "line"}
# What each peer's script does before it can read anything. GDAL has programs, whose start is not counted.
STARTS = {
    "NumPy": "import tifffile",
    "SciPy": "import scipy.fft, tifffile",
    "OpenCV": "import cv2, tifffile",
    "CuPy": "import cupy, tifffile; cupy.zeros(1)",
    "PyTorch": "import torch, tifffile; torch.zeros(1).cuda()",
}


@cache
def start_of(peer: str) -> float:
    """The seconds that a process takes to do only that."""
    return (
        seconds(partial(subprocess.run, [sys.executable, "-c", STARTS[peer]], check=True), 3) if peer in STARTS else 0
    )


def flags(options: dict[str, Any]) -> Iterator[str]:
    for name, values in options.items():
        for value in [] if values is None else values if isinstance(values, list) else [values]:
            text = ("x" if name == "grid" else ",").join(map(str, value)) if isinstance(value, tuple) else value
            yield f"--{FLAGS.get(name, name.replace('_', '-'))}={text}"


@dataclass
class Trial:
    case: Case
    programs: Path
    folder: Path
    runs: int

    @cached_property
    def files(self) -> list[Path]:
        paths = [self.folder / f"in{index}.tif" for index in range(len(self.case.inputs))]
        for path, pixels in zip(paths, self.case.inputs, strict=True):
            if self.case.stored:
                import rasterio

                (count, height, width), options = pixels.shape, {"driver": "GTiff"} | self.case.stored[0]
                with rasterio.open(
                    path, "w", width=width, height=height, count=count, dtype=pixels.dtype, **options
                ) as file:
                    file.write(pixels)
            else:
                # Each covers the same ground.
                size = 1e4 / pixels.shape[-1]
                place = [(33550, "d", 3, (size, size, 0), True), (33922, "d", 6, (0, 0, 0, 0, 1e4, 0), True)]
                layout: Any = {"planarconfig": "separate"} if pixels.squeeze().ndim == 3 else {}
                tifffile.imwrite(
                    path, pixels.squeeze(), photometric="minisblack", rowsperstrip=16, extratags=place, **layout
                )
        return paths

    @property
    def output(self) -> Path:
        return self.folder / ("cubes" if self.case.job == "reconstruct" else "out.tif")

    def on_files(self, job: Job) -> float:
        def tidy() -> None:
            shutil.rmtree(self.output, ignore_errors=True)
            self.output.unlink(missing_ok=True)

        return seconds(job, self.runs, tidy)

    def storing(self) -> dict[str, Any]:
        stored = {"nbits": 8 * self.case.inputs[0].itemsize} | self.case.stored[1] if self.case.stored else {}
        return {"of": stored.pop("driver", None), "co": [f"{name}={value}" for name, value in stored.items()]}

    def rust(self) -> float:
        """A row about files is a mere copy."""
        before = flags({"runs": self.runs, "input": self.files} | self.case.speed)
        job = [self.case.job, *flags(self.case.options)]
        if self.case.stored:
            job = ["copy", str(self.folder / "copy.tif"), *flags(self.storing())]
        return float(subprocess.check_output([self.programs / "examples/timing", *before, *job]))

    def python(self) -> float:
        job, start = self.call(self.case.inputs, self.case.out), time.perf_counter()
        # `auto` starts a GPU once it has had enough work.
        while self.case.speed.get("device") == "auto" and time.perf_counter() < start + 2:
            job()
        return seconds(job, self.runs)

    def resident(self) -> float:
        import cupy as cp

        return seconds(self.call(list(map(cp.asarray, self.case.inputs)), cp.asarray(self.case.out)), self.runs)

    def call(self, inputs: list[Any], out: Any) -> Job:
        case, (first, *others) = self.case, inputs
        match case.job:
            case "restore" | "pansharpen":
                return partial(getattr(acutance, case.job), *inputs, out=out, **case.options, **case.speed)
            case "mtf":
                return partial(acutance.mtf, first, **case.options)
            case "assess":
                return partial(acutance.assess, first, reference=others[0], **case.options)
            case "calibrate":
                frames = dict(zip(("dark", "flat", "checkerboard", "white"), inputs, strict=False))
                lines = dict(zip(case.options["lines"], inputs[4:], strict=True))
                return partial(acutance.spectra.calibrate, grid=case.options["grid"], lines=lines, **frames)
            case "reconstruct":
                calibration = acutance.spectra.Calibration.load(case.options["calibration"])
                wavelengths: Any = tuple(map(float, case.options["wavelengths"].split(":")))
                return partial(
                    acutance.spectra.Reconstructor(calibration, wavelengths=wavelengths, **case.speed), first, out=out
                )
        return partial(acutance.spectra.transform, first, **case.options)

    def command(self) -> float:
        case, files, options = self.case, self.files, self.case.options
        words: list[Any] = [case.job, *files, self.output]
        match case.job:
            case "mtf":
                words = [case.job, *files]
            case "assess":
                words, options = [case.job, files[0]], options | {"reference": files[1]}
            case "calibrate":
                words, frames = (
                    ["spectra", case.job, "-o", self.output],
                    zip(("dark", "flat", "checkerboard", "white"), files, strict=False),
                )
                options = options | dict(frames) | {"lines": list(map("{}={}".format, options["lines"], files[4:]))}
            case "reconstruct" | "transform":
                words.insert(0, "spectra")
        options = options | self.storing()
        return self.on_files(
            partial(
                subprocess.run, [self.programs / "acutance", *words, *flags(options | case.speed), "-q"], check=True
            )
        )

    def array_peers(self) -> dict[str, float]:
        most, peers.THREADS = peers.THREADS, self.case.speed.get("threads", peers.THREADS)
        times = {name: seconds(prepare(), self.runs) for name, prepare in self.case.peers.items()}
        peers.THREADS = most
        return times

    def file_peers(self, in_memory: dict[str, float]) -> dict[str, float]:
        """The peers `in_memory`, with the time to read and to write added; and GDAL where it does the job."""
        case = self.case
        if case.stored:
            import rasterio.shutil

            options = {
                "driver": "GTiff",
                "nbits": 8 * case.inputs[0].itemsize,
                "num_threads": "all_cpus",
            } | case.stored[1]
            with rasterio.Env(GDAL_NUM_THREADS="ALL_CPUS"):
                return {"GDAL": self.on_files(partial(rasterio.shutil.copy, self.files[0], self.output, **options))}

        def read_and_write() -> None:
            for path, pixels in zip(self.files, case.inputs, strict=True):
                tifffile.imread(path, out=pixels.squeeze())
            if case.out is not None or case.job == "transform":
                tifffile.imwrite(self.output, self.made(), photometric="minisblack")

        moving = self.on_files(read_and_write)
        times = {name: own + moving for name, own in in_memory.items()}
        if case.job == "pansharpen":
            with suppress(ImportError):
                times["GDAL"] = self.on_files(partial(peers.gdal_brovey, self.files[0], self.files[1], self.output))
        return times

    def made(self) -> Any:
        """An array about as large as the job's output, or its input if it makes none."""
        first = self.case.inputs[0]
        return first if self.case.out is None else self.case.out

    def memory_limit(self) -> float:
        """A copy of the larger of the input and the output on every thread, or for a GPU alone, PCIe both ways."""
        source = max(self.made(), self.case.inputs[0], key=lambda pixels: pixels.nbytes).reshape(-1)
        if self.case.speed.get("device") in ("cuda", "wgpu"):
            return seconds(gpu_peers.pcie_both_ways(self.case.inputs[0], self.made()), self.runs)
        target, step = np.ones_like(source), 1 << 21

        def part(first: int) -> None:
            target[first : first + step] = source[first : first + step]

        return seconds(
            peers.on_threads(part, range(0, len(source), step), self.case.speed.get("threads", 0)), self.runs
        )

    def file_limit(self) -> float:
        """A copy of a file as large as the larger of the two, unpacked."""
        max(self.made(), self.case.inputs[0], key=lambda pixels: pixels.nbytes).tofile(self.folder / "copied")
        return self.on_files(partial(shutil.copyfile, self.folder / "copied", self.output))
