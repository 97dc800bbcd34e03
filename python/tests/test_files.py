"""The functions on files, and the command, give what the functions on arrays do."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
import rasterio
from numpy.testing import assert_array_equal

import acutance


def write(path, pixels, step=1):
    pixels = pixels.reshape(-1, *pixels.shape[-2:])
    place = rasterio.Affine(step, 0, 500000, 0, -step, 4400000)
    with rasterio.open(path, "w", "GTiff", *pixels.shape[::-1], "EPSG:32650", place, pixels.dtype) as file:
        file.write(pixels)
    return path


def read(path):
    with rasterio.open(path) as file:
        return file.read()


def command(*args):
    return subprocess.run([sys.executable, "-m", "acutance", *map(str, args)], capture_output=True, text=True)


def slanted_edges():
    y, x = np.mgrid[-60:60, -60:60]
    sides = [1 / (1 + np.exp(-across / 0.36)) for across in (0.99 * x + 0.141 * y, 0.99 * y - 0.141 * x)]
    return 100 + 800 * (sides[0] + sides[1] - 2 * sides[0] * sides[1]) + np.random.default_rng(0).normal(0, 1, x.shape)


def test_the_command_and_both_functions_agree(tmp_path, bands, pair):
    source, out = write(tmp_path / "in.tif", bands), tmp_path / "out.tif"
    printed = json.loads(command("restore", source, out, "--nyquist", 0.2, "--json").stdout)
    assert_array_equal(read(out), acutance.restore(bands, nyquist=0.2))
    done = acutance.restore_file(source, out, nyquist=0.2, overwrite=True, co={"compress": "zstd", "tiled": True})
    assert_array_equal(read(out), acutance.restore(bands, nyquist=0.2))
    assert done.restored[2].noise == printed["restored"][2]["noise"]

    pan, ms = write(tmp_path / "pan.tif", pair[0]), write(tmp_path / "ms.tif", pair[1], 4)
    assert acutance.pansharpen_file(pan, ms, tmp_path / "sharp.tif").method == "adaptive"
    assert_array_equal(read(tmp_path / "sharp.tif"), acutance.pansharpen(*pair))


def test_nested_lists_are_one_psf_for_a_file_too(tmp_path, scene):
    acutance.restore_file(write(tmp_path / "in.tif", scene), tmp_path / "out.tif", psf=[[1, 4, 1]], balance=0.02)
    assert_array_equal(read(tmp_path / "out.tif")[0], acutance.restore(scene, psf=[[1, 4, 1]], balance=0.02))


def test_the_command_has_its_exit_statuses(tmp_path):
    assert command("--version").stdout.split() == ["acutance", acutance.__version__]
    assert [command("restore").returncode, command("mtf", tmp_path / "none.tif").returncode] == [2, 1]


def test_failures_are_pythons_and_lose_nothing(tmp_path, scene):
    source, out = write(tmp_path / "-in.tif", scene), tmp_path / "out.tif"
    out.write_text("kept")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        acutance.restore_file(source, out, nyquist=0.2)
    with pytest.raises(TypeError, match="nyquest"):
        acutance.restore_file(source, out, nyquest=0.2, overwrite=True)
    with pytest.raises(OSError, match="out.tif"):
        acutance.restore_file(out, tmp_path / "other.tif", nyquist=0.2)
    with pytest.raises(ValueError, match="a file is missing"):
        acutance.pansharpen_file(source, None, out, overwrite=True)
    assert out.read_text() == "kept" and len(list(tmp_path.iterdir())) == 2


def test_a_plan_crosses_between_arrays_files_and_pickles(tmp_path, scene, pair):
    plan, tile = acutance.plan_restore(scene, nyquist=0.2), scene[:300] // 2
    plan.save(tmp_path / "plan.json")
    acutance.restore_file(write(tmp_path / "in.tif", tile), tmp_path / "out.tif", plan=plan)
    for same in (plan, tmp_path / "plan.json", pickle.loads(pickle.dumps(plan))):
        assert_array_equal(acutance.restore(tile, plan=same), read(tmp_path / "out.tif")[0])
    assert_array_equal(acutance.restore(scene, plan=plan), acutance.restore(scene, nyquist=0.2))
    assert_array_equal(acutance.pansharpen(*pair, plan=acutance.plan_pansharpen(*pair)), acutance.pansharpen(*pair))
    with pytest.raises(ValueError, match="not for pansharpen"):
        acutance.pansharpen(*pair, plan=plan)
    with pytest.raises(ValueError, match="balance="):
        acutance.restore(scene, plan=plan, balance=0.1)


def test_a_measurement_is_drawn_saved_and_undone(tmp_path):
    image = slanted_edges()
    found = pickle.loads(pickle.dumps(acutance.mtf(image, edges=[(50, 5, 32, 32), (5, 36, 32, 32)])))
    assert [np.interp(0.5, curve.frequency, curve.mtf) for curve in (found.x, found.y)] == pytest.approx(
        [0.204] * 2, abs=0.01
    )
    assert found._repr_html_().count("<svg") == 3
    found.save(tmp_path / "mtf.json")
    sharp = acutance.restore(image, mtf=found, balance=0.01)
    assert_array_equal(sharp, acutance.restore(image, mtf=tmp_path / "mtf.json", balance=0.01))
    assert acutance.assess(sharp, before=image, mtf=found).restored[0].after.nyquist.x > 0.6


def test_measurements_can_be_compared_and_given_for_each_band():
    image = slanted_edges()
    found, same, other = (acutance.mtf(image, edges=[(50, row, 32, 32)]) for row in (5, 5, 8))
    assert found == same and found.x == same.x and found != other
    both = acutance.restore(np.stack([image] * 2), mtf=[found, same], balance=0.01)
    assert both[1] == pytest.approx(acutance.restore(image, mtf=found, balance=0.01), abs=0.01)


def test_a_fusion_scores_better_than_enlarging(pair):
    sharp, enlarged = acutance.pansharpen(*pair), pair[1].repeat(4, 1).repeat(4, 2)
    scores = [acutance.assess(image, pan=pair[0], ms=pair[1]).d_s for image in (sharp, enlarged)]
    assert scores[0] < scores[1]
    with pytest.raises(TypeError, match="ratio="):
        acutance.assess(sharp, reference=enlarged)


def test_a_file_of_many_parts_is_transformed_as_its_array_is(tmp_path):
    path = np.arange(-64, 64)[:, None, None]
    cube = (np.cos(path) * np.exp(-((path / 9) ** 2)) * np.random.default_rng(0).uniform(1, 2, (97, 101))).astype("f4")
    np.save(tmp_path / "in.npy", cube)
    command("spectra", "transform", tmp_path / "in.npy", tmp_path / "out.npy", "--opd-step", 0.3)
    assert_array_equal(np.load(tmp_path / "out.npy"), acutance.spectra.transform(cube, opd_step=0.3, axis=0))
