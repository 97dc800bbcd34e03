"""The command's time and peak memory on scenes of extreme shapes, in one run each."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from cases import FIXED, FULL
from inputs import scene
from interfaces import flags
from timing import header, ms, row

# A child's peak starts from its parent's, so a small process stands between.
PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)"
)
SHAPES = [(*FULL, 1), (FULL[0], 10 * FULL[1], 1), (1_000_000, 336, 1), (917, 917, 400)]


def table(programs: Path) -> None:
    header("Scene", "Time", "Peak MiB")
    for width, height, bands in SHAPES:
        with tempfile.TemporaryDirectory() as folder:
            pixels = np.lib.format.open_memmap(f"{folder}/in.npy", "w+", "u2", (bands, height, width))
            strip = scene(width, min(height, 2048))
            for top in range(0, height, 2048):
                pixels[:, top : top + 2048] = strip[:, : height - top]
            pixels.flush()
            command = [f"{programs}/acutance", "restore", f"{folder}/in.npy", f"{folder}/out.npy", *flags(FIXED), "-q"]
            start = time.perf_counter()
            peak = subprocess.check_output([sys.executable, "-S", "-c", PEAK, *command, "--device=cpu"], text=True)
            name = f"{width} × {height}" + f" in {bands} bands" * (bands > 1)
            row(name, ms(time.perf_counter() - start), peak.strip())
