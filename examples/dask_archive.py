"""Restores a folder of scenes on a Dask cluster, all with the first scene's filters, so that they match.

    python dask_archive.py scenes/ restored/                       # on this machine's cores
    python dask_archive.py scenes/ restored/ tcp://scheduler:8786  # on workers that see the same folders

Each scene is one task, which streams from file to file. A run that is stopped goes on where it left off.
"""

import sys
from pathlib import Path
from typing import Any

import rioxarray
from distributed import Client, as_completed

import acutance


def restore_folder(client: Client, scenes: Path, restored: Path, **options: Any) -> list[Path]:
    """Takes `acutance.restore`'s options, and returns the scenes that failed."""
    paths = sorted(scenes.resolve().glob("*.tif"))
    if not paths:
        raise FileNotFoundError(f"no *.tif in {scenes}\n  name the folder that holds the scenes")
    restored.mkdir(exist_ok=True)
    # The survey reads only the chunks that its few windows lie in.
    plan = acutance.plan_restore(rioxarray.open_rasterio(paths[0], chunks={"y": 2048, "x": 2048}), **options)

    jobs = {}
    for path in paths:
        output = restored.resolve() / path.name
        # An output has its name only once it is complete, even if its worker is killed.
        if not output.exists():
            jobs[client.submit(acutance.restore_file, path, output, plan=plan, threads=1, overwrite=True)] = path

    failed = []
    for job in as_completed(jobs):
        print(jobs[job].name, job.exception() or f"took {job.result().seconds:.1f} s")
        failed += [jobs[job]] if job.exception() else []
    return failed


if __name__ == "__main__":
    scenes, restored, *scheduler = sys.argv[1:]
    with Client(*scheduler) as client:
        sys.exit(bool(restore_folder(client, Path(scenes), Path(restored))))
