"""Cameras and interferograms, through Python."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
import rasterio
from numpy.testing import assert_array_equal

import acutance
from acutance import spectra


def test_a_calibration_survives_a_file_and_a_pickle(tmp_path, camera):
    calibration, _, chart = camera
    calibration.save(tmp_path / "camera.cal")
    with pytest.raises(FileExistsError):
        calibration.save(tmp_path / "camera.cal")
    loaded = spectra.Calibration.load(tmp_path / "camera.cal")
    for same in (loaded, tmp_path / "camera.cal", pickle.loads(pickle.dumps(calibration))):
        assert_array_equal(spectra.reconstruct(chart, same), spectra.reconstruct(chart, calibration))
    assert [shown._repr_html_().count("<svg") for shown in (calibration, loaded)] == [2, 1]


def test_a_stack_in_any_layout_is_its_frames(camera):
    calibration, exposures, chart = camera
    frames = np.asfortranarray(np.stack([exposures["white"], chart])).astype(">i8")
    assert_array_equal(spectra.reconstruct(frames, calibration)[1], spectra.reconstruct(chart, calibration))


def test_saturated_pixels_are_nan(camera):
    calibration, _, chart = camera
    cube = spectra.reconstruct(chart, calibration, saturation=np.percentile(chart, 99.9))
    assert 0 < np.isnan(cube).mean() < 0.9


def test_a_white_reference_is_what_its_buffer_held_when_it_was_given(camera):
    calibration, exposures, chart = camera
    buffer = exposures["white"].copy()
    reflectance = spectra.Reconstructor(calibration, white_reference=buffer)
    buffer[:] = chart
    assert_array_equal(reflectance(buffer), spectra.reconstruct(chart, calibration, white_reference=exposures["white"]))


def test_a_range_of_wavelengths_may_be_a_list(camera):
    assert_array_equal(spectra.Reconstructor(camera[0], wavelengths=[500, 700, 100]).wavelength, [500, 600, 700])


def test_no_frame_may_have_a_mask(tmp_path, camera):
    calibration, exposures, chart = camera
    masked = np.ma.masked_greater(chart, np.median(chart))
    with pytest.raises(ValueError, match="cannot have a mask"):
        spectra.calibrate(**exposures | {"dark": masked})
    with pytest.raises(ValueError, match="cannot have a mask"):
        spectra.reconstruct(chart, calibration, white_reference=masked)

    place = rasterio.Affine(2, 0, 500000, 0, -2, 4400000)
    with rasterio.open(tmp_path / "in.tif", "w", "GTiff", 720, 540, 1, None, place, "uint16") as file:
        file.write(chart, 1)
        file.write_mask(~masked.mask)
    calibration.save(tmp_path / "camera.cal")
    command = [
        sys.executable,
        "-m",
        "acutance",
        "spectra",
        "reconstruct",
        "in.tif",
        "out.tif",
        "--calibration=camera.cal",
    ]
    assert "cannot have a mask" in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr


def test_wrong_frames_and_wavelengths_are_refused(camera):
    calibration, exposures, chart = camera
    with pytest.raises(ValueError, match="540 × 720"):
        spectra.reconstruct(chart.T, calibration)
    with pytest.raises(ValueError, match="resolve"):
        spectra.reconstruct(chart, calibration, wavelengths=(100, 200, 10))
    with pytest.raises(ValueError, match="grid="):
        spectra.calibrate(**exposures | {"grid": (2, 2)})
    with pytest.raises(ValueError, match="opd_step= and opd_table="):
        spectra.transform(np.ones(50))


def test_a_transform_is_numpys_along_any_axis():
    sweeps = np.random.default_rng(0).normal(size=(2, 3, 65, 4))
    found = acutance.spectra.transform(
        sweeps, opd_step=0.5, zpd=32, axis=2, detrend=0, apodization="boxcar", phase="magnitude", fft_size=128
    )
    expected = abs(np.fft.rfft(sweeps - sweeps.mean(2, keepdims=True), 128, 2)) * 2 * 0.5e-4
    assert found == pytest.approx(expected, abs=1e-8)
