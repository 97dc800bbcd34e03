//! Restoration against the Wiener filter of the whole mirrored image, in double precision.

mod common;

use std::f64::consts::TAU;

use acutance::raster::Array;
use acutance::restore::{Balance, Restore};
use acutance::{Blur, Engine, Fill, Nodata, Nyquist, Psf, Scene, UNWATCHED};
use common::{HEIGHT, WIDTH, filtered, rms, scene};
use num_complex::Complex64;

const BALANCE: f64 = 0.02;

fn restore(blur: Blur) -> Restore {
    let mut restore = Restore::new(blur);
    restore.balance = Balance::new(BALANCE).ok();
    restore
}

fn gaussian() -> Restore {
    restore(Blur::Gaussian(Nyquist::new(0.15, 0.22).unwrap()))
}

fn assert_equals_whole_image(restore: &Restore, blur: impl Fn(f64, f64) -> Complex64) {
    let scene = scene();
    let expected = filtered(&scene, |fx, fy| {
        (1.0 + BALANCE) * blur(fx, fy).conj() / (blur(fx, fy).norm_sqr() + BALANCE)
    });
    let found = restore.array(&Engine::default(), &scene, WIDTH, HEIGHT).unwrap();
    let error = rms(found.iter().zip(expected).map(|(found, expected)| found - expected))
        / rms(scene.iter().map(|value| value - 20000.0));
    assert!(error < 1e-3, "off by {error} of the scene's deviation");
}

/// Checks a PSF of `width` columns whose origin should be taken to be at `origin`.
fn assert_psf_is_undone(values: &[f64], width: usize, origin: [f64; 2]) {
    let sum: f64 = values.iter().sum();
    let lit: Vec<_> = values.iter().enumerate().filter(|(_, value)| **value != 0.0).collect();
    assert_equals_whole_image(&restore(Blur::Psf(Psf::new(values, width).unwrap())), |fx, fy| {
        let turn =
            |at: usize| fx * ((at % width) as f64 - origin[0]) + fy * ((at / width) as f64 - origin[1]);
        lit.iter().map(|(at, value)| *value / sum * Complex64::cis(-TAU * turn(*at))).sum()
    });
}

#[test]
fn a_gaussian_blur_is_undone_with_no_seams_and_no_ringing_at_borders() {
    assert_equals_whole_image(&gaussian(), |fx, fy| {
        (0.15f64.powf(4.0 * fx * fx) * 0.22f64.powf(4.0 * fy * fy)).into()
    });
}

#[test]
fn a_glint_is_restored_to_a_thousandth_of_its_height_at_any_distance() {
    let mut glint = vec![0.0; WIDTH * HEIGHT];
    glint[HEIGHT / 2 * WIDTH + WIDTH / 2] = 1.0;
    for nyquist in [0.05_f64, 0.15, 0.4, 0.7, 0.9] {
        let expected = filtered(&glint, |fx, fy| {
            let blur = nyquist.powf(4.0 * (fx * fx + fy * fy));
            ((1.0 + BALANCE) * blur / (blur * blur + BALANCE)).into()
        });
        let job = restore(Blur::Gaussian(Nyquist::new(nyquist, nyquist).unwrap()));
        let found = job.array(&Engine::default(), &glint, WIDTH, HEIGHT).unwrap();
        let worst =
            found.iter().zip(expected).map(|(found, expected)| (found - expected).abs()).fold(0.0, f32::max);
        assert!(worst < 1e-3, "off by {worst} for {nyquist} at Nyquist");
    }
}

#[test]
fn a_lopsided_psf_is_neither_mirrored_nor_moved_nor_left_unscaled() {
    assert_psf_is_undone(&[0.0, 10.0, 0.0, 5.0, 50.0, 30.0, 0.0, 3.0, 2.0], 3, [1.0, 1.0]);
}

#[test]
fn an_even_sized_psf_moves_nothing_wherever_its_peak_is() {
    let outer = |taps: [f64; 4]| taps.iter().flat_map(|y| taps.map(|x| x * y)).collect::<Vec<_>>();
    assert_psf_is_undone(&outer([1.0, 3.0, 3.0, 1.0]), 4, [1.5, 1.5]);
    assert_psf_is_undone(&outer([0.0, 1.0, 4.0, 1.0]), 4, [2.0, 2.0]);
}

#[test]
fn an_off_centre_psf_moves_nothing() {
    assert_psf_is_undone(&[1.0, 4.0, 1.0, 0.0, 0.0, 0.0, 0.0], 7, [1.0, 0.0]);
}

#[test]
fn long_motion_blur_is_undone_along_any_direction() {
    assert_psf_is_undone(&[1.0; 25], 25, [12.0, 0.0]);
    let diagonal: Vec<_> = (0..49).map(|at| f64::from(at % 8 == 0)).collect();
    assert_psf_is_undone(&diagonal, 7, [3.0, 3.0]);
}

#[test]
fn senseless_psfs_are_refused() {
    for values in [&[0.0, 0.0][..], &[1.0, f64::NAN], &[1.0, -1.0], &[-1.0], &[1.0; 600], &[]] {
        assert!(Psf::new(values, values.len()).is_err(), "{values:?}");
    }
}

#[test]
fn a_flat_image_stays_flat_at_any_size() {
    for (width, height) in [(1, 1), (1, 700), (700, 1), (3, 5), (1025, 257)] {
        let flat = vec![50001u16; width * height];
        assert!(gaussian().array(&Engine::default(), &flat, width, height).unwrap() == flat);
    }
}

#[test]
fn an_undeclared_collar_neither_spreads_nor_rings() {
    let whole: Vec<_> = scene().iter().map(|value| *value as u16).collect();
    let depth = |at: usize| (at % WIDTH) as f32 - 0.21 * (at / WIDTH) as f32 - 60.0;
    let cut: Vec<_> =
        whole.iter().enumerate().map(|(at, value)| if depth(at) > 0.0 { *value } else { 0 }).collect();
    let [expected, found] =
        [&whole, &cut].map(|image| gaussian().array(&Engine::default(), image, WIDTH, HEIGHT).unwrap());
    assert!(found.iter().zip(&cut).all(|(after, before)| (*after == 0) == (*before == 0)));
    let rim = (0..cut.len()).filter(|at| cut[*at] > 0 && depth(*at) < 8.0);
    let error = rms(rim.map(|at| f32::from(found[at]) - f32::from(expected[at])))
        / rms(whole.iter().map(|value| f32::from(*value) - 20000.0));
    assert!(error < 0.2, "off by {error} of the scene's deviation beside the collar");
}

#[test]
fn only_a_solid_block_of_zeros_at_the_border_is_a_collar() {
    let fill = |nodata, is_zero: &dyn Fn(usize, usize) -> bool| {
        let image: Vec<_> =
            (0..WIDTH * HEIGHT).map(|at| u8::from(!is_zero(at % WIDTH, at / WIDTH))).collect();
        Scene::new(&Engine::default(), &Array::new(&image, WIDTH, HEIGHT).unwrap(), nodata, UNWATCHED)
            .unwrap()
            .fill()
    };
    assert_eq!(fill(Nodata::Auto, &|x, y| x + y > WIDTH + HEIGHT - 16), Fill::Collar(0.0));
    assert_eq!(fill(Nodata::Auto, &|x, _| x == WIDTH - 1), Fill::Collar(0.0));
    assert_eq!(fill(Nodata::Auto, &|x, y| x < 9 && (130..150).contains(&y)), Fill::Collar(0.0));
    assert_eq!(fill(Nodata::Auto, &|x, y| (x + 2 * y) % 5 == 0), Fill::None);
    assert_eq!(fill(Nodata::Auto, &|x, y| (20..200).contains(&x) && (20..200).contains(&y)), Fill::None);
    assert_eq!(fill(Nodata::None, &|x, _| x < 50), Fill::None);
}

#[test]
fn overshoot_stays_within_the_bit_depth() {
    let bars: Vec<u16> = (0..400).map(|at| if at / 10 % 2 == 0 { 100 } else { 2040 }).collect();
    let mut restore = gaussian();
    let highest = |restore: &Restore| {
        restore.array(&Engine::default(), &bars, 100, 4).unwrap().into_iter().max().unwrap()
    };
    assert!(highest(&restore) > 2047);
    restore.encoding.bit_depth = Some(11);
    assert_eq!(highest(&restore), 2047);
}
