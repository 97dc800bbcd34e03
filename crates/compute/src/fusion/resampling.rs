//! Weighted sums along one axis: blurs, reductions and interpolations.

use std::ops::Range;
use std::sync::Arc;

/// A weight as a function of the distance from the point sampled, in the pixels that are read.
type Profile = Arc<dyn Fn(f64) -> f64 + Send + Sync>;

/// Makes pixel `i` from those around `scale · i + offset`, with weights that sum to 1.
///
/// Pixels are named by their centres.
#[derive(Clone)]
pub struct Resampling {
    scale: f64,
    offset: f64,
    taps: usize,
    /// One for all planes, or one for each.
    profiles: Vec<Profile>,
}

impl Resampling {
    /// With `profile` at distances above `-radius` and up to `radius`, which is at least 0.5.
    pub fn new(
        scale: f64,
        offset: f64,
        radius: f64,
        profile: impl Fn(f64) -> f64 + Send + Sync + 'static,
    ) -> Self {
        assert!(scale > 0.0 && offset.is_finite() && radius >= 0.5);
        Self { scale, offset, taps: (2.0 * radius).ceil() as usize, profiles: vec![Arc::new(profile)] }
    }

    /// A symmetric filter, given by its taps from the centre outwards.
    pub fn symmetric(taps: &[f64]) -> Self {
        let (taps, radius) = (taps.to_vec(), taps.len() as f64 - 0.5);
        Self::new(1.0, 0.0, radius, move |distance| {
            *taps.get((distance.abs() + 0.5) as usize).unwrap_or(&0.0)
        })
    }

    /// One that treats each plane as its own of `each` does, out to the longest radius among them.
    ///
    /// # Panics
    /// If there are none, or they sample different points.
    pub fn by_plane(each: &[Self]) -> Self {
        let Self { scale, offset, .. } = each[0];
        assert!(each.iter().all(|one| one.scale == scale && one.offset == offset));
        let taps = each.iter().map(|one| one.taps).fold(0, usize::max);
        Self { scale, offset, taps, profiles: each.iter().flat_map(|one| one.profiles.clone()).collect() }
    }

    /// How many pixels each one is made from.
    pub fn taps(&self) -> usize {
        self.taps
    }

    fn centre(&self, at: isize) -> f64 {
        self.scale * at as f64 + self.offset
    }

    /// The first of those that pixel `at` is made from.
    pub fn first(&self, at: isize) -> isize {
        // The next whole number above, without `floor`, which is a call on the oldest x86-64.
        let before = self.centre(at) - self.taps as f64 / 2.0;
        before as isize + isize::from(before >= before as isize as f64)
    }

    /// The pixels that `made` are made from.
    pub(crate) fn reach(&self, made: Range<isize>) -> Range<isize> {
        self.first(made.start)..self.first(made.end - 1) + self.taps() as isize
    }

    /// The weights of each of `made` in turn, for `plane`.
    pub fn weights(&self, plane: usize, made: Range<isize>) -> Vec<f32> {
        let (profile, taps) = (&self.profiles[plane % self.planes()], self.taps());
        // In steps so fine as to change nothing, yet coarse enough that with a whole ratio they soon repeat.
        const STEPS: f64 = (1 << 28) as f64;
        let start =
            |at: isize| ((self.first(at) as f64 - self.centre(at)) * STEPS - 0.5) as i64 as f64 / STEPS;
        let period = (1.0 / self.scale).round().max(1.0) as usize;
        let (mut all, mut own) = (Vec::with_capacity(made.len() * taps), vec![0.0; taps]);
        let mut known = vec![f64::NAN; period];
        for (index, start) in made.map(start).enumerate() {
            if start == known[index % period] {
                all.extend_from_within((index - period) * taps..(index - period + 1) * taps);
            } else {
                own.iter_mut().enumerate().for_each(|(tap, weight)| *weight = profile(start + tap as f64));
                let scale = 1.0 / own.iter().sum::<f64>();
                all.extend(own.iter().map(|weight| (weight * scale) as f32));
                known[index % period] = start;
            }
        }
        all
    }

    /// Whether `other` is a clone of it.
    pub(super) fn is(&self, other: &Self) -> bool {
        self.planes() == other.planes()
            && self.profiles.iter().zip(&other.profiles).all(|(a, b)| Arc::ptr_eq(a, b))
    }

    pub(super) fn planes(&self) -> usize {
        self.profiles.len()
    }

    /// Whether it makes fewer pixels than it reads.
    pub(super) fn reduces(&self) -> bool {
        self.scale > 1.0
    }

    /// Whether every pixel has the same weights, one further on.
    pub(crate) fn is_uniform(&self) -> bool {
        self.scale == 1.0
    }
}
