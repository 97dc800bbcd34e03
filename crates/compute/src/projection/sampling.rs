//! The tables that say where a frame is sampled, and how each sample is corrected.

use acutance_raster::{Sample, Window, vectorized};

use crate::shared::sampling::{PLACE_WORDS, RUN, tent};

/// The most pixels, along each axis, that a point of a run is made from.
const MOST_TAPS: usize = 8;

/// One run of points in one sub-image.
#[derive(Clone, Copy, Debug)]
pub struct Sampled {
    /// Where the first point lies in the frame, and the step from each to the next. Pixels are named by their centres.
    first: [f64; 2],
    step: [f64; 2],
    /// The points that are wanted.
    count: usize,
    /// The pixels that the first point may be made from. Each later one's lie a column further on.
    pixels: Window,
    /// Each point's dark level and gain. One with no gain takes the sample of the nearest that has.
    darks: [f32; RUN],
    #[allow(missing_docs)]
    pub gains: [f32; RUN],
}

impl Sampled {
    /// The run from `first`, of which `count` points are wanted, unless it is too steep or leaves a frame of this size.
    pub fn new(first: [f64; 2], step: [f64; 2], count: usize, [width, height]: [usize; 2]) -> Option<Self> {
        let span = |first: f64, drift: f64| {
            let last = first + drift * (count - 1) as f64;
            (first.min(last) >= 0.0)
                .then(|| first.min(last) as usize..(first.max(last) as usize).saturating_add(2))
        };
        let pixels = Window::spanning(span(first[0], step[0] - 1.0)?, span(first[1], step[1])?);
        let fits = pixels.width.max(pixels.height) <= MOST_TAPS
            && pixels.cols().end + count - 1 <= width
            && pixels.rows().end <= height;
        // The points that are not wanted are still read, and may run on into the next row.
        let end = || (pixels.rows().end - 1) * width + pixels.cols().end + RUN - 1;
        (fits && end() <= width * height).then_some(Self {
            first,
            step,
            count,
            pixels,
            darks: [0.0; RUN],
            gains: [0.0; RUN],
        })
    }

    /// Where the first point lies among [`Sampled::pixels`], and how much further each next one does among its own.
    fn offsets(&self) -> [f32; 4] {
        let Self { first, step, pixels, .. } = self;
        [first[0] - pixels.col as f64, first[1] - pixels.row as f64, step[0] - 1.0, step[1]]
            .map(|value| value as f32)
    }

    /// Takes each point's dark level and gain from frames of this `width`. One that meets NaN in `flat` gets no gain.
    pub fn levelled(mut self, dark: &[f32], flat: &[f32], width: usize) -> Self {
        vectorized!(self.level(dark, flat, width));
        self
    }

    #[inline(always)]
    fn level(&mut self, dark: &[f32], flat: &[f32], width: usize) {
        let ([x, y, drift_x, drift_y], mut darks, mut flats) = (self.offsets(), [0.0; RUN], [0.0; RUN]);
        for (row, col) in (0..self.pixels.area()).map(|at| (at / self.pixels.width, at % self.pixels.width)) {
            let start = (self.pixels.row + row) * width + self.pixels.col + col;
            let (dark, flat, row, col) =
                (&dark[start..][..RUN], &flat[start..][..RUN], row as f32, col as f32);
            for at in 0..RUN {
                let weight = tent(x + at as f32 * drift_x, col) * tent(y + at as f32 * drift_y, row);
                (darks[at], flats[at]) = (darks[at] + weight * dark[at], flats[at] + weight * flat[at]);
            }
        }
        self.darks = darks;
        // The greater of 0 and NaN is 0.
        (0..RUN).for_each(|at| self.gains[at] = (1.0 / flats[at]).max(0.0));
        if self.count < RUN {
            self.gains[self.count..].fill(0.0);
        }
    }
}

/// Where each point lies in each sub-image of a frame.
pub struct Sampling {
    pub(crate) frame: [usize; 2],
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) samples: usize,
    /// For each row, sub-image and run.
    pub(crate) places: Vec<[u32; PLACE_WORDS]>,
    /// For each of their points, the dark level in the low half and the gain in the high. With no gain,
    /// the low half names the point whose sample it borrows.
    pub(crate) levels: Vec<[u32; RUN]>,
    /// The least dark level, and the units of dark level and of gain.
    pub(crate) units: [f32; 3],
}

impl Sampling {
    /// Blank tables for `width` × `height` points with so many `samples`, whose dark levels lie in `darks` and whose
    /// gains reach `most_gain`.
    pub fn new(
        frame: [usize; 2],
        [width, height]: [usize; 2],
        samples: usize,
        darks: [f32; 2],
        most_gain: f32,
    ) -> Self {
        let (steps, entries) = (f32::from(u16::MAX), height * samples * width.div_ceil(RUN));
        let units = [darks[0], ((darks[1] - darks[0]) / steps).max(f32::MIN_POSITIVE), most_gain / steps];
        let (places, levels) = (bytemuck::zeroed_vec(entries), bytemuck::zeroed_vec(entries));
        Self { frame, width, height, samples, places, levels, units }
    }

    /// Its rows, which threads can set at once.
    pub fn rows(&mut self) -> impl Iterator<Item = SamplingRow<'_>> {
        let (entries, frame_width, units) = (self.samples * self.runs(), self.frame[0], self.units);
        (self.places.chunks_mut(entries).zip(self.levels.chunks_mut(entries)))
            .map(move |(places, levels)| SamplingRow { frame_width, units, places, levels })
    }

    /// The runs in a row.
    pub(crate) fn runs(&self) -> usize {
        self.width.div_ceil(RUN)
    }
}

/// The part of a [`Sampling`] that is for one row of points.
pub struct SamplingRow<'a> {
    frame_width: usize,
    units: [f32; 3],
    places: &'a mut [[u32; PLACE_WORDS]],
    levels: &'a mut [[u32; RUN]],
}

impl SamplingRow<'_> {
    /// Sets one of the runs, which are counted through each sub-image in turn.
    pub fn set(&mut self, index: usize, run: &Sampled) {
        let (Sampled { count, pixels, darks, gains, .. }, levels) = (run, &mut self.levels[index]);
        *levels = vectorized!(packed(darks, gains, self.units));
        let has_gain = levels.map(|level| level >> 16 > 0);
        for point in (0..RUN).filter(|point| !has_gain[*point]) {
            let lenders = (0..RUN).filter(|other| has_gain[*other]);
            levels[point] = lenders.min_by_key(|other| other.abs_diff(point)).unwrap_or(point) as u32;
        }
        let shape =
            pixels.width | pixels.height << 8 | usize::from(has_gain[..*count].contains(&false)) << 16;
        let [x, y, drift_x, drift_y] = run.offsets().map(f32::to_bits);
        self.places[index] =
            [(pixels.row * self.frame_width + pixels.col) as u32, shape as u32, x, y, drift_x, drift_y];
    }
}

#[inline(always)]
fn packed(darks: &[f32; RUN], gains: &[f32; RUN], [darkest, dark_unit, gain_unit]: [f32; 3]) -> [u32; RUN] {
    let (whole, mut levels) =
        (|value: f32| u32::from(u16::from_f32(value.clamp(0.0, u16::MAX.into()))), [0; RUN]);
    (0..RUN).for_each(|at| {
        levels[at] = whole(gains[at] / gain_unit) << 16 | whole((darks[at] - darkest) / dark_unit)
    });
    levels
}
