//! Measuring sine patches, each of which gives the MTF at one frequency.

use std::f64::consts::TAU;

use super::Refusal;
use super::combine::{Directed, sector};
use super::curve::{Curve, STEP};
use super::locate::is_saturated;
use super::shape::{POWER_SPREAD, Smooth, USUAL_POWER};
use super::target::{Kind, Target};
use crate::chip::Chip;
use crate::numeric::{interpolate, least_squares, mean};

/// Measures a patch whose `modulation` on the ground, (max − min) / (max + min), is known.
pub(super) fn measure(chip: &Chip, modulation: f64) -> Result<Target, Refusal> {
    let (width, height) = (chip.window.width as f64, chip.window.height as f64);
    let pixels: Vec<_> =
        chip.pixels().map(|([x, y], value)| ([x - width / 2.0, y - height / 2.0], value)).collect();
    let level = mean(pixels.iter().map(|(_, value)| *value));
    if pixels.len() < 64 {
        return Err(Refusal::TooSmall);
    }

    let [fx, fy] = chip.strongest_wave(|_| 1.0);
    let wave = |fx: f64, fy: f64, [x, y]: [f64; 2]| (TAU * (fx * x + fy * y)).sin_cos();
    let residuals = |[fx, fy, level, a, b]: [f64; 5]| {
        let residual = |&([x, y], value): &([f64; 2], f64)| {
            let (sin, cos) = wave(fx, fy, [x, y]);
            let slope = TAU * (a * cos - b * sin);
            (level + a * sin + b * cos - value, [slope * x, slope * y, 1.0, sin, cos])
        };
        pixels.iter().map(residual).collect::<Vec<_>>()
    };
    let part = |pick: fn((f64, f64)) -> f64| {
        2.0 * mean(pixels.iter().map(|(place, value)| (value - level) * pick(wave(fx, fy, *place))))
    };
    let found @ [fx, fy, level, a, b] =
        least_squares([fx, fy, level, part(|wave| wave.0), part(|wave| wave.1)], residuals);

    let noise = mean(residuals(found).iter().map(|(misfit, _)| misfit * misfit)).sqrt();
    let (amplitude, spread) = (a.hypot(b), noise * (2.0 / pixels.len() as f64).sqrt());
    let cycles = |fx: f64, fy: f64| (fx * width).hypot(fy * height);
    // The fit's own pattern repeats levels, so only ties far above its share of the crest prove clipping.
    match () {
        () if level <= 0.0 || amplitude.is_nan() || amplitude <= 8.0 * spread => Err(Refusal::Faint),
        () if cycles(fx, fy) < 1.5 => Err(Refusal::Gradual),
        // At Nyquist, amplitude and phase cannot be told apart.
        () if cycles(fx - (2.0 * fx).round() / 2.0, fy - (2.0 * fy).round() / 2.0) < 0.5 => {
            Err(Refusal::OnGrid)
        }
        () if is_saturated(chip, noise, pixels.len() / 16) => Err(Refusal::Saturated),
        () => {
            let [mtf, sigma] = [amplitude, spread].map(|value| value / level / modulation);
            let curve =
                Curve { frequency: vec![0.0, fx.hypot(fy)], mtf: vec![1.0, mtf], sigma: vec![0.0, sigma] };
            let whole = through(&[&curve]);
            Ok(Target {
                curve,
                ..Target::new(Kind::Sine, chip.window, Some(fy.atan2(fx)), whole, amplitude / noise)
            })
        }
    }
}

/// A whole curve through the ends of `patches`: the smooth MTF nearest to them, bent to meet each.
fn through(patches: &[&Curve]) -> Curve {
    let mut ends: Vec<_> =
        patches.iter().map(|patch| [patch.frequency[1], patch.mtf[1], patch.sigma[1]]).collect();
    ends.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let [log_scale, power] = least_squares([Smooth::USUAL.log_scale, USUAL_POWER], |[log_scale, power]| {
        let residual = |[frequency, mtf, sigma]: &[f64; 3]| {
            let [model, by_scale, by_power] =
                Smooth { log_scale, power }.at(*frequency).map(|value| value / sigma.hypot(0.01));
            (model - mtf / sigma.hypot(0.01), [by_scale, by_power])
        };
        ends.iter()
            .map(residual)
            .chain([((power - USUAL_POWER) / POWER_SPREAD, [0.0, 1.0 / POWER_SPREAD])])
            .collect()
    });
    let smooth = |frequency| Smooth { log_scale, power }.at(frequency)[0].max(1e-9);

    ends.insert(0, [0.0, 1.0, 0.0]);
    let frequencies: Vec<_> = ends.iter().map(|end| end[0]).collect();
    let (ratios, sigmas): (Vec<_>, Vec<_>) =
        ends.iter().map(|[frequency, mtf, sigma]| (mtf / smooth(*frequency), *sigma)).unzip();
    Curve::from_fn(|index| {
        let frequency = index as f64 * STEP;
        // Away from a patch, the curve is a guess that worsens with the distance.
        let gap = frequencies.iter().map(|known| (known - frequency).abs()).fold(1.0, f64::min);
        (
            smooth(frequency) * interpolate(&frequencies, &ratios, frequency),
            interpolate(&frequencies, &sigmas, frequency).hypot((0.4 * gap).min(0.15)),
        )
    })
}

/// A whole curve for each direction that has patches.
pub(super) fn pooled(targets: &[Target]) -> Vec<Directed> {
    let patches = targets
        .iter()
        .filter(|target| target.kind == Kind::Sine)
        .filter_map(|target| Some((target.angle?.to_radians(), &target.curve)));
    let along = |wanted| {
        let (angles, curves): (Vec<_>, Vec<_>) =
            patches.clone().filter(|(radians, _)| sector(*radians) == wanted).unzip();
        Some(Directed { radians: *angles.first()?, curve: through(&curves) })
    };
    (0..4).filter_map(along).collect()
}
