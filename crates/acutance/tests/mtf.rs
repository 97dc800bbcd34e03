//! Measuring targets that were drawn from a known MTF.

mod common;

use std::f64::consts::{PI, TAU};

use acutance::mtf::{self, Curve, Measurement, Search, Targets};
use acutance::raster::{Array, Window};
use acutance::{Engine, Nodata, Scene, UNWATCHED};
use common::{edge_response, normal, telescope};
use fastrand::Rng;

/// An image of `side` pixels a side, from its brightness at each place relative to its middle.
struct Image {
    side: usize,
    pixels: Vec<f32>,
}

impl Image {
    fn new(side: usize, snr: f64, brightness: impl Fn(f64, f64) -> f64) -> Self {
        let (mut random, middle) = (Rng::with_seed(side as u64), side as f64 / 2.0 - 0.3);
        let pixel = |at: usize| {
            2000.0
                + 8000.0
                    * (brightness((at % side) as f64 - middle, (at / side) as f64 - middle)
                        + normal(&mut random) / snr)
        };
        Self { side, pixels: (0..side * side).map(pixel).map(|value| value.round() as f32).collect() }
    }

    fn whole(&self) -> Window {
        Window { col: 0, row: 0, width: self.side, height: self.side }
    }

    fn measure(&self, targets: &Targets) -> acutance::Result<Measurement> {
        let source = Array::new(&self.pixels, self.side, self.side).unwrap();
        mtf::measure(
            &Scene::new(&Engine::default(), &source, Nodata::Auto, UNWATCHED)?,
            0,
            targets,
            Search::Whole,
        )
    }

    fn as_edge(&self) -> acutance::Result<Measurement> {
        self.measure(&Targets { edges: vec![self.whole()], ..Targets::default() })
    }
}

fn across(degrees: f64) -> impl Fn(f64, f64) -> f64 + Copy {
    move |x, y| x * degrees.to_radians().cos() + y * degrees.to_radians().sin()
}

#[track_caller]
fn assert_near(curve: &Curve, truth: impl Fn(f64) -> f64, tolerance: f64) {
    for frequency in (1..=10).map(|twentieths| f64::from(twentieths) / 20.0) {
        let (found, truth) = (curve.at(frequency), truth(frequency));
        assert!((found - truth).abs() < tolerance, "{found} for {truth} at {frequency}");
    }
}

#[test]
fn an_edge_gives_the_same_mtf_at_any_angle_and_polarity() {
    let edge = edge_response(telescope);
    for degrees in [5.0, -20.0, 38.0, 97.0, 128.0, 186.0, 260.0] {
        let found = Image::new(40, 1000.0, |x, y| edge(across(degrees)(x, y))).as_edge().unwrap();
        assert_near(&found.targets[0].curve, telescope, 0.012);
        assert!(((found.targets[0].angle.unwrap() - degrees + 90.0).rem_euclid(180.0) - 90.0).abs() < 0.1);
    }
}

#[test]
fn the_uncertainty_of_small_noisy_edges_is_honest() {
    let edge = edge_response(telescope);
    let score = |side: usize| {
        let target = Image::new(side, 60.0, |x, y| edge(across(7.0 + 1.7 * side as f64 % 12.0)(x, y)))
            .as_edge()
            .unwrap()
            .targets
            .remove(0);
        ((target.nyquist - telescope(0.5)) / target.nyquist_sigma) as f32
    };
    let spread = common::rms((20..50).map(score));
    assert!((0.5..1.4).contains(&spread), "errors are {spread} of the stated uncertainty");
}

#[test]
fn a_gaussian_edge_has_its_textbook_figures() {
    let edge = edge_response(|f| (-2.0 * (PI * 0.7 * f).powi(2)).exp());
    let target = Image::new(40, 2000.0, |x, y| edge(across(8.0)(x, y))).as_edge().unwrap().targets.remove(0);
    let spread = target.spread.unwrap();
    // 2.355 σ; erf(0.5 / σ√2); the normal distribution at 1.25 / σ; and √(ln 2 / 2) / πσ.
    for (found, expected) in [
        (spread.fwhm, 1.648),
        (spread.rer, 0.525),
        (spread.overshoot, 0.963),
        (target.mtf50.unwrap(), 0.2677),
        (target.snr, 2000.0),
    ] {
        assert!(
            (found / expected - 1.0).abs() < if expected > 100.0 { 0.1 } else { 0.01 },
            "{found} for {expected}"
        );
    }
}

#[test]
fn a_sharpened_edge_rises_above_one_and_overshoots() {
    let sharpened = |f: f64| telescope(f) * (3.5 - 2.5 * (-25.0 * f * f).exp());
    let edge = edge_response(sharpened);
    let target = Image::new(60, 500.0, |x, y| edge(across(10.0)(x, y))).as_edge().unwrap().targets.remove(0);
    assert_near(&target.curve, sharpened, 0.03);
    assert!(target.spread.unwrap().overshoot > 1.05);
}

#[test]
fn nodata_and_a_second_edge_in_the_window_are_not_taken_as_signal() {
    let (edge, across) = (edge_response(telescope), across(9.0));
    let mut image = Image::new(60, 500.0, |x, y| edge(across(x, y) + 9.0) - 0.6 * edge(across(x, y) - 14.0));
    (0..3600).filter(|at| at % 60 + at / 60 < 20 || at % 53 == 0).for_each(|at| image.pixels[at] = f32::NAN);
    assert_near(&image.as_edge().unwrap().targets[0].curve, telescope, 0.03);
}

#[test]
fn what_would_mislead_is_refused_with_its_cause() {
    let (edge, tilted) = (edge_response(telescope), across(9.0));
    let clipped = |mut image: Image| {
        image.pixels.iter_mut().for_each(|value| *value = value.min(9000.0));
        image
    };
    for (image, cause) in [
        (Image::new(40, 100.0, |_, _| 0.0), "noise"),
        (Image::new(40, 100.0, |x, _| edge(x)), "pixel grid"),
        (Image::new(40, 100.0, |x, y| edge(across(45.0)(x, y))), "pixel grid"),
        (clipped(Image::new(40, 100.0, |x, y| edge(tilted(x, y)))), "saturated"),
        (Image::new(40, 100.0, |x, y| edge((x + 100.0).hypot(y + 15.0) - 100.0)), "curved"),
        (
            Image::new(40, 100.0, |x, y| edge(tilted(x, y)) + 0.4 * (0.9 * x).sin() * (0.7 * y).sin()),
            "ragged",
        ),
        (Image::new(6, 100.0, |x, y| edge(tilted(x, y))), "small"),
    ] {
        let error = image.as_edge().map(|found| found.targets[0].nyquist).unwrap_err().to_string();
        assert!(error.contains(cause), "{error} is not about {cause}");
    }
}

#[test]
fn a_line_of_known_width_gives_the_mtf_bright_or_dark() {
    let (edge, across) = (edge_response(telescope), across(100.0));
    for sign in [1.0, -0.2] {
        let image =
            Image::new(50, 2000.0, |x, y| sign * (edge(across(x, y) + 0.45) - edge(across(x, y) - 0.45)));
        assert_near(
            &image
                .measure(&Targets { lines: vec![image.whole()], line_width: Some(0.9), ..Targets::default() })
                .unwrap()
                .mtf
                .y,
            telescope,
            0.03,
        );
    }
}

#[test]
fn point_sources_give_the_mtf_of_the_whole_plane() {
    // A Gaussian drawn out along the diagonal.
    let (xx, xy, yy) = (0.45, 0.15, 0.3);
    let variance = |cos: f64, sin: f64| xx * cos * cos + 2.0 * xy * cos * sin + yy * sin * sin;
    let image = Image::new(96, 1000.0, |x, y| {
        let [x, y] = [(x, y), (y, x)].map(|(own, other)| {
            (own + 48.0).rem_euclid(32.0) - 16.0 + 0.34 * ((other + 48.0) / 32.0).floor()
        });
        (-(yy * x * x - 2.0 * xy * x * y + xx * y * y) / (2.0 * (xx * yy - xy * xy))).exp()
    });
    let points =
        (0..9).map(|at| Window { col: 32 * (at % 3), row: 32 * (at / 3), width: 32, height: 32 }).collect();
    let found = image.measure(&Targets { points, ..Targets::default() }).unwrap();
    for ((_, curve), degrees) in found.mtf.curves().zip([0.0f64, 90.0, 45.0, 135.0]) {
        assert_near(
            curve,
            |f| {
                (-2.0 * (PI * f).powi(2) * variance(degrees.to_radians().cos(), degrees.to_radians().sin()))
                    .exp()
            },
            0.025,
        );
    }
    assert_eq!(found.mtf.curves().count(), 4);
}

#[test]
fn a_sine_patch_gives_its_frequency_and_the_mtf_there() {
    let image =
        Image::new(48, 200.0, |x, y| 0.5 + 0.75 * 0.6 * 0.35 * (TAU * 0.31 * across(12.0)(x, y)).sin());
    let found = image
        .measure(&Targets { sines: vec![image.whole()], modulation: Some(0.6), ..Targets::default() })
        .unwrap();
    let Curve { frequency, mtf, .. } = &found.targets[0].curve;
    assert!((frequency[1] - 0.31).abs() < 1e-3 && (mtf[1] - 0.35).abs() < 2e-3, "{mtf:?} at {frequency:?}");
    assert!((found.mtf.x.at(0.31) - 0.35).abs() < 0.01);
}

/// Ground with no straight edge in it.
fn texture(x: f64, y: f64) -> f64 {
    0.5 + 0.1 * (0.31 * x + 2.0 * (0.23 * y).sin()).sin() * (0.27 * y + 2.0 * (0.19 * x).sin()).cos()
}

#[test]
fn one_small_target_is_found_anywhere_in_a_large_scene() {
    let edge = edge_response(telescope);
    // Some lie across the borders of the parts that the scene is searched in.
    for (col, row) in [(424.0, -216.0), (-571.3, 402.0), (3.0, -410.0), (100.0, 5.0), (583.0, 583.0)] {
        let is_target = |x: f64, y: f64| (x - col).abs().max((y - row).abs()) < 15.0;
        let image = Image::new(1200, 200.0, |x, y| {
            if is_target(x, y) { edge(across(11.0)(x - col, y - row)) } else { texture(x, y) }
        });
        let found = image.measure(&Targets::default()).unwrap();
        assert_near(&found.mtf.x, telescope, 0.04);
        assert_eq!(found.unmeasured, ["y"]);
    }
}

#[test]
fn soft_ground_edges_do_not_drag_the_result_down_and_the_axes_are_told_apart() {
    let along_y = |f: f64| telescope(f) * (-2.0 * f * f).exp();
    let soft = |f: f64| telescope(f) * (-9.0 * f * f).exp();
    let edges: [Box<dyn Fn(f64) -> f64>; 3] =
        [Box::new(edge_response(telescope)), Box::new(edge_response(along_y)), Box::new(edge_response(soft))];
    let image = Image::new(480, 300.0, |x, y| {
        let [(x, col), (y, row)] =
            [x, y].map(|at| ((at + 240.0).rem_euclid(80.0) - 40.0, ((at + 240.0) / 80.0) as usize));
        let edge = &edges[if row % 2 == 0 { col % 2 } else { 2 }];
        if x.abs().max(y.abs()) > 20.0 {
            texture(x, y)
        } else {
            edge(across(6.0 + 90.0 * (col % 2) as f64)(x, y))
        }
    });
    let found = image.measure(&Targets::default()).unwrap();
    assert_near(&found.mtf.x, telescope, 0.025);
    assert_near(&found.mtf.y, along_y, 0.025);
    assert!(found.passed_over[&mtf::Refusal::Softer] > 0);
}

#[test]
fn a_scene_with_no_edge_is_refused() {
    let error = Image::new(400, 100.0, texture).measure(&Targets::default()).unwrap_err();
    assert!(matches!(error, acutance::Error::NoEdge { .. }), "{error}");
}
