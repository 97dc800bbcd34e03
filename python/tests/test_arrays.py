"""NumPy's arrays, however they are stored."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import acutance

FIXED = {"nyquist": 0.15, "balance": 0.02}


def test_restoring_is_the_wiener_filter_of_the_mirrored_image(scene):
    mirrored = np.pad(scene.astype(float), [(0, 700), (0, 900)], "symmetric")
    blur = 0.15 ** (4 * (np.fft.fftfreq(1400)[:, None] ** 2 + np.fft.rfftfreq(1800) ** 2))
    expected = np.fft.irfft2(np.fft.rfft2(mirrored) * 1.02 * blur / (blur**2 + 0.02))[:700, :900]
    assert abs(acutance.restore(scene, **FIXED) - expected).max() < 2


@pytest.mark.parametrize(
    "stored",
    [
        np.asfortranarray,
        lambda a: np.repeat(a, 2, -1)[..., ::2],
        lambda a: a[::-1, ::-1, ::-1].copy()[::-1, ::-1, ::-1],
        lambda a: np.pad(a, 3)[3:-3, 3:-3, 3:-3],
        lambda a: np.moveaxis(np.moveaxis(a, 0, -1).copy(), -1, 0),
        lambda a: a.astype(">u2"),
        lambda a: np.frombuffer(b"\0" + a.tobytes(), "u2", offset=1).reshape(a.shape),
    ],
    ids=["fortran", "strided", "flipped", "cropped", "interleaved", "big-endian", "unaligned and read-only"],
)
def test_the_layout_changes_no_pixel(bands, stored):
    assert_array_equal(acutance.restore(stored(bands), nyquist=0.3), acutance.restore(bands, nyquist=0.3))


@pytest.mark.parametrize("dtype", ["u1", "i1", "i2", "u4", "i4", "u8", "i8", ">i8", "f2", "f4", "f8", ">f8"])
def test_each_type_comes_back_with_the_same_values(scene, dtype):
    image = scene // 32 + 20
    restored = acutance.restore(image.astype(dtype), **FIXED)
    assert restored.dtype.name == np.dtype(dtype).name
    assert abs(restored - acutance.restore(image.astype("f4"), **FIXED)).max() <= 0.501


@pytest.mark.parametrize("dtype", ["u2", "u8", "i8"])
def test_overshoot_neither_wraps_nor_becomes_fill(dtype):
    bars = np.tile(np.repeat([1, 2000], 8), (16, 4)).astype(dtype)
    restored = acutance.restore(bars, nodata=0, **FIXED)
    assert (restored != 0).all() and restored.max() < 3000


def test_floats_are_not_clipped(scene):
    assert acutance.restore(scene * 1e6 - 1e9, **FIXED).min() < -1e8


def test_no_copy_is_made_of_a_view(scene):
    view, out = scene.astype(">u2")[::-1, 5:], np.empty((700, 895), "u2")
    acutance.restore(view, out=out, **FIXED)
    tracemalloc.start()
    acutance.restore(view, out=out, **FIXED)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < scene.nbytes / 20


def test_out_may_be_strided_of_another_type_or_the_input(scene):
    expected = acutance.restore(scene, **FIXED)
    strided, floats, own = np.zeros((900, 700), "u2").T, np.zeros(scene.shape, "f4"), scene.copy()
    for image, out in [(scene, strided), (scene, floats), (own, own)]:
        assert acutance.restore(image, out=out, **FIXED) is out
        assert_array_equal(out.round(), expected)
    assert (floats != floats.round()).any()


def test_what_a_mask_hides_is_kept_and_does_not_spread(scene):
    hidden = np.zeros(scene.shape, bool)
    hidden[200:300, 100:500] = True
    dark, bright = (acutance.restore(np.ma.array(np.where(hidden, v, scene), mask=hidden), **FIXED) for v in (9, 60000))
    assert_array_equal(dark.mask, hidden)
    assert_array_equal(dark.compressed(), bright.compressed())
    assert_array_equal(dark.compressed(), acutance.restore(np.where(hidden, 0, scene), nodata=0, **FIXED)[~hidden])
    assert (bright.data[hidden] == 60000).all()


@pytest.mark.parametrize(("dtype", "fill"), [("u2", 9), ("f4", -9999), ("u1", None), ("f2", None)])
def test_a_masked_array_keeps_its_fill_value(scene, dtype, fill):
    image = np.ma.array((scene // 8).astype(dtype), mask=scene < 700, fill_value=fill)
    assert acutance.restore(image, **FIXED).fill_value == image.fill_value


def test_a_fusion_is_masked_where_either_input_is(pair):
    pan, ms = map(np.ma.array, pair)
    pan[:50], ms[:, :, :10] = np.ma.masked, np.ma.masked
    expected = np.zeros((4, 640, 720), bool)
    expected[:, :50] = expected[:, :, :40] = True
    assert_array_equal(acutance.pansharpen(pan, ms).mask, expected)


def test_bands_last_must_be_said(bands, pair):
    with pytest.raises(ValueError, match="channel_axis=-1"):
        acutance.restore(np.moveaxis(bands, 0, -1), **FIXED)
    restored = acutance.restore(np.moveaxis(bands, 0, -1), channel_axis=-1, **FIXED)
    assert_array_equal(np.moveaxis(restored, -1, 0), acutance.restore(bands, **FIXED))
    sharp = acutance.pansharpen(pair[0], np.moveaxis(pair[1], 0, -1), channel_axis=-1)
    assert_array_equal(np.moveaxis(sharp, -1, 0), acutance.pansharpen(*pair))


def test_an_array_looks_bands_last_when_its_file_does(tmp_path):
    np.save(tmp_path / "in.npy", image := np.ones((20, 100, 12)))
    with pytest.raises(OSError, match="bands may be last"):
        acutance.restore_file(tmp_path / "in.npy", tmp_path / "out.npy", **FIXED)
    with pytest.raises(ValueError, match="channel_axis=-1"):
        acutance.restore(image, **FIXED)


def test_an_axis_that_is_not_there_is_refused(bands):
    with pytest.raises(ValueError, match="no axis 3"):
        acutance.restore(bands, channel_axis=3, **FIXED)
    with pytest.raises(ValueError, match="axis 2 is out of bounds"):
        acutance.spectra.transform(np.ones((64, 3)), opd_step=0.5, axis=2)


def test_each_band_can_have_its_own_blur(bands):
    gains, psfs = [0.2, (0.3, 0.25), 0.4], np.array([[[1.0, peak, 1]] for peak in (3, 4, 5)])
    for keyword, blurs in [("nyquist", gains), ("psf", psfs)]:
        together = acutance.restore(bands, balance=0.02, **{keyword: blurs})
        for band, own, restored in zip(bands, blurs, together, strict=True):
            assert abs(acutance.restore(band, balance=0.02, **{keyword: own}) - restored.astype(int)).max() <= 1


def test_a_kept_filter_does_not_outlive_what_it_was_made_for(scene):
    psf, collared = np.array([[1.0, 4, 1]]), np.pad(scene[20:], [(20, 0), (0, 0)])
    first = acutance.restore(scene, psf=psf, balance=0.02)
    assert (acutance.restore(collared, psf=psf, balance=0.02)[:20] == 0).all()
    psf[0, 1] = 2
    assert (acutance.restore(scene, psf=psf, balance=0.02) != first).any()


@pytest.mark.parametrize(
    ("image", "options", "kind", "words"),
    [
        (np.ones(5), FIXED, ValueError, "shape"),
        (np.ones((0, 5)), FIXED, ValueError, "no pixels"),
        (np.ones((5, 5), complex), FIXED, TypeError, "complex"),
        (np.ones((5, 5), bool), FIXED, TypeError, "bool"),
        ("scene.tif", FIXED, TypeError, "pixels are integers or floats"),
        (np.ones((5, 5)), {"nyquist": 15}, ValueError, "write 0.15"),
        (np.ones((5, 5)), {"method": "magic"}, ValueError, "richardson-lucy"),
        (np.ones((5, 5)), {"nyquist": 0.2, "psf": np.ones((3, 3))}, ValueError, "psf=.*nyquist="),
        (np.ones((5, 5)), {"nyquist": 0.2, "iterations": 3}, ValueError, "leave out iterations="),
        (np.ones((5, 5)), {"psf": "missing.tif"}, FileNotFoundError, "missing.tif"),
        (np.ones((5, 5)), {"device": "cuda:99", **FIXED}, RuntimeError, "cuda:99"),
        (np.ones((5, 5)), {"out": np.ones((4, 5)), **FIXED}, ValueError, "out= has"),
        (np.ones((5, 5), "u1"), {"nodata": -1, **FIXED}, ValueError, "correct nodata="),
        (np.ones((50, 50)), {}, ValueError, "no usable edge(.|\n)*edges="),
    ],
)
def test_bad_input_raises_an_ordinary_exception_in_pythons_words(image, options, kind, words):
    with pytest.raises(kind, match=words) as raised:
        acutance.restore(image, **options)
    assert "--" not in str(raised.value)
