"""Coordinates, the CRS and nodata are used and kept. The files that rioxarray and the command write are the judge."""

import numpy as np
import pytest
import rasterio
import rioxarray
import xarray as xr
from numpy.testing import assert_array_equal

import acutance


def placed(pixels, step, corner=(500000, 4400000), crs="EPSG:32650", nodata=None):
    pixels = pixels.reshape(-1, *pixels.shape[-2:])
    (count, rows, cols), (left, top) = pixels.shape, corner
    coords = {"band": np.arange(count) + 1, "y": top - step * (np.arange(rows) + 0.5)}
    image = xr.DataArray(pixels, coords | {"x": left + step * (np.arange(cols) + 0.5)}, name="scene")
    return image.rio.write_crs(crs).rio.write_transform().rio.write_nodata(nodata)


def test_a_restored_image_keeps_its_labels_and_its_fill(bands):
    bands[:, 100:200, 100:200] = 7
    image = placed(bands, 2, nodata=7).assign_attrs(units="counts", STATISTICS_MEAN=1).transpose("x", "band", "y")
    restored = acutance.restore(image, nyquist=0.2)
    assert_array_equal(restored.transpose("band", "y", "x"), acutance.restore(bands, nyquist=0.2, nodata=7))
    assert (restored.dims, restored.name, restored.attrs) == (image.dims, "scene", {"_FillValue": 7, "units": "counts"})
    assert restored.coords.identical(image.coords) and restored.rio.crs == image.rio.crs


def test_overshoot_of_masked_integers_does_not_wrap_when_saved(tmp_path):
    placed(np.tile(np.repeat([1, 2000], 8), (16, 4)).astype("u2"), 2, nodata=0).rio.to_raster(tmp_path / "in.tif")
    image = rioxarray.open_rasterio(tmp_path / "in.tif", masked=True)
    acutance.restore(image, nyquist=0.15, balance=0.02).rio.to_raster(tmp_path / "out.tif")
    assert rioxarray.open_rasterio(tmp_path / "out.tif").max() < 3000


@pytest.mark.parametrize("chunks", [None, {"x": 200, "y": 300}])
def test_a_fusion_lies_where_the_commands_does(tmp_path, pair, chunks):
    pan, ms = tmp_path / "pan.tif", tmp_path / "ms.tif"
    placed(pair[0][:600], 1).rio.to_raster(pan)
    cropped = placed(pair[1][:, 5:, 10:170], 4, (500040.5, 4399980), nodata=0)
    cropped.assign_attrs(long_name=("b", "g", "r", "n")).rio.to_raster(ms)
    acutance.pansharpen_file(pan, ms, tmp_path / "file.tif")
    sharp = acutance.pansharpen(*(rioxarray.open_rasterio(path, chunks=chunks) for path in (pan, ms)))
    sharp.rio.to_raster(tmp_path / "array.tif")
    with rasterio.open(tmp_path / "file.tif") as file, rasterio.open(tmp_path / "array.tif") as array:
        assert_array_equal(array.read(), file.read())
        for name in ("transform", "crs", "nodata", "descriptions"):
            assert getattr(array, name) == getattr(file, name)
    assert sharp.rio.transform(recalc=False) == file.transform


def test_either_input_may_be_bare(pair):
    pan, ms = placed(pair[0], 1), placed(pair[1], 4)
    on_pan, of_bands = acutance.pansharpen(pan, pair[1]), acutance.pansharpen(pair[0], ms)
    assert_array_equal(on_pan, of_bands)
    assert on_pan.x.equals(pan.x) and of_bands.band.equals(ms.band) and "x" not in of_bands.coords


def test_xarrays_own_names_are_not_repeated(pair):
    pan, bands = map(xr.DataArray, pair)
    sharp = acutance.pansharpen(pan, bands)
    assert sharp.dims == bands.dims
    assert_array_equal(sharp, acutance.pansharpen(*pair))


def test_bands_last_must_be_said_where_no_name_tells(bands, pair):
    image = xr.DataArray(np.moveaxis(bands, 0, -1))
    with pytest.raises(ValueError, match="channel_axis=-1"):
        acutance.restore(image, nyquist=0.2)
    expected = np.moveaxis(acutance.restore(bands, nyquist=0.2), 0, -1)
    for out in (None, xr.zeros_like(image), np.zeros_like(image)):
        assert_array_equal(acutance.restore(image, nyquist=0.2, channel_axis=-1, out=out), expected)
    sharp = acutance.pansharpen(placed(pair[0], 1), xr.DataArray(np.moveaxis(pair[1], 0, -1)), channel_axis=-1)
    assert_array_equal(sharp.values, np.moveaxis(acutance.pansharpen(*pair), 0, -1), strict=True)


def test_coordinates_that_only_count_pixels_place_nothing(pair):
    def counted(pixels):
        rows, cols = pixels.shape[-2:]
        return xr.DataArray(pixels, {"y": np.arange(rows), "x": np.arange(cols)}, ("band", "y", "x")[-pixels.ndim :])

    assert_array_equal(acutance.pansharpen(*map(counted, pair)), acutance.pansharpen(*pair))


@pytest.mark.parametrize(("pan_fill", "dtype"), [(65535, "u2"), (None, "f4")])
def test_a_lazy_fusion_by_a_plan_declares_the_fill_that_it_has(pair, pan_fill, dtype):
    pan, ms = placed(pair[0], 1, nodata=pan_fill), placed(pair[1].astype(dtype), 4)
    lazy = acutance.pansharpen(pan.chunk(), ms.chunk(), plan=acutance.plan_pansharpen(pan, ms))
    assert lazy.attrs.get("_FillValue") == pan_fill


def test_grids_that_do_not_belong_together_are_refused(pair):
    pan = placed(pair[0], 1)
    for ms, words in [
        (placed(pair[1], 4, crs="EPSG:32651"), "coordinate systems differ"),
        (placed(pair[1], 4, (0, 0)), "do not overlap"),
        (placed(pair[1], 4).drop_isel(x=50), "not evenly spaced"),
    ]:
        with pytest.raises(ValueError, match=words):
            acutance.pansharpen(pan, ms)


def test_spectra_get_their_axis(camera):
    calibration, exposures, _ = camera
    frames = xr.DataArray(np.stack(list(exposures["lines"].values())[1:3]), {"time": [1, 2]}, ("time", "y", "x"))
    cubes = acutance.spectra.reconstruct(frames, calibration, wavelengths=(500, 700, 1))
    assert cubes.dims == ("time", "wavelength", "y", "x") and cubes.time.equals(frames.time)
    assert cubes.mean(("y", "x")).idxmax("wavelength").values == pytest.approx([532, 632.8], abs=1)

    path = 0.25 * np.arange(-128, 128)
    sweeps = xr.DataArray([np.cos(np.pi * path) * np.exp(-((path / 10) ** 2))] * 2, dims=("sweep", "opd"))
    spectra = acutance.spectra.transform(sweeps, opd_table=path, axis="opd")
    assert spectra.idxmax("wavenumber").values == pytest.approx([5000] * 2)


@pytest.mark.parametrize(("fill", "is_missing"), [(7, True), (-9999, False)])
def test_a_transform_takes_the_declared_fill_if_the_samples_can_have_it(fill, is_missing):
    sweeps = np.random.default_rng(0).integers(100, 900, (64, 2), "u2")
    sweeps[5, 0] = 7
    found = acutance.spectra.transform(xr.DataArray(sweeps, attrs={"_FillValue": fill}), opd_step=0.5, zpd=32)
    assert_array_equal(np.isnan(found[3]), [is_missing, False])
