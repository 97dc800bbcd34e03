"""Any chunking gives the pixels of one machine."""

import os
import runpy
from pathlib import Path

import dask.array as da
import numpy as np
import pytest
import rasterio
from distributed import Client
from numpy.testing import assert_array_equal

import acutance


def counted(array, chunks):
    """``array`` in chunks, and a list that gains an entry for each chunk that is read."""
    reads = []
    return da.from_array(array, chunks).map_blocks(lambda block: reads.append(1) or block, meta=array[:0]), reads


@pytest.mark.parametrize("chunks", [(1, 200, 333), (2, 499, 17), -1])
@pytest.mark.parametrize("method", ["wiener", "richardson-lucy"])
def test_restoring_does_not_depend_on_the_chunks(bands, chunks, method):
    bands[:, :40], bands[:, 190:260, 300:350] = 0, 0
    image = da.from_array(bands, chunks)
    lazy = acutance.restore(image, nyquist=[0.1, 0.2, 0.3], method=method)
    assert lazy.chunks == image.chunks
    assert_array_equal(lazy.compute(), acutance.restore(bands, nyquist=[0.1, 0.2, 0.3], method=method))


@pytest.mark.parametrize("method", ["adaptive", "gsa", "mtf-glp-hpm"])
def test_fusing_does_not_depend_on_the_chunks(pair, method):
    pan, ms = pair
    pan[:30], ms[:, 70:90, 60:66] = 0, 0
    lazy = acutance.pansharpen(da.from_array(pan, (211, 97)), da.from_array(ms, (1, 50, 70)), method=method, nodata=0)
    assert_array_equal(lazy.compute(), acutance.pansharpen(pan, ms, method=method, nodata=0))


@pytest.mark.parametrize("dtype", ["u2", "i8", "f4"])
def test_masks_and_types_survive(scene, dtype):
    image = np.ma.masked_less(scene.astype(dtype), 800)
    found = acutance.restore(da.from_array(image, 300, asarray=False), nyquist=0.2).compute()
    expected = acutance.restore(image, nyquist=0.2)
    assert found.dtype == dtype
    assert_array_equal(found.mask, expected.mask)
    assert_array_equal(found.data, expected.data)


def test_with_a_plan_nothing_is_read_at_the_call_and_a_collar_is_still_found(scene, pair):
    plans = acutance.plan_restore(scene, nyquist=0.2), acutance.plan_pansharpen(*pair)
    for collar in (0, 30):
        scene[:collar], pair[0][:collar] = 0, 0
        (image, reads), (pan, more) = counted(scene, 256), counted(pair[0], 256)
        lazy = acutance.restore(image, plan=plans[0]), acutance.pansharpen(pan, pair[1], plan=plans[1])
        assert reads == more == []
        assert_array_equal(lazy[0], acutance.restore(scene, plan=plans[0]))
        assert_array_equal(lazy[1], acutance.pansharpen(*pair, plan=plans[1]))


def test_a_survey_reads_few_chunks_and_one_chunk_only_its_neighbours(scene):
    image, reads = counted(np.tile(scene, (14, 12)), 256)
    lazy = acutance.restore(image, nyquist=0.2, nodata="none")
    assert len(reads) < image.npartitions / 8
    reads.clear()
    lazy.blocks[20, 20].compute()
    assert len(reads) <= 20


def test_an_error_in_reading_is_raised_as_it_is(scene):
    def fail(block):
        raise KeyError("no such chunk")

    with pytest.raises(KeyError, match="no such chunk"):
        acutance.restore(da.from_array(scene, 256).map_blocks(fail, meta=scene[:0]), nyquist=0.2)


def test_measuring_and_scoring_take_lazy_arrays(bands):
    other = bands + np.uint16(3)
    lazy = acutance.assess(da.from_array(bands, 200), reference=da.from_array(other, 300), ratio=4)
    assert lazy == acutance.assess(bands, reference=other, ratio=4)


def test_stacks_of_frames_and_of_interferograms(camera):
    calibration, exposures, chart = camera
    frames = np.stack([chart, exposures["white"], chart[:, ::-1]])
    lazy = acutance.spectra.reconstruct(da.from_array(frames, (2, 300, -1)), calibration)
    assert lazy.numblocks[0] == 2
    assert_array_equal(lazy.compute(), acutance.spectra.reconstruct(frames, calibration))

    sweeps = np.random.default_rng(0).normal(size=(64, 9, 11))
    lazy = acutance.spectra.transform(da.from_array(sweeps, (20, 4, 5)), opd_step=0.3, zpd=32)
    assert_array_equal(lazy.compute(), acutance.spectra.transform(sweeps, opd_step=0.3, zpd=32))


def test_a_chunk_of_interferograms_may_be_all_fill_or_have_no_burst():
    sweeps = np.random.default_rng(0).normal(size=(64, 8))
    sweeps[:, :2], sweeps[1, 2:4], sweeps[32, 4:] = np.nan, 50, 50
    lazy = acutance.spectra.transform(da.from_array(sweeps, (-1, 2)), opd_step=0.3, phase="mertz")
    assert_array_equal(lazy.compute(), acutance.spectra.transform(sweeps, opd_step=0.3, phase="mertz"))
    with pytest.raises(ValueError, match="every interferogram"):
        acutance.spectra.transform(sweeps[:, :2], opd_step=0.3)


@pytest.fixture(scope="module")
def cluster():
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        yield client


def test_a_worker_that_is_killed_midway_changes_no_pixel(cluster, tmp_path, scene):
    def die_once(block, block_id=None):
        if block_id == (2, 1) and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(9)
        return block

    before = set(cluster.run(os.getpid).values())
    lazy = acutance.restore(da.from_array(scene, 200), nyquist=0.2)
    found = lazy.map_blocks(die_once, meta=scene[:0]).compute()
    assert_array_equal(found, acutance.restore(scene, nyquist=0.2))
    assert before - set(cluster.run(os.getpid).values())


@pytest.mark.filterwarnings("ignore:Sending large graph")
def test_a_calibration_reaches_the_workers(cluster, camera):
    calibration, _, chart = camera
    lazy = acutance.spectra.reconstruct(da.from_array(np.stack([chart] * 4), (1, -1, -1)), calibration)
    assert_array_equal(lazy.compute()[3], acutance.spectra.reconstruct(chart, calibration))


def restore_folder(*args, **options):
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples/dask_archive.py"))
    return example["restore_folder"](*args, **options)


def test_the_example_says_that_a_folder_has_no_scenes(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"no \*\.tif"):
        restore_folder(None, tmp_path, tmp_path / "out")


def test_the_example_restores_a_folder(cluster, tmp_path, bands):
    (tmp_path / "in").mkdir()
    for name in "ab":
        place = rasterio.Affine(2, 0, 500000, 0, -2, 4400000)
        with rasterio.open(
            tmp_path / f"in/{name}.tif", "w", "GTiff", 640, 500, 3, "EPSG:32650", place, "uint16"
        ) as file:
            file.write(bands)
    restore_folder(cluster, tmp_path / "in", tmp_path / "out", nyquist=0.2)
    with rasterio.open(tmp_path / "out/b.tif") as file:
        assert_array_equal(file.read(), acutance.restore(bands, nyquist=0.2))
