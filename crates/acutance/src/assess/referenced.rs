//! The indexes that compare an image with the truth.

use acutance_raster::{Window, vectorized};
use nalgebra::DVector;
use serde::Serialize;

use super::quality::q2n;
use super::tiles::{BLOCK, parts, tiles};
use crate::error::require;
use crate::moments::Moments;
use crate::numeric::mean;
use crate::parallel::total;
use crate::scene::Rooms;
use crate::sums::sum_over;
use crate::{Chip, Result, Scene};

/// How near an image is to a reference, over the pixels that are valid in every band of both.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Scores {
    /// `100 / ratio` times the rms, over bands, of the rms error over the reference's mean. 0 is best.
    pub ergas: f64,
    /// The mean angle between a pixel's spectra, in degrees. 0 is best.
    pub sam: f64,
    /// The hypercomplex quality index, over blocks of 32 × 32. 1 is best.
    pub q2n: f64,
    /// The mean, over bands, of the correlation between the two Laplacians. 1 is best.
    pub scc: f64,
    /// The pixels compared.
    pub pixels: u64,
}

struct Sums {
    /// The pixels; their Q2n; those that have an angle; those angles; and for each band, the reference's values and
    /// the squared errors.
    totals: DVector<f64>,
    /// For each band, of the two Laplacians.
    laplacians: Vec<Moments>,
}

impl Scores {
    /// For an `image` that was made from bands whose pixels are `ratio` times as wide.
    pub fn of(image: &Scene, reference: &Scene, ratio: f64) -> Result<Self> {
        require!(
            ratio.is_normal() && ratio >= 1.0,
            "the ratio is the bands' pixel size over the pan's, such as 4\n  correct --ratio"
        );
        let [(own, bands), (whole, count)] =
            [image, reference].map(|scene| (scene.shape().window(), scene.source.measurement_bands().len()));
        require!(
            (own, bands) == (whole, count) && bands > 0,
            "the image has {bands} band(s) of {} × {}, and the reference {count} of {} × {}",
            own.width,
            own.height,
            whole.width,
            whole.height
        );
        let rooms = Rooms::default();
        let measure = |tile: &Window| {
            let around = |window: Window| window.widened(1, 1).clipped_to(&whole);
            let excerpts = [reference.excerpt(around(*tile), &rooms)?, image.excerpt(around(*tile), &rooms)?];
            let sums =
                |part| Sums::of(&excerpts.each_ref().map(|excerpt| excerpt.measurements(around(part))), part);
            Ok(parts(*tile, bands).map(sums).reduce(Sums::merged).expect("no window is empty"))
        };
        let threads = image.threads.min(reference.threads);
        let Sums { totals, laplacians } =
            total(threads, &tiles(whole, bands), |done| image.report(done), measure, Sums::merged)?;
        let (&[pixels, q2n, angled, angles], errors) =
            totals.as_slice().split_first_chunk().expect("there are sums");
        require!(pixels > 0.0, "the image and the reference have no valid pixel in common");

        let relative = errors.chunks(2).map(|band| band[1] / pixels / (band[0] / pixels).powi(2));
        let correlation =
            |band: &Moments| band.covariance(0, 1) / (band.variance(0) * band.variance(1)).sqrt();
        Ok(Self {
            ergas: 100.0 / ratio * mean(relative).sqrt(),
            sam: (angles / angled).to_degrees(),
            q2n: q2n / pixels,
            scc: mean(laplacians.iter().map(correlation)),
            pixels: pixels as u64,
        })
    }
}

impl Sums {
    /// Of `part`, given a pixel more of each band of the reference and of the image.
    fn of([truth, image]: &[Vec<Chip>; 2], part: Window) -> Self {
        Self {
            totals: part.cut(BLOCK, BLOCK).map(|block| Self::totals(truth, image, block)).sum(),
            laplacians: truth
                .iter()
                .zip(image)
                .map(|(a, b)| Moments::of(vec![laplacian(a), laplacian(b)]))
                .collect(),
        }
    }

    fn totals(truth: &[Chip], image: &[Chip], block: Window) -> DVector<f64> {
        let mut known: Vec<_> = truth.iter().chain(image).map(|chip| chip.crop(block).values).collect();
        Moments::keep_known(&mut known);
        let (bands, (truth, image)) = (truth.len(), known.split_at(truth.len()));
        let angles = vectorized!(angles(truth, image));
        let squares: Vec<_> =
            truth.iter().zip(image).map(|(a, b)| sum_over(a, b, |a, b| (a - b) * (a - b))).collect();
        let moments = Moments::of(known);
        let errors = (0..bands).flat_map(|band| [moments.means[band] * moments.count, squares[band]]);
        let totals =
            [moments.count, moments.count * q2n(&moments)[0]].into_iter().chain(angles).chain(errors);
        DVector::from_iterator(4 + 2 * bands, totals)
    }

    fn merged(self, other: Self) -> Self {
        let laplacians = self.laplacians.into_iter().zip(other.laplacians).map(|(a, b)| a.merged(b));
        Self { totals: self.totals + other.totals, laplacians: laplacians.collect() }
    }
}

/// The Laplacian over eight neighbours, at each pixel that has them.
fn laplacian(Chip { window, values, .. }: &Chip) -> Vec<f32> {
    #[inline(always)]
    fn along(above: &[f32], level: &[f32], below: &[f32], made: &mut [f32]) {
        let (len, reach) = (made.len(), made.len() + 2);
        let (above, level, below) = (&above[..reach], &level[..reach], &below[..reach]);
        for at in 0..len {
            let own = level[at + 1];
            let over = (own - above[at]) + (own - above[at + 1]) + (own - above[at + 2]);
            let under = (own - below[at]) + (own - below[at + 1]) + (own - below[at + 2]);
            made[at] = (over + under) + ((own - level[at]) + (own - level[at + 2]));
        }
    }
    let (step, [width, height]) =
        (window.width, [window.width, window.height].map(|side| side.saturating_sub(2)));
    let mut made = vec![0.0; width * height];
    for (row, made) in made.chunks_mut(width.max(1)).enumerate() {
        vectorized!(along(
            &values[row * step..],
            &values[(row + 1) * step..],
            &values[(row + 2) * step..],
            made
        ));
    }
    made
}

/// How many pixels are black in neither image, and the sum of the angles between their spectra.
#[inline(always)]
fn angles(first: &[Vec<f32>], second: &[Vec<f32>]) -> [f64; 2] {
    let (pixels, mut scales, mut chords) =
        (first[0].len(), [[0.0_f32; BLOCK * BLOCK]; 2], [0.0_f32; BLOCK * BLOCK]);
    for (scales, bands) in scales.iter_mut().zip([first, second]) {
        for band in bands {
            scales.iter_mut().zip(band).for_each(|(sum, value)| *sum += value * value);
        }
        scales[..pixels].iter_mut().for_each(|scale| *scale = 1.0 / scale.sqrt());
    }
    // From the chord between the unit spectra, since the cosine of a small angle has few digits.
    for (first, second) in first.iter().zip(second) {
        let (first, second) = (first.iter().zip(&scales[0]), second.iter().zip(&scales[1]));
        for (sum, ((a, a_scale), (b, b_scale))) in chords.iter_mut().zip(first.zip(second)) {
            *sum += (a * a_scale - b * b_scale).powi(2);
        }
    }
    let angles = &mut chords[..pixels];
    let known = angles.iter().map(|chord| u32::from(!chord.is_nan())).sum::<u32>();
    angles.iter_mut().for_each(|chord| *chord = angle_of(if *chord > 0.0 { *chord } else { 0.0 }));
    [known.into(), sum_over(angles, angles, |angle, _| angle)]
}

/// The angle whose chord has this square. Halved until its tangent's series is short, it needs no call
/// that would stop the loop around it from using vectors.
#[inline(always)]
fn angle_of(squared_chord: f32) -> f32 {
    let quarter = squared_chord.sqrt() / (2.0 + (4.0 - squared_chord).abs().sqrt());
    let eighth = quarter / (1.0 + (1.0 + quarter * quarter).sqrt());
    let series =
        [11.0, 9.0, 7.0, 5.0, 3.0, 1.0].iter().fold(0.0, |sum, odd| 1.0 / odd - eighth * eighth * sum);
    8.0 * eighth * series
}
