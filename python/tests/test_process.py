"""Threads, signals, forks and start-up."""

import inspect
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import acutance
from acutance import _core, _flags, _rasters

SLOW = {"nyquist": 0.15, "method": "tv", "iterations": 1000, "threads": 1}


def restored(image):
    return acutance.restore(image, nyquist=0.15, balance=0.02)


def test_threads_get_what_one_thread_does(scene):
    images = [scene[at:, at:] for at in range(12)] * 2
    with ThreadPoolExecutor(8) as pool:
        for found, image in zip(pool.map(restored, images), images, strict=True):
            assert_array_equal(found, restored(image))


@pytest.mark.skipif(os.name != "posix", reason="signals a process")
def test_another_thread_runs_and_its_ctrl_c_stops_the_job(scene):
    image = np.tile(scene, (4, 4)).astype("f4")
    out = np.full(image.shape, -1, "f4")

    def interrupt_once_it_is_under_way():
        while out[0, 0] == -1:
            threading.Event().wait(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt_once_it_is_under_way, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        acutance.restore(image, out=out, **SLOW | {"iterations": 40})
    assert out[-1, -1] == -1


@pytest.mark.skipif(os.name != "posix", reason="forks")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_child_works_though_the_parent_was_busy_when_it_forked(scene):
    expected, stop = restored(scene), threading.Event()

    def keep_busy():
        while not stop.is_set():
            restored(scene[:300, :300])

    busy = threading.Thread(target=keep_busy)
    busy.start()
    try:
        with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
            for found in pool.map_async(restored, [scene] * 6, 1).get(120):
                assert_array_equal(found, expected)
    finally:
        stop.set()
        busy.join()


def test_a_panic_is_an_ordinary_exception(scene):
    engine, raster = _core.Engine([]), _rasters.raster(scene[None])
    task = _core.Restorer(["--nyquist=0.2"], [], [], None).task(engine, raster, "<u2")
    with pytest.raises(RuntimeError, match="a bug in acutance"):
        task.run(engine, [raster], _rasters.raster(np.empty((1, 2, 2), "u2")), None)


def test_only_numpy_is_imported_and_not_even_that_for_the_command():
    program = """
import sys, acutance.__main__
assert "numpy" not in sys.modules
acutance.restore([[1.0, 2], [3, 4]], nyquist=0.5, balance=0.1), acutance.spectra
assert not {"dask", "xarray", "scipy", "torch", "cupy"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.parametrize("job", ["restore", "pansharpen", "mtf", "reconstruct", "transform"])
def test_each_option_of_the_library_is_a_keyword_with_its_default(job):
    keywords = inspect.signature(getattr(acutance, job, None) or getattr(acutance.spectra, job)).parameters
    # An array's type is that of out=, and its fill stays as it is.
    options = {name: default for name, default in _flags.defaults(job).items() if name not in ("dtype", "dst_nodata")}
    assert options
    for name, default in options.items():
        # Python spells --src-nodata auto as None.
        assert keywords[name].default in ((None, ()) if default is None or name == "nodata" else (default,)), name
