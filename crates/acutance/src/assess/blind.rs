//! The indexes that need no reference, only the pan and the bands that an image was made from.

use acutance_raster::Window;
use nalgebra::DVector;
use serde::Serialize;

use super::quality::{over_blocks, pairs, pairwise, q2n};
use super::tiles::{BLOCK, parts, tiles};
use crate::error::require;
use crate::numeric::mean;
use crate::pansharpen::{Align, Alignment, PAN_NYQUIST, Pair, band_nyquists};
use crate::parallel::total;
use crate::scene::Rooms;
use crate::{Chip, Result, Scene, Sensor};

/// How far a fused image strays from its pan and its bands. For a distortion 0 is best, and for the others 1.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Distortions {
    /// The mean change in Q between two bands, from before fusion to after.
    pub d_lambda: f64,
    /// The mean change in Q between a band and the pan.
    pub d_s: f64,
    /// `(1 − d_lambda) (1 − d_s)`.
    pub qnr: f64,
    /// Khan's spectral distortion: 1 less the Q2n between the bands and the image reduced to their grid.
    pub d_lambda_khan: f64,
    /// `(1 − d_lambda_khan) (1 − d_s)`.
    pub hqnr: f64,
    /// How far the bands were taken to lie from where they are said to, in pan pixels.
    pub shift: [f64; 2],
    /// How that is known.
    pub alignment: Alignment,
}

impl Distortions {
    /// For an `image` made from `pair`, on the whole of the pan's grid or on the part that the bands touch.
    pub fn of(image: &Scene, pair: &Pair, align: Align, sensor: Option<Sensor>) -> Result<Self> {
        let (own, bands, touched) = (image.shape().window(), pair.bands.shape().bands, pair.window());
        let place = [touched, pair.pan.shape().window()]
            .into_iter()
            .find(|place| Window { col: 0, row: 0, ..*place } == own);
        let count = image.source.measurement_bands().len();
        require!(
            place.is_some() && count == bands,
            "the image has {count} band(s) of {} × {}, where this pan and these bands make {bands} of {} × {}",
            own.width,
            own.height,
            touched.width,
            touched.height
        );
        let place = place.unwrap_or(touched);
        let rooms: [Rooms; 3] = Default::default();
        // Reads a window of the pan's grid, and gives any part of it: the image's bands and then the pan.
        let on_image =
            |window: Window| Window { col: window.col - place.col, row: window.row - place.row, ..window };
        let sharp = |window: Window| -> Result<_> {
            let (image, pan) =
                (image.excerpt(on_image(window), &rooms[0])?, pair.pan.excerpt(window, &rooms[1])?);
            Ok(move |window: Window| {
                let bands =
                    image.measurements(on_image(window)).into_iter().map(|chip| Chip { window, ..chip });
                bands.chain(pan.measurements(window)).collect::<Vec<_>>()
            })
        };
        let (shift, alignment) = pair.alignment(align)?;
        let (threads, grids) = (image.threads.min(pair.threads()), pair.grids().shifted(shift));

        let measure = |tile: &Window| {
            let sharp = sharp(*tile)?;
            Ok(parts(*tile, bands)
                .map(|part| over_blocks(sharp(part).iter(), part, BLOCK, pairwise))
                .sum::<DVector<f64>>())
        };
        let after =
            total(threads, &tiles(touched, bands), |done| image.report(done / 2.0), measure, |a, b| a + b)?;

        // Blocks of about the same ground as the image's.
        let side = 1 << (BLOCK as f64 / grids.mean_ratio()).log2().round().max(2.0) as usize;
        let nyquists = [band_nyquists(sensor, bands), vec![PAN_NYQUIST]].concat();
        let add = |[a, b]: [DVector<f64>; 2], [c, d]: [DVector<f64>; 2]| [a + c, b + d];
        let (under, samples) = (
            |window: Window| grids.pan_window(window.widened(3, 3), touched),
            bands * grids.mean_ratio().powi(2) as usize,
        );
        let measure = |tile: &Window| {
            let (sharp, coarse) = (sharp(under(*tile))?, pair.bands.excerpt(*tile, &rooms[2])?);
            let sums = |part: Window| {
                let reduce = |(chip, nyquist): (&Chip, &f64)| chip.resampled(&grids.reducing(*nyquist), part);
                let (reduced, coarse): (Vec<_>, _) = (
                    sharp(under(part)).iter().zip(&nyquists).map(reduce).collect(),
                    coarse.measurements(part),
                );
                let before = over_blocks(coarse.iter().chain(&reduced[bands..]), part, side, pairwise);
                [before, over_blocks(coarse.iter().chain(&reduced[..bands]), part, BLOCK, q2n)]
            };
            Ok(parts(*tile, samples.max(1)).map(sums).reduce(add).expect("no window is empty"))
        };
        let coarse = grids.band_window(touched, pair.band_window());
        require!(coarse.area() > 0, "the pan and the bands do not overlap");
        let tiles = tiles(coarse, (samples / 2).max(1));
        let [before, kept] = total(threads, &tiles, |done| image.report(0.5 + done / 2.0), measure, add)?;
        require!(
            [&after, &before, &kept].iter().all(|sums| sums[0] > 0.0),
            "the image, the pan and the bands have no valid ground in common"
        );

        let changes = pairs(bands + 1).zip(1..).map(|((_, second), at)| {
            (second == bands, (after[at] / after[0] - before[at] / before[0]).abs())
        });
        let distortion = |with_pan: bool| {
            mean(changes.clone().filter(|change| change.0 == with_pan).map(|change| change.1))
        };
        let (d_lambda, d_s) = (if bands > 1 { distortion(false) } else { 0.0 }, distortion(true));
        let d_lambda_khan = 1.0 - kept[1] / kept[0];
        let [qnr, hqnr] = [d_lambda, d_lambda_khan].map(|spectral| (1.0 - spectral) * (1.0 - d_s));
        Ok(Self { d_lambda, d_s, qnr, d_lambda_khan, hqnr, shift, alignment })
    }
}
