//! A generated landscape, as a satellite with a Gaussian MTF would record it.

use std::f64::consts::SQRT_2;

use fastrand::Rng;

use crate::numeric::{normal, sigma_of};

/// A rectangle on the ground, in pixels and radians.
struct Patch {
    centre: [f64; 2],
    half: [f64; 2],
    angle: f64,
    level: f64,
    tint: Tint,
}

struct Canvas {
    side: usize,
    /// The standard deviation of the PSF, in pixels.
    sigma: f64,
    /// The pan, and then the four colours.
    pixels: Vec<[f64; 5]>,
}

impl Canvas {
    /// A blurred rectangle has a closed form, so its edges are exact, aliasing included.
    fn paint(&mut self, Patch { centre, half, angle, level, tint }: Patch) {
        let in_pan: f64 = tint.iter().zip(PAN).map(|(own, share)| own * share).sum();
        let levels: [f64; 5] =
            std::array::from_fn(|at| at.checked_sub(1).map_or(level, |band| level * tint[band] / in_pan));
        let (sin, cos) = angle.sin_cos();
        let reach = half[0].hypot(half[1]) + 4.0 * self.sigma;
        let span = |centre: f64| {
            (centre - reach).max(0.0) as usize..((centre + reach + 1.0).max(0.0) as usize).min(self.side)
        };
        let edge = |distance: f64| 0.5 * libm::erf(distance / (self.sigma * SQRT_2));
        for y in span(centre[1]) {
            for x in span(centre[0]) {
                let (dx, dy) = (x as f64 - centre[0], y as f64 - centre[1]);
                let (u, v) = (dx * cos + dy * sin, dy * cos - dx * sin);
                let cover = (edge(u + half[0]) - edge(u - half[0])) * (edge(v + half[1]) - edge(v - half[1]));
                let pixel = self.pixels[y * self.side + x].iter_mut();
                pixel.zip(levels).for_each(|(value, level)| *value += cover * (level - *value));
            }
        }
    }
}

/// What blue, green, red and near infrared see of a surface, relative to each other.
type Tint = [f64; 4];

/// Their shares in the pan.
const PAN: Tint = [0.2, 0.3, 0.3, 0.2];
const GREY: Tint = [1.0; 4];
const SHADE: Tint = [1.3, 1.0, 0.8, 0.5];
const LEAF: Tint = [0.6, 1.3, 0.7, 2.6];
const GROUNDS: [Tint; 3] = [[0.75, 0.95, 1.2, 1.4], [0.7, 1.15, 0.9, 2.1], [0.7, 1.05, 1.15, 1.5]];
const ROOFS: [Tint; 4] = [GREY, [0.7, 0.8, 1.45, 1.3], [1.35, 1.0, 0.8, 0.9], [0.8, 0.9, 1.25, 1.2]];

/// Fields, orchards and town blocks between roads: `side` × `side` pixels of 11 bits, with this MTF
/// at Nyquist and noise of this many counts.
pub fn landscape(side: usize, nyquist: f64, noise: f64) -> Vec<u16> {
    let (canvas, mut random) = painted(side, nyquist);
    counts(canvas.pixels.iter().map(|pixel| pixel[0]), noise, &mut random)
}

/// The same as a pan, and as blue, green, red and near infrared with pixels `ratio` times as wide,
/// which lie `shift` pan pixels from where they seem to.
pub fn pan_and_bands(side: usize, ratio: usize, shift: [f64; 2]) -> (Vec<u16>, Vec<u16>) {
    let ((canvas, mut random), scale) = (painted(side, 0.15), ratio as f64);
    // What is left of a blur that has 0.3 at the bands' Nyquist.
    let sigma = ((scale * sigma_of(0.3)).powi(2) - canvas.sigma.powi(2)).sqrt();
    let weights = |index: usize, axis: usize| {
        let centre = (index as f64 + 0.5) * scale - 0.5 + shift[axis];
        let near = (centre - 4.0 * sigma) as usize..side.min((centre + 4.0 * sigma) as usize + 1);
        near.map(|at| (at, (-0.5 * ((at as f64 - centre) / sigma).powi(2)).exp())).collect::<Vec<_>>()
    };
    let [cols, rows] =
        [0, 1].map(|axis| (0..side / ratio).map(|index| weights(index, axis)).collect::<Vec<_>>());
    let mut bands = Vec::new();
    for (band, row) in (1..5).flat_map(|band| rows.iter().map(move |row| (band, row))) {
        bands.extend(cols.iter().map(|col| {
            let terms = row
                .iter()
                .flat_map(|(y, down)| col.iter().map(move |(x, across)| (y * side + x, down * across)));
            terms.clone().map(|(at, weight)| weight * canvas.pixels[at][band]).sum::<f64>()
                / terms.map(|term| term.1).sum::<f64>()
        }));
    }
    (
        counts(canvas.pixels.iter().map(|pixel| pixel[0]), 3.0, &mut random),
        counts(bands.into_iter(), 2.0, &mut random),
    )
}

fn counts(levels: impl Iterator<Item = f64>, noise: f64, random: &mut Rng) -> Vec<u16> {
    levels.map(|level| (level + noise * normal(random)).round() as u16).collect()
}

fn painted(side: usize, nyquist: f64) -> (Canvas, Rng) {
    const BLOCK: f64 = 104.0;
    const TILT: f64 = 0.16;
    let mut canvas = Canvas { side, sigma: sigma_of(nyquist), pixels: vec![[520.0; 5]; side * side] };
    let (mut random, side) = (Rng::with_seed(7), side as f64);

    let blocks = (side / BLOCK * 0.7).ceil() as i32;
    for (i, j) in (-blocks..=blocks).flat_map(|i| (-blocks..=blocks).map(move |j| (i, j))) {
        // Offsets are from the block's centre, along its own sides.
        let mut paint = |at: [f64; 2], half, level, tint| {
            let (u, v) = (f64::from(i) * BLOCK + at[0], f64::from(j) * BLOCK + at[1]);
            let centre =
                [u * TILT.cos() - v * TILT.sin(), u * TILT.sin() + v * TILT.cos()].map(|at| at + side / 2.0);
            canvas.paint(Patch { centre, half, angle: TILT, level, tint });
        };
        let ground = 650.0 + 250.0 * random.f64();
        let tint = |other: i32| GROUNDS[(i + j + other).rem_euclid(3) as usize];
        paint([0.0, 0.0], [48.0, 48.0], ground, tint(0));
        for dash in -6..=6 {
            paint([f64::from(dash) * 8.0, 52.0], [1.6, 0.3], 1700.0, GREY);
            paint([52.0, f64::from(dash) * 8.0], [0.3, 1.6], 1700.0, GREY);
        }
        match (i + 2 * j).rem_euclid(5) {
            0 => paint([0.0, 24.0], [48.0, 24.0], ground + 650.0, tint(1)),
            1 => paint([24.0, 0.0], [24.0, 48.0], ground + 650.0, tint(1)),
            2 => (-14..=14)
                .for_each(|row| paint([0.0, f64::from(row) * 3.2], [45.0, 0.8], ground - 300.0, LEAF)),
            _ => {
                for (u, v) in (-2..=2).flat_map(|u| (-2..=2).map(move |v| (u, v))) {
                    let at = [u, v].map(|lot| f64::from(lot) * 18.5 + 3.0 * random.f64() - 1.5);
                    let (half, roof) =
                        ([3.0 + 3.5 * random.f64(), 3.0 + 2.5 * random.f64()], 900.0 + 700.0 * random.f64());
                    paint([at[0] + 1.5, at[1] + 1.5], half, 330.0, SHADE);
                    let tint = ROOFS[roof as usize % ROOFS.len()];
                    paint(at, half, roof, tint);
                    paint([at[0], at[1] + half[1] / 2.0], [half[0], half[1] / 2.0], 0.78 * roof, tint);
                    paint(
                        [at[0] - half[0] - 2.0, at[1] + 4.0],
                        [0.6, 1.3],
                        300.0 + 1500.0 * random.f64(),
                        GREY,
                    );
                }
            }
        }
    }
    (canvas, random)
}
