//! Interferograms whose spectra are known.

use std::f64::consts::TAU;

use acutance::raster::{Array, Dataset, SampleType, Source};
use acutance::spectra::{Apodization, Paths, Phase, Transform, Transformed};
use acutance::{Encoding, Engine, Output, UNWATCHED};

const STEP: f64 = 0.25;

/// A broad band with a narrow dip, for each wavenumber per centimetre.
fn band(wavenumber: f64) -> f64 {
    let bell = |centre: f64, width: f64| (-((wavenumber - centre) / width).powi(2)).exp();
    1e-3 * bell(9000.0, 3500.0) * (1.0 - 0.6 * bell(8000.0, 600.0))
}

/// Its interferogram at `paths`, with a phase that bends by so much, on a sloping level.
fn recorded(paths: impl Iterator<Item = f64>, bend: f64) -> Vec<f32> {
    let fringe =
        |path: f64, at: f64| 20.0 * band(at) * (TAU * at * path / 1e4 + bend * (at / 9000.0).powi(2)).cos();
    paths
        .map(|path| {
            (50.0 + 0.01 * path + (0..1000).map(|at| fringe(path, 20.0 * f64::from(at))).sum::<f64>()) as f32
        })
        .collect()
}

fn around(before: i32, after: i32, offset: f64) -> impl Iterator<Item = f64> + Clone {
    (-before..=after).map(move |at| (f64::from(at) + offset) * STEP)
}

fn transform(job: &Transform, samples: &[f32], pixels: usize) -> (Vec<f32>, Transformed) {
    job.array(&Engine::default(), &Array::new(samples, pixels, 1).unwrap()).unwrap()
}

/// The worst error over the band's peak.
fn error(job: &Transform, samples: &[f32]) -> f64 {
    let (spectrum, Transformed { wavenumber, .. }) = transform(job, samples, 1);
    let errors = spectrum.iter().zip(wavenumber).filter(|(_, at)| (2000.0..17000.0).contains(at));
    errors.map(|(found, at)| 1e3 * (f64::from(*found) - band(at)).abs()).fold(0.0, f64::max)
}

#[test]
fn the_spectrum_is_found_whichever_side_is_short_and_whatever_the_bursts_sign() {
    let job = Transform::new(Paths::Step(STEP));
    for (before, after) in [(400, 400), (60, 500), (500, 60), (380, 400)] {
        let samples = recorded(around(before, after, 0.2), 0.3);
        let negative: Vec<_> = samples.iter().map(|value| -value).collect();
        assert!(
            error(&job, &samples) < 0.015 && error(&job, &negative) < 0.015,
            "{before}, {after}: {}",
            error(&job, &samples)
        );
        let found = transform(&job, &negative, 1).1;
        assert!(
            (found.zpd[0] - f64::from(before)).abs() <= 1.0
                && found.single_sided == (before.min(after) == 60)
        );
    }
}

#[test]
fn a_line_is_at_its_wavenumber_and_as_wide_as_is_said_for_every_window_and_size() {
    let samples: Vec<_> = around(200, 200, 0.0).map(|path| (TAU * 1.25 * path).cos() as f32).collect();
    for (apodization, size) in Apodization::ALL.into_iter().zip([32_000, 65_536, 30_001].into_iter().cycle())
    {
        let mut job = Transform::new(Paths::Step(STEP));
        (job.zpd, job.fft_size, job.options.apodization, job.options.phase) =
            (Some(200), Some(size), apodization, Some(Phase::Calibrated));
        let (spectrum, Transformed { wavenumber, resolution, .. }) = transform(&job, &samples, 1);
        let half = spectrum.iter().copied().fold(0.0, f32::max) / 2.0;
        let above: Vec<_> =
            spectrum.iter().zip(&wavenumber).filter(|(value, _)| **value > half).map(|(_, at)| at).collect();
        let (first, last) = (above[0], above[above.len() - 1]);
        assert!(
            ((first + last) / 2.0 - 12_500.0).abs() < 1.5 && (last - first - resolution).abs() < 3.0,
            "{apodization}"
        );
        assert!((spectrum.iter().sum::<f32>() * wavenumber[1] as f32 - 1.0).abs() < 0.01, "{apodization}");
    }
}

#[test]
fn uneven_samples_in_any_order_give_the_same_spectrum() {
    let mut random = fastrand::Rng::with_seed(1);
    for (before, after) in [(450, 450), (0, 400)] {
        let mut paths: Vec<_> = around(before, after, 0.0)
            .map(|path| path + STEP * 0.4 * (random.f64() - 0.5) * f64::from(path != 0.0))
            .collect();
        random.shuffle(&mut paths);
        let samples = recorded(paths.iter().copied(), 0.0);
        let error = error(&Transform::new(Paths::Table(paths)), &samples);
        assert!(error < 0.025, "{before}: {error}");
    }
}

#[test]
fn an_interferogram_is_the_same_alone_and_in_a_batch_with_dead_and_missing_ones() {
    let mut each: Vec<_> =
        (0..21).map(|pixel| recorded(around(100 + pixel, 200 - pixel, 0.1), 0.2)).collect();
    (each[3], each[4][17]) = (vec![7.0; 301], f32::NAN);
    let batch: Vec<_> = (0..301).flat_map(|sample| each.iter().map(move |own| own[sample])).collect();
    let job = Transform::new(Paths::Step(STEP));
    let (spectra, found) = transform(&job, &batch, 21);
    let own = |pixel: usize| spectra[pixel..].iter().copied().step_by(21);
    assert!([0, 5, 20].iter().all(|pixel| own(*pixel).eq(transform(&job, &each[*pixel], 1).0)));
    assert!(own(3).all(|value| value == 0.0) && own(4).all(f32::is_nan) && found.incomplete == 1);
}

/// Why `job` refuses a flat interferogram of integers.
fn refusal(job: &Transform) -> String {
    job.array(&Engine::default(), &Array::new(&[7_u16; 64], 1, 1).unwrap()).unwrap_err().to_string()
}

#[test]
fn a_fill_value_that_the_samples_cannot_have_is_refused() {
    let mut job = Transform::new(Paths::Step(STEP));
    job.nodata = Some(-1.0);
    assert!(refusal(&job).contains("uint16 pixels cannot be -1"));
}

#[test]
fn options_that_do_not_suit_the_zero_path_are_refused_with_where_that_is() {
    let mut job = Transform::new(Paths::Step(STEP));
    (job.zpd, job.options.phase) = (Some(1), Some(Phase::Mertz));
    assert!(refusal(&job).contains("not at sample 1, correct it with --zpd"));
}

#[test]
fn a_file_is_said_to_have_the_type_that_it_was_written_in() {
    let folder = tempfile::tempdir().unwrap();
    let [input, output] = ["in.npy", "out.npy"].map(|name| folder.path().join(name));
    let header = format!("{:117}\n", "{'descr': '<u2', 'fortran_order': False, 'shape': (64,)}");
    std::fs::write(&input, [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), &[1; 128]].concat()).unwrap();
    let encoding = Encoding { sample: Some(SampleType::U16), ..Encoding::default() };
    let done = Transform::new(Paths::Step(STEP))
        .file(&Engine::default(), &input, (&Output::new(&output), encoding), UNWATCHED)
        .unwrap();
    assert_eq!(
        [done.shape.sample, Dataset::open_frames(&output).unwrap().shape().sample],
        [SampleType::U16; 2]
    );
}
