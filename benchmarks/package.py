"""What is particular to the Python package: importing it, small calls, and Dask."""

import subprocess
import sys
import tempfile
from functools import partial

import cv2
import numpy as np
import peers
from cases import FIXED, FULL
from inputs import scene
from timing import header, ms, row, seconds

import acutance

IMPORT = "import numpy, time; t = time.perf_counter(); from acutance import restore; print(time.perf_counter() - t)"
CHUNK = 4096


def peak_memory() -> int:
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) // 1024


def on_workers(count: int, folder: str, rows: int, runs: int) -> tuple[float, int]:
    """Restoring from a Zarr store, and the most MiB that a worker held. Only the brightest pixel is kept."""
    import dask.array as da
    from distributed import Client

    def job() -> None:
        acutance.restore(da.from_zarr(f"{folder}/in")[:rows], **FIXED).max().compute()

    with Client(n_workers=count, threads_per_worker=1, dashboard_address=None) as client:
        return seconds(job, runs), max(client.run(peak_memory).values())


def table(runs: int) -> None:
    import dask.array as da

    header("Package", "Time", "Beside it")
    imports = sorted(float(subprocess.check_output([sys.executable, "-c", IMPORT])) for _ in range(runs))
    row("Importing `restore`, after NumPy", ms(imports[runs // 2]), "")

    small, kernel = scene(256, 256)[0], peers.taps(peers.wiener(128, 128), 10)
    cv2.setNumThreads(peers.THREADS)
    jobs = partial(acutance.restore, small, **FIXED), partial(cv2.filter2D, small, -1, kernel)
    own, theirs = (seconds(job, 100 * runs) for job in jobs)
    row("`restore` on 256 × 256, repeated", ms(own), f"OpenCV's `filter2D`, 21 × 21: {ms(theirs)}")

    with tempfile.TemporaryDirectory() as folder:
        da.from_array(np.squeeze(scene(*FULL)), CHUNK).to_zarr(f"{folder}/in")
        for count, rows in [(1, FULL[1]), (2, FULL[1]), (2, FULL[1] // 4)]:
            time, memory = on_workers(count, folder, rows, runs)
            row(
                f"Dask, {count} single-threaded worker{'s' * (count > 1)}, {FULL[0]} × {rows}",
                ms(time),
                f"{memory} MiB in a worker",
            )
